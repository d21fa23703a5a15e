"""What inline scripts would do, worked out with no browser: write markup, make links, redirect, ask for data."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlencode

from webie.model import Call
from webie.page.dynamic.calls import is_action, names_page, only_reads
from webie.page.dynamic.words import pattern
from webie.page.links import Resolver
from webie.page.render import text_of
from webie.page.tree import Element, Html, parse_html
from webie.text.normalize import size_of, squash
from webie.text.urls import is_same_site

if TYPE_CHECKING:
    from webie.page.dynamic.javascript import Function
    from webie.page.dynamic.window import Window

HEADLINE = 18  # the width of a label from which it is a headline, and not a button's
_LONGEST_ROW = 300
_BARE_PROSE, _BARE_HEADLINES = 400, 8  # more than a header and a footer have
_SHORT_SCRIPT = 700  # characters: enough for a byline, a row, or a call of what another script defines
_LONGEST_SCRIPT = 50_000  # a longer one is a library or an application
_STUB_TEXT = 200  # characters that a page which only redirects may show
_STUB_LINKS = 3
_MOST_WRITTEN = 40  # nodes by one script
_MOST_HANDLERS = 500
_IDLE_CLICKS = 2
_LONGEST_ADDRESS = 2000
_LONGEST_MARKUP = 100_000  # characters that one script writes
_FILLS = re.compile(r"""\.(?:innerHTML|innerText|textContent)\s*\+?=(?!=)|\.(?:html|text)\(\s*[^\s)]""")
# Adverts, counters, clocks and greetings.
_NOT_CONTENT = re.compile(
    r"(?:<|%3C|x3C)\\?/?(?:scr|SCR|link|style|object|ins|iframe[^>]*//)|Date\(\)|random|ookie|screen\.|navigator\.|ad_"
    r"|createElement|s_code"
)
_PAGER_NAMES = ("PageHTML", "ountPage", "ageCount", "otalPage")  # whatever the case of the first letter
_PAGER_LABEL = re.compile("[下后]一?[页頁]")
_SHEET = re.compile(r"第?[A-Z]?\d+版")  # of an e-paper
_BUTTON = re.compile(r"(?i)\b(?:share|tweet|report|print|reply|sign|log|follow)\b.{0,20}$")
PAGER_ARGUMENTS = re.compile(r"""["']\.?(?:[sjx]?html?|jsp|aspx?|php)["']""")
_GOES_WITHIN_SITE = re.compile(r"""location(?:\.href)?\s*=\s*["'](?!http)[^"'?]*["']\s*(?:;|$)""")
# Sends clicks on rows somewhere, or gives a frame its page.
_BINDS = re.compile(r"""(?s)click.{0,300}?(?:location|open\()|(?:\)\.src\s*=|attr\(["']src["'],)""")
_NAMES_TARGET = re.compile(r"""\d|["'][ -~]+["']|location|open""")  # an id or an address
_ASKS = re.compile(
    r"fetch|ajax|axios|XMLHttp|jpage|\.(?:get|post|load|getJSON|getScript|jsonp|submit)\s*\(", re.IGNORECASE
)
_ADDRESS = re.compile(r"(?:https?:/|\.{0,2})/[^\s<>]+|[\w./-]+\.(?:[sjx]?html?|jsp|aspx?|php|do|action|pdf|docx?)\b\S*")
# An address in a script's settings: commentUrl: "/api/comments/7", or any static JSON file.
_STATED = re.compile(r"""[:=]\s*["']([\w:.\\/-]{0,200}(?:\.json|/comments?[\w\\/.?=&-]{0,200}\d))["'](?!\s*\+)""")
_REFRESH = re.compile(r"""(?i)\s*\d\s*[;,]\s*(?:url\s*=\s*)?["']?([^\s"']+)["']?\s*""")  # within ten seconds
_RECORD = re.compile(r"<record>\s*<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_NEXT_GROUP = re.compile(r"""<nextgroup>\s*<!\[CDATA\[\s*<a href=["']([^"']+)""")
_UNKNOWN_ATTRIBUTE = re.compile(r"""\s(?:href|src)=(?:"[^"]*\0[^"]*"|'[^']*\0[^']*')""")
_ENDPOINT_ATTRIBUTES = ("data-api", "data-url", "data-src", "data-endpoint", "hx-get")
# What a click would not take anywhere by itself.
_CLICKABLE = (
    ':is([onclick], [data-href], li[data-url], tr[data-url], a[data-url]):is(:not([href]), [href=""], [href="#"]), '
    '[href^="javascript:" i]:is([onclick], [data-href], [data-url], [href*="("], [href*="="])'
)


class Redirect(NamedTuple):
    """Where a script sends the reader, and the cookies that it sets first."""

    url: str
    cookies: list[str]  # as Set-Cookie would give them


def _window(html: Html, scripts: dict[Element, str]) -> "Window":
    from webie.page.dynamic.window import Window  # most pages have no script worth the parser's start-up

    return Window(html, scripts)


def _inline(html: Html) -> dict[Element, str]:
    scripts = html.root.select('script:not([src]):is(:not([type]), [type=""], [type*=script i], [type=module])')
    return {script: code for script in scripts if len(code := script.text) < _LONGEST_SCRIPT}


def is_bare(html: Html) -> bool:
    """Whether a page shows neither a text nor a list, so that its scripts may hold all that it has."""
    prose = headlines = 0
    for element in html.root.iter_elements(("p", "a", "br")):
        if element.tag == "a":
            headlines += size_of(element.text.strip()[:HEADLINE]) >= HEADLINE
        else:
            prose += size_of(element.text) or HEADLINE
        if prose > _BARE_PROSE or headlines > _BARE_HEADLINES:
            return False
    return True


def apply_scripts(html: Html, *, bare: bool) -> None:
    """Put into the tree what scripts write, and give an `href` to what they make clickable."""
    scripts = _inline(html)
    window = cache(lambda: _window(html, scripts))
    for script in _writers(scripts, bare):
        effects = window().run(script)
        if effects.written and script.closest("body") and not _is_shown(markup := _known(effects.written), script):
            script.insert_adjacent_html("afterend", markup)
        for element in {element for element, _ in effects.filled if not element.text.strip()}:
            element.insert_adjacent_html("beforeend", _known([m for e, m in effects.filled if e == element]))
    handlers: list[tuple[Element, str | Function]]
    handlers = [(x, _handler(x)) for x in html.root.select(_CLICKABLE)[:_MOST_HANDLERS]]
    if bare:
        for script in (script for script, code in scripts.items() if _BINDS.search(code)):
            effects = window().run(script)
            handlers += effects.handlers
            for frame, src in effects.frames.items():
                frame.attrs["src"] = src
    idle: Counter[tuple[str | None, str]] = Counter()  # a button that each row repeats
    for element, handler in handlers[:_MOST_HANDLERS]:
        if idle[button := (element.attr("title"), element.text[:_LONGEST_ROW])] >= _IDLE_CLICKS and button[0]:
            continue
        if (target := _target(element, handler, window)) and not target.startswith(("#", "javascript:")):
            _link(element, target)
        else:
            idle[button] += 1
    for option in html.root.select("select[onchange] option[value]"):
        label, href = option.text.strip(), option.attr("value") or ""
        if (_turns_page(label) or _SHEET.match(label)) and _ADDRESS.fullmatch(href) and not is_action(Call(href)):
            (option.closest("select") or option).insert_adjacent_html("beforebegin", anchor(href, label))


def _writers(scripts: dict[Element, str], bare: bool) -> list[Element]:
    """The scripts that may write a pager, a byline, a row or a document's viewer; on a bare page, all that write."""
    chosen = {}
    for script, code in scripts.items():
        writes = "document.write" in code
        if len(code) < _SHORT_SCRIPT or bare:
            is_content = (writes or _FILLS.search(code)) and not _NOT_CONTENT.search(code)
            is_chosen = bool(is_content or PAGER_ARGUMENTS.search(code)) or ".pdf" in code.lower()
        else:
            is_chosen = "showVsbpdf" in code
        if is_chosen or ((writes or "innerHTML" in code) and _mentions_pager(code)):
            chosen[script] = code
    defined = set(re.findall(r"function\s+([\w$]+)", "".join(chosen.values())))
    return [
        script
        for script, code in (scripts.items() if chosen else ())
        if script in chosen or (len(code) < _SHORT_SCRIPT and any(f"{name}(" in code for name in defined))
        if not _only_defines(code, defined)  # it is run when it is needed
    ]


def _mentions_pager(code: str) -> bool:
    """One pattern for all of these is several times slower on a long script."""
    return any(name in code for name in _PAGER_NAMES) or (not code.isascii() and bool(_PAGER_LABEL.search(code)))


def _only_defines(code: str, writers: set[str]) -> bool:
    """Whether a script opens with functions, and what follows them neither writes nor calls one of `writers`."""
    rest = code.rpartition("}")[2]
    acts = "document.write" in rest or ".pdf" in rest or _FILLS.search(rest) or PAGER_ARGUMENTS.search(rest)
    return code.lstrip().startswith("function") and not (acts or any(name in rest for name in writers))


def _target(element: Element, handler: "str | Function", window: Callable[[], "Window"]) -> str | None:
    """Where a click leads, for a headline, a pager's control, or a menu's item that names a page of the site."""
    code = handler if isinstance(handler, str) else "open"  # one that a script has bound may open anything
    stated = element.attr("data-href") or element.attr("data-url")
    if not (code or stated):
        return None
    label = _label(element)
    is_headline = element.tag == "area" or (bool(stated or _NAMES_TARGET.search(code)) and _is_headline(label))
    if not (is_headline or _turns_page(label) or (label and "location" in code and _GOES_WITHIN_SITE.search(code))):
        return None
    if stated:
        target = stated if _ADDRESS.fullmatch(stated) else None
    else:
        effects = window().click(element, handler)
        is_passed = is_headline or pattern("gap", "next").fullmatch(label)
        target = effects.target or next(filter(_ADDRESS.fullmatch, effects.passed if is_passed else ()), None)
    if not target or is_action(Call(target)) or (label.isdecimal() and not names_page(Call(target), label)):
        return None
    return target


def _is_shown(markup: str, script: Element) -> bool:
    """A page that a browser has rendered or saved has what its scripts wrote already."""
    words = squash(parse_html(markup).body.text)
    following = (
        node.text
        for node in islice(script.next_siblings, _MOST_WRITTEN)
        if not (type(node) is Element and node.tag == "script")
    )
    return bool(words) and squash("".join(following)).startswith(words)


def _known(pieces: list[str]) -> str:
    """Markup without the values that only a browser knows, and without links that hold one."""
    return _UNKNOWN_ATTRIBUTE.sub("", "".join(pieces)[:_LONGEST_MARKUP]).replace("\0", "")


def _handler(element: Element) -> str:
    href = (element.attr("href") or "").strip()
    code = f"{element.attr('onclick') or ''};{unquote(href[len('javascript:') :])}".replace("void(0)", "")
    return code if "(" in code or "=" in code else ""


def _label(element: Element) -> str:
    shown = " ".join(element.text[:_SHORT_SCRIPT].split())
    return shown or element.attr("title") or element.attr("value") or element.attr("alt") or ""


@lru_cache(1024)
def _is_headline(label: str) -> bool:
    return len(label) < _LONGEST_ROW and size_of(label) >= HEADLINE and not _BUTTON.search(label)


@lru_cache(1024)
def _turns_page(label: str) -> bool:
    turns = pattern("script", "page_label").fullmatch, pattern("script", "more").search
    return len(label) < HEADLINE and any(test(label) for test in turns)


def _link(element: Element, target: str) -> None:
    """Make an element a link, or the part of a row that has its headline."""
    links = [element] if element.tag in ("a", "area") else element.select("a")
    if links:
        headline = max(links, key=lambda link: len(link.text))
        if (headline.attr("href") or "#").lower().startswith(("#", "javascript:")):
            headline.attrs["href"] = target
    elif element.tag in ("input", "img"):
        element.insert_adjacent_html("afterend", anchor(target, _label(element)))
    elif element.tag not in ("html", "body"):
        leaves = [each for each in element.select("*") if each.select_one("*") is None and each.tag != "script"]
        own = len(element.text) - sum(len(each.text) for each in element.children if isinstance(each, Element))
        longest = max(leaves, key=lambda each: len(each.text), default=element)
        (longest if len(longest.text) > own else element).wrap_children(Element("a", {"href": target}))


def anchor(href: str, label: str, *, is_entry: bool = False) -> str:
    """A link as markup. An entry leads to a post, even if it has no label."""
    return f'<a href="{escape(href)}"{" data-entry" * is_entry}>{escape(label)}</a>'


def records_in(text: str) -> str:
    """The rows that a Hanweb (jpage) list holds as CDATA records, as markup."""
    rows = "".join(_RECORD.findall(text))
    box = {"<tr": "table", "<li": "ul"}.get(rows.lstrip()[:3].lower(), "div")
    return f"<{box}>{rows}</{box}>" if rows else ""


def own_scripts(html: Html) -> dict[str, Element]:
    """The site's own script files that the page loads, by URL. Those named for lists, pages or comments come first."""
    resolve, is_library = Resolver(html.base_url), pattern("script", "library").search
    scripts = {resolve(script.attr("src") or ""): script for script in html.root.select("script[src]")}
    own = (url for url in scripts if is_same_site(url, html.url) and not is_library(url.rpartition("/")[2]))
    return {url: scripts[url] for url in sorted(own, key=lambda url: not pattern("script", "helpful").search(url))}


def inline_script(html: Html, url: str, code: str) -> bool:
    """Put a script file's code into the page. False if the page loads no such file, or it is too long to evaluate."""
    if (script := own_scripts(html).get(url)) is None or len(code) >= _LONGEST_SCRIPT:
        return False
    del script.attrs["src"]
    script.text = re.sub(r"(?i)<(/script|!--)", r"<\\\1", code)
    return True


def script_redirect(body: bytes, url: str, content_type: str | None) -> Redirect | None:
    """Where a page that shows next to nothing sends its reader as it opens. It may be the same page again."""
    html = parse_html(body, url, content_type)
    if len(text_of(html.root)) > _STUB_TEXT or len(html.root.select("a[href]")) > _STUB_LINKS:
        return None
    scripts = _inline(html)
    window = _window(html, scripts)
    done = [window.run(script) for script in scripts]
    done += [window.click(body, body.attr("onload") or "") for body in html.root.select("body[onload]")]
    targets = [effects.target for effects in done if effects.target is not None]
    target = targets[0] if targets else _refreshed_to(_known([piece for each in done for piece in each.written]))
    if target is None or target.startswith("#") or not (leads_to := Resolver(html.base_url)(target) if target else url):
        return None
    cookies = [cookie for effects in done for cookie in effects.cookies]
    return None if leads_to != url and is_action(Call(leads_to)) else Redirect(leads_to, cookies)


def _refreshed_to(markup: str) -> str | None:
    """The address in a <meta> refresh that a script writes."""
    meta = parse_html(markup).root.select_one("meta[http-equiv=refresh i]")
    found = None if meta is None else _REFRESH.fullmatch(meta.attr("content") or "")
    return found[1] if found else None


def named_calls(html: Html) -> list[Call]:
    """The requests for data that a page makes as it opens, or when its "more" is clicked. None that acts is given."""
    scripts, calls = _inline(html), []
    if any(map(_ASKS.search, scripts.values())):
        window = _window(html, scripts)
        done = [window.run(script) for script in scripts]
        handlers = [pair for effects in done for pair in effects.handlers]
        handlers += [(element, _handler(element)) for element in html.root.select(_CLICKABLE)[:_MOST_HANDLERS]]
        calls = [call for effects in done for call in effects.calls]
        for element, handler in handlers:
            if (label := _label(element)) == "2":
                calls += [call for call in window.click(element, handler).calls if names_page(call, label)]
            elif len(label) < HEADLINE * 2 and pattern("script", "more").search(label):
                calls += window.click(element, handler).calls
    if groups := _NEXT_GROUP.findall(html.source):
        calls = [Call(href.replace("&amp;", "&")) for href in groups] + [c for c in calls if "jpage" not in c.url]
    for script in html.root.select("script[url][querydata]"):  # Hanweb's later system, jpaas
        query = _window(html, {}).value(script.attr("querydata") or "")
        if isinstance(query, dict):
            query["paramJson"] = '{"pageNo":1,"pageSize":15}'
            calls.append(Call(f"{script.attr('url')}?{urlencode(query)}"))
    calls += [Call(script.attr("src") or "") for script in html.root.select("script[src*='callback=' i]")]  # JSONP
    calls += [Call(url.replace("\\/", "/")) for code in scripts.values() for url in _STATED.findall(code)]
    for name in _ENDPOINT_ATTRIBUTES:
        boxes = (box for box in html.root.select(f":is(div, ul, section, button)[{name}]") if not box.select_one("img"))
        calls += [Call(href) for box in boxes if _ADDRESS.fullmatch(href := box.attr(name) or "")]
    resolve = Resolver(html.base_url)
    calls = [call for call in calls if len(call.url) < _LONGEST_ADDRESS]
    cleaned = (Call(resolve(_without_noise(url)), body and _without_noise(body)) for url, body in calls)
    known = (call for call in cleaned if not re.search(r"\0|\\u0000", f"{call.url} {call.body}"))
    return [call for call in dict.fromkeys(known) if call.url and call != (html.url, None) and only_reads(call)]


def _without_noise(address: str) -> str:
    """Without the parameters that only defeat caches, and with a name for a JSONP callback."""

    def kept(pair: re.Match[str]) -> str:
        if pair[3] == "?" or ("\0" in pair[3] and "callback" in pair[2].lower()):
            return f"{pair[1]}{pair[2]}=callback"
        return pair[1] if "\0" in pair[3] and pattern("parameter", "noise").fullmatch(pair[2]) else pair[0]

    address = re.sub(r"([?&]|^)([\w-]+)=([^&]*)", kept, address).replace("?&", "?").replace("&&", "&")
    return re.sub(r"[?&]\0?$", "", address)
