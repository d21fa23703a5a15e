"""The evidence from which a site's fields are learned and checked."""

from dataclasses import dataclass

from webie.model import ListRow
from webie.page import Html


@dataclass(frozen=True, slots=True, eq=False)
class SampledPage:
    """The page of an article or a thread, with the list row that led to it, if one did."""

    html: Html
    row: ListRow | None = None
