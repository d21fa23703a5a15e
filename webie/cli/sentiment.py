"""`webie sentiment`: label text, correct labels and retrain the model."""

import sys
from pathlib import Path

import click

import webie
from webie.cli.options import EXISTING_FILE
from webie.cli.output import harmless
from webie.cli.search import post_id, show_progress
from webie.errors import LimitError


@click.group("sentiment")
def command() -> None:
    """Label text and stored posts, correct labels and retrain the model.

    Example: webie sentiment label 等了两个小时还没送到
    """


@command.command("label")
@click.argument("texts", nargs=-1)
@click.option("--subject", "names", multiple=True, help="Say how each text bears on this. Repeat it for aliases.")
def label_texts(texts: tuple[str, ...], names: tuple[str, ...]) -> None:
    """Show the label and score (-1 to 1) of each of TEXTS, or of each line of standard input.

    Example: webie sentiment label < comments.txt
    """
    from webie.opinion.sentiment import sentiments
    from webie.opinion.sentiment.examples import MAX_BYTES
    from webie.text.files import decode_text

    if len(data := b"" if texts else sys.stdin.buffer.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise LimitError(f"Standard input holds more than the limit of {MAX_BYTES >> 20} MB. Split it.")
    lines = texts or decode_text(data).splitlines()
    for text, found in zip(lines, sentiments(lines, subject=names), strict=True):
        verdict = "-\t-" if found.label is None else f"{found.label}\t{found.score:+.2f}"
        click.echo(f"{verdict}\t{harmless(text)}")


@command.command("update")
def update() -> None:
    """Fill the columns sentiment and sentiment_score of new and edited posts, for your own SQL.

    It also brings the search index and the table of reposts up to date, as every analysis command does first.

    Example: webie crawl sites.txt; webie sentiment update
    """
    from webie.opinion.indexer import catch_up

    with webie.open_store() as store:
        click.echo(f"New and edited posts analysed: {catch_up(store, show_progress):,}", err=True)


@command.command("correct")
@click.argument("label")
@click.argument("ids", nargs=-1, required=True, type=post_id)
def correct_posts(label: str, ids: tuple[int, ...]) -> None:
    """Set LABEL on the posts with these IDS, which `webie search` shows. The label `auto` takes that back.

    Example: webie sentiment correct negative 12 15
    """
    from webie.opinion.labels import correct
    from webie.opinion.sentiment.examples import parse_label

    chosen = None if label.lower() == "auto" else parse_label(label)
    with webie.open_store() as store:
        correct(store, ids, chosen)
    click.echo(f"Now {chosen or 'labelled by the model'}: {', '.join(f'#{post}' for post in ids)}", err=True)


@command.command("train")
@click.argument("files", nargs=-1, type=EXISTING_FILE)
def train(files: tuple[Path, ...]) -> None:
    """Train your own model on your corrections and on FILES, then label the stored posts with it.

    A file is CSV, XLSX or JSON Lines, with the columns text, label and perhaps subject. With no FILES, the last ones.

    Example: webie sentiment train labelled.csv
    """
    from webie.opinion.indexer import rebuild
    from webie.opinion.labels import corrected_examples
    from webie.opinion.sentiment.examples import read_examples
    from webie.opinion.sentiment.model import user_model_path
    from webie.opinion.sentiment.retraining import earlier_files, retrain

    files = files or tuple(earlier_files())
    examples = [example for path in files for example in read_examples(path)]
    with webie.open_store() as store:
        corrections = corrected_examples(store)
        click.echo(f"Training. Texts from files: {len(examples):,}; corrections: {len(corrections):,}", err=True)
        if skipped := len(examples) + len(corrections) - retrain(examples + corrections, files):
            click.echo(f"Left out as neither Chinese nor English: {skipped:,}", err=True)
        relabelled = rebuild(store, show_progress)
    click.echo(f"Saved {user_model_path()}. Stored posts labelled again: {relabelled:,}", err=True)


@command.command("test")
@click.argument("file", type=EXISTING_FILE)
def test(file: Path) -> None:
    """Score the model in use on labelled texts. Use ones that it was not trained on.

    Example: webie sentiment test held-out.csv
    """
    from webie.opinion.sentiment.examples import read_examples
    from webie.opinion.sentiment.retraining import measure

    quality = measure(read_examples(file))
    click.echo(f"{quality.texts:,} texts: accuracy {quality.accuracy:.3f}, macro F1 {quality.macro_f1:.3f}")
