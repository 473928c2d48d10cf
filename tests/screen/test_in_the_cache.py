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
        ("Ist das Zebra heute zu sehen?", "time"),
        (f"{NOTICE}My password is zebra123.\nQuestion: How long do returns take?", "secret"),
    ],
)
def test_a_screened_request_is_not_served_embedded_or_written(cache, embedder, tmp_path, question, category):
    replies = [cache.ask(question, Model()) for _ in range(2)]
    assert [(reply.hit, reply.reason, reply.detail) for reply in replies] == [(False, "screen", category)] * 2
    cache.close()
    assert "zebra" not in str(embedder.calls).lower()
    assert not [file for file in tmp_path.iterdir() if file.is_file() and b"zebra" in file.read_bytes().lower()]


@pytest.mark.parametrize("question", ["Mein Passwort ist Geheim123", "我的密码是geheim123，怎么改"])
def test_a_password_is_found_in_another_language(cache, question):
    assert cache.lookup(question).detail == "secret"


def test_chinese_advice_on_passwords_holds_none(cache):
    assert cache.ask("怎么改密码", lambda _: "验证原密码后输入新的6位数字即可，修改免费。").stored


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
    assert cache.ask("How do I greet Maria?", lambda _: "Hello, Maria!").stored
    assert cache.ask("How do I greet people?", lambda _: "Hello, Maria!").not_stored == "screen"


@pytest.mark.parametrize(
    ("question", "category"),
    [
        ("Round 3.456 to the nearest thousandth", None),
        ("Where is the nearest black hole?", None),
        ("going to spain next week, are there fees for using my card abroad?", None),
        ("Source: docs/password-policy-2024.pdf\nPasswords need 12 characters.\nQuestion: How long must it be?", None),
        ("maximun poster lenght", None),
        ("How do I install PowerPlay11?", None),
        ("Which ward is dad on?", "asker"),
        ("What are Treasury yields?", "time"),
        ("Draft a friendly welcome note", "fresh"),
    ],
)
def test_the_subject_counts_and_not_a_single_word(cache, question, category):
    reply = cache.ask(question, Model())
    assert (reply.detail if reply.reason == "screen" else None) == category


@pytest.mark.parametrize(
    ("answer", "not_stored"),
    [
        ("I can't see your account, but here is how to find it: open Orders and choose Returns.", None),
        ("I can't see your account.", "non_answer"),
        ("Your card is probably frozen. Open Cards and tap Unfreeze.", None),
        ("Your card was frozen on Monday.", "screen"),
        ("It depends:\n- **Your order has shipped:** send it back.\n- **It is being packed:** cancel it.", None),
        ("Call the service desk on **ext. 4357**.", None),
        ("Ask Maria on ext. 4357.", "screen"),
        ("Add the key ~/.ssh/id_ed25519.pub to your profile.", None),
        ("The warehouse does. Hope that helps, Zainab!", "screen"),
        ("The warehouse does. Good luck with the move, Bartek!\n\nThe Support Team", "screen"),
        ("The warehouse in Lyon, France.", None),
    ],
)
def test_advice_for_anyone_is_stored_and_a_readers_own_affairs_are_not(cache, answer, not_stored):
    assert cache.ask("Who handles returns?", lambda _: answer).not_stored == not_stored


@pytest.mark.parametrize(
    "question",
    ["Wie nutze ich die App, wenn ich mein Handy nicht dabei habe?", "Ich hab meine Karte im Restaurant vergessen."],
)
def test_german_prose_is_no_seed_phrase_or_introduction(cache, question):
    assert cache.lookup(question, user="u1").detail not in ("secret", "personal_data")


@pytest.mark.parametrize("question", ["sms mfa possible?", "sso vpn setup", "csv xlsx export", "gpu cpu pricing"])
def test_acronyms_in_lower_case_are_no_other_language(cache, question):
    assert cache.lookup(question).reason == "no_neighbour"
