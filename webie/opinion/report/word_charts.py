"""Charts for a Word file. They are Word's own, with their data embedded, so the reader can restyle them."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from zipfile import ZipFile

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Length
from docx.text.paragraph import Paragraph
from lxml import etree
from xlsxwriter import Workbook

from webie.opinion.report.charts import ticks

Series = Mapping[str, tuple[str, Sequence[int]]]  # by name: a colour, and a value for each label

_FONT = {"size": 9, "color": "#555555"}
_GRID = {"color": "#E3E6EA"}
_MOST_LABELS = 8
_INLINE = (
    '<w:drawing {namespaces}><wp:inline><wp:extent cx="{width}" cy="{height}"/><wp:docPr id="{id}" name="Chart {id}"/>'
    '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
    '<c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline></w:drawing>'
)


def add_chart(
    paragraph: Paragraph, labels: Sequence[str], series: Series, size: tuple[Length, Length], *, bars: bool = False
) -> None:
    """Stacked columns over time, or with `bars`, a ranking."""
    book = _workbook(labels, series, bars)
    package = paragraph.part.package
    assert package
    chart = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, b"", package)
    data = Part(package.next_partname("/word/embeddings/data%d.xlsx"), CONTENT_TYPE.SML_SHEET, book, package)
    space = etree.fromstring(ZipFile(BytesIO(book)).read("xl/charts/chart1.xml"))
    link = etree.Element(qn("c:externalData"), {qn("r:id"): chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)})
    space.replace(space[-1], link)  # in place of the sheet's print settings
    chart._blob = etree.tostring(space, xml_declaration=True, encoding="UTF-8", standalone=True)
    relation = paragraph.part.relate_to(chart, RELATIONSHIP_TYPE.CHART)
    inline = _INLINE.format(
        namespaces=nsdecls("w", "wp", "a", "c", "r"),
        width=size[0],
        height=size[1],
        id=paragraph.part.next_id,
        relation=relation,
    )
    paragraph.add_run().element.append(parse_xml(inline))


def _workbook(labels: Sequence[str], series: Series, bars: bool) -> bytes:
    """XlsxWriter writes the chart's XML, which is the same in Word as in Excel."""
    stream = BytesIO()
    with Workbook(stream, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet("data")
        sheet.write_column(1, 0, labels)
        chart = book.add_chart({"type": "bar"} if bars else {"type": "column", "subtype": "stacked"})
        for column, (name, (colour, values)) in enumerate(series.items(), 1):
            sheet.write_column(0, column, [name, *values])
            ranges = {"categories": ["data", 1, 0, len(labels), 0], "values": ["data", 1, column, len(labels), column]}
            looks = {
                "fill": {"color": colour},
                "gap": 50,
                "data_labels": {"value": bars, "font": _FONT} if bars else None,
            }
            chart.add_series({"name": ["data", 0, column], **ranges, **looks})
        names = {"num_font": _FONT | {"rotation": 0}, "line": _GRID, "reverse": bars, "major_tick_mark": "none"}
        names["interval_unit"] = 1 if bars else -(-len(labels) // _MOST_LABELS)
        counts = {"num_font": _FONT, "line": {"none": True}, "visible": not bars, "min": 0}
        counts["major_gridlines"] = {"visible": not bars, "line": _GRID}
        counts["major_unit"] = ticks(max(map(sum, zip(*(values for _, values in series.values()), strict=True))))[1]
        chart.set_x_axis(counts if bars else names)
        chart.set_y_axis(names if bars else counts)
        chart.set_title({"none": True})
        chart.set_legend({"none": bars, "position": "bottom", "font": _FONT})
        chart.set_chartarea({"border": {"none": True}})
        sheet.insert_chart(0, len(series) + 2, chart)
    return stream.getvalue()
