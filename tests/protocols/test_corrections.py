"""A correction, as each real SDK reads it."""

import json

import pytest
from langchain_core.language_models import FakeListChatModel, FakeListLLM

from askonce import ConfigError
from askonce.langchain import LangChainCache
from tests.protocols.questions import QUESTION, REWORDED
from tests.support.providers import Say

FIXED = "Open Billing, then press “Export”.\n\nMail help@shop.example if it fails. 🙂"


@pytest.fixture
def correct(ask, world):
    def through_the_same_door(seen, answer):
        id = seen.headers["askonce-id"]
        if ask.engine is not world.proxy.engine:
            return world.cache.correct(id, answer)
        response = world.proxy.request("POST", "/askonce/correct", {"id": id, "answer": answer})
        if response.status == 400:
            raise ConfigError(response.json()["error"]["message"])
        return response.json()["corrected"]

    return through_the_same_door


def test_a_correction_replays_whole_and_streamed_without_the_old_reasoning(ask, provider, correct):
    provider.script.append(Say("Invoices cannot be exported.", thinking="They want the billing page."))
    ask(QUESTION)
    assert correct(ask(QUESTION), FIXED) == 1
    for question in (QUESTION, REWORDED):
        for stream in (False, True):
            seen = ask(question, stream=stream)
            assert (seen.hit, seen.text, seen.thinking) == (True, FIXED, "")
    assert not ask(QUESTION, headers={"cache-control": "no-cache"}).hit
    assert ask(QUESTION).text == FIXED


def test_json_stays_json_and_a_tool_call_is_not_corrected(ask, provider, correct):
    provider.script.extend([Say('{"steps": "Open the Billing page."}'), Say(calls=(("track", {"parcel": "81"}),))])
    ask(QUESTION), ask(QUESTION, tools=True)
    with pytest.raises(ConfigError, match="must be JSON"):
        correct(ask(QUESTION), FIXED)
    with pytest.raises(ConfigError, match="calls a tool"):
        correct(ask(QUESTION, tools=True), FIXED)
    correct(ask(QUESTION), {"steps": FIXED})
    assert json.loads(ask(QUESTION).text) == {"steps": FIXED}


def test_langchain_serves_a_correction(cache):
    chat = FakeListChatModel(responses=["Invoices cannot be exported."], cache=LangChainCache(cache))
    chat.invoke(QUESTION)
    cache.correct(chat.invoke(QUESTION).response_metadata["askonce"]["id"], FIXED)
    assert [chat.invoke(question).content for question in (QUESTION, REWORDED)] == [FIXED] * 2

    plain = FakeListLLM(responses=["Invoices cannot be exported."], cache=LangChainCache(cache))
    plain.invoke(QUESTION)
    cache.correct(plain.generate([QUESTION]).generations[0][0].generation_info["askonce"]["id"], FIXED)
    assert plain.invoke(REWORDED) == FIXED
