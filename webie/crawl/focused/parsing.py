"""Reading a page in a focused crawl: is it on the subject, and what does each of its links promise?"""

import re
from urllib.parse import unquote

from webie.crawl.focused.ranking import Prospects, Rank, Signs, names_a_section, rank_of
from webie.crawl.items import PageItem
from webie.crawl.parsing import PageParser, link_to
from webie.documents import Anchor, Document
from webie.errors import InputError, MissingExtraError
from webie.extraction import read_document
from webie.ontology.model import Ontology
from webie.ontology.relevance import relevance
from webie.store.crawl.recrawl import Link
from webie.store.posts.identity import key_of
from webie.templates import Site, Template

_MOST_LINKS = 3000  # of one page
_LONGEST_SAMPLE = 200_000  # characters
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|rtf|txt)(?:$|\?)", re.IGNORECASE)
_CHANGEABLE = re.compile(r"[\d\W]+")


class FocusedParser(PageParser):
    """Keeps the pages on an ontology's subject, and ranks their links."""

    def __init__(self, site: Site, own: Site | None, ontology: Ontology, threshold: float, shipped: bool) -> None:
        """`own` is the site's template, if it happens to have one."""
        super().__init__(site, None)
        self.threshold = threshold
        self.prospects = Prospects()
        self.kept = 0
        self.best = 0.0
        self.dry_pages = 0  # read since the last one that was relevant and new
        self.unread: list[str] = []
        self._own, self._ontology = own, ontology
        self._templates: list[Template] | None = None if shipped else []
        self._spellings: dict[str, str] = {}
        self._texts: set[int] = set()
        self._wordings: set[int] = set()

    def read(self, item: PageItem) -> None:
        item.is_postless = True
        self.dry_pages += 1
        try:
            document = read_document(
                item.body,
                item.url,
                content_type=item.headers.get("content-type"),
                fetched_at=item.fetched_at,
                templates=self._templates,
            )
        except (InputError, MissingExtraError) as error:
            self.unread.append(f"{item.url}: {str(error).rstrip('.')}")
            self.prospects.learn(item.state, {}, is_relevant=False, is_new=False)
            return
        if document.obstacle:
            item.obstacle = document.obstacle
            return
        score = self._relevance(document.text[:_LONGEST_SAMPLE])
        is_new = self._is_new(self._wordings, _CHANGEABLE.sub("", document.text))
        is_wanted = document.page_class != "directory" and bool(document.posts)
        self.best = max(self.best, score * is_wanted)
        is_kept = is_wanted and score >= self.threshold and self._is_new(self._texts, document.text)
        if is_kept:
            item.posts = document.posts
            self.kept += 1
        # A calendar has the same words on every page, whatever they are about.
        if is_kept and is_new:
            self.dry_pages = 0
        item.links, labels = self._links(document, Rank.of(item.state.priority), score * is_new)
        self.prospects.learn(item.state, labels, is_relevant=is_kept and is_new, is_new=is_new)

    def _links(self, document: Document, own: Rank, score: float) -> tuple[list[Link], dict[int, str]]:
        """Each page that is worth a request once, at its best rank; and the words of its first link."""
        best: dict[int, Link] = {}
        labels: dict[int, str] = {}
        for anchor in list(dict.fromkeys(document.links))[:_MOST_LINKS]:
            url = self._one_spelling(anchor.url.partition("#")[0])
            if url and (route := self.site.route(url)) and (rank := self._rank(anchor, own, score)):
                link = link_to(url, route)
                link.priority = min(rank.priority, best.get(link.page_key, link).priority or rank.priority)
                best[link.page_key] = link
                labels.setdefault(link.page_key, anchor.text)
        return list(best.values()), labels

    def _one_spelling(self, url: str) -> str | None:
        """A template knows which URLs are one page. What a forum's leaves out is profiles, and its threads again."""
        if self._own and (route := self._own.route(url)):
            return self._spellings.setdefault(route.identity, url)
        return None if self._own and self._own.kind == "forum" and not _DOCUMENT.search(url) else url

    def _rank(self, anchor: Anchor, parent: Rank, parent_score: float) -> Rank | None:
        named = max(self._relevance(anchor.text), self._relevance(_words_of(anchor.url)))
        signs = Signs(named, self._relevance(anchor.context), parent_score, names_a_section(anchor.text))
        return rank_of(signs, parent, is_on_subject=parent_score >= self.threshold)

    def _relevance(self, text: str) -> float:
        return relevance(text, self._ontology) if text else 0

    @staticmethod
    def _is_new(seen: set[int], text: str) -> bool:
        known = len(seen)
        seen.add(key_of(text))
        return len(seen) > known


def _words_of(url: str) -> str:
    return re.sub(r"[/_.+=&-]+", " ", unquote(url.split("/", 3)[-1]))
