"""Charts as SVG for an HTML page. They hold no script and no style: the page includes `chart_css()` once."""

import sys
from collections.abc import Callable, Sequence
from importlib.resources import files
from math import ceil, log10
from typing import Any

import pygal
from markupsafe import Markup

from webie.opinion.trends import Point, Step
from webie.opinion.wording import words_in

# pygal adds an import hook for its map plugins. It lacks `find_spec`, which breaks programs that walk the hooks.
sys.meta_path[:] = [hook for hook in sys.meta_path if type(hook) is not pygal.PluginImportFixer]

Link = Callable[[Point, str | None], str | None]

COLOURS = {"negative": "#d1495b", "neutral": "#a9b6c6", "positive": "#2a9d8f", None: "#dcd6c8"}  # as in charts.css
SERIES = tuple(COLOURS)  # from the axis up
TIME_FORMATS = {"hour": "%m-%d %H:%M", "day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_AXIS_FORMATS = TIME_FORMATS | {"hour": "%H:%M", "day": "%m-%d"}
_LABEL_MARGIN, _CHARACTER_WIDTH = 55, 5
_BARE = {"js": (), "css": (), "show_legend": False, "disable_xml_declaration": True, "no_data_text": ""}
_NEEDLESS = ("script", "style", "desc", "defs")


def chart_css() -> str:
    return files(__package__).joinpath("charts.css").read_text(encoding="utf-8")


def count_of(point: Point, sentiment: str | None) -> int:
    """A point's posts with this label, or with none."""
    count: int = (
        getattr(point, sentiment) if sentiment else point.total - point.negative - point.neutral - point.positive
    )
    return count


def axis_labels(points: Sequence[Point], step: Step) -> list[str]:
    pattern = (TIME_FORMATS if step == "hour" and len(points) > 25 else _AXIS_FORMATS)[step]
    return [point.start.strftime(pattern) for point in points]


def volume_chart(
    points: Sequence[Point], step: Step, language: str, link: Link | None = None, width: int = 900, height: int = 240
) -> Markup:
    """Bars stacked by sentiment. `link` gives the address of each piece."""
    words = words_in(language)
    chart = pygal.StackedBar(**_BARE, width=width, height=height, margin=10, spacing=6, truncate_label=-1)
    labels = axis_labels(points, step)
    every = ceil(sum(_LABEL_MARGIN + _CHARACTER_WIDTH * len(label) for label in labels) / width)
    chart.x_labels = [label if at % every == 0 else "" for at, label in enumerate(labels)]
    chart.y_labels = ticks(max((point.total for point in points), default=0))
    for sentiment in SERIES:
        name, values = words[sentiment or "unlabelled"], []
        for point in points:
            count = count_of(point, sentiment)
            label = f"{point.start.strftime(TIME_FORMATS[step])} {name} {count:,}"
            value: dict[str, object] = {"value": count or None, "tooltip": label}
            if count and link and (address := link(point, sentiment)):
                value["xlink"] = {"href": address, "target": "_self"}
            values.append(value)
        chart.add(name, values)
    return _svg(chart)


def sparkline(points: Sequence[Point], width: int = 140, height: int = 32) -> Markup:
    """The outline of the totals, to stand in a line of text."""
    most, step = max([1, *(point.total for point in points)]), width / max(len(points), 1)
    bars = "".join(
        f"M{at * step:.1f} {height}v{-height * point.total / most:.1f}h{0.85 * step:.2f}V{height}"
        for at, point in enumerate(points)
        if point.total
    )
    return Markup('<svg class="sparkline" viewBox="0 0 {} {}"><path d="{}"/></svg>').format(width, height, bars)


def ticks(most: int) -> list[int]:
    """Whole, round numbers: there are no half posts."""
    unit = 10 ** int(log10(max(most / 4, 1)))
    size = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 4 >= most)
    return list(range(0, max(most, 1) + size, size))


def _svg(chart: Any) -> Markup:
    def trim(root: Any) -> Any:
        for node in list(root.iter()):
            node.attrib.pop("style", None)
            for child in list(node):
                is_name = child.tag == "title" and (node is root or "guides" in node.get("class", ""))
                if is_name or child.tag in _NEEDLESS or not isinstance(child.tag, str):
                    node.remove(child)
        root.attrib.pop("id")
        root.set("class", "chart")
        return root

    chart.add_xml_filter(trim)
    return Markup(chart.render())
