"""`webie watch`."""

import sys
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from webie.cli.options import EXISTING_FILE, delay_option, setting_option, since_option, workers_option
from webie.cli.output import echo_columns
from webie.errors import InputError
from webie.opinion.wording import shown_time

if TYPE_CHECKING:
    from webie.watch.service import WatchConfig


broker_option = partial(setting_option, "--broker", envvar="WEBIE_BROKER", show_envvar=True, metavar="URL")


def _seconds(_context: click.Context, _option: click.Parameter, text: str) -> int:
    from webie.watch.intervals import parse_interval

    try:
        return parse_interval(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command("watch", context_settings={"show_default": True})
@click.argument("file", required=False, type=EXISTING_FILE)
@click.option("--once", is_flag=True, help="Visit the sites that are due, then end: for cron.")
@click.option("--list", "lists", is_flag=True, help="Only show the watched sites, or how FILE is read.")
@click.option("--interval", default="1h", metavar="TIME", callback=_seconds, help="For sites that FILE gives none.")
@since_option
@click.option("--visit", default="5min", metavar="TIME", callback=_seconds, help="The longest that one visit lasts.")
@click.option("--reread", default="6h", metavar="TIME", callback=_seconds, help="How often to reread recent threads.")
@click.option("--notify", multiple=True, metavar="CHANNEL", help="Tell this alert channel of sites in trouble.")
@delay_option
@workers_option
@broker_option(help="Leave the visits to `webie worker`s.")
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
    since: datetime | None,
    visit: int,
    reread: int,
    notify: tuple[str, ...],
    delay: float | None,
    workers: int,
    broker: str | None,
) -> "WatchConfig":
    """From the options that `webie serve --watch` shares with this command."""
    from webie.watch.pacing import VisitLimits
    from webie.watch.service import WatchConfig

    if broker and (delay is not None or workers > 1):
        raise click.UsageError("With a broker the workers crawl: give --delay to `webie worker`, and start several.")
    limits = VisitLimits(visit_seconds=visit, reread_seconds=reread, since=since)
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
    rows = [["name", "group", "interval", "address", *([] if file else ["last visit", "next visit", "health"])]]
    for site in sites:
        cells = [site.name, site.group_name or "-", format_interval(site.interval_seconds), site.address]
        if isinstance(site, Watched):
            cells += [shown_time(time) or "-" for time in (site.last_visit, site.next_visit)]
            cells.append(health.get(site.site_key, "-"))
        rows.append(cells)
    echo_columns(rows)
