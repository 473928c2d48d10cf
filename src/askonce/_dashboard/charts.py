"""Charts as inline SVG. They hold no script and no style: `templates/base.css` colours them.

Positions are percentages, so a chart fills any width while its labels keep their size.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from markupsafe import Markup

from askonce._metrics.formats import compact, percent

Format = Callable[[float], str]
Colour = Literal["blue", "teal", "grey", "amber", "red"]

MAX_LABELS = 5  # along the x axis: what fits on a phone
MAX_DOTS = 40
MIN_SLOTS = 7  # so that one day's bar does not fill the chart


class Series(NamedTuple):
    name: str
    values: Sequence[float | None]  # None leaves a gap
    colour: Colour = "blue"


class ReferenceLine(NamedTuple):
    """A dashed line across a chart, such as a budget or a threshold."""

    name: str
    at: float


class _Scale(NamedTuple):
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2) if self.high != self.low else 50


def line(
    title: str,
    xs: Sequence[float],
    series: Sequence[Series],
    *,
    x_format: Format = compact,
    y_format: Format = compact,
    x_rule: ReferenceLine | None = None,
    y_rule: ReferenceLine | None = None,
) -> Markup:
    """One value of each series for each of `xs`, which ascend. `title` is for screen readers."""
    values = [value for each in series for value in each.values if value is not None]
    if not values:
        return _NOTHING
    ticks = _ticks([*values, y_rule.at] if y_rule else values)
    x, y = _Scale(xs[0], xs[-1]), _Scale(ticks[-1], ticks[0])
    parts = [*_grid(ticks, y, y_format), *_labels([(x(at), x_format(at)) for at in xs])]
    for each in series:
        for known, run in groupby(zip(xs, each.values, strict=True), lambda point: point[1] is not None):
            points = [(at, value) for at, value in run if value is not None]
            if known:
                parts.append(_PATH.format(each.colour, " ".join(f"{x(at)},{y(value)}" for at, value in points)))
            if len(xs) <= MAX_DOTS or len(points) == 1:
                parts += [
                    _DOT.format(each.colour, x(at), y(value), f"{x_format(at)}: {y_format(value)} {each.name}")
                    for at, value in points
                ]
    if x_rule:
        parts.append(_upright(x_rule, x))
    if y_rule:
        parts.append(_LEVEL.format(y(y_rule.at), y_rule.name))
    return _figure(title, parts, series)


def bars(title: str, labels: Sequence[str], series: Sequence[Series], *, y_format: Format = compact) -> Markup:
    """A bar for each label, with the series stacked. Negative values hang below zero."""
    slots = max(len(labels), MIN_SLOTS)
    x = _Scale((len(labels) - slots) / 2, (len(labels) + slots) / 2)
    spans = [(x(index + 0.15), x(index + 0.85), label) for index, label in enumerate(labels)]
    named = _labels([(x(index + 0.5), label) for index, label in enumerate(labels)])
    return _stacks(title, spans, series, y_format, list(named))


def histogram(
    title: str,
    edges: Sequence[float],
    series: Sequence[Series],
    *,
    x_format: Format = "{:.2f}".format,
    x_rule: ReferenceLine | None = None,
) -> Markup:
    """Stacked counts in the bins between `edges`, of which there is one more than there are values."""
    if len(edges) < 2:
        return _NOTHING
    x = _Scale(edges[0], edges[-1])
    spans = [
        (x(low + (high - low) * 0.06), x(high - (high - low) * 0.06), f"{x_format(low)} to {x_format(high)}")
        for low, high in pairwise(edges)
    ]
    tenths = [edge for edge in edges if math.isclose(edge, round(edge, 1))]
    extras = list(_labels([(x(edge), x_format(edge)) for edge in (tenths if len(tenths) > 2 else edges)]))
    return _stacks(title, spans, series, compact, [*extras, _upright(x_rule, x)] if x_rule else extras)


def interval(title: str, low: float, rate: float, high: float, budget: float, *, reach: float = 0) -> Markup:
    """A rate and its interval on a short scale, against a budget. Charts with the same `reach` share their scale."""
    x = _Scale(0, max(high, budget, reach) * 1.15)
    colour = "red" if low > budget else "teal" if high <= budget else "amber"
    return _INTERVAL.format(
        title=title,
        colour=colour,
        low=x(low),
        width=round(x(high) - x(low), 2),
        rate=x(rate),
        budget=_upright(ReferenceLine(f"budget {percent(budget)}", budget), x),
    )


def ranking(rows: Sequence[tuple[str, float]], *, value_format: Format = "{:,.0f}".format) -> Markup:
    """Named amounts as a list of bars, in the order given."""
    if not rows:
        return _NOTHING
    x = _Scale(0, max(value for _, value in rows) or 1)
    items = Markup().join(_RANK.format(name, x(value), value_format(value)) for name, value in rows)
    return Markup('<ul class="ranking">{}</ul>').format(items)


def _stacks(
    title: str,
    spans: Sequence[tuple[float, float, str]],
    series: Sequence[Series],
    format: Format,
    extras: list[Markup],
) -> Markup:
    blocks: list[tuple[int, Series, float, float]] = []
    for index in range(len(spans)):
        reach = {True: 0.0, False: 0.0}  # above zero, and below
        for each in series:
            if value := each.values[index]:
                blocks.append((index, each, reach[value > 0], value))
                reach[value > 0] += value
    if not blocks:
        return _NOTHING
    ticks = _ticks([start + value for _, _, start, value in blocks])
    y = _Scale(ticks[-1], ticks[0])
    parts = list(_grid(ticks, y, format))
    for index, each, start, value in blocks:
        left, right, label = spans[index]
        top, bottom = sorted((y(start), y(start + value)))
        tip = f"{label}: {format(value)} {each.name}"
        parts.append(_BLOCK.format(each.colour, left, top, right - left, bottom - top, tip))
    return _figure(title, parts + extras, series)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values and zero."""
    low, high = min(0, *values), max(0, *values)
    rough = (high - low or 1) / 4
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough)
    first = math.floor(low / step)
    return [step * index for index in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _grid(ticks: Sequence[float], y: _Scale, format: Format) -> Iterator[Markup]:
    return (_TICK.format("axis" if tick == 0 else "grid", y(tick), format(tick)) for tick in ticks)


def _labels(labels: Sequence[tuple[float, str]]) -> Iterator[Markup]:
    """As many as fit, counting back from the last, and none twice running."""
    last, said = math.inf, None
    for at, text in reversed(labels):
        if last - at >= 100 / MAX_LABELS - 0.01 and text != said:
            last, said = at, text
            yield _LABEL.format(at, text)


def _upright(rule: ReferenceLine, x: _Scale) -> Markup:
    at = min(max(x(rule.at), 0), 100)
    return _UPRIGHT.format(at, "end" if at > 75 else "start" if at < 25 else "middle", rule.name)


def _figure(title: str, parts: Sequence[Markup], series: Sequence[Series]) -> Markup:
    keys = [Markup('<span class="key {}">{}</span>').format(each.colour, each.name) for each in series]
    legend = Markup("<figcaption>{}</figcaption>").format(Markup().join(keys)) if len(series) > 1 else ""
    return _FIGURE.format(title, Markup().join(parts), legend)


_NOTHING = Markup('<p class="nothing">Nothing to show yet.</p>')
_FIGURE = Markup('<figure class="chart"><div><svg role="img" aria-label="{}">{}</svg></div>{}</figure>')
_TICK = Markup(
    '<line class="{0}" x2="100%" y1="{1}%" y2="{1}%"/><text x="-8" y="{1}%" dy="4" text-anchor="end">{2}</text>'
)
_LABEL = Markup('<text x="{}%" y="100%" dy="18" text-anchor="middle">{}</text>')
_PATH = Markup('<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline class="{}" points="{}"/></svg>')
_DOT = Markup('<circle class="{}" cx="{}%" cy="{}%" r="3"><title>{}</title></circle>')
_BLOCK = Markup('<rect class="{}" x="{}%" y="{}%" width="{:.2f}%" height="{:.2f}%"><title>{}</title></rect>')
_LEVEL = Markup(
    '<line class="rule" x2="100%" y1="{0}%" y2="{0}%"/><text x="100%" y="{0}%" dy="-5" text-anchor="end">{1}</text>'
)
_UPRIGHT = Markup(
    '<line class="rule" x1="{0}%" x2="{0}%" y2="100%"/><text x="{0}%" y="-5" text-anchor="{1}">{2}</text>'
)
_INTERVAL = Markup(
    '<svg class="interval" role="img" aria-label="{title}"><rect class="track" y="6" width="100%" height="8" rx="4"/>'
    '<rect class="{colour} band" x="{low}%" y="6" width="{width}%" height="8" rx="4"/>'
    '<circle class="{colour}" cx="{rate}%" cy="10" r="5"/>{budget}</svg>'
)
_RANK = Markup(
    '<li><span>{}</span><svg aria-hidden="true"><rect class="blue" width="{}%" height="100%" rx="2"/></svg>'
    "<b>{}</b></li>"
)
