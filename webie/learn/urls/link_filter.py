"""The link filter: which links of a page may lead to posts or lists, judged before any is fetched."""

from dataclasses import dataclass

from webie.learn.urls.addresses import Address, is_index, says
from webie.learn.urls.links import Link
from webie.learn.urls.patterns import segments_of
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.vocabulary import vocabulary
from webie.text.times import looks_like_time


@dataclass(frozen=True)
class LinkFilter:
    """Keeps to the start's host and folder, and leaves out tools and other views of a page."""

    start: Address
    folder: str

    def covers(self, address: Address) -> bool:
        """On the start's host or one of its subdomains, and in its folder."""
        home = self.start.host
        if address.host == home:
            return (address.path + "/").startswith(self.folder)
        return self.folder == "/" and address.host.endswith(f".{home}")

    def may_be_post(self, link: Link) -> bool:
        if link.role != "headline" or not self.covers(link.address):
            return False
        return not self._acts_on_post(link) and (link.promises_post or not _is_static(link))

    def may_be_list(self, link: Link, page: FetchedPage) -> bool:
        if link.role not in ("menu", "detail") or link.fragment or not self.covers(link.address):
            return False
        is_tool = self.says(link.address, "action") if link.names_section else self.is_tool(link.address)
        return not (_is_static(link) or is_tool or self._is_view(link, page) or _is_count(link))

    def is_tool(self, address: Address) -> bool:
        return self.says(address, "action") or self.says(address, "tool")

    def is_secondary(self, address: Address) -> bool:
        """By tag, author or date: a list that repeats the main ones."""
        return self.says(address, "secondary") or bool(vocabulary("url", "date").search(address.path))

    def says(self, address: Address, meaning: str) -> bool:
        """A word that the user's own URL has is no reason to leave a link out."""
        below = len(self.folder) - 1
        return says(address.path[below:], meaning) and not says(self.start.path[below:], meaning)

    def _acts_on_post(self, link: Link) -> bool:
        """A headline may lie in a section called "feed"; a jump to the last post is told by what follows the id."""
        path, _, query = link.address.path.partition("?")
        folder, _, name = path.rstrip("/").rpartition("/")
        is_script = segments_of(path)[-1].extension and f"{folder}/" == self.folder
        if is_script and self.says(link.address._replace(path=path), "tool"):
            return True
        return says(f"?{query}", "action") or (any(map(str.isdigit, folder)) and says(f"/{name}", "action"))

    def _is_view(self, link: Link, page: FetchedPage) -> bool:
        """The page's own URL with something added: sorted, filtered or for print."""
        here = page.address.path
        added = link.address.path.removeprefix(here)
        return added not in ("", link.address.path) and not is_index(here, self.folder) and added[0] in "?&;"


def _is_static(link: Link) -> bool:
    return bool(vocabulary("link", "static").fullmatch(link.text.lower().replace(" ", "")))


def _is_count(link: Link) -> bool:
    """In a row, an icon, a number or a time leads to the row's own thread."""
    return link.role == "detail" and (not link.text or link.text.isdigit() or looks_like_time(link.text))
