"""Page classification during a crawl: what a page is, where its URL rule may be wrong or it has none."""

from collections.abc import Iterable

from webie.learn.urls.addresses import Address
from webie.learn.urls.links import LONGEST_LABEL, Link
from webie.learn.urls.roles import Boilerplate, PageRole, own_rows, role_of
from webie.learn.urls.sampled import FetchedPage
from webie.model import Page, Route
from webie.templates import Site
from webie.text.normalize import size_of, squeeze

_REMEMBERED_LINKS = 20_000


class PageClassifier:
    """Judges pages by the links that led to them and by the site's boilerplate. Most posts need no look."""

    def __init__(self, site: Site, boilerplate: Boilerplate | None = None, links: Iterable[Link] = ()) -> None:
        self.site = site
        self.boilerplate = boilerplate or Boilerplate()
        self.came_by: dict[Address, Link] = {}  # for each address, the link of a list that says most for a post
        self._lists: set[int] = set()  # the rows of each list that has been read, hashed
        self._remember(links)

    def add_list(self, page: FetchedPage) -> None:
        self.boilerplate.add(page)
        if len(self.came_by) > _REMEMBERED_LINKS:
            self.came_by.clear()
            self._lists.clear()
        self._remember(page.links)
        self._lists.add(_rows_key(page))

    def _remember(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.weight > self.came_by.setdefault(link.address, link).weight:
                self.came_by[link.address] = link

    def before_reading(self, page: FetchedPage, route: Route) -> PageRole:
        """What a probed page is, or one that was taken for a post."""
        link = self.came_by.get(page.asked)
        if route.role == "probe":
            if _rows_key(page) in self._lists and own_rows(page, self.boilerplate):
                return "other"  # another view of a list, as for phones
            role = self._role(page, link or Link(page.url, page.asked, "menu", "menu"))
            return "list" if role == "list" or self._is_only_way(page) else "other"
        has_rule = self._role_by_rule(page.url) == "content"
        is_doubtful = link is not None and link.role != "detail" and bool(link.text) and not link.promises_post
        if (route.page or 0) > 1 or (has_rule and not is_doubtful):
            return "post"
        if has_rule and self.site.kind == "forum":
            return "list" if page.kind == "list" and self._role(page, link) == "list" else "post"
        return self._role_of_link(page, link)

    def _role_of_link(self, page: FetchedPage, link: Link | None) -> PageRole:
        role = self._role(page, link)
        if link and role != "post" and not link.is_in_menu and self._role_by_rule(link.url) == "content":
            return self._role(page, link._replace(text=""))  # a short title may pass for a label
        return role

    def after_reading(self, page: FetchedPage, route: Route, read: Page) -> PageRole:
        """A second look, at a page that gave no post, or one that no row vouched for."""
        link = self.came_by.get(page.asked)
        is_listed = link is not None and link.promises_post
        if read.obstacle or (route.page or 0) > 1:
            return "post"
        if read.posts and not is_listed and self.site.kind != "forum" and self._is_teaser(page, read.posts[0].title):
            return "list"
        if read.posts and (is_listed or self.site.kind == "forum" or (read.posts[0].published and not read.drift)):
            return "post"
        if not read.posts and read.kind == "list" and own_rows(page, self.boilerplate):
            return "list"
        role = self._role_of_link(page, link)
        # Where a headline or a template promised a post, the lack of one is a fault to report.
        return "other" if role == "post" and not (read.posts or is_listed or read.drift) else role

    def _is_teaser(self, page: FetchedPage, title: str | None) -> bool:
        """Whether what was read is a row that leads to another post, as on the page of a tag with few posts."""
        title = squeeze(title or "")
        if title in squeeze(page.title):  # as on most posts, which are then spared the look
            return False
        if any(squeeze(line.unlinked_text) == title for line in page.lines):
            return self._role(page, None) == "list"
        others = (link for link in page.links if link.address.folder_form != page.address.folder_form)
        return any(squeeze(link.text) == title and self._role_by_rule(link.url) == "content" for link in others)

    def _role(self, page: FetchedPage, link: Link | None) -> PageRole:
        self.boilerplate.add(page)
        role = role_of(page, link, self.boilerplate)
        if role == "other" and any(
            x.is_dated and self._role_by_rule(x.url) == "content" for x in self._new_links(page)
        ):
            return "list"
        return "other" if role == "list" and not any(map(self._is_post_row, own_rows(page, self.boilerplate))) else role

    def _role_by_rule(self, url: str) -> str | None:
        return route.role if (route := self.site.route(url)) else None

    def _is_post_row(self, link: Link) -> bool:
        """As against a row of a menu."""
        is_long = size_of(link.text) > 2 * LONGEST_LABEL
        return is_long or link.is_marked or link.is_dated or self._role_by_rule(link.url) == "content"

    def _is_only_way(self, page: FetchedPage) -> bool:
        """Whether it links to a list, or to several posts, that no list has linked to."""
        roles = list(map(self._role_by_rule, {link.url for link in self._new_links(page)}))
        return "list" in roles or roles.count("content") > 1

    def _new_links(self, page: FetchedPage) -> list[Link]:
        return [link for link in page.links if link.address not in self.came_by and link not in self.boilerplate]


def _rows_key(page: FetchedPage) -> int:
    return hash(frozenset(link.address for link in page.headlines))
