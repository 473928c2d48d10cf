"""Real frameworks, with BM25 retrieval, through the proxy. The model is a stand-in."""

import uuid

import pytest

from tests.frameworks.shop import ARTICLES, CHUNKS, OTHER_QUESTION, QUESTION, REWORDED, answer

FRAMEWORKS = ["langgraph", "llamaindex", "pydantic_ai", "openai_agents"]
CHATS, PIPELINES, AGENTS = ([f"{name}.{kind}" for name in FRAMEWORKS] for kind in ("chat", "rag", "agent"))


def apps(*names):
    return pytest.mark.parametrize("app", names, indirect=True)


def reindexed(articles):
    """BM25 breaks ties by position, so this index finds other passages beside the best."""
    return dict(reversed(articles.items()))


def found(request):
    return sorted((text for text in ARTICLES.values() if text in request), key=request.index)


class TestChats:
    @apps(*CHATS)
    def test_a_reworded_question_hits_after_any_greeting(self, app, model):
        assert app("hi", QUESTION) == answer()
        assert app("Good morning!", REWORDED) == answer()
        assert app(REWORDED) == answer()
        assert len(model.answered) == 1
        assert "4 euros" in app("hi", OTHER_QUESTION)


class TestHits:
    @apps(*PIPELINES, *AGENTS, "llamaindex.chat_with_documents")
    def test_a_reworded_question_hits_among_other_passages(self, app, model, monkeypatch):
        assert app(ARTICLES, QUESTION) == answer()
        assert app(reindexed(ARTICLES), REWORDED) == answer()
        assert len(model.answered) == 1

        # Under another key, the model sees the request that hit.
        monkeypatch.setenv("OPENAI_API_KEY", uuid.uuid4().hex)
        app(reindexed(ARTICLES), REWORDED)
        first, second = map(found, model.answered)
        assert first != second

    @apps(*AGENTS, "llamaindex.rag", "pydantic_ai.rag")
    def test_chunks_of_markdown_hit_too(self, app, model):
        assert app(CHUNKS, QUESTION) == answer()
        assert app(reindexed(CHUNKS), REWORDED) == answer()
        assert len(model.answered) == 1


@apps(*PIPELINES, *AGENTS, "llamaindex.chat_with_documents")
class TestMisses:
    def test_an_answer_never_comes_from_other_passages(self, app, model):
        changed = ARTICLES | {"refunds": ARTICLES["refunds"].replace("5", "9")}
        withdrawn = {name: text for name, text in ARTICLES.items() if name != "refunds"}
        contradicted = ARTICLES | {"delays": "Refunds take 14 business days during the sales."}

        assert app(ARTICLES, QUESTION) == answer()
        assert app(changed, REWORDED) == answer(9)
        app(withdrawn, REWORDED)
        app(contradicted, REWORDED)
        assert "4 euros" in app(ARTICLES, OTHER_QUESTION)
        assert len(model.answered) == 5
