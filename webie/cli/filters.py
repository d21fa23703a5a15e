"""The query and the filter options that the commands over stored posts share. It loads no analysis code."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

import webie
from webie.cli.options import since_option, until_option
from webie.model import PostKind

_OPTIONS = [
    click.argument("words", nargs=-1, metavar="[QUERY]..."),
    click.option("--site", "sites", multiple=True, help="Only this site. Like the next three, it may be repeated."),
    click.option("--board", "boards", multiple=True, help="Only this board."),
    click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(PostKind), case_sensitive=False)),
    click.option("--sentiment", "sentiments", multiple=True, metavar="[negative|neutral|positive]"),
    click.option("--spam/--no-spam", default=None, help="Only adverts and campaigns, or all but those."),
    since_option,
    until_option,
    click.option("--midnight", is_flag=True, help="A post with only a date counts at 00:00, not all through its day."),
    click.option("--threads", is_flag=True, help="A reply also matches through its thread's title or first post."),
]


def query_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command QUERY and the filter options, which it takes as `query`, `where` and `threads`."""

    @wraps(function)
    def run(words: tuple[str, ...], **options: Any) -> None:
        where = webie.PostFilter(
            **{name: options.pop(name) for name in ("sites", "boards", "kinds", "spam", "since", "until", "midnight")},
            sentiments=[_label(text) for text in options.pop("sentiments")],
        )
        if where.since and where.until and where.since > where.until:
            raise click.UsageError("--since is later than --until. Swap them.")
        function(query=" ".join(words), where=where, **options)

    for option in reversed(_OPTIONS):
        run = option(run)
    return run


def _label(text: str) -> str:
    from webie.opinion.sentiment.examples import parse_label

    return parse_label(text)
