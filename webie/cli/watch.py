"""`webie watch`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from webie.cli.settings import SettingOption

if TYPE_CHECKING:
    from webie.watch.service import WatchConfig

delay_option = click.option(
    "--delay", type=click.FloatRange(0), help="Seconds between requests to one host (1). 0 is for your own sites."
)


def _seconds(_context: click.Context, _option: click.Parameter, text: str) -> int:
    from webie.errors import InputError
    from webie.watch.intervals import parse_interval

    try:
        return parse_interval(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command("watch", context_settings={"show_default": True})
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--once", is_flag=True, help="Visit the sites that are due, then end: for cron.")
@click.option("--list", "lists", is_flag=True, help="Only show the watched sites, or how FILE is read.")
@click.option("--interval", default="1h", metavar="TIME", callback=_seconds, help="For sites that FILE gives none.")
@click.option("--since", metavar="TIME", help="Leave out older posts: 7d, 24h, 2026-03-01.")
@click.option("--visit", default="5min", metavar="TIME", callback=_seconds, help="The longest that one visit lasts.")
@click.option("--reread", default="6h", metavar="TIME", callback=_seconds, help="How often to reread recent threads.")
@click.option("--notify", multiple=True, metavar="CHANNEL", help="Tell this alert channel of sites in trouble.")
@delay_option
@click.option("--workers", default=1, type=click.IntRange(1), help="Share the sites out among this many processes.")
@click.option(
    "--broker",
    cls=SettingOption,
    envvar="WEBIE_BROKER",
    show_envvar=True,
    metavar="URL",
    help="Leave the visits to `webie worker`s.",
)
def command(once: bool, lists: bool, **options: Any) -> None:
    """Keep a list of sites fresh, until stopped.

    FILE is text, CSV or XLSX: a URL or site name on each line, then a name, a group and an interval if you like.
    It becomes the store's list, and is read again when it changes. With no FILE, the store's list is used.

    Example: webie watch sites.txt --since 7d
    """
    if lists:
        _show_list(options["file"], options["interval"])
        return
    from webie.watch.crawlers import start_logging
    from webie.watch.service import watch, watch_once

    config = config_of(**options)
    start_logging()
    if not once:
        watch(config)
        return
    visited = watch_once(config)
    read = sum(not site.failures for site in visited)
    click.echo(f"{read} of {len(visited)} due sites read." if visited else "No site was visited.")
    sys.exit(read < len(visited))


def config_of(
    file: Path | None,
    interval: int,
    since: str | None,
    visit: int,
    reread: int,
    notify: tuple[str, ...],
    delay: float | None,
    workers: int,
    broker: str | None,
) -> "WatchConfig":
    """From the options that `webie serve --watch` shares with this command."""
    from webie.text.times import parse_since
    from webie.watch.pacing import VisitLimits
    from webie.watch.service import WatchConfig

    if broker and (delay is not None or workers > 1):
        raise click.UsageError("With a broker the workers crawl: give --delay to `webie worker`, and start several.")
    limits = VisitLimits(visit_seconds=visit, reread_seconds=reread, since=parse_since(since) if since else None)
    settings = {} if delay is None else {"DOWNLOAD_DELAY": delay}
    return WatchConfig(
        file=file,
        interval_seconds=interval,
        limits=limits,
        workers=workers,
        broker=broker,
        notify=notify,
        settings=settings,
    )


def _show_list(file: Path | None, interval: int) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from webie.cli.search import harmless
    from webie.store.crawl.health import start_health
    from webie.store.crawl.watchlist import Listed, Watched, watched_sites
    from webie.templates import load_library
    from webie.watch.intervals import format_interval
    from webie.watch.listing import read_list

    sites: list[Listed] = read_list(file, load_library(), interval) if file else []
    if not file:
        from webie.watch.service import open_crawl_store

        with open_crawl_store({}) as store:
            sites += watched_sites(store)
            health = {s.watched.site_key: s.detail or s.state for s in start_health(store) if s.watched}
    headings = ["name", "group", "interval", "address", *([] if file else ["last visit", "next visit", "health"])]
    table = Table(*headings, box=None, pad_edge=False)
    for site in sites:
        cells = [site.name, site.group_name or "-", format_interval(site.interval_seconds), site.address]
        if isinstance(site, Watched):
            cells += [_time(site.last_visit), _time(site.next_visit), health.get(site.site_key, "-")]
        table.add_row(*(Text(harmless(cell)) for cell in cells))
    Console(width=1000).print(table)


def _time(moment: datetime | None) -> str:
    from webie.config import default_zone

    return f"{moment.astimezone(default_zone()):%Y-%m-%d %H:%M}" if moment else "-"
