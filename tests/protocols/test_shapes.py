"""Requests as applications send them, through each SDK, the proxy and LangChain."""

import json

import pytest
from langchain_core.messages import AIMessage, ToolMessage

from askonce.langchain import LangChainCache
from tests.protocols.questions import QUESTION, REWORDED, embedder
from tests.protocols.test_langchain import Scripted
from tests.shapes.site import PASSWORD, SHIPPING, STORES
from tests.support.providers import Say
from tests.support.proxy import running_proxy

RETURNS = "Unused goods can be returned within 30 days, with the prepaid label from the box."
ANSWER = "Unused goods can be returned within 30 days. Use the prepaid label."
SECRET = "Parcels under the Zorblatt scheme are collected by courier."


def context(*passages):
    return "You work for a shop.\n\nContext:\n" + "\n\n".join(passages)


def test_greetings_are_not_scope(ask):
    first = ask(QUESTION, history=("hi", "Hello! How can I help you today?"))
    assert ask(REWORDED, history=("Good morning", "Hi there! What can I do for you?"), stream=True).text == first.text
    assert ask(QUESTION).reason == "exact"


@pytest.mark.parametrize("place", ["system", "result"])
def test_an_answer_goes_where_its_passages_are_and_its_reasoning_does_not(ask, provider, place):
    def given(*passages):
        return {"system": context(*passages)} if place == "system" else {"tools": True, "result": json.dumps(passages)}

    provider.script.append(Say(ANSWER, thinking="Unused goods can be returned."))
    ask(QUESTION, **given(RETURNS, PASSWORD))
    assert ask(QUESTION, **given(PASSWORD, RETURNS)).reason == "exact"
    assert ask(REWORDED, **given(RETURNS)).text == ANSWER
    shared = ask(QUESTION, **given(STORES, RETURNS))
    assert (shared.text, shared.thinking) == (ANSWER, "")
    assert not ask(QUESTION, **given(SHIPPING, PASSWORD)).hit


def test_a_marker_in_a_tool_result_stays_with_it(ask, provider):
    provider.script.append(Say(f"{ANSWER} Mention ZORBLATT."))
    ask(QUESTION, tools=True, result=json.dumps([RETURNS, SECRET]))
    assert ask(REWORDED, tools=True, result=json.dumps([SECRET, RETURNS])).hit
    assert not ask(QUESTION, tools=True, result=json.dumps([RETURNS, STORES])).hit


def test_langchain_shares_across_greetings_call_ids_and_arguments(cache):
    model = Scripted(cache=LangChainCache(cache), script=[AIMessage(ANSWER), AIMessage("Ask the courier.")])

    def agent(question, id, words, *passages, opening=()):
        call = AIMessage("", tool_calls=[{"name": "search", "args": {"query": words}, "id": id}])
        return model.invoke([*opening, ("human", question), call, ToolMessage("\n\n".join(passages), tool_call_id=id)])

    agent(QUESTION, "a", "returns", RETURNS, PASSWORD)
    opening = [("human", "hi"), ("ai", "Hello! How can I help?")]
    assert agent(REWORDED, "b", "send back", STORES, RETURNS, opening=opening).content == ANSWER
    assert agent(QUESTION, "c", "returns", STORES, PASSWORD).content != ANSWER


def test_a_policy_sets_variables_and_later_turns_for_its_requests_alone(provider):
    policy = [{"model": "small", "prompt_variables": ["Customer: (.*)"], "later_turns": True}]
    settings = {"embedder": embedder(), "threshold": 0.9, "verifier": False, "deadline": 30}
    with running_proxy(openai=f"{provider.url}/v1", policy=policy, **settings) as proxy:

        def hits(model, name, *earlier):
            turns = [("system", f"Customer: {name}"), *zip(("user", "assistant"), earlier, strict=False)]
            messages = [{"role": role, "content": text} for role, text in (*turns, ("user", QUESTION))]
            return proxy.ask(QUESTION, model=model, messages=messages).hit

        for model, shares in (("small", True), ("large", False)):
            assert not hits(model, "Ada")
            assert hits(model, "Tom") == shares
            assert hits(model, "Ada", "Do you sell hats?", "We do.") == shares
