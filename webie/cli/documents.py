"""The documents that a command was given, in any format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from webie.cli.sources import load, load_each
from webie.errors import InputError, MissingExtraError
from webie.model import Fetched

if TYPE_CHECKING:
    from webie.documents import Document

_LOCK_FILE = "~$"  # Word keeps one beside each open document
_TEXT_FILES = (".txt", ".text", ".md", ".markdown", ".rst")


class Documents:
    """Each document with its name. One that cannot be read is reported, and costs no other."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._failures = 0
        read = self._read(sources)
        first = next(read, None)  # before any output is opened, so that a run with nothing leaves an old file alone
        if first is None:
            raise click.ClickException("There is no document to read.")
        self._documents = chain([first], read)

    def __iter__(self) -> Iterator[tuple[str, Document]]:
        return self._documents

    def texts(self) -> Iterator[tuple[str, str]]:
        return ((name, document.text) for name, document in self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._failures and not failure:
            raise click.ClickException(f"{self._failures} of the documents could not be read.")

    def _refuse(self, message: str) -> None:
        _say(message)
        self._failures += 1

    def _read(self, sources: Sequence[str]) -> Iterator[tuple[str, Document]]:
        from webie.extraction import read_document

        for fetched in load_documents(sources, refuse=self._refuse):
            try:
                document = read_document(fetched.body, fetched.url, content_type=fetched.content_type)
            except (InputError, MissingExtraError) as error:
                self._refuse(f"{fetched.name}: {error}")
                continue
            for problem in (problem for part in document.walk() for problem in part.problems):
                warn(fetched, problem)
            yield fetched.name, document


def load_documents(
    sources: Sequence[str], render: bool = False, refuse: Callable[[str], None] | None = None
) -> Iterator[Fetched]:
    """In a folder, pictures and the like are passed over; a file that the user names is not."""
    from webie.documents import format_of

    named = {*sources, *(str(Path(name)) for name in sources)}
    for fetched in load_each(sources, refuse) if refuse else load(sources, render=render):
        if not fetched.url and fetched.name.lower().removesuffix(".gz").endswith(_TEXT_FILES):
            fetched = replace(fetched, content_type="text/plain")
        is_clutter = Path(fetched.name).name.startswith(_LOCK_FILE) or format_of(fetched.body) == "binary"
        if fetched.name in named or not is_clutter:
            yield fetched


def warn(fetched: Fetched, message: str) -> None:
    _say(f"{fetched.name}: {message}")


def _say(message: str) -> None:
    from webie.page import clean_text

    click.echo(clean_text(message), err=True)
