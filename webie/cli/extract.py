"""`webie extract`: show or store the posts of saved, archived or live pages."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

import webie
from webie.cli.options import EXISTING_FILE, format_option, kind_option, output_option, sources_argument
from webie.cli.output import output_of
from webie.cli.sources import files_under, is_path, is_url, read_each, warn, warn_if_garbled
from webie.errors import InputError
from webie.ingest.capture import is_warc
from webie.model import Fetched, Page, Post, SiteKind

COLUMNS = [field.name for field in fields(Post) if field.name != "relative"]
_TIME_FORMATS = {"second": "%Y-%m-%d %H:%M:%S", "day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_OBSTACLES = {
    "blocked": "it is a block or captcha page",
    "login": "it asks for a login",
    "shell": "its content is loaded by script",
    "missing": "the site says that there is no such page",
    "maintenance": "the site is down for maintenance",
}


@click.command("extract")
@sources_argument
@click.option("--url", help="The URL that a saved page came from.")
@kind_option
@click.option("--fetched-at", metavar="TIME", help='When the page was saved, for times like "3 小时前". Default: now.')
@click.option(
    "-t",
    "--template",
    "template_files",
    multiple=True,
    type=EXISTING_FILE,
    help="Use only this template file; give it twice for a URL and a parse template.",
)
@click.option("--no-templates", is_flag=True, help="Read the page with no template.")
@click.option(
    "--explain", "explaining", is_flag=True, help="Show which rule and template matched, and why a field is empty."
)
@format_option("text", "jsonl", "csv", "xlsx")
@output_option
@click.option("--render", is_flag=True, help="Run a URL's scripts in a browser first.")
@click.option("--store", "storing", is_flag=True, help="Put the posts in the store instead of showing them.")
@click.option("--workers", type=click.IntRange(1), help="Processes for archives and --store. Default: one a core.")
def command(
    sources: tuple[str, ...],
    url: str | None,
    kind: SiteKind | None,
    fetched_at: str | None,
    template_files: tuple[Path, ...],
    no_templates: bool,
    explaining: bool,
    format: str | None,
    output: Path | None,
    render: bool,
    storing: bool,
    workers: int | None,
) -> None:
    """Show the posts of pages and documents: files, WARC archives, folders, URLs, or - for standard input.

    PDF, Word, mail, feeds, XML and plain text are read too. Exits 1 if there are no posts.

    Example: webie extract thread.html --url http://bbs.example.com/thread-8-1-1.html --explain
    """
    if url and not url.startswith(("http://", "https://")):
        raise InputError(f"--url {url} must start with http:// or https://.")
    if url and (len(sources) > 1 or Path(sources[0]).is_dir()):
        raise InputError("--url names one page, so give one file with it.")
    if render and not any(map(is_url, sources)):
        raise InputError("--render needs a URL. A saved page is read as it is.")
    if storing and (explaining or format or output):
        raise InputError("--store shows no posts, so it does not go with --explain, --format or -o.")
    is_archive = any(is_warc(file) for name in filter(is_path, sources) for file in files_under(Path(name)))
    if is_archive and (url or explaining):
        raise InputError(
            "--url and --explain are for single pages. `webie cite URL -o FILE` takes one from an archive."
        )
    has_choice = bool(template_files or no_templates)
    if storing or is_archive:
        from webie.cli import archives
        from webie.ingest.pages import Choices

        pages = archives.captures(sources, url, _moment(fetched_at), render)
        choices = Choices(kind, template_files if has_choice else None)
        if storing:
            archives.store_posts(pages, choices, workers)
        elif first := next(posts := archives.posts_of(pages, choices, workers), None):
            _write(chain([first], posts), format, output)
        else:
            raise click.ClickException("No posts were found.")
        return
    templates = [webie.Template.load(file) for file in template_files] if has_choice else None
    read = partial(
        _posts, url=url, explaining=explaining, kind=kind, fetched_at=_moment(fetched_at), templates=templates
    )
    nothing = "No posts were found." + ("" if explaining else " --explain shows what was tried.")
    with read_each(sources, read, nothing, render) as found:
        _write((post for _, post in found), format, output)


def _moment(text: str | None) -> datetime | None:
    moment = webie.parse_time(text) if text else None
    if text and moment is None:
        raise InputError(f'--fetched-at "{text}" is not a time. Write one such as "2025-03-05 14:02".')
    return moment


def _posts(fetched: Fetched, url: str | None, explaining: bool, **options: Any) -> list[Post]:
    arguments = {"url": url or fetched.url, "content_type": fetched.content_type, **options}
    if explaining:
        explanation = webie.explain(fetched.body, **arguments)
        click.echo(f"{fetched.name}\n{explanation}\n", err=True)
        page = explanation.page
    else:
        page = webie.extract(fetched.body, **arguments)
    if page.posts and (unread := page.posts[0].extra.get("unread")):
        warn(f"{fetched.name}: {unread}")
    warn_if_garbled(fetched, "".join([page.title or "", *(post.text for post in page.posts)]))
    if remark := _remark(page):
        warn(f"{fetched.name}: {remark}.")
    return page.posts


def _remark(page: Page) -> str | None:
    if page.obstacle:
        return f"no posts, as {_OBSTACLES[page.obstacle]}"
    if page.drift:
        return f"read with no template, since its own does not fit ({page.drift})"
    if not page.posts:
        return "no posts, as it is a list page" if page.kind == "list" else "no posts"
    return None


def _write(posts: Iterable[Post], format: str | None, output: Path | None) -> None:
    if not output and format in (None, "text"):
        sys.stdout.writelines(_as_text(posts))
        return
    from webie.sheets import FORMATS, write_rows, write_text

    target, format = output_of(format, output, FORMATS)
    if format == "text":
        write_text(target, _as_text(posts))
    else:
        write_rows(target, format, COLUMNS, map(asdict, posts))


def _as_text(posts: Iterable[Post]) -> Iterator[str]:
    heading = None
    for post in posts:
        if heading != (heading := " / ".join(filter(None, (post.board, post.title)))) and heading:
            yield f"# {heading}\n\n"
        shown = (
            post.published.strftime(_TIME_FORMATS.get(post.precision or "", "%Y-%m-%d %H:%M")) if post.published else ""
        )
        yield "  ".join(filter(None, (f"[{post.kind}]", post.author, shown, post.source))) + "\n"
        yield "\n".join(filter(None, (post.text, *post.images))) + "\n\n"
