import csv
import io
import tracemalloc
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from webie.errors import InputError
from webie.sheets import FORMATS, format_of, read_rows, write_rows, write_sheets, xlsx

COLUMNS = {"url": ["网址", "link"], "name": ["名称"]}
AWKWARD = ["中文😀", "007", "4812345678901234567", "=1+1", "+86 10", "-x", "@me", "'=a", "\t007", " a\r\nb ", "-3.5"]
AWKWARD += ['"q", r', "_x0041_", "<r>a</r>", "a\x00\x1bb", "http://a.cn/", "3-1", "a;b|c"]


def read(path, **options):
    return [(row["url"], row["name"]) for row in read_rows(path, COLUMNS, required=["url"], **options)]


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_text_comes_back_exactly(home, format):
    assert write_rows(home / "f", format, ["url", "name"], (["u", text] for text in AWKWARD)) == len(AWKWARD)
    assert [row.cells["name"] for row in read_rows(home / "f", COLUMNS)] == AWKWARD


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("'\t\r\n =-+@\",;0179eE_x中\u2028\x85", max_size=8), max_size=30))
def test_any_text_comes_back(home, format, texts):
    write_rows(home / "f", format, ["url", "name"], ({"url": "u", "name": text} for text in texts))
    assert [row.cells["name"] for row in read_rows(home / "f", COLUMNS)] == texts


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_reads_values_alike(home, format):
    values = [None, 12, 2**62, Decimal("1.5"), True, datetime(2024, 3, 5, tzinfo=UTC), date(2024, 3, 5), ["图"]]
    write_rows(home / "f", format, ["url", "name"], (["u", value] for value in values))
    shown = ["", "12", str(2**62), "1.5", "true", "2024-03-05T00:00:00+00:00", "2024-03-05", '["图"]']
    assert [name for _, name in read(home / "f")] == shown


def test_csv_is_marked_so_that_excel_keeps_text():
    stream = io.BytesIO()
    write_rows(stream, "csv", ["a"], [["=1+1"], [4812345678901234567], ["007"], [-2], ["中\ud800"]])
    cells = [row[0] for row in csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig")))]
    assert stream.getvalue().startswith(b"\xef\xbb\xbf")
    assert cells == ["a", "'=1+1", "\t4812345678901234567", "\t007", "-2", "中?"]


def test_xlsx_holds_text_as_text_and_counts_as_numbers(home):
    write_rows(home / "f.xlsx", "xlsx", list("abcd"), [["=1+1", 4812345678901234567, "007", 12]])
    cells = openpyxl.load_workbook(home / "f.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("4812345678901234567", "s"),
        ("007", "s"),
        (12, "n"),
    ]


def test_xlsx_loses_nothing_past_excels_limits(home, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 6)
    rows = [(str(number), "短") for number in range(9)] + [("9", "长😀" * 20_000)]
    write_rows(home / "f.xlsx", "xlsx", ["url", "name"], rows)
    assert openpyxl.load_workbook(home / "f.xlsx").sheetnames == ["rows", "rows (2)", xlsx.OVERFLOW]
    assert read(home / "f.xlsx") == rows


def test_xlsx_memory_stays_level(home):
    write_rows(home / "f.xlsx", "xlsx", ["a"], [])
    tracemalloc.start()
    write_rows(home / "f.xlsx", "xlsx", ["a"], ([f"{number}" + "文" * 3000] for number in range(1500)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_several_sheets(home):
    sheets = [("one", [["a"]], [["1"]]), ("two", [], [["2"]])]
    write_sheets(home / "f.xlsx", "xlsx", sheets)
    write_sheets(home / "f.csv", "csv", sheets)
    assert [list(sheet.values) for sheet in openpyxl.load_workbook(home / "f.xlsx")] == [[("a",), ("1",)], [("2",)]]
    assert (home / "f.csv").read_text("utf-8-sig") == '"a"\n"1"\n\n"2"\n'


def test_many_sheets_hold_neither_rows_nor_files(home):
    """This rests on a private name of XlsxWriter's."""
    held = []

    def sheets():
        for number in range(20):
            held.append((tracemalloc.get_traced_memory()[0], psutil.Process().num_fds()))
            yield f"t{number}", [], [[f"{number} {row} " + "字" * 5000] for row in range(20)]

    tracemalloc.start()
    write_sheets(home / "f.xlsx", "xlsx", sheets())
    tracemalloc.stop()
    (memory, files), (later_memory, later_files) = held[1], held[-1]
    assert later_memory - memory < 2**20 and later_files <= files
    assert [sheet.max_row for sheet in openpyxl.load_workbook(home / "f.xlsx")] == [20] * 20


@pytest.mark.parametrize("format", FORMATS)
def test_failed_write_leaves_the_old_file(home, format):
    def rows():
        yield ["a"]
        raise InputError("lost")

    (home / "f").write_text("old")
    with pytest.raises(InputError, match="lost"):
        write_rows(home / "f", format, ["a"], rows())
    assert [(path.name, path.read_text()) for path in home.iterdir()] == [("f", "old")]


def test_targets_that_cannot_be(home):
    assert format_of("A.XLSX", FORMATS) == "xlsx"
    with pytest.raises(InputError, match="names no format"):
        format_of("a.xls", FORMATS)
    with pytest.raises(InputError, match="no folder"):
        write_rows(home / "no" / "f.csv", "csv", ["a"], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "url,name\nhttp://a.cn/,新闻网站\n",
        "监测网站清单, 三月\r\n\r\n序号;名称;网址\r\n;;\r\n1;新闻网站;http://a.cn/",
        "sep=\t\r LINK \tName\rhttp://a.cn/\t新闻网站\t\t\r",
        'url, name\n"http://a.cn/" , "新闻网站"\nurl, name\n',
        "网址，名称\nhttp://a.cn/，新闻网站\n",
        '\n{"URL": "http://a.cn/", "名称": "新闻网站"}\n\n',
        '[\n {\n  "url": "http://a.cn/",\n  "name": "新闻网站"\n }\n]',
    ],
)
def test_files_as_people_save_them(home, text, encoding):
    (home / "f").write_bytes(text.encode(encoding))
    assert read(home / "f") == [("http://a.cn/", "新闻网站")]


def test_workbook_with_a_cover_sheet_and_a_title(home):
    book = openpyxl.Workbook()
    book.active.append(["说明"])
    sheet = book.create_sheet("清单")
    for row in (["监测清单"], [], ["网址", "名称", "添加日期"], ["http://a.cn/", 163.0, datetime(2024, 3, 5)]):
        sheet.append(row)
    book.save(home / "f.xlsx")
    (row,) = read_rows(home / "f.xlsx", COLUMNS)
    assert (row.place[-6:], row["name"], row.extra) == ("[清单]:4", "163", {"添加日期": "2024-03-05"})


def test_no_header_and_typed_quotations(home):
    (home / "f").write_text('http://a.cn/,"甲"说\nhttp://b.cn/\n')
    assert read(home / "f", headerless=True) == [("http://a.cn/", '"甲"说'), ("http://b.cn/", "")]
    (home / "f").write_text("http://a.cn/list,2.html\n")
    assert [row["url"] for row in read_rows(home / "f", {"url": []}, headerless=True)] == ["http://a.cn/list,2.html"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"title\nsite,name\na,b\n", "f:2: there is no 'url' column"),
        (b'url,name\n"a\nb",c\nd,e,f\n', "f:4: this row has 3 cells"),
        (b'url,name\na,"b\nc,d\n', "f:2: a cell opens with a double quote"),
        (b'{"url": 1}\n\n{"url": \n', "f:3: this is not valid JSON"),
        (b'{"url": 1}\n2\n', "f:2: each row must be a JSON object"),
        (b"PK\x03\x04 cut off", "not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
    ],
)
def test_errors_name_the_line(home, data, message):
    (home / "f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(home / "f")
