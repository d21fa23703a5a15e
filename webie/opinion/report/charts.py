"""Charts as SVG for an HTML page. They hold no script and no style: the page includes `chart_css()` once."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from math import ceil, log10

from jinja2 import Environment
from markupsafe import Markup

from webie.opinion.trends import Point, Step
from webie.opinion.wording import words_in

Link = Callable[[Point, str | None], str | None]

COLOURS = {"negative": "#d1495b", "neutral": "#a9b6c6", "positive": "#2a9d8f", None: "#dcd6c8"}  # as in charts.css
SERIES = tuple(COLOURS)  # from the axis up
TIME_FORMATS = {"hour": "%m-%d %H:%M", "day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_AXIS_FORMATS = TIME_FORMATS | {"hour": "%H:%M", "day": "%m-%d"}
_LABEL_MARGIN, _CHARACTER_WIDTH = 55, 5
_MARGIN, _AXIS_HEIGHT, _DIGIT_WIDTH = 10, 22, 7
_BAR = 0.85  # of the width that a point has
_CHART = Environment(autoescape=True, trim_blocks=True).from_string(
    """<svg class="chart" viewBox="0 0 {{ width }} {{ height }}">
{% for tick, y in ticks %}
<g class="y"><path d="M{{ left }} {{ y }}H{{ right }}"/><text x="{{ left - 6 }}" y="{{ y + 4 }}">{{ tick }}</text></g>
{% endfor %}
{% for label, x in labels %}<text class="x" x="{{ x }}" y="{{ height - 6 }}">{{ label }}</text>{% endfor %}
{% for series, box, title, address in pieces %}
<g class="color-{{ series }}">{% if address %}<a xlink:href="{{ address }}">{% endif %}
<rect x="{{ box[0] }}" y="{{ box[1] }}" width="{{ box[2] }}" height="{{ box[3] }}"><title>{{ title }}</title></rect>
{%- if address %}</a>{% endif %}</g>
{% endfor %}
</svg>"""
)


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
    words, labels = words_in(language), axis_labels(points, step)
    marks = ticks(max((point.total for point in points), default=0))
    left, right, floor = _MARGIN + _DIGIT_WIDTH * len(f"{marks[-1]:,}"), width - _MARGIN, height - _AXIS_HEIGHT
    slot, scale, pieces = (right - left) / max(len(points), 1), (floor - _MARGIN) / marks[-1], []
    for at, point in enumerate(points):
        x, top = left + (at + (1 - _BAR) / 2) * slot, float(floor)
        for series, sentiment in enumerate(SERIES):
            if count := count_of(point, sentiment):
                top -= count * scale
                box = [round(size, 2) for size in (x, top, _BAR * slot, count * scale)]
                title = f"{point.start.strftime(TIME_FORMATS[step])} {words[sentiment or 'unlabelled']} {count:,}"
                pieces.append((series, box, title, link and link(point, sentiment)))
    every = ceil(sum(_LABEL_MARGIN + _CHARACTER_WIDTH * len(label) for label in labels) / width) or 1
    axes = {
        "ticks": [(f"{mark:,}", round(floor - mark * scale)) for mark in marks],
        "labels": [(label, round(left + (at + 0.5) * slot)) for at, label in enumerate(labels)][every // 2 :: every],
    }
    return Markup(_CHART.render(axes, width=width, height=height, left=left, right=right, pieces=pieces))


def sparkline(points: Sequence[Point], width: int = 140, height: int = 32) -> Markup:
    """The outline of the totals, to stand in a line of text."""
    most, step = max([1, *(point.total for point in points)]), width / max(len(points), 1)
    bars = "".join(
        f"M{at * step:.1f} {height}v{-height * point.total / most:.1f}h{_BAR * step:.2f}V{height}"
        for at, point in enumerate(points)
        if point.total
    )
    return Markup('<svg class="sparkline" viewBox="0 0 {} {}"><path d="{}"/></svg>').format(width, height, bars)


def ticks(most: int) -> list[int]:
    """Whole, round numbers: there are no half posts."""
    unit = 10 ** int(log10(max(most / 4, 1)))
    size = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 4 >= most)
    return list(range(0, max(most, 1) + size, size))
