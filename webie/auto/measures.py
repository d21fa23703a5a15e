"""What all the readers measure a page by."""

from webie.page import Element, Html
from webie.text.normalize import size_of

_LONGEST_TITLE = 400


def window_title(html: Html) -> str:
    """The page's <title>. A picture may have one too."""
    element = next((title for title in html.root.iter_elements("title") if not title.closest("svg")), None)
    return " ".join(element.text.split())[:_LONGEST_TITLE] if element else ""


def menu_size(element: Element, links: list[Element], share: float) -> int:
    """The size of a box whose text is mostly that of its links, else 0. Much of a page is such menus."""
    linked = len("".join("".join([link.text for link in links]).split()))
    text = "".join(element.text.split())
    return size_of(text) if linked >= share * len(text) else 0
