"""Renders self-contained HTML pages: the dashboard, and the reports of `replay` and `calibrate`."""

from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from askonce._dashboard import charts
from askonce._metrics import formats

_FORMATS: tuple[Callable[..., str], ...] = (
    formats.count,
    formats.compact,
    formats.size,
    formats.percent,
    formats.money,
    formats.duration,
    formats.day,
    formats.moment,
)


def asset(name: str) -> Markup:
    """A stylesheet or script of ours, to go inline."""
    return Markup((files("askonce._dashboard") / "templates" / name).read_text("utf-8"))


def content_policy(style: str, script: str | None = None) -> str:
    """A Content-Security-Policy that allows this very style and script, and nothing from anywhere else."""
    policy = f"default-src 'none'; base-uri 'none'; img-src data:; form-action 'self'; style-src {_hash(style)}"
    return policy if script is None else f"{policy}; script-src {_hash(script)}; connect-src 'self'"


def environment(*packages: str) -> Environment:
    """Finds templates in each package's `templates` folder. They extend `base.html`, and all text is escaped."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, "askonce._dashboard")])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    style = asset("base.css")
    pages.filters.update({format.__name__: format for format in _FORMATS})
    pages.globals.update(charts=charts, formats=formats, style=style, policy=content_policy(style))
    return pages


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
