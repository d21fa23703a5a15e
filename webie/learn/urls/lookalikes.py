"""A forum takes over the templates of another with the same engine and theme, if a small sample bears them out."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from xml.sax.saxutils import escape as xml_text

from webie.learn.selectors.corrections import corrected_pages
from webie.learn.urls.learned import LearnedSite, evidence_of, name_of, posts_of, starts_of
from webie.learn.urls.survey import Survey
from webie.model import Post
from webie.templates import Library, Site, Template
from webie.templates.matching import match_site
from webie.templates.template import is_unedited

TRIAL_PAGES = 8
_FEWEST_THREADS, _FEWEST_POSTS = 3, 10
_AGREEMENT = 0.95  # the share of posts that must be read just as they are with no template
_ITS_OWN = re.compile(r'<follow|\s(?:render|host|sample-cut-at)="|<url[^>]*\skind="')  # holds for one site only
_PLACES = re.compile(r"(?:\s*<(start|host)>.*</\1>)+")


def lookalike_in(library: Library, theme: str) -> Template | None:
    """The templates that were learned for a forum with this theme, and that nobody has edited."""
    for known in library.url_templates:
        if known.learned and known.tag.get("theme") == theme and len(known.hosts) == 1:
            files = {known.path, *(layout.tag.file for layout in library.layouts(f"{known.name}_topic"))}
            if len(files) == 2 and all(path.is_file() and is_unedited(path) for path in map(Path, files)):
                template = Template.load(*files)
                if not _ITS_OWN.search(template.xml):
                    return template
    return None


def borrowed(template: Template, survey: Survey) -> LearnedSite | None:
    """A copy for the sampled site. None if the sample shows anything that the templates do not provide for."""
    sample, starts, posts = survey.sample, starts_of(survey), posts_of(survey)
    if not (survey.is_forum and len(posts) >= _FEWEST_THREADS):
        return None
    copy = _moved(template, name_of(sample), starts, sample.start.address.host)
    learned = LearnedSite(copy, "forum", starts[0], posts, sample)
    return learned if all(_rule_checks(learned.site, survey)) and _reads_alike(learned, survey) else None


def _moved(template: Template, name: str, starts: list[str], host: str) -> Template:
    assert template.url_template
    old = template.url_template

    def renamed(xml: str | None) -> str:
        return re.sub(r'(?<=\s)(?:name|module)="[^"]*"', lambda found: found[0].replace(old.name, name), xml or "")

    places = [*(f"<start>{xml_text(url)}</start>" for url in dict.fromkeys(starts)), f"<host>{xml_text(host)}</host>"]
    rules = re.sub(rf"(?<=//)(?:www\.|m\.)?{re.escape(old.hosts[0])}(?=/)", host, renamed(template.url_xml))  # examples
    return Template(name, renamed(template.parse_xml), _PLACES.sub(lambda _: "\n  ".join(["", *places]), rules, 1))


def _rule_checks(site: Site, survey: Survey) -> Iterator[bool]:
    """Whether the rules match each thread, list and later page that rules of its own would."""
    for role, clusters in (("content", survey.content), ("list", survey.lists)):
        for cluster in clusters:
            urls = [link.url for link in cluster.links] if role == "content" else [page.url for page in cluster.fetched]
            yield all((route := site.route(url)) and route.role == role for url in urls)
            for step in (step for pager in survey.pagers(cluster) for step in pager.onward):
                here, later = site.route(step.page.url), site.route(step.link.url)
                yield bool(here and later and later.series == here.series and later.identity != here.identity)


def _reads_alike(learned: LearnedSite, survey: Survey) -> bool:
    site, now = learned.site, datetime.now(UTC)
    ours: Counter[object] = Counter()
    theirs: Counter[object] = Counter()
    for page in corrected_pages(evidence_of(survey, site, learned.posts), "forum", now):
        result = match_site(page.html, now, site, site.route(page.html.url or "")).result
        if not (result and result.posts) or (result.title, result.posts[0].board) != (page.title[0], page.board[0]):
            return False
        ours.update(map(_fields, result.posts))
        theirs.update(map(_fields, page.posts))
    return theirs.total() >= _FEWEST_POSTS and (ours & theirs).total() >= _AGREEMENT * (ours | theirs).total()


def _fields(post: Post) -> object:
    return post.author, post.published, post.text
