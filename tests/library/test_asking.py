"""The library's everyday use."""

import dataclasses
import enum
import inspect
import json
import pickle
import subprocess
import sys
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

import askonce
from askonce import Answer, ConfigError
from tests.support.fakes import ScriptedEmbedder

RESET, REWORDED = "How do I reset my password?", "How can I reset my password?"


def test_a_rewording_hits_and_an_opposite_does_not_under_the_defaults(real, model):
    cache = real(screen=True)
    first = cache.ask("How do I enable MFA?", model)
    assert (first.hit, first.reason, first.stored) == (False, "no_neighbour", True)
    again = cache.ask("hi, how do i enable MFA", model)
    assert (again.hit, again.reason, again.similarity, again.answer) == (True, "exact", 1, first.answer)
    reworded = cache.ask("How can I enable MFA?", model)
    assert (reworded.hit, reworded.reason, reworded.answer) == (True, "semantic", first.answer)
    assert 0.9 < reworded.similarity < 1
    opposite = cache.ask("How do I disable MFA?", model)
    assert (opposite.hit, opposite.reason) == (False, "guard")
    stats = cache.stats()
    assert (stats.requests, stats.exact_hits, stats.semantic_hits, stats.entries) == (4, 1, 1, 2)
    assert stats.reasons == {"no_neighbour": 1, "guard": 1}


def test_save_reuses_the_vector_of_the_lookup(plain, embedder):
    cache = plain()
    miss = cache.lookup("what is tea")
    assert (miss.hit, miss.answer) == (False, None)
    assert cache.save(miss, "A drink.").stored
    assert embedder.calls.count("what is tea") == 1
    with pytest.raises(ConfigError, match="takes a miss"):
        cache.save(cache.lookup("what is tea"), "Again.")
    with pytest.raises(ConfigError, match="this cache"):
        plain().save(miss, "Elsewhere.")


TEXT = st.text(st.characters(), max_size=30) | st.sampled_from(["\x00", "\ud83d", "a\udc00"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@given(question=TEXT, value=JSON, context=JSON)
def test_any_question_gets_its_json_answer_back_whole(question, value, context):
    answer = {"says": "Here it is.", "value": value}
    with askonce.Cache("memory://", embedder=ScriptedEmbedder(), verifier=False, screen=False, deadline=30) as cache:
        assert cache.ask(question, lambda _: answer, context=context).stored
        assert cache.lookup(question, context=context).answer == answer
        assert cache.health().status == "ok"


def test_changing_a_served_value_does_not_change_the_entry(plain):
    cache = plain()
    cache.ask("which documents", lambda _: ["a", "b"]).answer.append("c")
    cache.lookup("which documents").answer.append("d")
    assert cache.lookup("which documents").answer == ["a", "b"]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (Answer("Fine.", store=False), "no_store"),
        (Answer("Fine.", ttl=0), "no_store"),
        (Answer("Fine.", ttl=-1), "invalid"),
        (Answer("x " * 600), "too_large"),
        (Answer("Sorry, I couldn't find that."), "non_answer"),
        (Answer(None), "non_answer"),
        (Answer(object()), "invalid"),
        (Answer({1: "a key that JSON would turn into text"}), "invalid"),
    ],
)
def test_an_answer_that_is_not_stored_still_reaches_its_asker(plain, answer, why):
    cache = plain(max_entry_bytes=1000)
    reply = cache.ask("what is tea", lambda _: answer)
    assert (reply.answer, reply.stored, reply.not_stored) == (answer.value, False, why)
    assert not cache.lookup("what is tea").hit


def test_an_error_from_the_model_reaches_the_caller_and_is_not_stored(plain, model):
    cache = plain()
    with pytest.raises(ZeroDivisionError):
        cache.ask("what is tea", lambda _: 1 / 0)
    assert [cache.ask("what is tea", model).hit for _ in range(2)] == [False, True]


def test_an_exact_only_answer_is_never_served_to_a_rewording(plain, embedder):
    cache = plain()
    embedder.relate("track it", "follow it", 0.99)
    cache.ask("track it", lambda _: Answer({"call": "track"}, exact_only=True))
    assert (cache.lookup("track it").hit, cache.lookup("follow it").hit) == (True, False)


def test_the_screen_keeps_requests_and_answers_out(real, model):
    cache = real(screen=True)
    for _ in range(2):
        reply = cache.ask("Where is my order?", model)
        assert (reply.hit, reply.reason, reply.not_stored) == (False, "screen", "screen")
    assert cache.ask("How do I contact you?", lambda _: "Write to support@shop.example.").stored
    assert cache.ask("Who gets receipts?", lambda _: "Your email is kim.r82@gmail.com.").not_stored == "screen"


def test_memoize_scopes_by_function_and_arguments(real, model):
    cache = real()

    def make(prompt):
        @cache.memoize(tags=["help"])
        def answer(question, tone="plain", *, tenant=None):
            return f"{prompt} {model(question)}"

        return answer

    french, german = make("French."), make("German.")
    assert french(RESET) == french(REWORDED, "plain") == french(question=RESET)
    assert len({french(RESET), german(RESET), french(RESET, "warm"), french(RESET, tenant="acme")}) == 4
    assert (cache.invalidate(tenant="acme"), cache.invalidate(tag="help")) == (1, 3)


def test_memoize_counts_by_the_model_in_its_context_or_arguments(plain):
    cache = plain()
    fixed = cache.memoize(context={"model": "small"})(lambda question: "Open Settings.")
    chosen = cache.memoize(lambda question, model: "Open Settings.")
    fixed(RESET), fixed(RESET), chosen(RESET, "large")
    assert [cache.stats(model=name).requests for name in ("small", "large")] == [2, 1]


BOT = """
PROMPT, TEMPERATURE, calls = "Be brief.", 0.2, 0

@cache.memoize
def answer(question):
    global calls
    calls += 1
    return f"{instructions()} {TEMPERATURE} {model(question)}"

def instructions():
    return PROMPT + " Be kind."
"""


@pytest.mark.parametrize("edit", [("brief", "thorough"), ("0.2", "0.7"), ("kind", "formal")], ids=lambda edit: edit[0])
def test_memoize_notices_an_edit_to_its_modules_constants_and_helpers(plain, model, edit):
    cache = plain()

    def start(source):
        module = {"__name__": "bot", "cache": cache, "model": model}
        exec(source, module)
        return module["answer"]

    bot = start(BOT)
    assert bot(RESET) == bot(RESET) == start(BOT)(RESET)
    assert edit[1] in start(BOT.replace(*edit))(RESET)


class Customer:
    def __init__(self, name):
        self.name = name


@pytest.mark.parametrize(
    "hold", [lambda name: {"name": name}, Customer, lambda name: {name}, lambda name: lambda: name]
)
def test_memoize_keeps_closures_over_anything_apart(plain, model, hold):
    cache = plain()

    def make(held):
        return cache.memoize(lambda question: held and model(question))

    answers = [make(hold(f"customer {number}"))(RESET) for number in range(20)]  # each dies, and frees its address
    assert len(set(answers)) == 20
    bot = make(hold("acme"))
    assert bot(RESET) == bot(RESET)


def test_memoize_tells_lambdas_apart_and_knows_an_equal_closure_again(plain, model):
    cache, made = plain(), lambda held: cache.memoize(lambda question: held and model(question))
    assert made({"name": "acme"})(RESET) == made({"name": "acme"})(RESET)
    assert cache.memoize(lambda question: question.upper())(RESET) != cache.memoize(lambda q: q.lower())(RESET)


@pytest.mark.parametrize(
    "value",
    [
        {"password": "Tr0ub4dor&3"},
        {"login": {"api_key": "9f8e7d6c5b4a39281706f5e4d3c2b1a0"}},
        [{"dateOfBirth": "1961-03-04"}],
        {"account_number": 12345678},
    ],
)
def test_the_screen_reads_a_json_answer_with_its_keys(plain, value):
    cache = plain(screen=True)
    assert cache.ask(RESET, lambda _: value).not_stored == "screen"
    assert cache.ask(RESET, lambda _: [{"id": "doc-7", "title": "Passwords", "score": 0.8731204}]).stored


def test_memoize_works_bare_and_refuses_a_method(plain, model):
    cache = plain()
    shout = cache.memoize(lambda question: model(question).upper())
    assert shout("what is tea") == shout("What is tea?") == "THIS IS ANSWER 1."
    with pytest.raises(ConfigError, match="first parameter"):
        cache.memoize(lambda self, question: "")


def test_labels_may_be_numbers_uuids_and_enums(plain, model):
    class Plan(str, enum.Enum):  # noqa: UP042
        GOLD = "gold"

    cache, user = plain(), uuid.uuid4()
    cache.ask("what is tea", model, tenant=7, user=user, role=Plan.GOLD, tags="drinks")
    assert cache.lookup("what is tea", tenant="7", user=str(user), role="gold").hit
    assert cache.invalidate(tenant=7, tag="drinks") == 1


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"tenant": ["a"]}, "tenant"),
        ({"user": "a\x00"}, "user"),
        ({"tags": ["x" * 600]}, "tag"),
        ({"context": {"a": object()}}, "context"),
        ({"tags": "help, billing"}, "as a list"),
        ({"ttl": -1}, "ttl"),
        ({"max_wrong": 5}, "max_wrong"),
        ({"tennant": "a"}, "tennant"),
    ],
)
def test_a_bad_option_is_named_before_the_model_is_called(plain, model, options, named):
    with pytest.raises(ConfigError, match=named):
        plain().ask("what is tea", model, **options)
    assert not model.calls


@pytest.mark.parametrize(
    "setting",
    [
        {"threshold": 90},
        {"threshold": -0.1},
        {"threshold": float("nan")},
        {"max_wrong": 1},
        {"ttl": "1h"},
        {"deadline": 0},
        {"namespace": "a b"},
        {"tag_ttl": {"price": -1}},
        {"screen": "no"},
        {"max_entries": 0},
        {"treshold": 0.9},
        {"check": True},
        {"store": None},
    ],
)
def test_a_bad_setting_fails_at_construction(setting):
    with pytest.raises(ConfigError, match=next(iter(setting))):
        askonce.Cache(**{"store": "memory://"} | setting)


def test_a_closed_cache_says_so(plain):
    cache = plain()
    cache.close()
    cache.close()
    with pytest.raises(askonce.AskonceError, match="closed"):
        cache.lookup("what is tea")


def test_every_public_name_imports_and_both_caches_have_the_same_methods():
    assert all(getattr(askonce, name) for name in askonce.__all__)

    def surface(kind):
        methods = inspect.getmembers(kind, inspect.isfunction)
        return {name: list(inspect.signature(method).parameters) for name, method in methods if name[0] != "_"}

    assert surface(askonce.Cache) == surface(askonce.AsyncCache)


def test_import_and_help_load_nothing_heavy():
    script = (
        "import sys, askonce, askonce._cli as cli; cli.main(['--help'], standalone_mode=False);"
        "sys.exit(str({'numpy', 'onnxruntime', 'aiohttp'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "set()\n"


def test_a_reply_is_plain_data(plain, model):
    cache = plain()
    for reply in (cache.lookup("Why?"), cache.ask("Why?", model), cache.ask("Why?", model)):
        assert pickle.loads(pickle.dumps(reply)) == reply
        assert json.loads(json.dumps(dataclasses.asdict(reply)))["reason"] == reply.reason


def test_memoize_reads_a_captured_functions_keyword_default(plain):
    cache = plain()

    def make(customer):
        def prompt(question, *, name=customer):
            return f"Welcome to {name}."

        return cache.memoize(lambda question: prompt(question))

    assert [make(name)(RESET) for name in ("Acme", "Globex")] == ["Welcome to Acme.", "Welcome to Globex."]


def test_memoize_tags_every_answer_when_its_tags_are_an_iterator(plain, model):
    cache = plain()
    answer = cache.memoize(tags=map(str.lower, ["Help"]))(lambda question: model(question))
    answer("what is tea"), answer("what is coffee")
    assert cache.invalidate(tag="help") == 2
