"""`webie ontology store`, `search` and `query`."""

from __future__ import annotations

import sys
from datetime import datetime
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

import webie
from webie.cli.options import (
    format_option,
    json_option,
    limit_option,
    offset_option,
    output_option,
    since_option,
    until_option,
)
from webie.cli.output import echo_json, harmless, output_of, write_lines
from webie.cli.search import analysed_store, check_names, show_hit
from webie.cli.sources import read_documents
from webie.errors import InputError

if TYPE_CHECKING:
    from webie.ontology.model import Ontology
    from webie.store import Store

_SECONDS_BETWEEN_REPORTS = 5
_SHOWN = 50  # facts, in a terminal's listing

triple_format_option = format_option("text", "ttl", "jsonld", "csv", "xlsx", "jsonl")


@click.command()
@click.argument("ontology")
@click.argument("sources", nargs=-1)
def store(ontology: str, sources: tuple[str, ...]) -> None:
    """Store documents, and the facts of all that is stored. Run again, it adds only what is new or changed.

    Example: webie ontology store 数据结构 notes/
    """
    loaded = webie.load_ontology(ontology)

    def report_facts(opened: Store) -> None:
        _catch_up(opened, loaded)
        click.echo(f"{webie.find_facts(opened, loaded, limit=0).total:,} facts are stored for {loaded.name}.")

    if not sources:
        with analysed_store() as opened:
            report_facts(opened)
        return
    with read_documents(sources) as documents, analysed_store() as opened:
        stored = webie.store_documents(
            opened, ((Path(n) if Path(n).is_file() else None, each) for n, each in documents)
        )
        click.echo(f"{stored.new:,} new, {stored.updated:,} updated, {stored.duplicate:,} stored already.")
        report_facts(opened)
        if stored.refused:
            raise InputError(f"{stored.refused:,} were too large for the database. Raise its max_allowed_packet.")


@click.command()
@click.argument("ontology")
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@click.option("--site", "sites", multiple=True, help='Only this site; stored files are "documents". May be repeated.')
@since_option
@until_option
@limit_option
@offset_option
@json_option
def search(
    ontology: str,
    words: tuple[str, ...],
    sites: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    limit: int,
    offset: int,
    as_json: bool,
) -> None:
    """Find stored posts and documents. A concept also finds its synonyms, subclasses and instances.

    QUERY is written as for `webie search`.

    Example: webie ontology search 数据结构 '线性表 NOT 作业'
    """
    loaded = webie.load_ontology(ontology)
    where = webie.PostFilter(sites=sites, since=since, until=until)
    with analysed_store() as opened:
        found = webie.search_concepts(opened, loaded, " ".join(words), where, limit=limit, offset=offset)
        if not found.total:
            check_names(opened, where)
    for hit in found.hits:
        (echo_json if as_json else show_hit)(hit)
    for name, terms in found.concepts.items():
        more = f" and {len(terms) - 12:,} more" if len(terms) > 12 else ""
        click.echo(harmless(f"{name}: {', '.join(terms[:12])}{more}"), err=True)
    if not found.concepts:
        click.echo(f"No word of the query is in {loaded.name}, so each was looked for as it is.", err=True)
    click.echo(f"{found.total:,} found, {len(found.hits):,} shown.", err=True)


@click.command()
@click.argument("ontology")
@click.option("-s", "--subject", help="A name, or a class for all under it.")
@click.option("-p", "--predicate", help="A property.")
@click.option("--object", "value", help="A name, a class or a value.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave out less certain facts.")
@click.option("--sparql", metavar="QUERY|FILE", help="Answer this query instead.")
@click.option("--timeout", type=click.FloatRange(0, 10**6, min_open=True), default=60, help="Seconds for SPARQL (60).")
@click.option("--limit", type=click.IntRange(0), help=f"At most this many. Default: all, or {_SHOWN} in a terminal.")
@triple_format_option
@output_option
def query(
    ontology: str,
    subject: str | None,
    predicate: str | None,
    value: str | None,
    min_confidence: float,
    sparql: str | None,
    timeout: float,
    limit: int | None,
    format: str | None,
    output: Path | None,
) -> None:
    """Query the facts of stored posts and documents, each with its sentence and source.

    Example: webie ontology query 数据结构 --subject 排序算法 --predicate 提出者
    """
    from webie.ontology.rdf import TRIPLE_FORMATS, write_triples
    from webie.opinion.semantic.facts import as_triples
    from webie.sheets import FORMATS, write_rows

    loaded, (target, format) = webie.load_ontology(ontology), output_of(format, output, TRIPLE_FORMATS)
    if sparql and (subject or predicate or value or min_confidence or format not in ("text", *FORMATS)):
        raise InputError("--sparql takes no pattern, and gives a table: text, csv, xlsx or jsonl.")
    if limit is None and not output and sys.stdout.isatty():
        limit = _SHOWN
    with analysed_store() as opened:
        _catch_up(opened, loaded)
        if sparql:
            answer = webie.run_sparql(opened, loaded, _query_text(sparql), limit=limit, timeout=timeout)
            rows = [[cell.text if cell else "" for cell in row] for row in answer.rows]
            if format == "text":
                write_lines(target, [answer.columns, *rows])
            else:
                write_rows(target, format, answer.columns, rows)
            if answer.has_more:
                click.echo("There are more rows. Raise --limit.", err=True)
            return
        found = webie.find_facts(opened, loaded, subject, predicate, value, min_confidence=min_confidence, limit=limit)
    if format == "text":
        lines = ([f.subject, f.predicate, f.object, f"{f.confidence:.2f}", f.sentence, f.source] for f in found.facts)
        write_lines(target, lines)
    else:
        write_triples(target, format, as_triples(found.facts, loaded), loaded)
    click.echo(f"{found.total:,} found, {len(found.facts):,} shown.", err=True)


def _query_text(given: str) -> str:
    from webie.text.files import read_text

    return given if "{" in given or given.lstrip().lower().startswith(("describe", "prefix")) else read_text(given)


def _catch_up(opened: Store, ontology: Ontology) -> None:
    shown_at = monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if monotonic() - shown_at > _SECONDS_BETWEEN_REPORTS:
            shown_at = monotonic()
            click.echo(f"Read {done:,} of {total:,} posts for facts", err=True)

    webie.catch_up_facts(opened, ontology, progress=show)
