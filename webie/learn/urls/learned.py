"""The templates of a surveyed site."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from webie.auto.extract import extract_without_template
from webie.errors import InputError
from webie.learn.selectors import learn_template
from webie.learn.urls.exclusions import with_exclusions
from webie.learn.urls.roles import Boilerplate
from webie.learn.urls.rules import rules_of
from webie.learn.urls.sampled import without_session
from webie.learn.urls.survey import Survey
from webie.learn.urls.writing import Draft, merged
from webie.model import Post, SiteKind
from webie.page import Html
from webie.templates import Site, Template
from webie.templates.matching import match_site

LESSONS = 10  # pages from which the parse template is learned; all sampled ones then test it
AGREEMENT = 0.97
_REPLIES_ONLY = """<templates>
  <!-- Empty, so these pages are read with no template; "_reply" leaves out the article that they show again. -->
  <template module="{}_reply"/>
</templates>
"""


@dataclass
class LearnedSite:
    template: Template
    kind: SiteKind
    start: str
    pages: list[Html]  # the sampled threads or articles
    boilerplate: Boilerplate

    @property
    def name(self) -> str:
        return self.template.name

    @property
    def url_xml(self) -> str:
        return self.template.url_xml or ""

    @property
    def parse_xml(self) -> str | None:
        return self.template.parse_xml

    @cached_property
    def site(self) -> Site:
        """As it will be when loaded from the saved files."""
        if self.template.url_template:
            self.template.url_template.learned = True
        return self.template.site(self.start)

    def save(self, home: Path) -> list[Path]:
        """Beside a file that a person wrote or edited, NAME.xml.new is written."""
        return self.template.save(home, learned=True)


def learn_site(survey: Survey, examples: dict[str, str] | None, cut_at: int | None) -> LearnedSite:
    sample = survey.sample
    name = re.sub(r"[^a-z0-9-]+", "_", f"{sample.start.address.host}{sample.folder}".lower()).strip("_-") or "site"
    start = without_session(sample.start.html.url or "")
    entries = [page for cluster in survey.lists for page in cluster.fetched if page.asked in sample.entries]
    fronts = [without_session(page.html.url or "") for page in entries or [f.fetched[0] for f in survey.lists[:1]]]
    rules = merged(rules_of(survey))
    draft = with_exclusions(Draft(name, survey.kind, [start, *fronts], _hosts(survey), rules, cut_at=cut_at), survey)
    pages = [page.html for cluster in survey.content for page in cluster.pages if sample.role(page) == "post"]
    pages = list({id(page): page for page in pages}.values())
    template = _with_parse_template(draft, pages, examples)
    if template is None:
        replies = any(rule.replies_only for rule, _ in draft.rules)
        template = Template(name, _REPLIES_ONLY.format(name) if replies else None, draft.xml)
    return LearnedSite(template, survey.kind, start, pages, sample.boilerplate)


def _hosts(survey: Survey) -> list[str]:
    home = survey.sample.start.address.host
    channels = {address.host for cluster in survey.content for address in cluster.addresses}
    channels |= {page.address.host for cluster in survey.lists for page in cluster.fetched}
    return [f"*.{home}"] if len(channels - {home}) > 2 else [home, *sorted(channels - {home})]


def _with_parse_template(draft: Draft, pages: list[Html], examples: dict[str, str] | None) -> Template | None:
    """None where a parse template would read the sampled pages worse than no template does."""
    shown = [page for page in pages if any(value in page.root.text for value in (examples or {}).values())]
    lessons = [*shown[:2], *pages[:: max(len(pages) // LESSONS, 1)][:LESSONS]]
    try:
        learned = learn_template(lessons, kind=draft.kind, examples=examples, name=draft.name)
    except InputError:
        if examples:
            raise
        return None
    template = Template(draft.name, learned.parse_xml, replace(draft, modules=True).xml)
    return template if examples or _agreement(template.site(draft.starts[0]), pages) >= AGREEMENT else None


def _agreement(site: Site, pages: list[Html]) -> float:
    """The share of the posts found with no template that the template gives too."""
    now = datetime.now(UTC)
    same = total = 0
    for page in pages:
        attempt = match_site(page, now, site, site.route(page.url or ""))
        found = extract_without_template(page, now=now, zone=attempt.context.zone, kind=site.kind).posts
        found = [post for post in found if post.kind != "article" or not attempt.position.replies_only]
        read = attempt.result.posts if attempt.result else []
        same += (Counter(map(_mark, found)) & Counter(map(_mark, read))).total()
        total += max(len(found), len(read))
    return same / total if total else 0.0


def _mark(post: Post) -> tuple[object, ...]:
    return post.author, post.published, bool(post.text), post.title, post.board
