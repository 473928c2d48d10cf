"""Real frameworks, with real retrievers, through the proxy. The model is a stand-in."""

import pytest

from tests.frameworks.shop import ARTICLES, OTHER_QUESTION, QUESTION, REWORDED, answer

# BM25 breaks ties by position, so an index that was built in another order finds other passages beside the best.
REINDEXED = dict(reversed(ARTICLES.items()))
CHANGED = ARTICLES | {"refunds": ARTICLES["refunds"].replace("5", "9")}


@pytest.fixture(params=["rag", "agent"])
def ask(request, app, run):
    return lambda articles, question: run(getattr(app, request.param)(articles, question))


def test_a_chat_hits_after_any_greeting(app, run, model):
    assert run(app.chat("hi", QUESTION)) == answer()
    assert run(app.chat("Good morning!", REWORDED)) == answer()
    assert run(app.chat(REWORDED)) == answer()
    assert len(model.answered) == 1
    assert "4 euros" in run(app.chat("hi", OTHER_QUESTION))


def test_a_reworded_question_hits_while_its_source_stands(ask, model, monkeypatch):
    assert ask(ARTICLES, QUESTION) == answer()
    assert ask(REINDEXED, REWORDED) == answer()
    assert len(model.answered) == 1

    assert ask(CHANGED, REWORDED) == answer(9)
    assert ask(CHANGED, QUESTION) == answer(9)
    assert ask(ARTICLES, REWORDED) == answer()
    assert "4 euros" in ask(ARTICLES, OTHER_QUESTION)

    # Another key shows the model the request that hit, which did hold other passages.
    monkeypatch.setenv("OPENAI_API_KEY", f"other-{id(model)}")
    ask(REINDEXED, REWORDED)
    assert passages(model.answered[-1]) != passages(model.answered[0])


def passages(request):
    return sorted((text for text in ARTICLES.values() if text in request), key=request.index)
