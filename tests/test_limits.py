"""Past a limit, each command refuses in words, within a cap on memory and CPU time; and help loads nothing heavy."""

import gzip
import os
import resource
import shutil
import subprocess
import sys
from typing import get_args

import pytest

from tests.support.documents import docx, pdf
from webie.cli.main import main
from webie.ontology.load import SHIPPED

MEMORY, SECONDS = 2**30, 20
PAGE_READERS = ["extract {}", "extract {} --store", "tables {}", "records {}", "learn {}"]
DOCUMENT_READERS = [
    "ontology convert {}",
    *(f"ontology {verb} 数据结构 {{}}" for verb in ("annotate", "triples", "suggest", "store")),
]
FILE_READERS = [
    "import {}",
    "crawl {}",
    "watch {} --once",
    "topics add --file {}",
    "sentiment train {}",
    "sentiment test {}",
    "extract page.html -t {}",
    "records page.html --ontology {}",
    "ontology show {}",
    "ontology train own.ttl {}",
    "ontology annotate 数据结构 page.html --lexicon {}",
    "ontology annotate 数据结构 page.html --rules {}",
    "ontology query 数据结构 --sparql {}",
]


def refusal(command, stdin=subprocess.DEVNULL):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    words = [sys.executable, "-m", "webie", *command.split()]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # it sets memory aside for each core
    done = subprocess.run(words, stdin=stdin, capture_output=True, text=True, preexec_fn=cap, env=environment)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "limit" in done.stderr or "larger than" in done.stderr, done.stderr
    return done.stderr


@pytest.fixture
def huge(home):
    """Three gigabytes that take no room on the disk."""
    (home / "page.html").write_text("<p>栈是一种线性表。", encoding="utf-8")
    shutil.copy(SHIPPED / "数据结构.ttl", home / "own.ttl")
    with (home / "huge").open("wb") as file:
        file.write(b"<html><p>")
        file.truncate(3 * 2**30)
    return home / "huge"


@pytest.mark.parametrize("command", [*PAGE_READERS, *DOCUMENT_READERS, *FILE_READERS])
def test_a_huge_file_is_refused_by_name(huge, command):
    assert "huge" in refusal(command.format("huge"))


@pytest.mark.parametrize("command", ["extract -", "tables -", "ontology convert -", "sentiment label"])
def test_huge_standard_input_is_refused(huge, command):
    with huge.open("rb") as stdin:
        refusal(command, stdin)


@pytest.mark.parametrize("command", ["extract {}", "extract {} --store", "sentiment test {}"])
def test_a_small_file_that_unpacks_to_gigabytes_is_refused(home, command):
    (home / "packed.gz").write_bytes(gzip.compress(b"<p>a" * 2**18) * 3000)
    refusal(command.format("packed.gz"))


def test_a_word_file_that_unpacks_too_far_is_refused(home):
    (home / "a.docx").write_bytes(docx(" " * 2**28))
    refusal("extract a.docx")


def test_a_pdf_with_too_many_pages_is_refused(home):
    from webie.documents.pdf import MAX_PAGES

    (home / "a.pdf").write_bytes(pdf(*[["a"]] * (MAX_PAGES + 1)))
    refusal("extract a.pdf")


@pytest.mark.parametrize("command", ["tables {}", "records {}", "ontology convert {}"])
def test_a_table_that_spans_too_far_is_refused(home, command):
    (home / "a.html").write_text("<table><tr>" + "<td rowspan=60000 colspan=1000>a" * 200 + "<tr><td>b" * 60_000)
    refusal(command.format("a.html"))


def test_a_long_query_is_refused():
    refusal(f"search {'a' * 100_000}")


def test_help_loads_no_library_of_the_work_itself():
    probe = """
import sys
from webie.cli.main import main
for name in main.list_commands(None):
    main([name, "--help"], standalone_mode=False)
    if heavy := {"lxml", "numpy", "pyoxigraph", "scrapy", "sqlalchemy", "turbohtml"} & set(sys.modules):
        sys.exit(f"{name} loads {heavy}")
"""
    done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_choices_that_help_spells_out_are_those_of_the_library():
    from webie import sheets, table
    from webie.notice import output as notice_output
    from webie.ontology import markup, rdf
    from webie.opinion import export, trends
    from webie.opinion.alerts import channels
    from webie.table import output as table_output

    offered = {
        "tables scope": table.SCOPES,
        "tables format": ["text", *table_output.FORMATS],
        "records format": ["text", *notice_output.FORMATS],
        "export format": export.FORMATS,
        "trends step": get_args(trends.Step),
        "topics channel add kind": get_args(channels.Kind),
        "ontology suggest format": ["text", *sheets.FORMATS],
        "ontology annotate format": markup.WRITERS,
        "ontology triples format": ["text", *rdf.TRIPLE_FORMATS],
        "ontology query format": ["text", *rdf.TRIPLE_FORMATS],
    }
    for place, choices in offered.items():
        *names, option = place.split()
        command = main
        for name in names:
            command = command.get_command(None, name)
        assert [list(each.type.choices) for each in command.params if each.name == option] == [list(choices)]
