"""`webie records`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from webie import config
from webie.cli.options import format_option, output_option, sources_argument
from webie.cli.output import output_of
from webie.cli.sources import html_of, read_each, warn
from webie.model import Fetched


@click.command("records")
@sources_argument
@click.option("--ontology", help="Use only this: a domain file, an OWL file, a folder of domains or a domain's name.")
@click.option("--groups", is_flag=True, help="In CSV and XLSX, write a row for each lot, candidate or position.")
@format_option("text", "csv", "xlsx", "json", "jsonl")
@output_option
def command(
    sources: tuple[str, ...], ontology: str | None, groups: bool, format: str | None, output: Path | None
) -> None:
    """Turn tender notices, award notices and job ads into records. Exits 1 if no page is of a known domain.

    Example: webie records notices/ -o notices.xlsx
    """
    from webie.notice import load_catalogue, read_record
    from webie.notice.output import FORMATS, write_records

    catalogue, zone = load_catalogue(ontology), config.default_zone()
    target, format = output_of(format, output, FORMATS)
    names = ", ".join(domain.name for domain in catalogue.domains)
    nothing = f"No page is of a known domain ({names}). Add one as a file in {config.home() / 'domains'}."

    def read(page: Fetched) -> list[dict[str, object]]:
        now = datetime.now(UTC) if page.url else None  # a file does not say when it was saved
        record = read_record(html_of(page), catalogue, now=now, zone=zone)
        if record.domain is None:
            warn(f"{page.name}: no known domain.")
        return [record.to_dict()] if record.domain else []

    with read_each(sources, read, nothing) as found:
        write_records(target, format, ({"source": name} | record for name, record in found), groups=groups)
