"""The brief of a day, a week, a month or a story, as Word or HTML. Every count and quotation leads to its posts."""

from webie.opinion.report.brief import daily_brief
from webie.opinion.report.contents import Brief
from webie.opinion.report.page import render_brief
from webie.opinion.report.word import render_docx

__all__ = ["Brief", "daily_brief", "render_brief", "render_docx"]
