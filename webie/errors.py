"""The errors that webie raises on purpose. Each message gives the place, the cause and the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class WebieError(Exception):
    """Something the user can act on; the CLI prints it without a traceback."""


class InputError(WebieError, ValueError):
    """A file, argument or setting cannot be used as given. `field` names it, so that a form can point at it."""

    def __init__(self, *args: object, field: str | None = None) -> None:
        super().__init__(*args)
        self.field = field


class LimitError(InputError):
    """An input is past a stated limit of size or nesting."""


class TemplateError(InputError):
    """A URL or parse template is broken."""


class StoreError(WebieError):
    """The database cannot be reached, read or written."""


class CrawlError(WebieError):
    """A page or a site could not be fetched."""


class MissingExtraError(WebieError):
    """A feature needs an optional part that is not installed."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of an optional part, so that a missing one says how to install itself."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra ({error.name} is missing). "
            f'In the environment that has webie, run: pip install "webie[{extra}]"'
        ) from error
