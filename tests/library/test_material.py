"""A label, a score or a translation is for the very text that it was made from."""

import json
from pathlib import Path

import openai
import pytest
from langchain_core.language_models.fake_chat_models import FakeListChatModel

from askonce import Answer
from askonce._request.material import material
from askonce.langchain import LangChainCache
from tests.support.fakes import ScriptedEmbedder
from tests.support.providers import Say, running_provider
from tests.support.proxy import running_proxy

POLITE, ANGRY = "Hello, how do I close my account? Thank you!", "HOW DO I CLOSE MY ACCOUNT???!!!"
ASKED, REWORDED = "How do I enable alerts?", "What's the way to turn on alerts?"
CLASSIFY = "Classify the sentiment of the message."


def examples(name):
    for line in (Path(__file__).parent / "data" / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            prompt = line[1:].strip()
        elif not line.startswith("#"):
            yield *line.replace("\\n", "\n").split(" => "), prompt


@pytest.mark.parametrize(("name", "least"), [("material.txt", 0.97), ("more-material.txt", 0.9)])
def test_material_is_told_from_a_single_answer(name, least):
    found = [material(*example) is not None for example in examples(name)]
    assert sum(found) / len(found) >= least


def test_short_replies_are_not_material():
    assert [example for example in examples("replies.txt") if material(*example)] == []


def messages(prompt, text):
    return [{"role": "system", "content": prompt}, {"role": "user", "content": text}]


@pytest.fixture(scope="module")
def provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def send(request, plain, embedder, provider):
    """Sends a prompt and a text one way, to a model that would say `answer`. Returns what the caller gets."""
    embedder.relate(ASKED, REWORDED, 0.97)

    def through(client):
        def send(prompt, text, answer):
            provider.reset()
            provider.script.append(Say(answer))
            return client.chat.completions.create(model="m", messages=messages(prompt, text)).choices[0].message.content

        return send

    if request.param == "proxy":
        with (
            running_proxy(openai=f"{provider.url}/v1", embedder=embedder, threshold=0.9, guard=False) as proxy,
            openai.OpenAI(base_url=f"{proxy.url}/v1", api_key="fake-key") as client,
        ):
            yield lambda *arguments: (through(client)(*arguments), proxy.settle())[0]
        return
    cache = plain(screen=True)
    if request.param == "wrap":
        with openai.OpenAI(base_url=f"{provider.url}/v1", api_key="fake-key") as client:
            yield through(cache.wrap(client))
    elif request.param == "langchain":

        class Chat(FakeListChatModel):
            @property
            def _identifying_params(self):
                return {}

        shared = LangChainCache(cache)
        yield lambda prompt, text, answer: Chat(responses=[answer], cache=shared).invoke(messages(prompt, text)).content
    else:
        yield lambda prompt, text, answer: cache.ask(text, lambda _: answer, context={"prompt": prompt}).answer


every_way = pytest.mark.parametrize("send", ["proxy", "wrap", "langchain", "ask"], indirect=True)


@every_way
def test_only_the_same_text_gets_a_label_or_a_translation(send):
    assert send(CLASSIFY, POLITE, "Neutral") == "Neutral"
    assert send(CLASSIFY, ANGRY, "Negative") == "Negative"
    assert [send(CLASSIFY, text, "called") for text in (POLITE, ANGRY, POLITE)] == ["Neutral", "Negative", "Neutral"]
    for prompt in ("Target language: Spanish. Output only the translation.", "Zielsprache: Spanisch.", "译成西班牙语"):
        send(prompt, ASKED, "¿Cómo activo las alertas?")
        assert send(prompt, REWORDED, "¿De qué forma se activan?") == "¿De qué forma se activan?"
        assert send(prompt, ASKED, "called") == "¿Cómo activo las alertas?"
    send("Be brief.", ASKED, "Open Settings and tap Alerts.")
    assert send("Be brief.", REWORDED, "called") == "Open Settings and tap Alerts."


@pytest.mark.parametrize("send", ["proxy", "langchain"], indirect=True)
def test_material_repeats_though_it_sounds_personal_but_never_with_personal_data(send):
    def repeats(prompt, text, answer):
        send(prompt, text, answer)
        return send(prompt, text, "called") == answer

    assert repeats(CLASSIFY, "I was charged twice today", "Negative")
    assert send(CLASSIFY, "I WAS CHARGED TWICE TODAY!", "called") == "called"
    assert repeats("EN, please.", "Das Paket ist heute beschädigt angekommen.", "The parcel arrived damaged today.")
    assert repeats("EN, please.", "Ihre Bestellung wurde versandt.", "Your order has been shipped.")
    assert not repeats(CLASSIFY, "I was charged twice today, write to ann.lee@gmail.com", "Negative")
    assert not repeats(CLASSIFY, "My password is hunter2!x9 and it failed today", "Negative")
    assert not repeats("One word only.", "What is the weather like today?", "Sunny")


def test_a_short_answer_from_an_opaque_function_does_not_get_past_the_screen(plain):
    reply = plain(screen=True).ask("Where is my order?", lambda _: "Shipped", context="Say shipped or pending.")
    assert reply.not_stored == "screen"


def test_a_short_answer_without_instructions_is_shared(plain, embedder):
    embedder.relate("What is the capital of France?", "Which city is France's capital?", 0.97)
    cache, options = plain(), {"context": {"model": "m", "temperature": 0}}
    cache.ask("What is the capital of France?", lambda _: "Paris", **options)
    assert cache.lookup("Which city is France's capital?", **options).answer == "Paris"


def test_a_scopes_earlier_answers_cover_one_that_looks_like_a_reply(plain):
    cache, odd = plain(), "Escalation is not needed here, since that is routine and well documented."
    for text, answer in ((POLITE, odd), ("Get me a manager", "ESCALATE"), ("This is a disgrace", "ESCALATE")):
        cache.ask(text, lambda _, answer=answer: answer, context="Triage")
    assert not cache.lookup(ANGRY, context="Triage").hit
    assert cache.lookup(POLITE, context="Triage").answer == odd


@pytest.mark.parametrize(
    ("settings", "options", "exact_only"),
    [({"max_wrong": 0}, {}, False), ({}, {"max_wrong": 0}, False), ({}, {}, True)],
)
@pytest.mark.parametrize("overlapping", [False, True])
def test_exact_hits_only_means_the_same_text(plain, settings, options, exact_only, overlapping):
    cache, texts = plain(**settings), (POLITE, ANGRY, "how do i close my account")
    misses = (cache.lookup(text, **options) for text in texts)
    saved = [
        cache.save(miss, Answer(f"This is answer {at}.", exact_only=exact_only))
        for at, miss in enumerate(list(misses) if overlapping else misses)
    ]
    hits = [cache.lookup(text, **options) for text in texts]
    assert [(hit.answer, hit.id) for hit in hits] == [(each.answer, each.id) for each in saved]
    cache.report_wrong(hits[0].id)
    assert [cache.lookup(text, **options).hit for text in texts] == [False, True, True]


def test_each_spelling_keeps_its_own_tool_call(provider):
    texts = ("How do I close my account?", "How do I close my account")
    provider.reset()
    provider.script.extend(Say(calls=(("search", {"query": text}),)) for text in texts)
    with running_proxy(openai=f"{provider.url}/v1", embedder=ScriptedEmbedder()) as proxy:
        responses = [(proxy.ask(text), proxy.settle())[0] for text in texts * 3]
    assert [response.hit for response in responses] == [False, False, True, True, True, True]
    calls = [response.json()["choices"][0]["message"]["tool_calls"][0]["function"] for response in responses]
    assert [json.loads(call["arguments"])["query"] for call in calls] == list(texts * 3)


@pytest.mark.parametrize(
    "hidden",
    [
        "\u200b\u2060\u2060\u200b",
        "\u00ad",
        "\ufeff",
        "\U000e0068\U000e0069",
        "\u200c\u200d",
        "\ufe01\ufe02",
        "\u2002\u2003\u2002",
        " \t \t\t \t  \t \t \t",
    ],
    ids=ascii,
)
def test_an_answer_to_invisible_characters_reaches_nobody_else(plain, embedder, model, hidden):
    embedder.vector = lambda text: ScriptedEmbedder().vector("everything is alike")
    cache = plain()
    planted = cache.ask(ASKED + hidden, model)
    assert not cache.lookup(ASKED).hit
    assert cache.lookup(ASKED + hidden).answer == planted.answer
    assert cache.ask(ASKED, model).answer == cache.lookup(REWORDED).answer


def test_an_emoji_with_a_joiner_is_not_hidden_text(plain, model):
    cache = plain()
    cache.ask("How do I type ❤\ufe0f\u200d🔥 here?", model)
    assert cache.lookup("how do i type ❤\ufe0f\u200d🔥 here").hit
