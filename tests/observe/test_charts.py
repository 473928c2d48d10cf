from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce._dashboard import charts
from askonce._dashboard.charts import Series
from askonce._metrics import formats


def shapes(chart, tag, *names):
    found = ElementTree.fromstring(chart).iter(tag)
    return [tuple(float(shape.get(name).rstrip("%")) for name in names) for shape in found]


def test_bars_stack_upwards_in_proportion():
    chart = charts.bars("title", ["a", "b"], [Series("low", [1, 2]), Series("high", [None, 2])])
    assert shapes(chart, "rect", "y", "height") == [(75, 25), (50, 50), (0, 50)]


def test_a_line_rises_with_its_values():
    chart = charts.line("title", [0, 1, 4], [Series("rate", [0, 0.1, 0.4])])
    assert shapes(chart, "circle", "cx", "cy") == [(0, 100), (25, 75), (100, 0)]


@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 9)), min_size=1, max_size=9))
def test_every_bar_stays_within_its_chart(values):
    chart = charts.bars("<title>", ["<b>"] * len(values), [Series("a & b", values)])
    for top, height in shapes(chart, "rect", "y", "height"):
        assert 0 <= top <= top + height <= 100.01


@pytest.mark.parametrize(
    ("format", "value", "text"),
    [
        (formats.percent, 0.0062, "0.62%"),
        (formats.money, 0.0012, "$0.0012"),
        (formats.money, -1234.5, "-$1,234.50"),
        (formats.duration, 0.0015, "1.5 ms"),
        (formats.size, 999_999, "1 MB"),
    ],
)
def test_formats(format, value, text):
    assert format(value) == text
