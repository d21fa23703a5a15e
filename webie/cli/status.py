"""`webie status`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import webie
from webie.cli.options import json_option
from webie.cli.output import echo_columns, echo_json, harmless
from webie.opinion.wording import shown_time

if TYPE_CHECKING:
    from webie.opinion.holdings import Holding
    from webie.store.crawl.health import Health

_OF_A_START = ("start_url", "state", "cause", "detail", "next_step", "since", "checked_at")
_HEADINGS = "site,posts,threads,newest post,last success,posts a page,no author,no time,health".split(",")


@click.command("status")
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@json_option
def command(sites: tuple[str, ...], as_json: bool) -> None:
    """Show what the store holds of each site, whether that matches the site, and what to do if not.

    Example: webie status
    """
    from webie.crawl.repair import repair_diffs
    from webie.opinion.holdings import holdings
    from webie.store.crawl.health import site_health

    with webie.open_store() as store:
        held = {holding.site: holding for holding in holdings(store)}
        health = {entry.site: entry for entry in site_health(store)}
    names = sorted(held.keys() | health.keys())
    if unknown := [site for site in sites if site not in names]:
        raise click.BadParameter(f"the store has no site {unknown[0]}. `webie status` lists them.", param_hint="SITE")
    names = list(sites) or names
    if as_json:
        for name in names:
            echo_json(_record(name, held.get(name), health.get(name)))
        return
    click.echo(f"{store.name}: {sum(holding.posts for holding in held.values()):,} posts of {len(held):,} sites")
    if not names:
        click.echo("Fill it with: webie crawl URL")
        return
    rows = [(name, *_holding_cells(held.get(name)), *_health_cells(health.get(name))) for name in names]
    echo_columns([_HEADINGS, *rows])
    for name, diffs in repair_diffs(names).items():
        if entry := health.get(name):
            for line in _remarks(entry):
                click.echo(f"\n{entry.name}: {harmless(line)}")
            for diff in diffs:
                click.echo(f"\n{entry.name}: a learned layout stands in for its template. To keep it, add:\n{diff}")


def _remarks(health: Health) -> list[str]:
    lines = []
    for start in health.starts:
        if start.state not in ("paused", "retired"):
            messages = [warning.message for warning in start.warnings]
            if start.detail and start.detail not in messages:
                lines.append(f"{start.detail}. {start.next_step}" if start.state == "failing" else start.detail)
            lines += messages
    return list(dict.fromkeys(lines))


def _record(site: str, held: Holding | None, health: Health | None) -> dict[str, object]:
    record: dict[str, object] = {"site": site, "posts": 0, "warnings": []} | (asdict(held) if held else {})
    if health is None:
        return record
    starts = [{name: getattr(start, name) for name in _OF_A_START} for start in health.starts]
    own = {name: getattr(health, name) for name in (*_OF_A_START[1:], "name", "last_success")}
    warnings = [asdict(warning) for warning in health.warnings]
    return record | own | {"ok": not health.in_trouble, "warnings": warnings, "starts": starts}


def _holding_cells(held: Holding | None) -> tuple[str, ...]:
    return (f"{held.posts:,}", f"{held.threads:,}", shown_time(held.newest) or "-") if held else ("0", "0", "-")


def _health_cells(health: Health | None) -> tuple[str, ...]:
    if health is None:
        return ("-",) * 5
    rate = "-" if health.posts_per_page is None else f"{health.posts_per_page:.1f}"
    usual = "" if health.usual_posts_per_page is None else f" (usually {health.usual_posts_per_page:.1f})"
    shares = ("-" if share is None else f"{share:.0%}" for share in (health.empty_authors, health.empty_times))
    return (
        shown_time(health.last_success) or "-",
        rate + usual,
        *shares,
        health.cause or next((w.code for w in health.warnings), health.state),
    )
