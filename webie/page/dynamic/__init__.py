"""Dynamic content with no browser: what scripts, embedded state and image maps would show becomes ordinary markup."""

import re

from webie.page import tree
from webie.page.dynamic.scripts import anchor, apply_scripts, is_bare, records_in
from webie.page.dynamic.state import apply_state
from webie.page.links import hrefs
from webie.page.tree import Html

_ID = re.compile(r"\d{3}")


def parse_html(
    body: bytes | str, url: str | None = None, content_type: str | None = None, *, dynamic: bool = True
) -> Html:
    """A page's tree. With `dynamic`, it also has what the page's own scripts would add."""
    html = tree.parse_html(body, url, content_type)
    if dynamic:
        _apply_records(html)
        bare = is_bare(html)
        apply_scripts(html, bare=bare)
        apply_state(html, bare=bare)
        _apply_maps(html)
    return html


def _apply_records(html: Html) -> None:
    holders = {script: script.text for script in html.root.select("script[type$='/xml' i]")}
    if bare := html.root.select_one("datastore"):  # outside a script, the parser takes its records for comments
        holders[bare] = html.source
    for holder, text in holders.items():
        holder.insert_adjacent_html("afterend", records_in(text))


def _apply_maps(html: Html) -> None:
    """A link beside an image map for each of its areas. On an e-paper's sheet, those lead to its articles."""
    maps = html.root.select("map")
    linked = {"", "#", *hrefs(html)} if maps else ()
    for image_map in maps:
        areas = {area.attr("href") or "": area for area in image_map.select("area")}
        links = [
            anchor(href, area.attr("title") or area.attr("alt") or "", is_entry=bool(_ID.search(href)))
            for href, area in areas.items()
            if href not in linked
        ]
        if links:
            image_map.insert_adjacent_html("afterend", f"<ul hidden><li>{'</li><li>'.join(links)}</li></ul>")
