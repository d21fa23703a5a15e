"""`webie export`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import webie
from webie.cli.filters import query_options
from webie.cli.options import output_option
from webie.cli.output import output_of
from webie.cli.search import analysed_store, check_names, show_progress

if TYPE_CHECKING:
    from webie.store import Store
    from webie.store.queries import PostFilter


@click.command("export")
@click.option(
    "--format",
    type=click.Choice(["csv", "xlsx", "jsonl", "parquet"], case_sensitive=False),
    help="By default that of FILE, or jsonl.",
)
@output_option
@query_options
@click.option("--topic", metavar="NAME", help="Only this saved topic's posts, each with its `risk`.")
@click.option("--event", "--story", type=int, metavar="ID", help="Only the posts of this event or story.")
@click.option("--pseudonyms", is_flag=True, help="Replace authors' names by codes, and leave out `extra`.")
@click.option("--records", is_flag=True, help="Write the tables and notices that crawls found, not posts.")
@click.option("--only", type=click.Choice(["notices", "tables"]), help="Write just these records.")
@click.option("--groups", is_flag=True, help="Of notices in CSV and XLSX, a row for each lot, candidate or position.")
def command(
    query: str,
    where: PostFilter,
    format: str | None,
    output: Path | None,
    records: bool,
    only: str | None,
    groups: bool,
    **options: Any,
) -> None:
    """Write stored posts to a file, or to standard output: all of them, or those that match QUERY.

    Example: webie export 召回 -o posts.xlsx --site bbs.example.com --since 30d
    """
    from webie.opinion.export import FORMATS, export_posts, export_records
    from webie.opinion.export.rows import analyse_new_posts

    records = records or groups or bool(only)
    if records and (query or where.boards or where.kinds or where.sentiments or any(options.values())):
        raise click.UsageError("Records are chosen only by --site, --since, --until and --only.")
    if not (output or format) and Path(query).suffix.lower().removeprefix(".") in FORMATS:
        raise click.UsageError(f"To write to {query}, put -o before it.")
    target, format = output_of(format, output, FORMATS, "jsonl")
    with analysed_store(where) if query or where.sentiments else webie.open_store() as store:
        if records:
            count = export_records(store, target, format, where, only and only.removesuffix("s"), groups=groups)
        else:
            analyse_new_posts(store, where, show_progress)
            _check_names(store, where)
            count = export_posts(store, target, format, query, where, **options)
    click.echo(f"{count:,} {'records' if records else 'posts'} written.", err=True)


def _check_names(store: Store, where: PostFilter) -> None:
    """Before a good file is replaced by an empty one. Known names are seen to be so without the search index."""
    from sqlalchemy import exists, select

    from webie.store.schema import posts

    names = [posts.c.site == site for site in where.sites] + [posts.c.board == board for board in where.boards]
    with store.reading() as connection:
        are_known = all(connection.scalar(select(exists().where(name))) for name in names)
    if not are_known:
        check_names(store, where)
