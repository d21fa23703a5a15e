"""`webie extract`: show or store the posts of saved, archived or live pages."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import click

from webie.cli.documents import load_documents, warn
from webie.cli.sources import files_under, is_url
from webie.errors import InputError, MissingExtraError, TemplateError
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
@click.argument("sources", nargs=-1, required=True)
@click.option("--url", help="The URL that a saved page came from.")
@click.option("--kind", type=click.Choice(["news", "forum", "blog"]), help="The kind of site. Default: detected.")
@click.option("--fetched-at", metavar="TIME", help='When the page was saved, for times like "3 小时前". Default: now.')
@click.option(
    "-t",
    "--template",
    "template_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Use only this template file; give it twice for a URL and a parse template.",
)
@click.option("--no-templates", is_flag=True, help="Read the page with no template.")
@click.option(
    "--explain", "explaining", is_flag=True, help="Show which rule and template matched, and why a field is empty."
)
@click.option("--format", type=click.Choice(["text", "jsonl", "csv", "xlsx"]), help="Default: by -o's suffix, or text.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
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
    from webie.templates import Template

    if url and not url.startswith(("http://", "https://")):
        raise InputError(f"--url {url} must start with http:// or https://.")
    if url and (len(sources) > 1 or Path(sources[0]).is_dir()):
        raise InputError("--url names one page, so give one file with it.")
    if render and not any(map(is_url, sources)):
        raise InputError("--render needs a URL. A saved page is read as it is.")
    if storing and (explaining or format or output):
        raise InputError("--store shows no posts, so it does not go with --explain, --format or -o.")
    is_archive = _has_archive(sources)
    if is_archive and (url or explaining):
        raise InputError(
            "--url and --explain are for single pages. `webie cite URL -o FILE` takes one from an archive."
        )
    unreadable: list[str] = []
    has_choice = bool(template_files or no_templates)
    if storing or is_archive:
        from webie.cli import archives
        from webie.ingest.pages import Choices

        pages = archives.captures(sources, url, _moment(fetched_at), render)
        choices = Choices(kind, template_files if has_choice else None)
        if storing:
            archives.store_posts(pages, choices, workers)
            return
        posts = archives.posts_of(pages, choices, workers)
    else:
        templates = [Template.load(file) for file in template_files] if has_choice else None
        options = {"kind": kind, "fetched_at": _moment(fetched_at), "templates": templates}
        posts = _posts(load_documents(sources, render), url, explaining, options, unreadable)
    first = next(posts, None)  # before the output is opened, so that an empty run leaves an old file alone
    if first is not None:
        _write(chain([first], posts), format, output)
    if unreadable:
        raise click.ClickException(f"{len(unreadable)} of the files could not be read.")
    if first is None:
        raise click.ClickException(
            "No posts were found." + ("" if explaining or is_archive else " --explain shows what was tried.")
        )


def _has_archive(sources: Iterable[str]) -> bool:
    paths = (Path(source) for source in sources if source != "-" and not is_url(source))
    return any(is_warc(file) for path in paths for file in files_under(path))


def _moment(text: str | None) -> datetime | None:
    from webie.text.times import parse_time

    moment = parse_time(text) if text else None
    if text and moment is None:
        raise InputError(f'--fetched-at "{text}" is not a time. Write one such as "2025-03-05 14:02".')
    return moment


def _posts(
    pages: Iterable[Fetched], url: str | None, explaining: bool, options: dict[str, Any], unreadable: list[str]
) -> Iterator[Post]:
    """A file that cannot be read is reported and added to `unreadable`, and costs no other."""
    from webie.extraction import explain, extract

    for fetched in pages:
        arguments = {"url": url or fetched.url, "content_type": fetched.content_type, **options}
        try:
            if explaining:
                explanation = explain(fetched.body, **arguments)
                click.echo(f"{fetched.name}\n{explanation}\n", err=True)
                page = explanation.page
            else:
                page = extract(fetched.body, **arguments)
        except TemplateError:
            raise
        except (InputError, MissingExtraError) as error:
            warn(fetched, str(error))
            unreadable.append(fetched.name)
            continue
        if page.posts and (unread := page.posts[0].extra.get("unread")):
            warn(fetched, unread)
        if remark := _remark(page):
            click.echo(f"{fetched.name}: {remark}.", err=True)
        yield from page.posts


def _remark(page: Page) -> str | None:
    if page.obstacle:
        return f"no posts, as {_OBSTACLES[page.obstacle]}"
    if page.drift:
        return f"read with no template, since its own does not fit ({page.drift})"
    if not page.posts:
        return "no posts, as it is a list page" if page.kind == "list" else "no posts"
    return None


def _write(posts: Iterable[Post], format: str | None, output: Path | None) -> None:
    if format == "text" or not (format or output):
        with click.open_file(output or "-", "w", encoding="utf-8" if output else None, errors="replace") as file:
            file.writelines(_as_text(posts))
        return
    from webie.sheets.target import format_of
    from webie.sheets.write import FORMATS, write_rows

    if format == "xlsx" and not output:
        raise InputError("A workbook cannot be printed. Name a file: -o posts.xlsx")
    write_rows(output or sys.stdout.buffer, format or format_of(output or "", FORMATS), COLUMNS, map(asdict, posts))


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
