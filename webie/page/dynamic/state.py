"""Embedded state: the article or the rows that a page holds as JSON for its scripts, put into the page as markup."""

import re
from collections.abc import Iterator
from datetime import datetime
from html import escape, unescape
from itertools import islice
from typing import Any
from urllib.parse import unquote

from webie.config import default_zone
from webie.model import ListRow
from webie.page.dynamic.records import Records, containers, fields_of, find_rows, json_in, rank_of, value_at
from webie.page.dynamic.scripts import anchor, records_in
from webie.page.render import text_of
from webie.page.tree import Element, Html, parse_html
from webie.text.normalize import is_sentence, squash

_WHOLE_PAGE = 3000  # characters in paragraphs, from which a page is taken to show its text
_SHELL_TEXT = 200
_SHORTEST_TEXT, _FEWEST_PARAGRAPHS = 40, 3
_PROBE = 24  # characters of a text by which it is looked for on the page
_SHOWN_SHARE = 0.6  # of a text's paragraphs; where the page shows fewer, it shows a teaser
_LONGEST_CODE = 50_000
_SHORTEST_TITLE = 4
_DEEPEST_BLOCK, _MOST_BLOCKS = 6, 50_000
_FOOTER_LINES = 3
_MOST_STATES = 10  # in one script
_STATE_STEPS = 400_000
_ASSIGNMENT = re.compile(
    r"""(?:window\.|window\[["']|\b(?:var|let|const)\s+|\b(?=__))([\w$]+)(?:["']\])?\s*=\s*"""
    r"(?=[{\[]|\(?function\([\w$,]*\)\{|JSON)"
)
_FRAMEWORK_STATE = re.compile(r"__[A-Z_]{4,}\W{0,3}=|window\.\w*(?:DATA|Data|STATE|State)\w*\s*=")
_MARKUP = re.compile(r"</?(?:p|br|div|section|img|h\d|span)\b", re.IGNORECASE)
_BLOCK_KEYS = ("text", "content", "html", "value", "data", "children", "blocks", "rendered", "contentList")
# How templates and scripts make a row's link from one of its keys: '/a/' + row.id + '.html', ${row.id}, {{row.id}}.
_LINK_FROM_KEY = re.compile(
    r"""(?<=["'`])((?:https?:)?[\w./-]{0,99}[/?][\w./?&=#-]{0,99})(?:\\?["']\s*\+\s*|\$\{|\{\{\s*)[\w$\[\].]+\.(\w+)"""
    r"""(?:\s*\}\}?|\s*\+\s*\\?["'])?([\w./?&=-]*)"""
)


def apply_state(html: Html, *, bare: bool) -> None:
    """Show the article that the page's state holds, unless the page shows it; or its rows, if it shows none."""
    scripts = {script: script.text for script in html.root.select("script:not([src])")}
    scripts = {script: code for script, code in scripts.items() if bare or _may_hold_article(script, code)}
    if not scripts or sum(len(each.text) for each in html.root.select("p")) > _WHOLE_PAGE:
        return
    if not (states := [state for pair in scripts.items() for state in _states(html, *pair, bare) if state]):
        return
    if any('{\\"' in code for code in scripts.values()):
        states += [json_in(value) for state in states for value in _strings(state) if value.startswith('{"')]
    shown = text_of(html.body) if bare else ""
    if found := _own_article(states, html, is_shell=bare and len(shown) < _SHELL_TEXT):
        _show_article(*found, html.body, squash(shown or text_of(html.body)))
    elif bare and not any(map(is_sentence, shown.split("\n")[:-_FOOTER_LINES])):
        for rows in filter(None, map(find_rows, states)):
            if "published" in rows.fields or len(shown) < _SHELL_TEXT:
                html.body.insert_adjacent_html("beforeend", rows_markup(rows, link_pattern(rows, html)))


def show_answer(html: Html, answer: str) -> bool:
    """Put the article that an endpoint gave, as JSON or as HTML, into its page. False if the answer holds none."""
    before = text_of(html.body)
    if answer.lstrip().startswith("<"):
        html.body.insert_adjacent_html("afterbegin", parse_html(answer).body.inner_html)
    elif found := _own_article([json_in(answer)], html, is_shell=True):
        _show_article(*found, html.body, squash(before))
    return text_of(html.body) != before


def _may_hold_article(script: Element, code: str) -> bool:
    if (kind := script.attr("type") or "").endswith("json"):
        return "articleBody" in code or "ld+" not in kind
    return len(code) > _SHELL_TEXT and _FRAMEWORK_STATE.search(code, 0, _SHELL_TEXT) is not None


def _states(html: Html, script: Element, code: str, bare: bool) -> Iterator[Any]:
    if "json" in (script.attr("type") or ""):
        data = json_in(unquote(code) if code.startswith("%7B") else code)
        yield _hydrated(data) if script.attr("id") == "__NUXT_DATA__" and isinstance(data, list) else data
    elif any(word in code for word in ("itle", "ITLE", "headline", "ontent", "/p", "u002Fp")):
        unread = []
        for name in islice(_ASSIGNMENT.finditer(code), _MOST_STATES):
            data = json_in(code, name.end()) if code[name.end()] in "{[" else None
            unread += [name[1]] * (data is None and (bare or name[1].startswith("__")))
            yield data
        if unread:  # not JSON, but an object literal or the function that Nuxt 2 wraps its state in
            from webie.page.dynamic.window import Window

            window = Window(html, {}, _STATE_STEPS)
            window.run(script)
            yield from map(window.value, unread)


def _hydrated(table: list[Any]) -> Any:
    """Nuxt 3 writes its state as one flat array, in which objects and arrays hold the positions of their values."""
    made: list[Any] = [type(entry)() if isinstance(entry, dict | list) else entry for entry in table]

    def at(position: Any, depth: int = 0) -> Any:
        if not isinstance(position, int) or not 0 <= position < len(table):
            return None
        entry = table[position]
        if isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str):  # ["Reactive", 7], ["Date", …]
            return at(entry[1], depth + 1) if isinstance(entry[1], int) and depth < 4 else entry[1]
        return made[position]

    for entry, value in zip(table, made, strict=True):
        if isinstance(entry, dict):
            value.update({key: at(position) for key, position in entry.items()})
        elif isinstance(entry, list):
            value.extend(map(at, entry))
    return at(0)


def _own_article(states: list[Any], html: Html, *, is_shell: bool) -> tuple[dict[str, Any], str] | None:
    """The record with the longest text, of those that the page names by headline or id. A shell need name none."""
    titles = html.root.select("title, h1, meta[property='og:title']")
    named = squash(" ".join(each.attr("content") or each.text for each in titles))
    ids = set(re.findall(r"[\w-]{3,}", (html.url or "").partition("//")[2].partition("/")[2]))
    found, budget = [], iter(range(_MOST_BLOCKS))
    for path, record in (pair for state in states for pair in containers(state)):
        if not isinstance(record, dict):
            continue
        texts = [
            _markup(value, budget)
            for key, value in record.items()
            if rank_of(key, "text") is not None or (type(value) is str and _is_text(value))
        ]
        if not texts or len(text := max(texts, key=len)) < _SHORTEST_TEXT:
            continue
        fields = {name: value_at(record, place) for name, place in fields_of([record]).items()}
        own = [
            value for value in record.values() if isinstance(value, str) and _SHORTEST_TITLE < len(value) < _SHELL_TEXT
        ]
        is_titled = "title" in fields
        fields["title"] = fields.get("title") or next((x for x in own if squash(x) in named), None)
        is_named = (fields["title"] in own and squash(fields["title"]) in named) or str(fields.get("post_id")) in ids
        # In an array, it may be another article or a comment.
        is_alone = not any(isinstance(key, int) and (key or is_titled or "author" in fields) for key in path)
        if is_named or (is_shell and is_alone and (is_titled or text.count("<p") > 1)):
            found.append((is_named, is_titled, len(text), fields, text))
    return max(found, key=lambda each: each[:3])[3:] if found else None


def _strings(data: Any) -> Iterator[str]:
    boxes = (box.values() if isinstance(box, dict) else box for _, box in containers(data))
    return (value for values in boxes for value in values if isinstance(value, str))


def _is_text(value: str) -> bool:
    """Whatever its key, paragraphs are a text."""
    if value.startswith(("{", "[")):
        return False
    lines = value.split("\n", _FEWEST_PARAGRAPHS * 2)
    return "</p>" in value or (len(lines) >= _FEWEST_PARAGRAPHS and sum(map(is_sentence, lines)) >= _FEWEST_PARAGRAPHS)


def _markup(value: Any, budget: Iterator[int], depth: int = 0) -> str:
    """A text as HTML, be it HTML, plain lines, or a tree of blocks. Blocks may be shared, so `budget` counts them."""
    if next(budget, None) is None or depth > _DEEPEST_BLOCK:
        return ""
    if isinstance(value, str):
        value = unescape(value) if "&lt;/p&gt;" in value and "</p>" not in value else value
        return value if _MARKUP.search(value) else "".join(f"<p>{escape(x)}</p>" for x in value.split("\n") if x)
    if isinstance(value, list):
        return "".join(_markup(block, budget, depth + 1) for block, _ in zip(value, budget, strict=False))
    if not isinstance(value, dict) or "title" in value:
        return ""
    kind = str(value.get("type") or value.get("nodeType") or value.get("_type")).lower()
    inner = next(filter(None, (_markup(value[key], budget, depth + 1) for key in _BLOCK_KEYS if key in value)), "")
    if kind.startswith(("paragraph", "block", "heading")):
        return inner.replace("</p><p>", "")  # its children are runs of one line
    return "" if kind in ("image", "img", "video") else inner


def _show_article(fields: dict[str, Any], markup: str, body: Element, shown: str) -> None:
    lines = [squash(line) for line in text_of(parse_html(markup).root).split("\n") if len(line) > _PROBE // 2]
    pieces = [line[at : at + _PROBE] for line in lines for at in range(0, len(line), _PROBE * 4)]
    if not pieces or sum(piece in shown for piece in pieces) >= _SHOWN_SHARE * len(pieces):
        return
    teasers = [each for each in body.select("p, div") if each.select_one("p, div, h1") is None]
    teasers = [each for each in teasers if len(own := squash(each.text)) >= _PROBE and own[:_PROBE] in "".join(lines)]
    if sum(len(each.text) for each in body.select("p") if each not in teasers) > sum(map(len, lines)):
        return  # the page has a longer text of its own
    if teasers and body.select_one("h1") is not None:
        teasers[0].insert_adjacent_html("beforebegin", markup)
    else:
        title, published = escape(fields["title"] or _headline(body)), _time_shown(fields.get("published"))
        credits = {"author": "", "source": "来源："}
        byline = [
            f'<span class="{x}">{label}{escape(fields[x])}</span> ' for x, label in credits.items() if x in fields
        ]
        byline.append(f'<time class="published">{published}</time>')
        article = f'<h1>{title}</h1><div class="byline">{"".join(byline)}</div><div class="article-body">{markup}</div>'
        body.insert_adjacent_html("afterbegin", f"<article>{article.removeprefix('<h1></h1>')}</article>")
    for teaser in teasers:
        teaser.extract()


def _headline(body: Element) -> str:
    headline = body.select_one("h1")
    return "" if headline is None else headline.extract().text


def _time_shown(value: Any) -> str:
    if re.fullmatch(r"\d{10}(?:\d{3})?", str(value)):
        return datetime.fromtimestamp(int(str(value)[:10]), default_zone()).isoformat()
    return escape(str(value or ""))


def link_pattern(rows: Records, html: Html) -> str | None:
    """For rows that have no address, the one that the page shows for a row or builds in code, as /a/{id}.html."""
    if "link" in rows.fields:
        return None
    row = rows.items[-1]
    title = squash(str(value_at(row, rows.fields["title"])))[: _PROBE // 2]
    for href in (link.attr("href") or "" for link in html.root.select("a[href]") if title in squash(link.text)):
        for key in sorted((key for key in row if key.isidentifier()), key=lambda key: -len(str(row[key]))):
            href = re.sub(rf"(?<![^\W_]){re.escape(str(row[key]) or '{')}(?![^\W_])", f"{{{key}}}", href, count=1)
        if "{" in href and not href.startswith(("#", "javascript:")):
            return href
    bound = (f"{link.attr(':href')} {link.attr('v-bind:href')} {link.attr('href')}" for link in html.root.select("a"))
    for code in (*(each.text for each in html.root.select("script:not([src])")), *bound):
        for before, key, after in _LINK_FROM_KEY.findall(code[:_LONGEST_CODE]):
            if key in rows.items[0] and not re.search(r"(?i)img|image|pic|thumb", before + key):
                return f"{before}{{{key}}}{after}"
    return None


def markup_in(answer: str) -> str:
    """The rows of an answer that holds them as HTML: bare, as CDATA records, or as a string in JSON."""
    if answer.lstrip().startswith("<"):
        return records_in(answer) or answer
    return "".join(value for value in _strings(json_in(answer)) if "<a " in value)


def list_markup(rows: list[ListRow]) -> str:
    """The rows of an endpoint, a feed or a sitemap as an HTML list."""
    return _list([(row.href, row.headline or "", row.published) for row in rows])


def _list(rows: list[tuple[str, str, Any]]) -> str:
    items = (
        f"<li>{anchor(href, title, is_entry=True)} <span>{_time_shown(at)}</span></li>" for href, title, at in rows
    )
    return f"<ul>{''.join(items)}</ul>" if rows else ""


def rows_markup(rows: Records, pattern: str | None) -> str:
    """JSON rows as an HTML list."""
    items = []
    for row in rows.items:
        fields = {name: value_at(row, path) for name, path in rows.fields.items()}
        pieces = re.split("[{}]", pattern or "")
        pieces[1::2] = [str(row.get(key, "")) for key in pieces[1::2]]
        if href := "".join(pieces) or fields.get("link"):
            items.append((str(href), re.sub(r"<[^>]*>", "", str(fields["title"] or "")), fields.get("published")))
    return _list(items)
