import pytest

import askonce
from tests.support.fakes import Model, ScriptedEmbedder

NOTICE = "Context: Returns are free for 30 days. Questions go to 020 7946 0000 or help@acme.com, on weekdays.\n"


@pytest.fixture
def embedder():
    return ScriptedEmbedder()


@pytest.fixture
def cache(embedder, tmp_path):
    with askonce.Cache(tmp_path / "cache.db", embedder=embedder, verifier=False, deadline=30) as cache:
        yield cache


@pytest.mark.parametrize(
    ("question", "category"),
    [
        ("Can zebra@gmail.com sign up?", "personal_data"),
        ("my password is zebra123", "secret"),
        ("Where is my zebra order?", "asker"),
        ("Is the zebra house open today?", "time"),
        ("Book a zebra ride", "action"),
        ("Tell me a zebra joke", "fresh"),
        ("Wo kann ich ein Zebra sehen?", "language"),
        (f"{NOTICE}My password is zebra123.\nQuestion: How long do returns take?", "secret"),
    ],
)
def test_a_screened_request_is_not_served_embedded_or_written(cache, embedder, tmp_path, question, category):
    replies = [cache.ask(question, Model()) for _ in range(2)]
    assert [(reply.hit, reply.reason, reply.detail) for reply in replies] == [(False, "screen", category)] * 2
    cache.close()
    assert "zebra" not in str(embedder.calls).lower()
    assert not [file for file in tmp_path.iterdir() if file.is_file() and b"zebra" in file.read_bytes().lower()]


def test_another_language_is_cached_within_one_user(cache):
    question = "Wie ändere ich mein Passwort?"
    cache.ask(question, Model(), user="u1")
    assert [cache.lookup(question, user=user).reason for user in ("u1", None)] == ["exact", "screen"]
    assert cache.lookup("Mein Passwort ist Geheim123", user="u1").detail == "secret"


@pytest.mark.parametrize(
    ("answer", "not_stored"),
    [
        ("Write to help@acme.com or call 020 7946 0000.", None),
        ("Sorry, we only take returns by post.", None),
        ("We will write to you at ada@lovelace.org.", "screen"),
        ({"passages": ["Her mobile is 415-555-0132."]}, "screen"),
        ("Sorry, I couldn't find that.", "non_answer"),
    ],
)
@pytest.mark.parametrize("question", ["Who handles returns?", f"{NOTICE}Question: Who handles returns?"])
def test_which_answers_are_stored(cache, question, answer, not_stored):
    assert cache.ask(question, lambda _: answer).not_stored == not_stored
    assert cache.lookup(question).hit == (not_stored is None)


def test_a_name_that_the_question_gave_is_no_readers(cache):
    assert cache.ask("Say hello to Maria", lambda _: "Hello, Maria!").stored
    assert not cache.ask("Say hello", lambda _: "Hello, Maria!").stored
