"""E-papers: earlier issues lie behind a calendar that a script draws, but their addresses differ only in the date."""

import re
from datetime import date, timedelta

from webie.page import Html

MOST_DAYS = 3660
_SHEET = re.compile(r"/(?:node|nbs|page)[\w.]*$")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/_]?)([01]\d)([-/_]?)([0-3]\d)(?!\d)")


def is_sheet(html: Html) -> bool:
    """Whether a list is one sheet of an issue: it has a date in its address, and an image map or a sheet's name."""
    url = html.url or ""
    return issue_date(url) is not None and bool(_SHEET.search(url) or html.root.select_one("map area[href]"))


def issue_date(url: str) -> date | None:
    try:
        return date(int(found[1]), int(found[3]), int(found[5])) if (found := _DATE.search(url)) else None
    except ValueError:
        return None


def earlier_issues(url: str, since: date) -> list[str]:
    """The same sheet on each day back to `since`. A day with no issue answers 404."""
    latest = issue_date(url) or since
    days = (latest - timedelta(back) for back in range(1, min((latest - since).days, MOST_DAYS) + 1))
    return [_DATE.sub(rf"{day:%Y}\g<2>{day:%m}\g<4>{day:%d}", url, count=1) for day in days]
