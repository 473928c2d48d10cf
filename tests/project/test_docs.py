import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import invoke, main
from tests.support.providers import running_provider

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


# One process for all, since each would take seconds to load the models.
RUNNER = """
import askonce, contextlib, functools, sys, tempfile
for name in ("Cache", "AsyncCache"):  # a busy machine must not turn a sample's hit into a miss
    setattr(askonce, name, functools.partial(getattr(askonce, name), deadline=30))
for page, sample in zip(sys.argv[1::2], sys.argv[2::2]):
    with contextlib.chdir(tempfile.mkdtemp(dir=".")):
        exec(compile(sample, page, "exec"), {"__name__": "__main__"})
"""


def test_code_samples_run(tmp_path):
    samples = [part for page in PAGES for sample in blocks(page, "python") for part in (page.name, sample)]
    assert samples
    with running_provider() as fake:
        command = [sys.executable, "-c", RUNNER, *samples]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | fake.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_walk_through_explain_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    shown = "".join(blocks(ROOT / "docs" / "hits-and-misses.md", "console"))
    steps = re.findall(r"^\$ askonce (.*)\n(.*)", shown, re.MULTILINE)
    assert steps
    for command, first_line in steps:
        assert first_line in invoke(*shlex.split(command)).output.splitlines(), command


def test_commands_in_the_docs_exist_with_their_flags():
    shell = "\n".join(block.replace("\\\n", " ") for page in PAGES for block in blocks(page, "sh"))
    commands = re.findall(r"\baskonce ([a-z]+)([^#|\n]*)", shell)
    assert commands
    for name, arguments in commands:
        known = {flag for option in main.get_command(None, name).params for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", arguments)) <= known | {"--help"}, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_code_names_only_pages_that_exist():
    files = [file for folder in ("src", "benchmarks", "examples", "training") for file in (ROOT / folder).rglob("*.py")]
    named = {page for file in files for page in re.findall(r"\bdocs/[\w-]+\.md", file.read_text())}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
