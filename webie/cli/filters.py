"""The query and the filter options that the commands over stored posts share. It loads no analysis code."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from webie.model import PostKind

_OPTIONS = [
    click.argument("words", nargs=-1, metavar="[QUERY]..."),
    click.option("--site", "sites", multiple=True, help="Only this site. Like the next three, it may be repeated."),
    click.option("--board", "boards", multiple=True, help="Only this board."),
    click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(PostKind), case_sensitive=False)),
    click.option("--sentiment", "sentiments", multiple=True, metavar="[negative|neutral|positive]"),
    click.option("--spam/--no-spam", default=None, help="Only adverts and campaigns, or all but those."),
    click.option("--since", metavar="TIME", help="From this time on: 7d, 24h, 2026-03-01."),
    click.option("--until", metavar="TIME", help="Before this time."),
    click.option("--midnight", is_flag=True, help="A post with only a date counts at 00:00, not all through its day."),
    click.option("--threads", is_flag=True, help="A reply also matches through its thread's title or first post."),
]


def query_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command QUERY and the filter options, which it takes as `query`, `where` and `threads`."""

    @wraps(function)
    def run(words: tuple[str, ...], since: str | None, until: str | None, **options: Any) -> None:
        from webie.store.queries import PostFilter
        from webie.text.times import parse_since

        where = PostFilter(
            **{name: options.pop(name) for name in ("sites", "boards", "kinds", "spam", "midnight")},
            sentiments=[_label(text) for text in options.pop("sentiments")],
            since=parse_since(since) if since else None,
            until=parse_since(until) if until else None,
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
