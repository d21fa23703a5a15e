"""What sort of page this is, and whether it stands in the way of the one that was asked for."""

from webie.auto.classify.block_pages import obstacle
from webie.auto.classify.outline import has_date
from webie.auto.classify.page_type import is_evident_list, is_teased, page_kind

__all__ = ["has_date", "is_evident_list", "is_teased", "obstacle", "page_kind"]
