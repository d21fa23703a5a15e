import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import Forum
from webie import extract_tables
from webie.errors import InputError, LimitError
from webie.table import Query, grid

WEATHER = """<table><tr><td>栏目</td><td><table><caption>今日天气</caption>
<tr><td>省份<td>城市<td>区号
<tr><td rowspan=2>河北<td>保定<td>0312
<tr><td>唐 山<td>0315
<tr><td>北京<td>北京<td>010
</table></td></tr></table><table><tr><td>河北的天气由气象台发布。</table>"""
HEADER = ["省份", "城市", "区号"]
BAODING, TANGSHAN, BEIJING = ["河北", "保定", "0312"], ["河北", "唐 山", "0315"], ["北京", "北京", "010"]


def rows(html, *keywords, **options):
    return [row for table in extract_tables(html, keywords, **options) for row in table.rows]


@pytest.mark.parametrize(
    ("keywords", "match", "scope", "expected"),
    [
        (["保定", "北京"], "all", "table", [HEADER, BAODING, TANGSHAN, BEIJING]),
        (["保定", "北京"], "all", "row", []),
        (["保定", "北京"], "any", "row", [BAODING, BEIJING]),
        (["河", "北"], "all", "row", [BAODING, TANGSHAN]),
        (["唐山"], "all", "row", [TANGSHAN]),
        (["城市"], "all", "row", []),
        (["河北保定"], "all", "table", []),
        (["区号", "010"], "all", "column", [["区号"], ["0312"], ["0315"], ["010"]]),
        (["栏目", "气象台"], "any", "table", []),
    ],
)
def test_scopes(keywords, match, scope, expected):
    assert rows(WEATHER, *keywords, match=match, scope=scope) == expected


def test_table_knows_its_header_and_caption():
    (table,) = extract_tables(WEATHER.encode("gbk"), "保定", scope="row")
    assert (table.caption, table.columns) == ("今日天气", HEADER)
    pytest.importorskip("pandas")
    assert table.to_dataframe().to_dict("records") == [dict(zip(HEADER, BAODING, strict=True))]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<tr><td colspan=x>a<td colspan=0>b<td colspan=-2>c<td colspan=' 2px'>d", ["abcdd"]),
        ("<tr><td colspan=99999999999>a<tr><td>b<td>c", ["aa", "bc"]),
        ("<tr><td rowspan=99999>a<td>b<tr><td>c<tbody><tr><td>d<td>e", ["ab", "ac", "de"]),
        ("<tr><td rowspan=0>a<td>b<tr><td>c<tr><td>d", ["ab", "ac", "ad"]),
        ("<tr><td>a<td>b<td rowspan=2>c<tr><td>d", ["abc", "d.c"]),
        ("<tfoot><tr><td>e<td>f<tbody><tr><td>c<td>d<thead><tr><td>a<td>b", ["ab", "cd", "ef"]),
        ("<tr><td>a<td hidden>x<td style='visibility:hidden'>x<td>b<tr style='display: none'><td>x<tr><td> ", ["a.b"]),
        ("<tr><td>a<span style='display:none'>x</span><script>x</script><td>b\x1b", ["ab"]),
    ],
)
def test_grid_is_the_browsers(markup, expected):
    assert ["".join(cell or "." for cell in row) for row in rows(f"<table>{markup}</table>")] == expected


def test_a_keyword_is_text_and_stays_in_its_cell():
    page = "<table><tr><th>a<th>b<tr><td>C++ (x)<td>New<br>York<tr><td>保\u200b定<td>（万元）</table>"
    assert rows(page, "c++ (X)", "new york", scope="row") == [["C++ (x)", "New York"]]
    assert rows(page, "保定", "(万元)", scope="row") == [["保定", "（万元）"]]
    assert rows(page, "c.+") == rows(page, "(x) new") == []


def test_hidden_filler_neither_matches_nor_splits_a_keyword():
    page = "<table><tr><td>保<i hidden>广告</i>定<td>ＡＩ</table>"
    assert (rows(page, "保定", "ai"), rows(page, "广告")) == ([["保定", "ＡＩ"]], [])


@pytest.mark.parametrize(
    ("markup", "columns", "body"),
    [
        (
            "<tr><td rowspan=2>省<td colspan=2>气温<tr><td>高<td>低<tr><td>冀<td>9<td>1",
            ["省", "气温 / 高", "气温 / 低"],
            1,
        ),
        ("<tr><td colspan=2>名单<tr><th>人<th>人<tr><td>甲<td>乙", ["人", "人 (2)"], 1),
        ("<tr><td>地区<td>2023<td>2024<tr><td>冀<td>9<td>1", ["地区", "2023", "2024"], 1),
        ("<tr><td>甲<td>9<tr><td>乙<td>1", ["column 1", "column 2"], 2),
        ("<tr><th>姓名<td>甲<tr><th>籍贯<td>冀", ["column 1", "column 2"], 2),
        ("<tr><td>姓名<td>甲<tr><td>籍贯<td>冀", ["column 1", "column 2"], 2),
        ("<tr><td>Brand<td>Acme<tr><td>Weight<td>2 kg<tr><td>Finish<td>matt", ["column 1", "column 2"], 3),
        ("<tr><td>Price<td>$1099.00<tr><td>Technology<td>DLP", ["column 1", "column 2"], 2),
        ("<tr><td class=k>Mount<td>Nikon F<tr><td class=k>Sensor<td>Full frame", ["column 1", "column 2"], 2),
        ("<tr><td>参数<td>值<tr><td>尺寸<td>大<tr><td>颜色<td>红", ["参数", "值"], 2),
        ("<tr><td>甲方：甲<td>乙方：乙<tr><td>地址：冀<td>地址：京", ["column 1", "column 2"], 2),
        ("<tr><td>甲公司<tr><td>乙公司", ["column 1"], 2),
        ("<tr><td>投标供应商<tr><td>乙公司", ["投标供应商"], 1),
        ("<tr><td>5月1日<td>甲<tr><td>5月12日<td>乙", ["column 1", "column 2"], 2),
        ("<tr><td><a href=a>甲</a><td>新<tr><td><a href=b>乙</a><td>旧", ["column 1", "column 2"], 2),
        ("<tr><td>Country<td>2023<td>Change<tr><td>Peru<td>12<td>3%", ["Country", "2023", "Change"], 1),
        ("<tr><td>名单<td><td><tr><td>序号<td>姓名<td>得分<tr><td>1<td>甲<td>9", ["序号", "姓名", "得分"], 1),
        ("<tr><td>Span<td>Mass<tr><td>(m)<td>(kg)<tr><td>1<td>2", ["Span / (m)", "Mass / (kg)"], 1),
        ("<tr><th>甲<th>A<td><tr><th>乙<th>B<td>1", ["column 1", "column 2", "column 3"], 2),
        (
            "<tr><td colspan=2>简介<tr><td colspan=2>一家工厂<tr><td>地址<td>冀<tr><td>电话<td>1",
            ["简介", "简介 (2)"],
            3,
        ),
        ("<tr><td>姓名：<td>甲<tr><td>籍贯：<td>冀", ["column 1", "column 2"], 2),
    ],
)
def test_headers(markup, columns, body):
    (table,) = extract_tables(f"<table>{markup}</table>")
    assert (table.columns, len(table.body)) == (columns, body)


@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=4), min_size=1))
def test_any_spans_give_a_rectangle_that_holds_every_cell(spans):
    cells = [[f"<td colspan={a} rowspan={d}>{r}.{c}" for c, (a, d) in enumerate(row)] for r, row in enumerate(spans)]
    found = rows("<table>" + "".join("<tr>" + "".join(row) for row in cells))
    assert len({len(row) for row in found}) == 1
    assert all(f"{r}.{c}" in found[r] for r, row in enumerate(spans) for c in range(len(row)))


def test_spans_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(grid, "MAX_POSITIONS", 50_000)
    with pytest.raises(LimitError, match="positions"):
        extract_tables("<table><tr><td colspan=1000 rowspan=0>a" + "<tr><td>b" * 99)


def test_written_queries():
    assert Query.parse("Model Y or 1,200，河北").keywords == ["model y", "1,200", "河北"]
    assert Query.parse("a OR b").matches(["b"])
    assert not Query.parse("a, b").matches(["b"])
    with pytest.raises(InputError, match="mixes"):
        Query.parse("a and b or c")
    with pytest.raises(InputError, match="scope cannot be 'tr'"):
        extract_tables("", ["a"], scope="tr")


def test_command(cli, home):
    (home / "a.html").write_text(WEATHER)
    (home / "b.html").write_text(WEATHER.replace("保定", "&lt;b&gt;保定"))
    query = ("-k", "保定 or 北京", "--scope", "row")
    assert cli("tables", "a.html", *query).stdout.splitlines()[1:4] == [
        "省份  城市  区号",
        "----  ----  ----",
        "河北  保定  0312",
    ]
    assert json.loads(cli("tables", "a.html", *query, "--format", "json").stdout)[0]["rows"] == [BAODING, BEIJING]
    assert "<td>&lt;b&gt;保定</td>" in cli("tables", "b.html", *query, "--format", "html").stdout
    cli("tables", "a.html", "b.html", "-k", "北京", "--scope", "row", "-o", "t.xlsx")
    cli("tables", "a.html", "-k", "上海", "-o", "t.xlsx", code=1)
    sheet = openpyxl.load_workbook(home / "t.xlsx").active
    assert list(sheet.values)[1:] == [(*HEADER, "source"), (*BEIJING, "a.html"), (*BEIJING, "b.html")]


def test_a_damaged_file_costs_no_other_page(cli, home):
    (home / "a.html.gz").write_text("not gzip")
    (home / "b.html").write_text(WEATHER)
    done = cli("tables", ".", "-k", "唐山", code=1)
    assert "0315" in done.stdout
    assert "a.html.gz" in done.stderr


def test_command_on_a_url(cli):
    with Forum() as site:
        site.routes = {"/weather": (200, {}, WEATHER)}
        found = cli("tables", site.url.rstrip("/") + "/weather", "-k", "北京", "--scope", "row", "--format", "jsonl")
    assert json.loads(found.stdout)["rows"] == [BEIJING]


def test_a_guessed_header_hides_no_match():
    def rows(first, keyword):
        page = f"<table><tr><td>{first}<tr><td>橘子<td>葡萄<tr><td>西瓜<td>桃子</table>"
        return [table.rows for table in extract_tables(page, keyword, scope="row")]

    assert rows("苹果<td>香蕉", "苹果") == [[["苹果", "香蕉"]]]
    assert rows("名称<td>备注", "名称") == []
