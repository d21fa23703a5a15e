"""`webie tables`."""

from pathlib import Path

import click

from webie.cli.options import format_option, output_option, sources_argument
from webie.cli.output import output_of
from webie.cli.sources import html_of, read_each


@click.command("tables")
@sources_argument
@click.option("-k", "--keywords", multiple=True, help='Such as "河北 and 保定" or "河北 or 北京". None: every table.')
@click.option(
    "--match",
    type=click.Choice(["all", "any", "and", "or"], case_sensitive=False),
    default="all",
    help="Joins repeated -k, and keywords between commas. Default: all.",
)
@click.option(
    "--scope",
    type=click.Choice(["table", "row", "column"], case_sensitive=False),
    default="table",
    help="Default: table.",
)
@format_option("text", "csv", "xlsx", "json", "jsonl", "html")
@output_option
def command(
    sources: tuple[str, ...], keywords: tuple[str, ...], match: str, scope: str, format: str | None, output: Path | None
) -> None:
    """Find tables, rows or columns by keyword in files, folders or URLs. Exits 1 if none match.

    Example: webie tables weather.html -k "河北 or 北京" --scope row -o weather.xlsx
    """
    from webie.table import Query, read_tables
    from webie.table.output import FORMATS, write_tables

    query = Query.parse(", ".join(keywords), match=match, scope=scope)
    target, format = output_of(format, output, FORMATS)
    several = len(sources) > 1 or Path(sources[0]).is_dir()
    nothing = "No table matches. Without -k, all are shown."
    with read_each(sources, lambda page: read_tables(html_of(page), query), nothing) as found:
        write_tables(target, format, found, name_pages=several)
