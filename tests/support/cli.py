"""The `askonce` command, found as an installer finds it and run in this process."""

import pkgutil
import tomllib
from pathlib import Path

from click.testing import CliRunner

_PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
main = pkgutil.resolve_name(_PROJECT["scripts"]["askonce"])


def invoke(*arguments, env=None):
    return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
