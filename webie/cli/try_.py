"""`webie try`."""

import sys
from collections import Counter
from typing import TYPE_CHECKING

import click

import webie
from webie.cli.crawl import live_progress
from webie.cli.learn import show_post
from webie.cli.options import delay_option, json_option, sites_argument
from webie.cli.output import echo_json, harmless

if TYPE_CHECKING:
    from webie.crawl.trial import Trial


@click.command("try")
@sites_argument
@click.option(
    "--max-pages", default=30, type=click.IntRange(1), help="Fetch at most this many pages of each site (30)."
)
@delay_option
@json_option
def command(sites: tuple[str, ...], max_pages: int, delay: float | None, as_json: bool) -> None:
    """Read a few pages of each site, and show a verdict, five posts and any warnings. Nothing is stored.

    Example: webie try sites.txt
    """
    with live_progress() as progress:
        trials = webie.try_sites(sites, delay=delay, pages=max_pages, progress=progress)
    for trial in trials:
        (echo_json if as_json else _show)(trial)
    verdicts = Counter(trial.verdict for trial in trials)
    counts = f"{verdicts['good']} good, {verdicts['doubtful']} doubtful, {verdicts['failed']} failed."
    click.echo(f"{counts} Nothing was stored.", err=as_json)
    sys.exit(1 if verdicts["failed"] else 0)


def _show(trial: "Trial") -> None:
    click.echo(f"{trial.address}  {trial.verdict}: {trial.posts_read} posts in {trial.requests} requests")
    for warning in trial.warnings:
        click.echo(f"  ! {harmless(warning.message)}")
    for post in trial.posts:
        show_post(post)
    click.echo()
