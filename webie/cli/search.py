"""`webie search`, and the output that the other analysis commands share with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, get_args

import click

import webie
from webie.cli.filters import query_options
from webie.cli.options import json_option, limit_option, offset_option
from webie.cli.output import echo_json, harmless
from webie.errors import InputError
from webie.model import Sort
from webie.opinion.wording import shown_time

if TYPE_CHECKING:
    from webie.opinion.search import Hit
    from webie.opinion.snippets import Snippet
    from webie.store import Store
    from webie.store.queries import PostFilter

_WORTH_REPORTING = 5000  # posts


@contextmanager
def analysed_store(where: PostFilter | None = None) -> Iterator[Store]:
    """The store, brought up to date, with progress shown if that takes a while. The filter's names are checked."""
    from webie.opinion.indexer import catch_up

    with webie.open_store() as store:
        catch_up(store, show_progress)
        if where:
            check_names(store, where)
        yield store


def show_progress(done: int, total: int) -> None:
    if total >= _WORTH_REPORTING:
        click.echo(f"Analysed {done:,} of {total:,} posts", err=True)


def check_names(store: Store, where: PostFilter) -> None:
    """A mistyped site or board must not pass for silence."""
    for facet, wanted in (("site", where.sites), ("board", where.boards)):
        known = [name for name in webie.find(store).count_by(facet) if name] if wanted else []
        if unknown := [name for name in wanted if name not in known]:
            largest = harmless(", ".join(known[:10])) or "none yet"
            raise InputError(f"No stored post has the {facet} '{unknown[0]}'. The largest are: {largest}.")


def missed_remark(store: Store, query: str, where: PostFilter, threads: bool, found: int) -> str:
    """Why there may be fewer posts than expected."""
    from webie.opinion.matching import undated_left_out
    from webie.opinion.query import list_hint

    count = undated_left_out(store, query, where, threads=threads)
    if count:
        return f" Left out of the period, as they have no time: {count:,}."
    return "" if found else list_hint(query)


def post_id(text: str) -> int:
    """The type of an argument that takes an id, with or without the # that search prints."""
    if not re.fullmatch(r"#?\d+", text):
        raise click.BadParameter(f"{text!r} is no id. Give one that `webie search` shows, such as 36.")
    return int(text.removeprefix("#"))


def time_of(hit: Hit) -> str:
    return shown_time(hit.published, hit.precision) or "undated"


@click.command("search")
@query_options
@limit_option
@offset_option
@click.option("--sort", default="newest", type=click.Choice(get_args(Sort)), help="relevance forgives missing words.")
@click.option("--oldest", is_flag=True, help="The same as --sort oldest.")
@json_option
@click.option("--reindex", is_flag=True, help="First label and index all posts afresh.")
def command(query: str, where: PostFilter, as_json: bool, reindex: bool, **options: Any) -> None:
    """Find stored posts, newest first unless --sort says otherwise.

    All words of QUERY must occur. It may also hold OR, NOT, "phrases" and brackets.

    Example: webie search '(地铁 OR 公交) 涨价 NOT 广告' --since 7d --sentiment negative
    """
    from webie.opinion.indexer import rebuild

    with analysed_store(None if reindex else where) as store:
        if reindex:
            rebuild(store, show_progress)
        results = webie.search(store, query, where, **options)
        left_out = missed_remark(store, query, where, options["threads"], results.total)
    for hit in results.hits:
        (echo_json if as_json else show_hit)(hit)
    shown = f", {len(results.hits):,} shown" if len(results.hits) < results.total else ""
    click.echo(f"{results.total:,} {'post' if results.total == 1 else 'posts'} found{shown}.{left_out}", err=True)
    if results.near and not as_json:
        click.echo("The nearest posts, of which --sort relevance gives more:\n", err=True)
        for hit in results.near:
            show_hit(hit, err=True)


def show_hit(hit: Hit, *, err: bool = False) -> None:
    facts = [f"#{hit.id}", time_of(hit), hit.site, hit.board, hit.author, hit.kind, hit.sentiment]
    facts += ["removed"] if hit.gone_at else []
    click.secho(harmless("  ".join(filter(None, facts))), dim=True, err=err)
    for line in (_marked(hit.title), _marked(hit.snippet), harmless(hit.url or "")):
        if line:
            click.echo(f"  {line}", err=err)
    click.echo(err=err)


def _marked(snippet: Snippet) -> str:
    parts = ((harmless(text), is_match) for text, is_match in snippet.parts())
    return "".join(click.style(text, fg="red", bold=True) if is_match else text for text, is_match in parts)
