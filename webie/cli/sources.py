"""The pages and documents that a command was given: files, folders, URLs and standard input."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

import webie
from webie.config import MAX_PAGE_BYTES
from webie.errors import CrawlError, InputError, MissingExtraError, TemplateError
from webie.model import Fetched
from webie.text.normalize import clean_text

if TYPE_CHECKING:
    from webie.documents import Document
    from webie.page import Html

Result = TypeVar("Result")
_LOCK_FILE = "~$"  # Word keeps one beside each open document
_TEXT_FILES = (".txt", ".text", ".md", ".markdown", ".rst")


def is_url(source: str) -> bool:
    return bool(re.match(r"https?://", source, re.IGNORECASE))


def is_path(source: str) -> bool:
    return source != "-" and not is_url(source)


@contextmanager
def read_each(
    sources: Sequence[str], read: Callable[[Fetched], Iterable[Result]], nothing: str, render: bool = False
) -> Iterator[Iterator[tuple[str, Result]]]:
    """The results of each source, with its name. One that cannot be read is reported, and costs no other.

    With no result at all the block is not run, so that an old output file stays, and `nothing` is the error.
    """
    failures = []

    def results() -> Iterator[tuple[str, Result]]:
        for page in load(sources, render):
            try:
                if isinstance(page, Exception):
                    raise page
                yield from ((page.name, each) for each in read(page))
            except TemplateError:
                raise
            except (InputError, MissingExtraError, CrawlError, OSError) as error:
                warn(f"{page.name}: {error}" if isinstance(page, Fetched) else str(error))
                failures.append(error)

    found = results()
    if first := next(found, None):
        yield chain([first], found)
    if failures or not first:
        raise click.ClickException(f"{len(failures)} of the files could not be read." if failures else nothing)


def read_documents(sources: Sequence[str]) -> AbstractContextManager[Iterator[tuple[str, Document]]]:
    def read(page: Fetched) -> list[Document]:
        document = webie.read_document(page.body, page.url, content_type=page.content_type)
        for problem in (problem for part in document.walk() for problem in part.problems):
            warn(f"{page.name}: {problem}")
        warn_if_garbled(page, document.text)
        return [document]

    return read_each(sources, read, "There is no document to read.")


def html_of(page: Fetched) -> Html:
    from webie.page import parse_html

    html = parse_html(page.body, page.url, page.content_type)
    warn_if_garbled(page, html.source)
    return html


def warn_if_garbled(page: Fetched, text: str) -> None:
    if lost := text.count("\ufffd"):
        warn(
            f"{page.name}: characters that could not be decoded: {lost:,}. It is damaged, or not in the encoding "
            "that it declares. Correct its charset, or save it as UTF-8."
        )


def warn(message: str) -> None:
    click.echo(clean_text(message), err=True)


def load(sources: Sequence[str], render: bool = False) -> Iterator[Fetched | Exception]:
    """Each page, or why it cannot be had. A wrong path stops the run before any work."""
    from webie.documents import format_of

    files = {name: files_under(Path(name)) for name in filter(is_path, sources)}
    answers = {}
    if urls := list(filter(is_url, sources)):
        from webie.crawl.fetch import fetch_each

        answers = dict(zip(urls, fetch_each(urls, render=render), strict=True))
    for name in sources:
        if name == "-":
            yield Fetched(None, sys.stdin.buffer.read(MAX_PAGE_BYTES + 1), None, "standard input")
        elif name in answers:
            yield answers[name]
        for path in files.get(name, ()):
            try:
                page = read_file(path)
            except (InputError, OSError) as error:
                yield error
                continue
            # In a folder, pictures and the like are passed over; a file that the user names is not.
            if path == Path(name) or not (path.name.startswith(_LOCK_FILE) or format_of(page.body) == "binary"):
                yield page


def files_under(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. A web address must start with http:// or https://.")
    if not path.is_dir():
        return [path]
    inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return sorted(path / file for file in inside if not any(part.startswith(".") for part in file.parts))


def read_file(path: Path) -> Fetched:
    from webie.text.files import read_unpacked

    is_text = path.name.lower().removesuffix(".gz").removesuffix(".xz").endswith(_TEXT_FILES)
    # One byte past the limit is enough for the reader to refuse the page.
    return Fetched(None, read_unpacked(path, MAX_PAGE_BYTES + 1), "text/plain" if is_text else None, str(path))
