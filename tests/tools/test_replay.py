import pytest

RESET = {"question": "How do I reset my password?", "answer": "Choose Forgot password on the sign-in page."}
REWORDED = RESET | {"question": "How can I reset my password?"}
QUICK = ("--no-report", "--budgets", "", "--json")
EXACT = (*QUICK, "--max-wrong", 0)


def test_counts_hits_reasons_and_wrong_hits_by_intent(run, write, folder):
    rows = [
        RESET | {"intent": "reset"},
        RESET | {"question": "how do i reset my password", "intent": "mislabelled"},
        REWORDED | {"intent": "reset"},
        {"question": "How do I enable MFA?", "answer": "Turn it on under Security.", "intent": "enable"},
        {"question": "How do I disable MFA?", "answer": "Ask an administrator.", "intent": "disable"},
        {"question": "Is it raining?", "answer": "In Leeds.", "intent": "weather"},
    ]
    found = run("replay", write("log.csv", rows), *QUICK)
    assert (found["requests"], found["exact_hits"], found["semantic_hits"], found["wrong_hits"]) == (6, 1, 1, 0)
    assert found["reasons"].items() >= {"guard": 1, "screen": 1}.items()
    plain = run("replay", "log.csv", *QUICK, "--threshold", 0.8, "--no-guard", "--no-verifier")
    assert (plain["semantic_hits"], plain["wrong_hits"], plain["wrong_rate"]) == (2, 1, 0.5)
    assert [path.name for path in folder.iterdir()] == ["log.csv"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How long does a transfer take?", "Most arrive within two working days, and those abroad within five."),
        ("What's the fee for a transfer?", "A transfer costs 9 dollars."),
    ],
    ids=["another question", "another figure"],
)
def test_without_intents_the_judge_compares_with_the_logged_answer(run, write, question, answer):
    fee = {"question": "What is the transfer fee?", "answer": "A transfer costs 5 dollars."}
    rows = [RESET, REWORDED, fee, {"question": question, "answer": answer}]
    found = run("replay", write("log.jsonl", rows), *QUICK, "--threshold", 0.5, "--no-guard", "--no-verifier")
    assert (found["wrong_by"], found["checked"], found["wrong_hits"]) == ("judge", 2, 1)


def test_rows_are_played_in_order_of_time_and_answers_expire(run, write):
    write("log.csv", [RESET | {"time": f"2026-03-{day}"} for day in ("03 09:00", "01 09:00", "01 18:00")])
    assert [run("replay", "log.csv", *EXACT, *ttl)["hits"] for ttl in ((), ("--ttl", "inf"), ("--ttl", 60))] == [
        1,
        2,
        0,
    ]


@pytest.mark.parametrize("column", ["tenant", "user", "role", "model", "system_prompt", "context", "source_version"])
def test_hits_stay_within_a_scope(run, write, column):
    assert run("replay", write("log.csv", [RESET | {column: value} for value in "aba"]), *EXACT)["hits"] == 1


def test_a_later_turn_hits_only_after_the_same_earlier_ones(run, write):
    rows = [
        {"conversation": number, "question": question, "answer": f"The {topic} is famous."}
        for number, topic in enumerate(["tower", "tree", "tower"])
        for question in (f"Describe the {topic}", "How tall is it?")
    ]
    assert run("replay", write("log.jsonl", rows), *EXACT)["hits"] == 2
    assert run("replay", "log.jsonl", *EXACT, "--ignore", "conversation")["hits"] == 3


def test_dollars_come_from_known_prices_only(run, write):
    write("log.csv", [RESET | {"model": "ours", "prompt_tokens": "1,000", "completion_tokens": 500}] * 3)
    unknown = run("replay", "log.csv", *EXACT)
    assert (unknown["tokens_saved"], unknown["dollars_saved"], unknown["tokens_estimated"]) == (3000, None, False)
    priced = run("replay", "log.csv", *EXACT, "--prices", '{"ours": {"input": 1, "output": 4}}')
    assert priced["dollars_saved"] == 0.006


def chat(question, system="Be brief.", finish="stop"):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": RESET["answer"]}}
    usage = {"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 30}
    response = {"object": "chat.completion", "created": 1_800_000_000, "model": "gpt-4o", "choices": [choice]}
    return {"request": {"model": "gpt-4o", "messages": messages}, "response": response | {"usage": usage}}


def test_a_log_of_openai_requests(run, write):
    failed = chat(RESET["question"]) | {"response": {"error": {"message": "busy"}}}
    rows = [failed, chat(RESET["question"], finish="length"), chat(RESET["question"]), chat(REWORDED["question"])]
    found = run("replay", write("log.jsonl", [*rows, chat(RESET["question"], "Answer in French.")]), *QUICK)
    assert (found["requests"], found["hits"], found["tokens_saved"]) == (5, 1, 30)
    assert found["dollars_saved"] > 0


def test_a_bedrock_invocation_log(run, write):
    def record(question, arn="arn:aws:sts::1:assumed-role/bot/first"):
        message = {"role": "assistant", "content": [{"text": RESET["answer"]}]}
        usage = {"inputTokens": 20, "outputTokens": 10, "totalTokens": 30}
        return {
            "schemaType": "ModelInvocationLog",
            "timestamp": "2026-03-01T09:00:00Z",
            "identity": {"arn": arn},
            "operation": "Converse",
            "modelId": "amazon.nova-lite-v1:0",
            "input": {"inputBodyJson": {"messages": [{"role": "user", "content": [{"text": question}]}]}},
            "output": {"outputBodyJson": {"output": {"message": message}, "stopReason": "end_turn", "usage": usage}},
        }

    rows = [
        record(RESET["question"]),
        record(REWORDED["question"], "arn:aws:sts::1:assumed-role/bot/second"),
        record(RESET["question"], "arn:aws:sts::1:assumed-role/other/first"),
        record("") | {"input": {"inputBodyS3Path": "s3://logs/large"}},
    ]
    found = run("replay", write("log.jsonl", rows), *QUICK)
    assert (found["hits"], found["tokens_saved"], found["reasons"]["bypass"]) == (1, 30, 1)


def test_other_budgets_play_only_the_start_of_a_long_log(run, write):
    log = write("log.csv", [RESET, RESET, REWORDED, RESET, REWORDED, RESET])
    whole, cut = (run("replay", log, "--json", "--no-report", "--budget-rows", rows) for rows in ("6", "2"))
    assert [(each["requests"], each["hits"]) for each in cut["other_budgets"]] == [(2, 1)] * 3
    assert cut == whole | {"other_budgets": cut["other_budgets"], "notes": cut["notes"]}
    printed = run("replay", log, "--budget-rows", "2")
    assert "The trade-off, on the first 2 requests" in printed
    assert "budget 1% 50%" in printed


def test_the_summary_compares_budgets(run, write):
    printed = run("replay", write("log.csv", [RESET, RESET, REWORDED, REWORDED]), "--no-report", "--budgets", "0")
    assert "exact hits only 50%" in printed
    assert "budget 1% 75%" in printed


def test_a_report_never_overwrites_the_log(run, write):
    assert "must end in .html" in run("replay", write("log.csv", [RESET]), "--report", "log.csv", status=2)


def test_a_missing_model_is_an_error_and_not_a_low_hit_rate(run, write, folder):
    assert "embedder failed" in run("replay", write("log.csv", [RESET]), *QUICK[:-1], "--models", folder, status=1)


@pytest.mark.server
def test_the_report_in_a_browser_keeps_text_as_text_and_secrets_out(run, write, folder, page):
    script = {"question": "What does <script>alert(1)</script> do?", "answer": "It runs <img src=x onerror=alert(2)>."}
    secret = {"question": "Is card 4111 1111 1111 1111 valid?", "answer": "It is."}
    run("replay", write("log.csv", [script, script, secret, secret, RESET, REWORDED]))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "askonce-replay.html").as_uri())
    text = page.inner_text("main")
    assert "<script>alert(1)</script>" in text
    assert "4111" not in page.content()
    assert (page.locator("script, img").count(), len(requests)) == (0, 1)
    assert page.locator(".tile strong").first.inner_text() == "33.3%"
