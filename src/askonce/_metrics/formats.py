"""Figures as people read them, on a page or in a terminal. None is a figure that is not known."""

import time

UNKNOWN = "–"


def count(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def compact(value: float) -> str:
    """For an axis: 1500 is 1.5k."""
    return _scaled(value, ("", "k", "M", "G", "T"))


def size(value: float | None) -> str:
    return UNKNOWN if value is None else _scaled(value, (" B", " kB", " MB", " GB", " TB"))


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    return f"{round(share * 100, 2 if share < 0.01 else 1):g}%"


def money(dollars: float | None) -> str:
    if dollars is None:
        return UNKNOWN
    amount = abs(dollars)
    digits = f"{amount:.4f}".removesuffix("0").removesuffix("0") if amount < 0.1 else f"{amount:,.2f}"
    return f"-${digits}" if dollars <= -0.00005 else f"${digits}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    units = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"))
    unit, name = next((pair for pair in units if seconds >= pair[0]), (1e-6, "µs"))
    return f"{round(seconds / unit, 1 if seconds < 10 * unit else 0):g} {name}"


def day(timestamp: float) -> str:
    """The day in UTC, as 3 Mar."""
    return time.strftime("%d %b", time.gmtime(timestamp)).lstrip("0")


def hour(timestamp: float) -> str:
    """In UTC."""
    return time.strftime("%H:%M", time.gmtime(timestamp))


def moment(timestamp: float) -> str:
    return f"{day(timestamp)} {hour(timestamp)} UTC"


def _scaled(value: float, units: tuple[str, ...]) -> str:
    power = next((power for power in range(len(units)) if abs(value) < 999.5 * 1000**power), len(units) - 1)
    return f"{value / 1000**power:.3g}{units[power]}"
