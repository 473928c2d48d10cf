"""The examples, with the real embedder and verifier, against the fake provider."""

import functools
import re
import runpy
import sys
from pathlib import Path

import pytest

import askonce
from tests.support.providers import Say

EXAMPLES = Path(__file__).parents[2] / "examples"

HELLO, MORNING = "Hello! How can I help?", "Good morning! What can I do for you?"
ENABLE, AT_GLOBEX, AFTER_REPORT = (
    f"To enable two-factor authentication, open {page} and scan the code with an authenticator app."
    for page in ("Security", "Admin", "Sign-in")
)
DISABLE = "To disable two-factor authentication, open Security and choose Turn off."
FIVE, NINE = (f"Refunds go back to your original card within {days} business days." for days in (5, 9))
CLAIM, CONTRACTOR = "Claim travel expenses in the finance portal, with a receipt.", "Add them to your invoice."


def search(query):
    return Say(calls=[("search", {"query": query})])


# What the model says when it is called, and the answers that the example prints.
RUNS = {
    "chat": (
        [HELLO, ENABLE, MORNING, DISABLE, AT_GLOBEX, AFTER_REPORT],
        [HELLO, ENABLE, MORNING, ENABLE, DISABLE, AT_GLOBEX, AFTER_REPORT],
    ),
    "rag_pipeline": ([FIVE, NINE], [FIVE, FIVE, NINE]),
    "agent": (
        [search("refunds time"), FIVE, search("when will refunds arrive"), search("refunds"), NINE],
        [FIVE, FIVE, NINE],
    ),
    "bedrock_app": ([CLAIM, CONTRACTOR], [CLAIM, CLAIM, CONTRACTOR]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_which_questions_reach_the_model(provider, monkeypatch, tmp_path, capsys, name):
    script, answers = RUNS[name]
    provider.script.extend(Say(each) if isinstance(each, str) else each for each in script)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delitem(sys.modules, "help_centre", raising=False)  # the examples change its articles
    monkeypatch.setattr(askonce, "Cache", functools.partial(askonce.Cache, deadline=30))
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert re.findall(r"^  (\w.*)", printed, re.M) == answers, printed
    assert len(provider.requests) == len(script)
