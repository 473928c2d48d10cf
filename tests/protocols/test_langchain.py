"""LangChain's own chat and completion machinery, over scripted models."""

import asyncio
import dataclasses
import enum
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from langchain_core.language_models import BaseChatModel, FakeListLLM
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult, Generation
from pydantic import Field, SecretStr, create_model

import askonce
from askonce import langchain
from askonce.langchain import LangChainCache
from tests.protocols.questions import AFTER, BEFORE, QUESTION, REWORDED, embedder
from tests.support.internals import store_of

CALL = {"name": "track", "args": {"parcel": "81"}, "id": "call_1"}


class Scripted(BaseChatModel):
    script: list = []  # noqa: RUF012
    calls: list = []  # noqa: RUF012
    _llm_type = "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **_):
        self.calls.append(messages)
        said = self.script.pop(0) if self.script else AIMessage(f"This is answer {len(self.calls)}.")
        return ChatResult(generations=[ChatGeneration(message=said() if callable(said) else said)])


@pytest.fixture
def model(cache):
    return Scripted(cache=LangChainCache(cache, tags="help"))


@pytest.mark.parametrize("awaited", [False, True])
def test_a_rewording_hits_and_a_near_miss_does_not(model, world, awaited):
    answers = [world.run(model.ainvoke(q)) if awaited else model.invoke(q) for q in (QUESTION, REWORDED, BEFORE, AFTER)]
    assert [answer.content[-2] for answer in answers] == ["1", "1", "2", "3"]
    assert [answer.response_metadata.get("askonce", {}).get("reason") for answer in answers[:2]] == [None, "semantic"]


def test_history_parameters_and_tenant_are_scope(model, cache):
    model.invoke(QUESTION)
    model.invoke([("system", "Answer in German."), ("human", QUESTION)])
    model.invoke(QUESTION, stop=["."])
    model.model_copy(update={"cache": LangChainCache(cache, tenant="acme")}).invoke(QUESTION)
    assert len(model.calls) == 4


@pytest.mark.parametrize(
    ("parameters", "calls"),
    [
        ({"conversation": "conv_1"}, 2),
        ({"previous_response_id": "resp_1"}, 2),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, 2),
        ({"web_search_options": {}}, 2),
        ({"tools": [{"type": "function", "name": "web_search", "parameters": {"required": ["conv_id"]}}]}, 1),
    ],
)
def test_what_the_provider_holds_or_runs_is_not_cached(model, parameters, calls):
    for _ in range(2):
        model.invoke(QUESTION, **parameters)
    assert len(model.calls) == calls


def test_a_conversation_hits_whichever_way_its_earlier_answer_came(model):
    for _ in range(2):
        model.invoke([("human", BEFORE), model.invoke(BEFORE), ("human", QUESTION)])
    assert len(model.calls) == 2


def test_tool_calls_and_results_match_exactly_only(model):
    model.script.append(AIMessage("", tool_calls=[CALL]))
    first, again = model.invoke(QUESTION), model.invoke(QUESTION)
    assert again.tool_calls == first.tool_calls != model.invoke(REWORDED).tool_calls
    for question in (QUESTION, REWORDED):
        model.invoke([("human", question), first, ToolMessage("delivered", tool_call_id="call_1")])
    assert len(model.calls) == 4


def test_incomplete_refused_searched_and_personal_answers_are_not_stored(model):
    model.script += [
        AIMessage("Open Billing and", response_metadata={"finish_reason": "length"}),
        AIMessage("Open Billing and", response_metadata={"stopReason": "max_tokens"}),
        AIMessage([{"type": "web_search_call"}, {"type": "text", "text": "Open Billing."}]),
        AIMessage("Open Billing.", additional_kwargs={"refusal": "No."}),
        AIMessage(
            [{"type": "thinking", "thinking": "Card 4111 1111 1111 1111."}, {"type": "text", "text": "Open Billing."}]
        ),
    ]
    for _ in range(7):
        model.invoke(QUESTION)
    assert len(model.calls) == 6


def test_a_rewording_gets_no_reasoning_and_nobody_gets_the_provider_s_id(model):
    blocks = [
        {"type": "reasoning", "reasoning": QUESTION, "id": "rs_1"},
        {"type": "text", "text": "Open Billing.", "id": "msg_1"},
    ]
    model.script.append(AIMessage(blocks, id="resp_1", response_metadata={"id": "resp_1", "status": "completed"}))
    model.invoke(QUESTION)
    again, reworded = model.invoke(QUESTION), model.invoke(REWORDED)
    assert (again.content, reworded.content) == (blocks, [{"type": "text", "text": "Open Billing."}])
    assert "resp_1" not in repr(again)


def test_an_invalidation_during_the_call_holds(model, cache):
    model.script.append(lambda: cache.invalidate(tag="help") or AIMessage("The old way is under Billing."))
    assert model.invoke(QUESTION).content != model.invoke(QUESTION).content


@pytest.mark.parametrize("invalidated", [False, True])
def test_an_update_on_another_thread_goes_by_its_lookup(cache, invalidated):
    ours = LangChainCache(cache, tags="help")
    assert ours.lookup(QUESTION, "llm") is None
    cache.invalidate(tag="help" if invalidated else "other")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(ours.update, QUESTION, "llm", [Generation(text="Open Billing.")]).result()
    assert (ours.lookup(QUESTION, "llm") is None) == invalidated


@pytest.mark.parametrize("prompts", [[QUESTION, QUESTION], [QUESTION, BEFORE, AFTER]], ids=["repeated", "too many"])
def test_an_invalidation_during_a_batch_holds(cache, monkeypatch, prompts):
    class Overtaken(FakeListLLM):
        def _call(self, *_, **__):
            cache.invalidate(tag="help")
            return "The old way is under Billing."

    monkeypatch.setattr(langchain, "_MAX_PENDING", 2)
    Overtaken(responses=[], cache=LangChainCache(cache, tags="help")).generate(prompts)
    assert cache.stats().entries == 0


def test_a_call_that_failed_before_an_invalidation_does_not_keep_its_retry_out(model, cache):
    model.script.append(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.invoke(QUESTION)
    cache.invalidate(tag="help")
    assert model.invoke(QUESTION).content == model.invoke(QUESTION).content


def test_a_closed_cache_passes_calls_on_and_stores_nothing(tmp_path):
    settings = {"embedder": embedder(), "verifier": False, "deadline": 30}
    with askonce.Cache(tmp_path / "cache.db", **settings) as closed:
        model = Scripted(cache=LangChainCache(closed))
    assert model.invoke(QUESTION).content == "This is answer 1."
    assert asyncio.run(model.ainvoke(QUESTION)).content == "This is answer 2."
    model.cache.update(BEFORE, "llm", [Generation(text="Yes, under Orders.")])
    with askonce.Cache(tmp_path / "cache.db", **settings) as reopened:
        assert reopened.stats().entries == 0


def test_a_fault_in_the_cache_does_not_fail_the_call(model, cache, caplog, monkeypatch):
    store = store_of(cache)
    model.invoke(QUESTION)
    (entry,) = store.scan()
    assert store.put(dataclasses.replace(entry, answer="{}"), store.epoch())
    assert model.invoke(QUESTION).content == "This is answer 2."
    assert "a lookup failed" in caplog.text
    monkeypatch.setattr(cache._engine, "finish", lambda *_: 1 / 0)
    assert model.invoke(BEFORE).content == "This is answer 3."
    assert "not stored (ZeroDivisionError)" in caplog.text


def test_a_completion_model(cache):
    model = FakeListLLM(responses=["Open Billing.", "Ask again."], cache=LangChainCache(cache))
    assert model.invoke(QUESTION) == model.invoke(REWORDED) == "Open Billing."


def test_update_needs_no_lookup_and_clear_spares_other_entries(cache):
    ours = LangChainCache(cache)
    ours.update(QUESTION, "llm", [Generation(text="Open Billing.")])
    assert ours.lookup(QUESTION, "llm")[0].text == "Open Billing."
    cache.ask(QUESTION, lambda _: "Not from LangChain.")
    ours.clear()
    assert (ours.lookup(QUESTION, "llm"), cache.lookup(QUESTION).hit) == (None, True)


class Configured(Scripted):
    """Described to a cache by its fields, as the providers' models are."""

    temperature: float = 0
    api_key: SecretStr | None = None
    script: list = Field([], exclude=True)
    calls: list = Field([], exclude=True)

    @classmethod
    def is_lc_serializable(cls):
        return True


@pytest.mark.parametrize("awaited", [False, True])
def test_a_copied_model_goes_by_its_new_parameters(cache, world, awaited):
    model = Configured(cache=LangChainCache(cache), temperature=0.1)

    def ask(each):
        return (world.run(each.ainvoke(QUESTION)) if awaited else each.invoke(QUESTION)).content[-2]

    assert ask(model) == "1"
    warmer, sampling = (model.model_copy(update={"temperature": value}) for value in (0.5, 1.2))
    assert [ask(each) for each in (warmer, warmer, model, sampling, sampling)] == ["2", "2", "1", "3", "4"]


def test_two_keys_share_no_answer_unless_a_tenant_stands_for_them(cache):
    def hits(key, **options):
        model = Configured(cache=LangChainCache(cache, **options), api_key=key)
        return "askonce" in model.invoke(QUESTION).response_metadata

    assert [hits(key) for key in "abab"] == [False, False, True, True]
    assert [hits(key, tenant="acme") for key in "ab"] == [False, True]


def test_an_output_class_goes_by_its_schema(model):
    plan = enum.Enum("Plan", {"FREE": "free"})
    first = create_model("Step", day=(date, ...), plan=(plan, ...))
    second = create_model("Step", day=(date, ...), plan=(plan, ...), page=(int, ...))

    def ask(kind, text):
        model.script[:] = [lambda: AIMessage(text, additional_kwargs={"parsed": kind.model_validate_json(text)})]
        return model.invoke(QUESTION, response_format=kind).additional_kwargs["parsed"]

    assert ask(first, '{"day": "2026-02-03", "plan": "free"}') == ask(first, "")
    assert ask(second, '{"day": "2026-02-03", "plan": "free", "page": 4}').page == 4
    assert len(model.calls) == 2


def test_an_answer_that_the_output_parser_would_refuse_is_neither_stored_nor_served(model):
    """As in JSON mode, where the model is not sent the schema."""
    model.script += map(AIMessage, ['{"page": "x"}', '{"page": 4}', '{"page": 4, "line": 2}'])
    first, second = create_model("Step", page=(int, ...)), create_model("Step", page=(int, ...), line=(int, ...))
    for kind in (first, first, first, second, second):
        answer = model.invoke(QUESTION, ls_structured_output_format={"schema": kind})
    assert (answer.content, len(model.calls)) == ('{"page": 4, "line": 2}', 3)


def test_unusable_answers_probes_reasoning_and_costs(model):
    model.script += [AIMessage("", tool_calls=[CALL | {"args": {}}]) for _ in range(2)]
    tool = {"type": "function", "function": {"name": "track", "parameters": {"required": ["parcel"]}}}
    for _ in range(2):
        model.invoke(QUESTION, tools=[tool])
    assert model.invoke("ping").content != model.invoke("ping").content
    assert len(model.calls) == 4
    usage = {"token_usage": {"cost": 0.02}}
    model.script.append(AIMessage(f"<think>{QUESTION}</think>Open Billing.", response_metadata=usage))
    model.invoke(QUESTION)
    hit = model.invoke(REWORDED)
    assert (hit.content, hit.response_metadata["token_usage"]) == ("Open Billing.", {"cost": 0})
