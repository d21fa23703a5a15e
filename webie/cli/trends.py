"""`webie trends`: volume and sentiment over time, and hot terms."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import webie
from webie.cli.filters import query_options
from webie.cli.options import json_option
from webie.cli.output import echo_json, harmless
from webie.cli.search import analysed_store, missed_remark

if TYPE_CHECKING:
    from webie.opinion.terms import Term
    from webie.opinion.trends import Step, Trend
    from webie.store.queries import PostFilter

_BAR = 30
_TIME_FORMATS = {"hour": "%Y-%m-%d %H:%M", "month": "%Y-%m", "year": "%Y"}


@click.command("trends")
@query_options
@click.option(
    "--by",
    "step",
    type=click.Choice(["hour", "day", "week", "month", "year"]),
    help="By default, what suits the period.",
)
@click.option("--hot", is_flag=True, help="List the words that mark these posts.")
@click.option("--rising", is_flag=True, help="List the words that are suddenly frequent (by default, in the last 24h).")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 500), help="Words to list.")
@json_option
def command(
    query: str, where: PostFilter, threads: bool, step: Step | None, hot: bool, rising: bool, limit: int, as_json: bool
) -> None:
    """Count the posts that match QUERY, or all posts, over time. Days are those of WEBIE_TIMEZONE.

    Example: webie trends 召回 --since 30d
    """
    if hot + rising + bool(step) > 1:
        raise click.UsageError("Give only one of --by, --hot and --rising.")
    with analysed_store(where) as store:
        if hot or rising:
            terms = (webie.hot_terms if hot else webie.rising_terms)(store, query, where, limit=limit, threads=threads)
            if not terms:
                click.echo("No words found." if hot else "No word is rising against the time before.", err=True)
            for term in terms:
                (echo_json if as_json else _show_term)(term)
            return
        found = webie.trend(store, query, where, step=step, threads=threads)
        left_out = missed_remark(store, query, where, threads, found.total)
    if as_json:
        for point in found.points:
            echo_json(point)
    elif found.total:
        _show_points(found)
    undated = f", of which {found.undated:,} have no time" if found.undated else ""
    sites = ", ".join(f"{site} {count:,}" for site, count in list(found.sites.items())[:5])
    click.echo(
        harmless(f"{found.total:,} {'post' if found.total == 1 else 'posts'}{undated}.{left_out} {sites}"), err=True
    )


def _show_term(term: Term) -> None:
    usually = "" if term.expected is None else f"  (expected {term.expected:,.1f})"
    click.echo(f"{term.posts:>8,}  {harmless(term.text)}{usually}")


def _show_points(found: Trend) -> None:
    most = max((point.total for point in found.points), default=0) or 1
    click.echo(f"{found.step:<16} {'posts':>9} {'negative':>9} {'neutral':>9} {'positive':>9}")
    for point in found.points:
        when = point.start.strftime(_TIME_FORMATS.get(found.step, "%Y-%m-%d"))
        counts = " ".join(f"{count:>9,}" for count in (point.total, point.negative, point.neutral, point.positive))
        click.echo(f"{when:<16} {counts}  {'#' * -(-_BAR * point.total // most)}".rstrip())
