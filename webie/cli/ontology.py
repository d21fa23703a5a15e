"""`webie ontology`."""

import sys
from pathlib import Path

import click

import webie
from webie.cli import semantic
from webie.cli.options import FILE, format_option, output_option, sources_argument
from webie.cli.output import output_of, write_lines
from webie.cli.semantic import triple_format_option
from webie.cli.sources import read_documents, warn
from webie.errors import InputError


@click.group("ontology")
def command() -> None:
    """Annotate documents and extract facts with your ontology.

    ONTOLOGY is an OWL file (RDF/XML, OWL/XML or Turtle), or 数据结构 for the shipped example. SOURCES are files,
    folders, URLs, or - for standard input: HTML, PDF, Word, mail, feeds, XML, RDF or plain text.

    Example: webie ontology triples 数据结构 notes/ -o facts.ttl
    """


@command.command()
@click.argument("ontology")
@click.argument("name", required=False)
def show(ontology: str, name: str | None) -> None:
    """Show the classes, instances and properties, or only those under NAME.

    Example: webie ontology show 数据结构 线性表
    """
    from webie.ontology.outline import outline

    write_lines(sys.stdout.buffer, ([line] for line in outline(webie.load_ontology(ontology), name)))


@command.command()
@click.argument("ontology")
@sources_argument
@click.option("--top", type=click.IntRange(min=1), default=50, show_default=True, help="How many terms to list.")
@click.option("--min-count", type=click.IntRange(min=1), default=2, show_default=True, help="Leave out rarer terms.")
@format_option("text", "csv", "xlsx", "jsonl")
@output_option
def suggest(
    ontology: str, sources: tuple[str, ...], top: int, min_count: int, format: str | None, output: Path | None
) -> None:
    """List frequent terms of the documents that the ontology lacks.

    Example: webie ontology suggest 数据结构 notes/
    """
    from webie.ontology.suggest import suggest_terms
    from webie.sheets import FORMATS, write_rows

    loaded, (target, format) = webie.load_ontology(ontology), output_of(format, output, FORMATS)
    with read_documents(sources) as documents:
        found = suggest_terms((document.text for _, document in documents), loaded, least_count=min_count)[:top]
        columns = ["term", "count", "documents", "near", "example"]
        rows = [[getattr(each, column) for column in columns] for each in found]
        if format == "text":
            write_lines(target, (row[:-1] for row in [columns, *rows]))
        else:
            write_rows(target, format, columns, rows)


@command.command()
@click.argument("ontology")
@sources_argument
@click.option("--rules", type=FILE, help="A file of JAPE-like rules.")
@click.option("--lexicon", type=FILE, multiple=True, help="Words to keep whole: a list, jieba dictionary or .scel.")
@click.option("--stop-words", type=FILE, help="A list of further stop words.")
@click.option("--exact", is_flag=True, help="Do not match misspelt terms or plurals.")
@click.option("--all-tokens", is_flag=True, help="Also write stop words and punctuation.")
@format_option("xml", "json", "html")
@output_option
def annotate(
    ontology: str,
    sources: tuple[str, ...],
    rules: Path | None,
    lexicon: tuple[Path, ...],
    stop_words: Path | None,
    exact: bool,
    all_tokens: bool,
    format: str | None,
    output: Path | None,
) -> None:
    """Mark words, the ontology's terms, names, dates and amounts.

    Example: webie ontology annotate 数据结构 notes.txt --rules course.jape -o notes.html
    """
    from webie.ontology.lexicon import load_lexicon
    from webie.ontology.markup import WRITERS
    from webie.sheets import write_text

    target, format = output_of(format, output, list(WRITERS), "xml")
    annotator = webie.Annotator(
        ontology,
        rules=rules,
        lexicon={word: tag for path in lexicon for word, tag in load_lexicon(path).items()},
        more_stop_words=load_lexicon(stop_words) if stop_words else (),
        fuzzy=not exact,
    )
    with read_documents(sources) as documents:
        annotated = ((name, annotator.annotate(document.text)) for name, document in documents)
        write_text(target, WRITERS[format](annotated, all_tokens))


@command.command()
@click.argument("ontology")
@sources_argument
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave out less certain triples.")
@triple_format_option
@output_option
def triples(
    ontology: str, sources: tuple[str, ...], min_confidence: float, format: str | None, output: Path | None
) -> None:
    """Extract subject, predicate and object, each with its sentence and a confidence.

    Example: webie ontology triples films.owl reviews/ -o facts.ttl
    """
    from webie.ontology.rdf import TRIPLE_FORMATS, write_triples

    loaded, (target, format) = webie.load_ontology(ontology), output_of(format, output, TRIPLE_FORMATS)
    if not loaded.properties:
        raise InputError(f"{ontology}: has no properties, so there are no facts to find. Add some in Protégé.")
    with read_documents(sources) as documents:
        every = ((name, each) for name, read in documents for each in webie.extract_triples(read.text, ontology=loaded))
        found = ((name, each) for name, each in every if each.confidence >= min_confidence)
        if format == "text":
            write_lines(target, ((t.subject, t.predicate, t.object, f"{t.confidence:.2f}") for _, t in found))
        else:
            write_triples(target, format, found, loaded)


@command.command()
@click.argument("ontology")
@click.argument("examples", type=FILE)
def train(ontology: str, examples: Path) -> None:
    """Learn from example sentences, and write the result beside the ontology.

    Each line of EXAMPLES is {"text": "...", "triples": [["subject", "predicate", "object"], ...]}.

    Example: webie ontology train films.owl examples.jsonl
    """
    from webie.ontology import training

    report = training.train(ontology, examples, lambda step: click.echo(step, err=True))
    for note in report.examples.notes():
        warn(note)
    rows = [(name, s.true, f"{report.before[name].f1:.2f}", f"{s.f1:.2f}") for name, s in report.after.items()]
    write_lines(sys.stdout.buffer, [("property", "triples", "F1 before", "F1 after"), *rows])
    click.echo(f"Wrote {report.path}", err=True)


@command.command()
@sources_argument
@output_option
def convert(sources: tuple[str, ...], output: Path | None) -> None:
    """Write documents of any format as XML: their text, tables, links and details.

    Example: webie ontology convert report.pdf letter.eml -o documents.xml
    """
    from webie.documents.output import to_xml
    from webie.sheets import write_text

    target, _ = output_of("xml", output, ["xml"])
    with read_documents(sources) as documents:
        write_text(target, to_xml(documents))


for stored in (semantic.store, semantic.search, semantic.query):
    command.add_command(stored)
