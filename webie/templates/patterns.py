"""Users' regular expressions, compiled with clear errors and run with a timeout."""

import regex

from webie.errors import TemplateError
from webie.templates.source import Tag

TIMEOUT = 1.0  # seconds


class Pattern:
    """A regular expression from a template, which knows its file and line."""

    __slots__ = ("_compiled", "names", "place", "written")

    def __init__(self, expression: str, tag: Tag, written: str | None = None) -> None:
        self.place, self.written = tag.place, written or expression
        try:
            self._compiled = regex.compile(expression)
        except (regex.error, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise tag.error(f'"{self.written}" is not a regular expression: {cause}.') from None
        self.names = frozenset(self._compiled.groupindex)

    def search(self, text: str) -> regex.Match[str] | None:
        try:
            return self._compiled.search(text, None, None, False, False, TIMEOUT)  # keywords double the cost
        except TimeoutError:
            raise self._too_slow(text) from None

    def fullmatch(self, text: str) -> regex.Match[str] | None:
        try:
            return self._compiled.fullmatch(text, None, None, False, False, TIMEOUT)
        except TimeoutError:
            raise self._too_slow(text) from None

    def pick(self, text: str) -> str:
        """The first group that took part in the match, or all of the match if there are no groups."""
        found = self.search(text)
        if found is None:
            return ""
        if not found.lastindex:
            return found[0]
        return found[1] or next((group for group in found.groups() if group is not None), "")

    def _too_slow(self, text: str) -> TemplateError:
        return TemplateError(
            f'{self.place}: "{self.written}" took over {TIMEOUT:g} s on {text[:80]!r}. '
            "Avoid a repeat inside a repeat, such as (\\w+/?)+."
        )
