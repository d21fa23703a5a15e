"""What sort of page this is, and whether it stands in the way of the one that was asked for."""

from webie.auto.classify.block_pages import obstacle
from webie.auto.classify.page_type import is_evident_list, page_kind

__all__ = ["is_evident_list", "obstacle", "page_kind"]
