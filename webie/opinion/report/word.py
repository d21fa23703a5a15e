"""A brief as a Word file, laid out on A4 as Chinese reports are."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from webie.opinion.alerts.wording import headline
from webie.opinion.report.charts import COLOURS, SERIES, axis_labels, count_of
from webie.opinion.report.contents import Brief, Section
from webie.opinion.report.word_charts import add_chart
from webie.opinion.report.wording import Wording
from webie.opinion.search import Hit
from webie.opinion.wording import shown_time, web_address
from webie.store.schema import utc_now

_WIDTH = 16  # centimetres between the margins
_RED, _BLUE, _GREY, _BLACK = "B5121B", "1F5FA8", "66727F", "000000"
_BODY, _HEADING = ("Times New Roman", "宋体"), ("Arial", "黑体")
_STYLES = {  # fonts, points, colour, and points before and after
    "Normal": (_BODY, 11, _BLACK, 0, 6),
    "Title": (_HEADING, 28, _RED, 0, 6),
    "Subtitle": (_BODY, 11, _GREY, 0, 14),
    "Heading 1": (_HEADING, 15, _BLACK, 16, 6),
    "Heading 2": (_HEADING, 12, _BLACK, 12, 4),
    "Cell": (_BODY, 9.5, _BLACK, 2, 2),
    "Note": (_BODY, 9, _GREY, 2, 3),
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_ALERTS = 10  # listed

Line = tuple[str, Hit | None]  # a text, and the post that it cites
Cell = str | Sequence[Line]  # the lines after the first are details


class WordWriter:
    """Writes one brief."""

    def __init__(self, brief: Brief, language: str) -> None:
        self.brief, self.language = brief, language
        self.wording = Wording(brief, language)
        self.words = self.wording.words
        self.document = Document()
        self._headings = 0

    def write(self) -> bytes:
        brief, wording = self.brief, self.wording
        self._set_up()
        self._text(wording.title(), "Title").alignment = WD_ALIGN_PARAGRAPH.CENTER
        subtitle = self._text("\n".join([*([brief.story.label] if brief.story else []), wording.period()]), "Subtitle")
        subtitle.alignment = WD_ALIGN_PARAGRAPH.CENTER
        borders = _child(subtitle._p.get_or_add_pPr(), "w:pBdr", first=1)
        _child(borders, "w:bottom", val="single", sz="18", space="8", color=_RED)
        self._heading(self.words["summary"])
        for sentences in wording.summary():
            paragraph = self._prose("")
            for sentence in sentences:
                self._add(paragraph, sentence.text[:-1], sentence.cites)
                paragraph.add_run(sentence.text[-1] + ("" if self.words["numerals"] else " "))
        self._picks()
        for section in brief.sections:
            if section.posts.total:
                self._section(section)
        for heading, text in wording.notes():
            self._heading(heading)
            for line in filter(None, text.splitlines()):
                self._prose(line)
        self._appendix()
        stream = BytesIO()
        self.document.save(stream)
        return stream.getvalue()

    def _set_up(self) -> None:
        page, styles, about = self.document.sections[0], self.document.styles, self.document.core_properties
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm((21 - _WIDTH) / 2)
        about.title, about.author, about.comments = _NOT_IN_XML.sub("", self.wording.title()), "", ""
        about.created = about.modified = utc_now()
        for name, ((latin, chinese), size, colour, before, after) in _STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            for part in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
                part.getparent().remove(part)
            style.font.name, style.font.size, style.font.color.rgb = latin, Pt(size), RGBColor.from_string(colour)
            style.font.bold = chinese == _HEADING[1]
            style.element.rPr.rFonts.attrib.update({qn("w:eastAsia"): chinese})
            _child(style.element.rPr, "w:lang", eastAsia="zh-CN")
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), Pt(size * 1.65)
            spacing.line_spacing_rule = WD_LINE_SPACING.AT_LEAST
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _child(footer._p, "w:fldSimple", instr="PAGE").append(footer.add_run("1").element)

    def _picks(self) -> None:
        wording = self.wording
        if self.brief.picks:
            self._heading(self.words["picks"])
        for number, (pick, hit, item) in enumerate(self.brief.picks, 1):
            title = pick.title or (item.event.label if item else wording.headline(hit))
            self._add(self._text("", "Heading 2"), f"{number}. {title}", [hit])
            self._prose(hit.snippet.text)
            self._text(wording.facts(item) if item else f"{hit.site} · {wording.when(hit)}", "Note")
            if pick.comment:
                paragraph = self._prose("")
                paragraph.add_run(self.words["comment"] + self.words["colon"]).bold = True
                self._add(paragraph, pick.comment)

    def _section(self, section: Section) -> None:
        words, wording = self.words, self.wording
        self._heading(words["overview"] if self.brief.story or not section.name else section.name)
        if section.risks:
            self._text(words["risks"], "Heading 2")
            rows = [
                (words["grades"][risk.grade], self._post(hit), wording.risk(risk, "\n")) for hit, risk in section.risks
            ]
            self._table({words["grade"]: 1.8, words["content"]: 11.7, words["reason"]: 2.5}, rows, wide=1)
        self._text(words["volume"], "Heading 2")
        points = section.trend.points
        counts = {label: [count_of(point, label) for point in points] for label in SERIES}
        series = {words[label or "unlabelled"]: (COLOURS[label], own) for label, own in counts.items() if any(own)}
        if series:
            add_chart(self._text(""), axis_labels(points, section.trend.step), series, (Cm(_WIDTH), Cm(6)))
        if section.events:
            self._events(section)
        for name, counted in (("spread", section.sites), ("outlets", section.outlets)):
            if len(counted) > 1:
                self._text(words[name], "Heading 2")
                totals = {words["posts"]: (f"#{_BLUE}", [count.total for count in counted.values()])}
                labels = [_NOT_IN_XML.sub("", label)[:30] for label in counted]
                add_chart(self._text(""), labels, totals, (Cm(_WIDTH), Cm(0.8 + 0.6 * len(labels))), bars=True)
        if section.terms:
            self._text(words["terms"], "Heading 2")
            self._text(words["and"].join(f"{term} ({count.total:,})" for term, count in section.terms.items()))
        if section.worst:
            self._text(words["worst"], "Heading 2")
            self._table(
                {"#": 1, words["content"]: 15},
                [(str(at), self._post(hit)) for at, hit in enumerate(section.worst, 1)],
                wide=1,
            )
        if section.before:
            self._text(words["changes"], "Heading 2")
            self._table(
                dict.fromkeys(["", words["now"], words["previous"], words["change"]], 4), wording.changes(section)
            )
            if section.faded:
                paragraph = self._text(words["faded"] + words["colon"], "Note")
                for story in section.faded:
                    self._add(paragraph, f" “{story.label}”", [story.first])

    def _events(self, section: Section) -> None:
        words, wording, is_story = self.words, self.wording, bool(self.brief.story)
        self._text(words["timeline" if is_story else "stories"], "Heading 2")
        rows = []
        for item in section.events:
            event = item.event
            label: list[Line] = [(event.label, None), (wording.origin(item), event.first)]
            lead = wording.when(event.first)[:10] if is_story else wording.state(item)
            rows.append((lead, label, f"{event.size:,}", f"{event.negative:,}", f"{event.heat:,}"))
        columns = {"time" if is_story else "state": 2.5, "event": 8.5, "posts": 1.5, "negative": 2, "heat": 1.5}
        self._table({words[name]: width for name, width in columns.items()}, rows, wide=1)
        if len(rows) < section.events_in_all:
            self._text(wording.say("more_events", total=section.events_in_all, listed=len(rows)), "Note")

    def _appendix(self) -> None:
        brief, words, wording = self.brief, self.words, self.wording
        if brief.alerts:
            self._heading(f"{words['alerts']} ({len(brief.alerts):,})")
        for alert, count in brief.alerts[:_ALERTS]:
            self._add(
                self._text("", "Cell"),
                f"{shown_time(alert.raised_at)}  {headline(alert, self.language)}",
                count.hits[:1],
            )
        if brief.outages:
            self._heading(words["down"])
            self._text(words["down_note"], "Note")
        for outage in brief.outages:
            self._text(outage.site + words["colon"] + wording.outage(outage), "Cell")
        if wording.cited:
            self._heading(words["sources"])
        for number, hit in wording.cited.values():
            paragraph = self._text(f"[{number}] {wording.headline(hit)} · {hit.site} · {wording.when(hit)} ", "Note")
            self._link(paragraph, web_address(hit.url) or f"#{hit.id}", hit)
        self._text(wording.say("method", time=shown_time(utc_now())), "Note").paragraph_format.space_before = Pt(14)

    def _post(self, hit: Hit) -> list[Line]:
        removed = [self.words["removed"]] * bool(hit.gone_at)
        lines: list[Line] = [(self.wording.headline(hit), None)] if hit.title.text else []
        return [*lines, (hit.snippet.text, None), (" · ".join([hit.site, self.wording.when(hit), *removed]), hit)]

    def _heading(self, text: str) -> None:
        self._headings += 1
        numeral = self.words["numerals"].split()[self._headings - 1 :][:1]
        self._text(f"{numeral[0]}、{text}" if numeral else f"{self._headings}. {text}", "Heading 1")

    def _text(self, text: str, style: str | None = None) -> Paragraph:
        return self.document.add_paragraph(_NOT_IN_XML.sub("", text), style)

    def _prose(self, text: str) -> Paragraph:
        paragraph = self._text(text)
        paragraph.paragraph_format.first_line_indent = Pt(22 if self.words["numerals"] else 0)
        return paragraph

    def _add(self, paragraph: Paragraph, text: str, cites: Iterable[Hit] = ()) -> None:
        paragraph.add_run(_NOT_IN_XML.sub("", text))
        for hit in cites:
            self._link(paragraph, f"[{self.wording.cite(hit)}]", hit, raised=True)

    def _link(self, paragraph: Paragraph, text: str, hit: Hit, *, raised: bool = False) -> None:
        run = paragraph.add_run(_NOT_IN_XML.sub("", text))
        run.font.superscript, run.font.color.rgb = raised, RGBColor.from_string(_BLUE)
        if address := web_address(hit.url):
            relation = paragraph.part.relate_to(
                _NOT_IN_XML.sub("", address), RELATIONSHIP_TYPE.HYPERLINK, is_external=True
            )
            link = OxmlElement("w:hyperlink", {qn("r:id"): relation})
            paragraph._p.append(link)
            link.append(run.element)

    def _table(self, columns: dict[str, float], rows: Sequence[Sequence[Cell]], wide: int | None = None) -> None:
        """Under headings with their widths. All but the `wide` column are centred."""
        table = self.document.add_table(0, len(columns), "Table Grid")
        table.autofit = False
        for column, width in zip(table.columns, columns.values(), strict=True):
            column.width = Cm(width)
        for number, values in enumerate([list(columns), *rows]):
            row = table.add_row()
            for flag in ("w:cantSplit", "w:tblHeader")[: 1 if number else 2]:
                _child(row._tr.get_or_add_trPr(), flag)
            for at, (cell, value) in enumerate(zip(row.cells, values, strict=True)):
                self._fill(
                    cell, [(value, None)] if isinstance(value, str) else value, not number, at != wide or not number
                )
            for cell in row.cells if number < (len(rows) if wide is None else 1) else ():
                cell.paragraphs[0].paragraph_format.keep_with_next = True  # a table of figures stays on one page

    def _fill(self, cell: _Cell, lines: Sequence[Line], is_heading: bool, is_centred: bool) -> None:
        properties = cell._tc.get_or_add_tcPr()
        borders = _child(properties, "w:tcBorders")
        for side in ("top", "left", "bottom", "right"):
            _child(borders, f"w:{side}", val="single", sz="4", color="C5CCD4")
        if is_heading:
            _child(properties, "w:shd", val="clear", fill="EEF1F5")
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
        for number, (text, hit) in enumerate(lines):
            paragraph = cell.add_paragraph() if number else cell.paragraphs[0]
            paragraph.style = self.document.styles["Note" if number else "Cell"]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_centred else None
            self._add(paragraph, text, [hit] if hit else [])
            paragraph.runs[0].bold = is_heading


def _child(parent: Any, tag: str, first: int | None = None, **attributes: str) -> Any:
    """For what python-docx has no call for. Word wants elements in the schema's order, so `first` gives a place."""
    element = OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.insert(len(parent) if first is None else first, element)
    return element
