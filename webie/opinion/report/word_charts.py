"""Charts for a Word file. They are Word's own, with their data embedded, so the reader can restyle them."""

from collections.abc import Mapping, Sequence
from io import BytesIO

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Length
from docx.text.paragraph import Paragraph

from webie.opinion.report.charts import ticks
from webie.opinion.report.page import templates
from webie.sheets import write_rows

Series = Mapping[str, tuple[str, Sequence[int]]]  # by name: a colour, and a value for each label

_LEVEL_CHARACTERS = 65  # of all labels together; more are slanted
_INLINE = (
    '<w:drawing {0}><wp:inline><wp:extent cx="{1:d}" cy="{2:d}"/><wp:docPr id="{3}" name="Chart {3}"/>'
    '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
    '<c:chart r:id="{4}"/></a:graphicData></a:graphic></wp:inline></w:drawing>'
)


def add_chart(
    paragraph: Paragraph, labels: Sequence[str], series: Series, size: tuple[Length, Length], *, bars: bool = False
) -> None:
    """Stacked columns over time, or with `bars`, a ranking."""
    rows = list(zip(labels, *(values for _, values in series.values()), strict=True))
    write_rows(book := BytesIO(), "xlsx", ["", *series], rows)
    unit = ticks(max(sum(row[1:]) for row in rows))[1]
    is_crowded = not bars and sum(map(len, labels)) > _LEVEL_CHARACTERS
    values = {"labels": labels, "series": series, "bars": bars, "unit": unit, "is_crowded": is_crowded}
    xml = templates().get_template("word_chart.xml").render(namespaces=nsdecls("c", "a", "r"), **values)

    document, package = paragraph.part, paragraph.part.package
    assert package
    chart = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, xml.encode(), package)
    data = Part(package.next_partname("/word/embeddings/data%d.xlsx"), CONTENT_TYPE.SML_SHEET, book.getvalue(), package)
    chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    relation = document.relate_to(chart, RELATIONSHIP_TYPE.CHART)
    inline = _INLINE.format(nsdecls("w", "wp", "a", "c", "r"), *size, document.next_id, relation)
    paragraph.add_run().element.append(parse_xml(inline))
