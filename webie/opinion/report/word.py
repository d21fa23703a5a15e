"""A brief as a Word file: a zip of the XML parts whose templates are in docx/."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from webie.opinion.report.charts import COLOURS, axis_labels, count_of, ticks
from webie.opinion.report.contents import Brief, Count
from webie.opinion.report.page import templates
from webie.opinion.report.wording import Wording
from webie.opinion.trends import Trend
from webie.sheets import write_rows

_OOXML = "http://schemas.openxmlformats.org"
_NAMESPACES = {"OOXML": _OOXML, "RELATIONS": f"{_OOXML}/officeDocument/2006/relationships"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_PARTS = ("styles", "settings", "footer")
_BAR_COLOUR, _LONGEST_LABEL = "#1f5fa8", 30


def render_docx(brief: Brief, language: str = "zh") -> bytes:
    """The bytes of a Word file. Each citation is a link to its post, and the charts are Word's own, with their data."""
    wording = Wording(brief, language)
    relations = {(part, f"{part}.xml"): number for number, part in enumerate(_PARTS, 1)}
    charts: list[str] = []

    def write(path: str, template: str, **values: object) -> None:
        xml = templates().get_template(f"docx/{template}.xml").render(wording.context() | _NAMESPACES | values)
        package.writestr(path, _DECLARATION + _NOT_IN_XML.sub("", xml))

    def relate(kind: str, target: str) -> str:
        """The id by which the document names another part or a web address."""
        address = quote(target, safe=":/?&=#%+,;@", errors="replace")
        return f"rId{relations.setdefault((kind, address), len(relations) + 1)}"

    def add_chart(labels: Sequence[str], series: Mapping[str, tuple[str, list[int]]], bars: bool) -> str:
        charts.append(f"charts/{(name := f'chart{len(charts) + 1}')}.xml")
        rows = list(zip(labels, *(values for _, values in series.values()), strict=True))
        write_rows(book := BytesIO(), "xlsx", ["", *series], rows)
        package.writestr(f"word/embeddings/{name}.xlsx", book.getvalue())
        unit = ticks(max(sum(row[1:]) for row in rows))[1]
        write(f"word/{charts[-1]}", "chart", labels=labels, series=series, bars=bars, unit=unit)
        write(f"word/charts/_rels/{name}.xml.rels", "relations", relations=[("package", f"../embeddings/{name}.xlsx")])
        return relate("chart", charts[-1])

    def volume_chart(trend: Trend) -> str:
        counts = {label: [count_of(point, label) for point in trend.points] for label in COLOURS}
        shown = [label for label in COLOURS if label or any(counts[label])]
        series = {wording.words[label or "unlabelled"]: (COLOURS[label], counts[label]) for label in shown}
        return add_chart(axis_labels(trend.points, trend.step), series, bars=False)

    def ranking_chart(counts: dict[str, Count]) -> str:
        series = {wording.words["posts"]: (_BAR_COLOUR, [count.total for count in counts.values()])}
        return add_chart([wording.site(label)[:_LONGEST_LABEL] for label in counts], series, bars=True)

    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as package:
        write("_rels/.rels", "relations", relations=[("officeDocument", "word/document.xml")])
        write("word/document.xml", "document", relate=relate, volume_chart=volume_chart, ranking_chart=ranking_chart)
        for part in _PARTS:
            write(f"word/{part}.xml", part)
        write("word/_rels/document.xml.rels", "relations", relations=relations)
        write("[Content_Types].xml", "types", parts=_PARTS, charts=charts)
    return stream.getvalue()
