"""A brief as HTML."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from webie.config import default_zone
from webie.opinion.alerts.wording import headline
from webie.opinion.report.charts import TIME_FORMATS, sparkline, volume_chart
from webie.opinion.report.contents import Brief, Count, Section
from webie.opinion.report.wording import Wording
from webie.opinion.trends import Point
from webie.opinion.wording import shown_time, web_address


def render_brief(brief: Brief, language: str = "zh") -> str:
    """One file that needs no network and runs no script."""
    wording = Wording(brief, language)
    words = wording.words
    lists: dict[Count, tuple[str, str]] = {}

    def link(count: Count, *heading: str) -> str:
        """The address of a count's list, which the end of the page then holds."""
        return "#" + lists.setdefault(count, (f"list{len(lists)}", " · ".join(filter(None, heading))))[0]

    def chart(section: Section) -> Markup:
        def of_bar(point: Point, label: str | None) -> str | None:
            start = point.start.strftime(TIME_FORMATS[section.trend.step])
            count = section.bars.get((point.start.timestamp(), label))  # a garbled date may lie before the first bar
            return link(count, section.name, start, words[label or "unlabelled"]) if count else None

        return volume_chart(section.trend.points, section.trend.step, language, of_bar, width=940, height=220)

    helpers = {"link": link, "lists": lists, "chart": chart, "zone": default_zone()}
    return templates().get_template("brief.html").render(wording.context() | helpers)


@cache
def templates() -> Environment:
    loader = PackageLoader("webie.opinion.report", ".")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "shown_time": shown_time,
        "cache": cache,
        "sparkline": sparkline,
        "headline": headline,
        "web_address": web_address,
    }
    environment.filters["number"] = "{:,}".format
    return environment
