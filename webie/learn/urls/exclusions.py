"""Exclusions: draft rules are tried on every sampled link, and what they match by mistake is skipped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urljoin
from xml.sax.saxutils import escape as xml_text

from webie.learn.urls.addresses import Address, address_of, is_index
from webie.learn.urls.clusters import is_alias
from webie.learn.urls.links import Link
from webie.learn.urls.patterns import NUMBER, UrlPattern, escape, numbered, patterns_of
from webie.learn.urls.rules import MOST_NAMED
from webie.learn.urls.survey import Survey
from webie.learn.urls.vocabulary import vocabulary
from webie.learn.urls.writing import Draft

USELESS = 10  # pages of a pattern that must lead to no post before the rest are left alone
_KEY = re.compile(r"[?&]([A-Za-z_]{1,30}\d?)(?==|&|$)")


def with_exclusions(draft: Draft, survey: Survey) -> Draft:
    sample = survey.sample
    seen = (link for page in sample.pages for link in page.links)
    links = list({(x.address, x.role, x.fragment): x for x in seen if sample.filter.covers(x.address)}.values())
    links += [link for cluster in survey.content for link in cluster.links[:1]]  # the start is on no page
    front = urljoin(draft.starts[0], f"{sample.folder}index.html")  # a pager that was not sampled may link to it
    links.append(Link(front, address_of(front), "", "menu"))
    wanted = _wanted(survey)
    for _ in range(2):  # what one rule refuses may fall to the next
        draft = _without_other_views(draft, links, wanted, survey)
    matches = draft.site().matches(link.url for link in links)
    posts = [link for link in links if link.url in matches and matches[link.url].route.role == "content"]
    skips = [*_menu_pages(posts, wanted, survey), *_comment_permalinks(posts, survey)]
    return replace(draft, skips=skips, extras=[*draft.extras, *_ignored(survey)])


def _ignored(survey: Survey) -> Iterator[str]:
    """The patterns that were tried and lead to nothing new, so that no crawl probes their links one by one."""
    kept = {*survey.content, *survey.lists}
    if survey.repeated_categories:
        words = vocabulary("url", "listing").pattern
        yield rf'<ignore in="menus">.*\b(?:{words})\b.*</ignore>'
    for cluster in survey.clusters:
        if cluster in kept or cluster in survey.repeated_categories or not cluster.pattern.slots:
            continue
        regex = xml_text(cluster.pattern.regex)
        repeats = cluster.role == "list" and any(map(survey.names_posts, cluster.fetched))
        if survey.is_forum and cluster.headline and cluster.role != "list" and is_alias(cluster, survey.content):
            yield f"<ignore>{regex}</ignore>"
        elif repeats or (len(cluster.fetched) >= USELESS and NUMBER in cluster.pattern.slots):
            yield f'<ignore in="menus">{regex}</ignore>'


def _wanted(survey: Survey) -> set[Address]:
    clusters = (*survey.content, *survey.lists)
    steps = (step for cluster in clusters for pager in survey.pagers(cluster) for step in pager.steps)
    return {address for cluster in clusters for address in cluster.addresses} | {step.link.address for step in steps}


def _without_other_views(draft: Draft, links: list[Link], wanted: set[Address], survey: Survey) -> Draft:
    """A rule ignores the query keys that it does not name, so a jump to a last post could pass for the first page."""
    site = draft.site()
    matches = site.matches(link.url for link in links if "?" in link.url or "&" in link.url)
    by_rule = defaultdict(list)
    for link in links:
        if match := matches.get(link.url):
            by_rule[site.template.rules.index(match.rule)].append(link.address)
    rules = list(draft.rules)
    for index, addresses in by_rule.items():
        rule, text = rules[index]
        allowed = text.keys.union(*(_KEY.findall(address.path) for address in addresses if address in wanted))
        views = [[key for key in _KEY.findall(address.path) if key not in allowed] for address in addresses]
        if rule.role == "content" and not survey.is_forum:  # other keys may only tell where a reader came from
            views = [[key for key in keys if survey.sample.filter.is_tool(Address("", f"/?{key}="))] for keys in views]
        if "\\?" not in text.path:
            rules[index] = replace(rule, forbidden=(*rule.forbidden, *_fewest_keys(views))), text
    return replace(draft, rules=rules)


def _fewest_keys(views: list[list[str]]) -> Iterator[str]:
    while counts := Counter(key for keys in views for key in keys):
        yield (commonest := counts.most_common(1)[0][0])
        views = [keys for keys in views if commonest not in keys]


def _menu_pages(posts: list[Link], wanted: set[Address], survey: Survey) -> Iterator[str]:
    """Pages such as /about/ and /index.html, which a rule for /any-title/ lets through."""
    sample = survey.sample
    real = {address.path for address in wanted if not sample.is_on_every_page(address)}
    with_ids = [cluster.pattern for cluster in survey.content if NUMBER in cluster.pattern.slots]
    unmatched = {
        address.path
        for address in {link.address for link in posts if link.role != "pager"}
        if address.path not in real and not any(pattern.matches(address.path) for pattern in with_ids)
        if (address in sample.menus and (sample.is_on_every_page(address) or sample.filter.says(address, "secondary")))
        or (sample.filter.is_tool(address) and "?" not in address.path and address not in sample.headlines)
    }
    unmatched |= {link.address.path for link in posts if is_index(link.address.path, sample.folder)} - real
    choices: list[str] = []
    for pattern, paths in patterns_of(sorted(unmatched)).items():
        choices += [pattern.regex] if pattern.slots and not any(map(pattern.matches, real)) else map(escape, paths)
    if choices:
        yield f"(?i)//[^/]+(?:{'|'.join(choices[:MOST_NAMED])})(?:#|$)"


def _comment_permalinks(posts: list[Link], survey: Survey) -> Iterator[str]:
    """A comment's link names a page of comments even where there is only one; the pager leads to all that there are."""
    if survey.is_forum:
        return
    pagers = [
        pager.pattern
        for cluster in survey.content
        for pager in survey.pagers(cluster)
        if pager.pattern != cluster.pattern
    ]
    paged = [link for link in posts if link.fragment and any(pattern.matches(link.address.path) for pattern in pagers)]
    marks = Counter(UrlPattern.of(numbered(link.fragment)) for link in paged if link.role != "pager")
    for mark, _ in marks.most_common(2):
        if mark.slots and not any(mark.matches(link.fragment) for link in paged if link.role == "pager"):
            yield f"#{mark.regex}$"
