"""Other products' files, and columns whose headings could mislead."""

import json

import pytest

import askonce

QUESTION, ANSWER = "How do I reset my password?", "Choose Forgot password on the sign-in page."
ROW = {"question": QUESTION, "answer": ANSWER}
EXACT = ("--no-report", "--budgets", "", "--max-wrong", 0)
SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}
REPLY = {"role": "assistant", "content": ANSWER}
LATER = [{"role": "user", "content": "And then?"}, {"role": "assistant", "content": "Open the link in the email."}]
SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}
CHATS = {
    "openai": lambda turns: {"messages": turns},
    "sharegpt": lambda turns: {"conversations": [{"from": SPEAKERS[t["role"]], "value": t["content"]} for t in turns]},
}
STAMPS = ["2026-03-01T09:00:00Z", "2026-03-01T18:00:00Z", "2026-03-05T09:00:00Z"]  # the last has expired


def lookup(question):
    with askonce.Cache("live.db", deadline=30, max_wrong=0) as cache:
        return cache.lookup(question)


@pytest.mark.parametrize(
    "others",
    [
        [{"Time": latency} for latency in (1.2, 0.4, 3)],
        [{"Time": latency} for latency in ("840 ms", "12 ms", "1.2 s")],
        [{"Date": stamp[:10]} for stamp in STAMPS],
    ],
)
def test_the_timestamp_tells_the_time_whatever_is_beside_it(run, write, others):
    write("log.csv", [other | ROW | {"Timestamp": stamp} for other, stamp in zip(others, STAMPS, strict=True)])
    found = run("replay", "log.csv", *EXACT, "--json")
    assert (found["hits"], found["columns"]["ignored"]) == (1, list(others[0]))


@pytest.mark.parametrize(
    ("heading", "values", "column", "hits"),
    [
        ("Time", [900_000, 0.4, 3], "time", 1),
        ("Label", ["up", "down", "up"], "intent", 2),
        ("Customer", ["acme", "globex", "acme"], "tenant", 1),
        ("account_id", [1, 2, 3], "tenant", 0),
    ],
)
def test_an_ambiguous_column_is_asked_about_and_either_answer_works(run, write, heading, values, column, hits):
    write("log.csv", [ROW | {heading: value} for value in values])
    asked = run("replay", "log.csv", *EXACT, status=1)
    assert f"--column {column}={heading!r}" in asked
    assert f"--ignore {heading!r}" in asked
    assert run("replay", "log.csv", *EXACT, "--column", f"{column}={heading}", "--json")["hits"] == hits
    assert run("replay", "log.csv", *EXACT, "--ignore", heading, "--json")["hits"] == 2


def test_columns_can_be_named_and_are_reported(run, write):
    write("log.csv", [{"Frage": QUESTION, "Antwort": ANSWER, "Note": "x"}] * 2)
    assert "--column question=HEADING" in run("replay", "log.csv", *EXACT, status=1)
    named = ("--column", "question=Frage", "--column", "answer=Antwort")
    assert "used: Frage (as question), Antwort (as answer). Ignored: Note." in run("replay", "log.csv", *EXACT, *named)
    assert "no values under 'Kunde'" in run("replay", "log.csv", *EXACT, *named, "--column", "tenant=Kunde", status=1)


@pytest.mark.parametrize("kind", CHATS)
def test_each_reply_in_a_chat_is_replayed_after_its_own_earlier_turns(run, write, kind):
    chats = [[SYSTEM, USER, REPLY, *LATER], [SYSTEM, USER, REPLY], [SYSTEM, *LATER], [USER, REPLY]]
    found = run("replay", write("log.jsonl", map(CHATS[kind], chats)), *EXACT, "--model", "gpt-4o", "--json")
    assert (found["requests"], found["hits"], found["tokens_estimated"]) == (5, 1, True)
    assert found["dollars_saved"] > 0


@pytest.mark.parametrize("kind", CHATS)
def test_only_a_chat_s_first_answer_is_warmed(run, write, kind):
    printed = run("warm", write("faq.jsonl", [CHATS[kind]([SYSTEM, USER, REPLY, *LATER])]))
    assert "Left out 1 follow-up" in printed
    assert (lookup(QUESTION).answer, lookup("And then?").hit) == (ANSWER, False)
    mixed = write("faq.jsonl", map(CHATS[kind], [[SYSTEM, USER, REPLY], LATER]))
    assert "line 2: the system prompt differs" in run("warm", mixed, status=1)


def test_a_qna_maker_export(run, folder):
    answer = r'"Forgot password" is on the sign-in page.\n\nThe link lasts an hour.'
    rows = [
        "Question\tAnswer\tSource\tMetadata\tSuggestedQuestions\tIsContextOnly\tPrompts\tQnaId",
        f'{QUESTION}\t{answer}\tEditorial\t\t[]\tfalse\t[{{"displayOrder":0,"qnaId":2}}]\t1',
        f"I forgot my password\t{answer}\tEditorial\t\t[]\tfalse\t[]\t1",
        "On a phone\tUse the app's menu.\tEditorial\t\t[]\ttrue\t[]\t2",
    ]
    (folder / "kb.tsv").write_text("\r\n".join(rows))
    assert run("warm", "kb.tsv", "--json")["stored"] == 2
    assert lookup("I forgot my password").answer == answer.replace(r"\n", "\n")


def test_a_backslash_in_any_other_faq_stays(run, write):
    answer = r"Save the file under C:\new, and open it again."
    run("warm", write("faq.csv", [ROW | {"answer": answer, "source": "wiki", "metadata": "windows"}]))
    assert lookup(QUESTION).answer == answer


def test_two_answers_to_one_question_are_asked_about(run, write):
    write("faq.csv", [ROW, ROW | {"answer": "Write to your administrator."}])
    assert "line 3: line 2 gives this question another answer" in run("warm", "faq.csv", status=1)


@pytest.mark.parametrize("name", ["observations.jsonl", "observations.csv"])
def test_a_langfuse_export(run, write, name):
    def observation(user, **fields):
        usage = {"input": 40, "input_cached_tokens": 10_000, "output": 100, "total": 10_140}
        return {
            "id": "o1",
            "trace_id": "t1",
            "type": "GENERATION",
            "start_time": "2026-05-29 13:46:19.963000",
            "level": "DEFAULT",
            "input": json.dumps([SYSTEM, USER]),
            "output": json.dumps(REPLY),
            "provided_model_name": "claude-sonnet-4-5",
            "model_id": "cm3x0p8ev",
            "model_parameters": '{"temperature":0.7}',
            "usage_details": json.dumps(usage) if name.endswith("csv") else usage,
            "user_id": user,
        } | fields

    rows = [
        observation("ann", type="SPAN", input=QUESTION, provided_model_name=""),
        observation("ann", level="ERROR", output=""),
        observation("ann"),
        observation("bob", input=json.dumps({"messages": [SYSTEM, USER]}), output=ANSWER),
    ]
    found = run("replay", write(name, rows), *EXACT, "--json")
    assert (found["requests"], found["hits"], found["dollars_saved"]) == (3, 1, 0.00462)
    assert run("replay", name, *EXACT, "--column", "user=user_id", "--json")["hits"] == 0


def test_a_litellm_export(run, write):
    def payload(key="first", **fields):
        message = REPLY | {"tool_calls": None, "function_call": None, "provider_specific_fields": {"citations": None}}
        usage = {"prompt_tokens": 10_040, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 10_000}}
        return {
            "id": "chatcmpl-1",
            "trace_id": "t1",
            "call_type": "acompletion",
            "status": "success",
            "startTime": 1_780_000_000.25,
            "response_time": 1.2,
            "model": "claude-sonnet-4-5",
            "model_id": "9f2c",
            "prompt_tokens": 10_040,
            "completion_tokens": 100,
            "metadata": {"user_api_key_hash": key},
            "messages": [SYSTEM, USER],
            "response": {"choices": [{"finish_reason": "stop", "index": 0, "message": message}], "usage": usage},
            "model_parameters": {"stream": False},
        } | fields

    rows = [
        payload(status="failure", response={}),
        payload(),
        payload(),
        payload("other"),
        payload(call_type="aembedding"),
    ]
    found = run("replay", write("log.jsonl", rows), *EXACT, "--json")
    assert (found["requests"], found["hits"], found["dollars_saved"], found["reasons"]["bypass"]) == (5, 1, 0.00462, 1)
    greeted = [SYSTEM, USER | {"content": "hi"}, REPLY | {"content": "Hello! How can I help?"}, USER]
    rows = [payload(), payload(messages=greeted), payload("other", messages=greeted)]
    assert run("replay", write("log.jsonl", rows), *EXACT, "--json")["hits"] == 1
    rows = [payload(key, messages=greeted) for key in ("first", "other", "third")]
    assert run("replay", write("log.jsonl", rows), *EXACT, "--json")["hits"] == 0
    redacted = payload(messages=[USER | {"content": "redacted-by-litellm"}])
    assert "redacted" in run("replay", write("log.jsonl", [redacted] * 2), *EXACT, status=1)
