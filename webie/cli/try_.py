"""`webie try`."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from webie.cli.crawl import live_progress
from webie.cli.learn import show_post

if TYPE_CHECKING:
    from webie.crawl.trial import Trial


@click.command("try")
@click.argument("sites", nargs=-1, required=True, metavar="URL|NAME|FILE...")
@click.option(
    "--max-pages", default=30, type=click.IntRange(1), help="Fetch at most this many pages of each site (30)."
)
@click.option(
    "--delay", type=click.FloatRange(0), help="Seconds between requests to one host (1). 0 is for your own sites."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each site.")
def command(sites: tuple[str, ...], max_pages: int, delay: float | None, as_json: bool) -> None:
    """Read a few pages of each site, and show a verdict, five posts and any warnings. Nothing is stored.

    Example: webie try sites.txt
    """
    from webie.crawl.trial import try_sites

    with live_progress() as progress:
        trials = try_sites(sites, delay=delay, pages=max_pages, progress=progress)
    for trial in trials:
        if as_json:
            click.echo(json.dumps(asdict(trial), ensure_ascii=False, default=lambda time: time.isoformat()))
        else:
            _show(trial)
    verdicts = Counter(trial.verdict for trial in trials)
    counts = f"{verdicts['good']} good, {verdicts['doubtful']} doubtful, {verdicts['failed']} failed."
    click.echo(f"{counts} Nothing was stored.", err=as_json)
    sys.exit(1 if verdicts["failed"] else 0)


def _show(trial: "Trial") -> None:
    click.echo(f"{trial.address}  {trial.verdict}: {trial.posts_read} posts in {trial.requests} requests")
    for warning in trial.warnings:
        click.echo(f"  ! {''.join(filter(str.isprintable, warning.message))}")
    for post in trial.posts:
        show_post(post)
    click.echo()
