"""The brief of a day, a week, a month or a story, as Word or HTML. Every count and quotation leads to its posts."""

from webie.opinion.report.brief import daily_brief
from webie.opinion.report.contents import Brief
from webie.opinion.report.page import render_brief

__all__ = ["Brief", "daily_brief", "render_brief", "render_docx"]


def render_docx(brief: Brief, language: str = "zh") -> bytes:
    """The bytes of a Word file. Each citation is a link to its post."""
    from webie.opinion.report.word import WordWriter  # python-docx is slow to load, and the dashboard seldom needs it

    return WordWriter(brief, language).write()
