"""`webie crawl`."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

import webie
from webie.cli.options import delay_option, kind_option, since_option, sites_argument, workers_option
from webie.text.garbage import collecting_later

if TYPE_CHECKING:
    from webie.crawl.launch import Progress
    from webie.crawl.summary import Outcome

_SECONDS_BETWEEN_LOG_LINES = 30


@click.command("crawl")
@sites_argument
@since_option
@click.option("--max-pages", type=click.IntRange(1), help="Fetch at most this many pages of each site.")
@click.option("--full", is_flag=True, help="Fetch every page again, to pick up edits and mark posts that are gone.")
@delay_option
@kind_option
@click.option("--no-templates", is_flag=True, help="Ignore the shipped templates.")
@click.option("--archive", metavar="FOLDER", type=click.Path(file_okay=False), help="Keep the pages there, as WARC.")
@click.option("--ontology", metavar="FILE", help="Keep only pages on its subject, and fetch the likeliest links first.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="With --ontology, a kept page's least relevance (0.5).")
@workers_option
def command(
    sites: tuple[str, ...], delay: float | None, no_templates: bool, archive: str | None, workers: int, **chosen: Any
) -> None:
    """Crawl sites into the store. Run again, it fetches only what has changed or was left undone.

    Give a site's front page for the whole site, or a board or a thread for only that.

    Example: webie crawl https://bbs.example.com/forum.php --since 7d
    """
    with collecting_later():
        from webie.crawl.launch import crawl

        gc.freeze()  # modules stay, so no collection need look through them, not even the one at exit

    options = webie.Options(shipped_templates=not no_templates, **chosen)
    if options.threshold is not None and not options.ontology:
        raise click.UsageError("--threshold needs --ontology.")
    given = {"DOWNLOAD_DELAY": delay, "WEBIE_ARCHIVE": archive}
    settings = {name: value for name, value in given.items() if value is not None}
    with live_progress() as progress:
        outcome = crawl(sites, options, settings=settings, workers=workers, progress=progress)
    click.echo(outcome.summary(), err=not outcome.ok)
    sys.exit(1 if not outcome.ok else 130 if outcome.is_interrupted else 0)


@contextmanager
def live_progress() -> Iterator["Progress"]:
    """One line that rewrites itself on a terminal; in a log, a line now and then."""
    is_terminal, shown_at = sys.stderr.isatty(), time.monotonic()

    def show(outcome: "Outcome") -> None:
        nonlocal shown_at
        if is_terminal:
            click.echo(f"\033[K{outcome.counts()}\r", err=True, nl=False)
        elif time.monotonic() - shown_at > _SECONDS_BETWEEN_LOG_LINES:
            shown_at = time.monotonic()
            click.echo(outcome.counts(), err=True)

    try:
        yield show
    finally:
        if is_terminal:
            click.echo("\033[K", err=True, nl=False)
