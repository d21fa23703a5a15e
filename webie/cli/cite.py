"""`webie cite`."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webie.cli.options import FILE, setting_option, time_option
from webie.cli.output import harmless
from webie.cli.sources import files_under, is_url
from webie.config import default_zone
from webie.errors import InputError
from webie.ingest.capture import Capture, is_warc
from webie.text.normalize import squash

if TYPE_CHECKING:
    from webie.ingest.pages import PageReader


@click.command("cite")
@click.argument("url")
@setting_option(
    "--archive",
    metavar="FOLDER",
    envvar="WEBIE_ARCHIVE",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder or file of WARC. Default: WEBIE_ARCHIVE.",
)
@click.option("--text", metavar="WORDS", help="Only copies in which a post has these words.")
@time_option("--until", help="Only copies from before this time.")
@click.option("-o", "--output", type=FILE, help="Save the latest copy there.")
def command(url: str, archive: Path, text: str | None, until: datetime | None, output: Path | None) -> None:
    """List the archived copies of a post's page, and save one as it was fetched.

    Example: webie cite https://bbs.example.com/thread-8-1-1.html --archive pages --text 召回 -o copy.html
    """
    from webie.ingest.citing import find_copies
    from webie.ingest.pages import Choices, PageReader
    from webie.sheets import open_target

    if not is_url(url):
        raise InputError(f"{url} must start with http:// or https://.")
    reader = PageReader(Choices())
    latest: Capture | None = None
    for copy in find_copies(filter(is_warc, files_under(archive)), url):
        if (until and copy.fetched_at >= until) or (text and not _says(reader, copy, text)):
            continue
        shown = (copy.fetched_at.astimezone(default_zone()).isoformat(), copy.url, copy.record_id, copy.name)
        click.echo("\t".join(harmless(part or "") for part in shown))
        # With no words to go by, the page itself is meant and not its comments.
        if latest is None or _rank(copy, bool(text)) >= _rank(latest, bool(text)):
            latest = copy
    if latest is None:
        narrowed = " that fits --text and --until" if text or until else ""
        raise click.ClickException(f"{archive} has no copy of {url}{narrowed}. Give the URL as the store has it.")
    if output:
        with open_target(output) as file:
            file.write(latest.body)


def _says(reader: PageReader, copy: Capture, words: str) -> bool:
    sighting = reader.read(copy).sighting
    return bool(sighting and any(squash(words) in squash(post.text) for post in sighting.posts))


def _rank(copy: Capture, has_words: bool) -> tuple[bool, datetime]:
    return has_words or not (copy.context and copy.context.origin), copy.fetched_at
