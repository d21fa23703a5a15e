"""The templates of a surveyed site."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from webie.auto.lists import list_rows
from webie.config import default_zone
from webie.learn.evidence import SampledPage
from webie.learn.selectors import learn_site_layouts
from webie.learn.selectors.writing import document
from webie.learn.urls.addresses import without_session
from webie.learn.urls.classifier import PageClassifier
from webie.learn.urls.exclusions import with_exclusions
from webie.learn.urls.rules import rules_of
from webie.learn.urls.sample import Sample
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.survey import Survey
from webie.learn.urls.writing import Draft, merged, section_name
from webie.model import ListRow, SiteKind
from webie.page import Html
from webie.templates import Site, Template


@dataclass
class LearnedSite:
    """The templates that a sample gave."""

    template: Template
    kind: SiteKind
    start: str
    posts: list[FetchedPage]  # the sampled threads or articles
    sample: Sample

    @property
    def pages(self) -> list[Html]:
        return [page.html for page in self.posts]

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

    def classifier(self, site: Site) -> PageClassifier:
        """One that knows what the sample has shown."""
        return PageClassifier(
            site, self.sample.boilerplate, [*self.sample.headlines.values(), *self.sample.menus.values()]
        )

    def save(self, home: Path) -> list[Path]:
        """Beside a file that a person wrote or edited, NAME.xml.new is written."""
        return self.template.save(home, learned=True)


def learn_site(survey: Survey, examples: dict[str, str] | None, cut_at: int | None) -> LearnedSite:
    sample, name, starts = survey.sample, name_of(survey.sample), starts_of(survey)
    rules = merged(rules_of(survey))
    draft = with_exclusions(Draft(name, survey.kind, starts, _hosts(survey), rules, cut_at=cut_at), survey)
    draft = replace(draft, rendered=[page.url for page in sample.pages if page.rendered])
    draft = replace(draft, theme=sample.theme if survey.is_forum else "")
    pages, site, layouts = posts_of(survey), draft.site(), []
    for kind in dict.fromkeys([None, *(rule.kind for rule, _ in rules)]):
        own = [page for page in pages if site.kind_of(page.url) == (kind or survey.kind)]
        layouts += learn_site_layouts(
            evidence_of(survey, site, own),
            kind=kind or survey.kind,
            name=section_name(name, kind),
            examples=None if kind else examples,
        )
    template = Template(name, document(layouts), draft.xml)
    return LearnedSite(template, survey.kind, starts[0], pages, sample)


def name_of(sample: Sample) -> str:
    return re.sub(r"[^a-z0-9-]+", "_", f"{sample.start.address.host}{sample.folder}".lower()).strip("_-") or "site"


def starts_of(survey: Survey) -> list[str]:
    """The user's own, and the site's front pages."""
    entries = [page for cluster in survey.lists for page in cluster.fetched if page.asked in survey.sample.entries]
    fronts = entries or [cluster.fetched[0] for cluster in survey.lists[:1]]
    return [without_session(page.url) for page in (survey.sample.start, *fronts)]


def posts_of(survey: Survey) -> list[FetchedPage]:
    pages = dict.fromkeys(page for cluster in survey.content for page in cluster.pages)
    return [page for page in pages if survey.sample.role(page) == "post" and not page.is_document]


def _hosts(survey: Survey) -> list[str]:
    home = survey.sample.start.address.host
    channels = {address.host for cluster in survey.content for address in cluster.addresses}
    channels |= {page.address.host for cluster in survey.lists for page in cluster.fetched}
    return [f"*.{home}"] if len(channels - {home}) > 2 else [home, *sorted(channels - {home})]


def evidence_of(survey: Survey, site: Site, posts: list[FetchedPage]) -> list[SampledPage]:
    """Each sampled post with its row on a sampled list."""

    def series(url: str) -> str:
        return route.series if (route := site.route(url)) else url

    wanted = {series(page.url) for page in posts}
    rows: dict[str, ListRow] = {}
    for page in survey.sample.pages:
        if any(series(link.url) in wanted.difference(rows) for link in page.headlines):
            found = list_rows(page.html, site.links(page.html), now=datetime.now(UTC), zone=default_zone())
            rows = {series(row.href): row for row in found if row.headline} | rows
    return [SampledPage(page.html, rows.get(series(page.url)), not page.is_evident_list) for page in posts]
