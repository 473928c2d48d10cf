"""The examples, with the real embedder and verifier, against the fake provider."""

import functools
import re
import runpy
from pathlib import Path

import pytest

import askonce

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "answers"),
    [("support_bot", [1, 1, 2, 3, 4, 5]), ("rag_pipeline", [1, 1, 2, 3, 2]), ("bedrock_app", [1, 1, 2])],
)
def test_which_questions_reach_the_model(provider, monkeypatch, tmp_path, capsys, name, answers):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(askonce, "Cache", functools.partial(askonce.Cache, deadline=30))
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert list(map(int, re.findall(r"This is answer (\d)", printed))) == answers, printed
