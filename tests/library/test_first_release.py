"""A store that the first release wrote keeps its exact hits and its reports of wrong hits."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import askonce
from tests.support.fakes import ScriptedEmbedder
from tests.support.proxy import running_proxy
from tests.support.proxy_upstream import completion, running_upstream

QUESTIONS = ["Hi, how do I export invoices? Thanks!", "What is a Café?", "What does `git add .` do?", "x " * 3000]
POLITE, ANGRY = "Hello, how do I close my account? Thank you!", "HOW DO I CLOSE MY ACCOUNT???!!!"
PROMPTS = ["Be brief.", "Translate the message into French.", "Classify the sentiment."]
ASKS = {"role": "user", "content": "How do I close my account?"}
ARTICLE = "To close an account, go to Settings and choose Close account."
SHAPED = [
    [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello! How can I help?"}, ASKS],
    [{"role": "system", "content": f"Context:\n{ARTICLE}"}, ASKS],
    [{"role": "user", "content": f"Context:\n{ARTICLE}\n\nQuestion: {ASKS['content']}"}],
    [
        ASKS,
        {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "search", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "a", "content": ARTICLE},
    ],
]
WRITE = """
import json, sys
import askonce
from tests.support.fakes import Model, ScriptedEmbedder
from tests.support.proxy import running_proxy

store, upstream, questions, prompts, polite, shaped = json.loads(sys.argv[1])
embedder = ScriptedEmbedder().relate("what is tea", "define tea", 0.97).relate("what is tea", "describe tea", 0.97)
settings = {"embedder": embedder, "threshold": 0.9, "guard": False, "verifier": False, "screen": False, "deadline": 30}
with askonce.Cache(store, **settings) as cache:
    model = Model()
    for question in [*questions, "what is tea"]:
        assert cache.ask(question, model, context="Be brief.").stored
    cache.report_wrong(cache.lookup("define tea", context="Be brief.").id)
with running_proxy(store, openai=upstream, **settings) as proxy:
    for prompt in prompts:
        proxy.ask("", messages=[{"role": "system", "content": prompt}, {"role": "user", "content": polite}])
    for messages in shaped:
        proxy.ask("", messages=messages)
    proxy.settle()
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    command = ["git", "archive", "061c214", "src", "tests/support"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    with running_upstream() as upstream:
        upstream.handler = lambda exchange: exchange.reply(
            completion("Neutral" if b"Classify" in exchange.body else "Go to Settings and choose Close account.")
        )
        arguments = json.dumps([str(folder / "cache.db"), upstream.url, QUESTIONS, PROMPTS, POLITE, SHAPED])
        environment = {**os.environ, "PYTHONPATH": str(folder / "src")}
        subprocess.run([sys.executable, "-c", WRITE, arguments], cwd=folder, env=environment, check=True)
        yield folder / "cache.db", upstream


def settings():
    embedder = ScriptedEmbedder().relate("what is tea", "define tea", 0.97).relate("what is tea", "describe tea", 0.97)
    return {"embedder": embedder, "threshold": 0.9, "guard": False, "screen": False, "deadline": 30}


def test_through_ask(written):
    with askonce.Cache(written[0], **settings()) as cache:
        for options in ({}, {"max_wrong": 0}):
            answers = [cache.lookup(question, context="Be brief.", **options).answer for question in QUESTIONS]
            assert answers == [f"This is answer {number}." for number in (1, 2, 3, 4)]
        assert cache.lookup("how do i export invoices", context="Be brief.").reason == "exact"
        assert cache.lookup("describe tea", context="Be brief.").reason == "semantic"
        assert cache.lookup("define tea", context="Be brief.").reason == "reported"


def test_through_the_proxy(written):
    store, upstream = written
    with running_proxy(store, openai=upstream.url, **settings()) as proxy:

        def hits(text):
            turns = [[{"role": "system", "content": each}, {"role": "user", "content": text}] for each in PROMPTS]
            return [proxy.ask("", messages=messages).hit for messages in turns]

        assert hits(POLITE) == [True, True, True]
        assert hits(ANGRY) == [True, False, False]
        proxy.settle()
        assert hits(POLITE) == hits(ANGRY) == [True, True, True]


def test_requests_with_greetings_passages_or_tool_results(written):
    store, upstream = written
    with running_proxy(store, openai=upstream.url, **settings()) as proxy:
        assert [proxy.ask("", messages=messages).hit for messages in SHAPED] == [True] * len(SHAPED)
