"""Rule growth: the rules that a crawl adds to a learned URL template, and routes for URLs that have none yet."""

import re
from xml.sax.saxutils import escape as xml_text

from webie.learn.urls.addresses import INDEX_FILE, Address
from webie.learn.urls.patterns import UrlPattern, escape
from webie.learn.urls.writing import attributes, rule_lines
from webie.templates import Site, Template
from webie.text.urls import host_of

_SERIES = "added"  # keeps the threads of added rules apart from those of the first ones
_ENDING = r"\.(?:s?html?|aspx?|jsp|php)"
_ESCAPED_ENDING = re.compile(rf"(?:\\{_ENDING}|/)$")
_PLAIN_QUERY = re.compile(r"([^?]+)\?((?:(?!page=)\w+=\w+(?:&|$))+)")
_FIRST_RULE = re.compile(r"(?m)^[ \t]*<url[ >]")


def topic_module(site: Site) -> str:
    """The parse module of the site's ordinary posts."""
    modules = (rule.module or "" for rule in site.template.rules if not rule.kind)
    return next((module for module in modules if module and not module.endswith("_reply")), "")


def catch_all(site: Site, *, subdomains: bool = False) -> Site:
    """Rules that take any URL of the site for a post, under the identity that `with_post_rule` will give it."""
    names = [f"*.{host_of(site.base)}"] if subdomains else site.template.hosts or [host_of(site.base)]
    hosts = "".join(f"<host>{xml_text(host)}</host>" for host in names)
    about = {"module": topic_module(site), "first-page": "1"}
    in_query = rf"<url{attributes(about)}>/[^?]*\?.+</url>"
    in_path = f"<url{attributes(about | {'series': _SERIES})}>/{{thread:.+?}}(?:{_ENDING}|/)?</url>"
    xml = f'<site name="any" kind="{site.kind}">{hosts}{in_query}{in_path}</site>'
    return Template("any", url_xml=xml).site(site.base)


def with_post_rule(xml: str, pattern: UrlPattern, example: str, module: str) -> str:
    """The template with a last rule for posts, so that no page which has a rule changes its identity."""
    about, written = {"module": module, "first-page": "1"}, pattern.regex
    if "?" not in pattern.fixed_text:
        ending = found[0] if (found := _ESCAPED_ENDING.search(written)) else ""
        later = "(?:_{page})?" if "htm" in ending else ""
        about["series"], written = _SERIES, f"/{{thread:{written[1:].removesuffix(ending)}}}{later}{ending}"
    head, end, tail = xml.rpartition("</site>")
    return "\n".join([head, *rule_lines(about, written, example), end + tail])


def with_list_rule(xml: str, address: Address, example: str, *, is_forum: bool) -> str:
    """The template with a first rule for one list, so that a rule for posts no longer claims it."""
    name = address.folder_form.path
    is_folder = "." not in name.rpartition("/")[2] and "?" not in name
    written = escape(name) + (f"(?:/|/{INDEX_FILE})?" if is_folder else "")
    written = written if name else f"/(?:{INDEX_FILE})?"
    series = "_" + re.sub(r"[^A-Za-z0-9_-]", ".", name[1:])  # no sampled list's name starts so
    about = {"role": "list", "series": series, "first-page": "1"}
    # With query=, the many other links of a forum's pages are turned away cheaply. Elsewhere, a further key may
    # name a subsection, which this rule must not claim.
    if is_forum and (plain := _PLAIN_QUERY.fullmatch(name)):
        written, about["query"] = escape(plain[1]), plain[2].replace("&", " ") + " page={page}?"
    lines = rule_lines(about, written, example)
    at = found.start() if (found := _FIRST_RULE.search(xml)) else xml.rindex("</site>")
    return "\n".join([xml[:at] + lines[0], *lines[1:], "", xml[at:]])
