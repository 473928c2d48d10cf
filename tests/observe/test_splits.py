"""The commands name what splits the scopes, and the setting that they print joins them."""

import ast
import json
import random
import re
from pathlib import Path

import anthropic
import openai
import pytest

from askonce._shapes.variables import take_variables
from askonce._tools.patterns import patterns
from tests.support import cli
from tests.support.providers import running_provider

N = 40
FAQ = {
    "How long do refunds take?": "Refunds take five working days.",
    "Do you ship to Norway?": "Parcels go to Norway by post.",
}
NAMES = [f"{first} {last}" for first in ("Ada", "Tom", "Mia", "Raj", "Zoë") for last in ("Quill", "Okafor", "Brandt")]
TOOL = {"type": "function", "function": {"name": "search", "parameters": {"type": "object", "properties": {}}}}


def prompt(number):
    return f"You work for Acme.\nBe brief.\nCustomer: {NAMES[number % 15]}. Request id {number * 7919:08x}\nBe kind."


def exchange(number):
    return [
        {"role": "user", "content": f"What is the fee for plan {number}?"},
        {"role": "assistant", "content": f"It is {number} euros."},
    ]


def body(number, system="Be brief.", earlier=(), **fields):
    asking = {"role": "user", "content": list(FAQ)[number % 2]}
    return {"model": "gpt-4o-mini", "messages": [{"role": "system", "content": system}, *earlier, asking]} | fields


def printed(text):
    found = re.findall(r"(prompt_variables|later_turns)=(True|\[.*\])", text)
    return {name: ast.literal_eval(value) for name, value in found}


def finding(site):
    findings = site.json("doctor")["findings"]
    return next(each for each in findings if each["code"] == "split_scope")


@pytest.fixture
def fake():
    with running_provider() as fake:
        yield fake


@pytest.fixture
def chat(site, fake):
    """The hit rate of some requests to a new cache."""

    def send(bodies, **settings):
        fake.reset()
        cache = site.open(**{"namespace": "after"} if settings else {}, **settings)
        with cache.wrap(openai.OpenAI(base_url=f"{fake.url}/v1", api_key="dummy")) as client:
            for each in bodies:
                client.chat.completions.create(**each)
        return 1 - len(fake.requests) / len(bodies)

    return send


def explain(site, fake, sample, key="dummy"):
    Path("sample.json").write_text(json.dumps(sample))
    caller = ("--openai", fake.url, "--header", f"Authorization: Bearer {key}")
    result = site.run("explain", "How long do refunds take?", "--request", "sample.json", *caller)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_doctor_names_the_line_and_explain_prints_its_pattern(site, fake, chat):
    bodies = [body(number, prompt(number)) for number in range(N)]
    assert chat(bodies) == 0
    found = finding(site)
    assert "Line 3 of the system prompt differs in every miss." in found["cause"]
    assert "`askonce explain QUESTION --request FILE`" in found["remedy"]
    said = explain(site, fake, body(0, prompt(N + 1)))
    assert "Line 3 of the system prompt differs." in said
    assert chat(bodies, **printed(said)) > 0.4


def test_doctor_prints_later_turns(site, chat):
    bodies = [body(number, earlier=exchange(number) if number > 1 else ()) for number in range(N)]
    assert chat(bodies) == 0
    found = finding(site)
    assert "An earlier turn differs" in found["cause"]
    assert chat(bodies, **printed(found["remedy"])) > 0.6


def test_follow_ups_get_no_setting(site):
    site.open()
    for number in range(N):
        site.ask("And how much is that?", history=exchange(number))
    found = finding(site)
    assert ("that the question may depend on" in found["cause"], printed(found["remedy"])) == (True, {})


@pytest.mark.parametrize(
    ("field", "name", "value"),
    [
        ("temperature", "The temperature", lambda number: number / 100),
        ("tools", "The list of tools", lambda n: [TOOL | {"function": TOOL["function"] | {"name": f"search_{n}"}}]),
    ],
)
def test_a_field_that_changes(site, chat, field, name, value):
    assert chat([body(number, **{field: value(number)}) for number in range(N)]) == 0
    found = finding(site)
    assert found["cause"].endswith(f"scopes. {name} differs in every miss.")
    assert f"Send the same `{field}`" in found["remedy"]
    assert chat([body(number, **{field: value(1)}) for number in range(N)], max_wrong=0) > 0.9


def test_explain_names_each_difference_from_one_earlier_request(site, fake, chat):
    chat([body(0, "Be brief.\nToday is 3 May 2026.", temperature=0)])
    said = explain(site, fake, body(0, "Be brief.\nToday is 4 May 2026.", temperature=0.5))
    assert "Line 2 of the system prompt differs.\n  The temperature differs." in said
    assert printed(said) == {"prompt_variables": [r"^Today is (.*)\.$"]}
    assert "The API key differs." in explain(site, fake, body(0), key="another")
    assert "differs" not in explain(site, fake, body(0, "Be brief.\nToday is 3 May 2026.", temperature=0))


def test_lines_are_counted_in_a_long_prompt_of_blocks(site, fake):
    rules = "\n".join(f"Rule {number}." for number in range(300))
    with site.open().wrap(anthropic.Anthropic(base_url=fake.url, api_key="dummy")) as client:
        for number in range(N):
            system = [{"type": "text", "text": rules}, {"type": "text", "text": f"Time: {number}"}]
            client.messages.create(model="m", max_tokens=9, system=system, messages=body(number)["messages"][1:])
    assert finding(site)["cause"].endswith("scopes. Line 301 of the system prompt differs in every miss.")


def test_a_steady_second_prompt_is_not_blamed(site):
    site.open()
    for number in range(2 * N):
        site.ask(f"Question {number}", context=prompt(number) if number % 2 else "Sort.\nThe.\nMail.\nNow.")
    assert finding(site)["cause"].endswith("scopes. Line 3 of the text in `context` differs in 50% of misses.")


def test_an_outline_is_small_holds_no_text_and_is_erased(site):
    cache = site.open()
    site.ask("Why?", context={"Ada Quill": "\n".join(f"Okafor {n}" for n in range(5_000)), "Brandt": 1}, user="ada")
    cache._engine.flush()
    (event,) = cache._engine.store.events(100)
    kept = json.dumps(event.data["outline"])
    assert len(kept) < 400
    assert not re.search("Ada|Okafor|Brandt", kept)
    cache.invalidate(user="ada")
    assert cache._engine.store.events(100) == []


def replay(rows, *arguments):
    Path("log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    result = cli.invoke("replay", "log.jsonl", "--max-wrong", "0", "--budgets", "", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def plain_row(number, **columns):
    question = list(FAQ)[number % 2]
    return {"question": question, "answer": FAQ[question]} | columns


def chat_row(number, **shape):
    reply = {"role": "assistant", "content": plain_row(number)["answer"]}
    return {"messages": [*body(number, **shape)["messages"], reply]}


def talks():
    for number in range(N):
        if number > 1:
            asked, answered = exchange(number)
            yield {"question": asked["content"], "answer": answered["content"], "conversation": number}
        yield plain_row(number, conversation=number)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([chat_row(n, system=prompt(n)) for n in range(N)], "Line 3 of the system prompt differs in every request."),
        ([plain_row(n, system=prompt(n)) for n in range(N)], "Line 3 of the"),
        (list(talks()), "An earlier turn differs"),
    ],
    ids=["chats", "columns", "turns"],
)
def test_replay_prints_a_setting_and_what_it_saves(site, rows, cause):
    arguments = ("--max-wrong", "0.01")
    before = json.loads(replay(rows, "--json", *arguments))
    assert cause in before["verdict"]["reasons"]
    assert "What keeps requests apart" in Path("askonce-replay.html").read_text()
    Path("askonce.toml").write_text("\n".join(before["split"]["settings"]).replace("True", "true"))
    after = json.loads(replay(rows, "--json", *arguments))
    assert after["hits"] == before["split"]["joined"]["hits"] > before["hits"] + N / 2


def test_replay_keeps_a_pattern_on_one_line_and_is_silent_without_a_split(site):
    said = replay([chat_row(number, system=prompt(number)) for number in range(N)])
    assert len(printed(said)["prompt_variables"]) == 2
    assert "keeps requests apart" not in replay([chat_row(number) for number in range(N)])


@pytest.mark.parametrize("examples", [1, 30])
@pytest.mark.parametrize(
    "template",
    [
        "Customer: {name}",
        "You are talking to {name}. Be kind (always).",
        "The time is {day} May 2026 at {hour}:15.",
        "Now: 2026-05-{day}T{hour}:00:00Z | user={id}",
        '{{"name": "{name}", "session": "{id}"}}',
        "<name>{name}</name>",
        "You help people. The current date is 2026-05-{day}, and you speak with {name}",
    ],
)
def test_a_pattern_fits_values_that_it_has_not_seen(template, examples):
    rng = random.Random(0)

    def line():
        values = {"day": rng.randint(10, 28), "hour": rng.randint(10, 23), "id": f"a{rng.getrandbits(32)}"}
        return template.format(name=rng.choice(NAMES), **values)

    found = patterns([line() for _ in range(examples)])
    frames = {take_variables(f"Be brief.\n{line()}\nBe kind.", found)[0] for _ in range(30)}
    assert len(frames) == 1
    assert re.fullmatch(r"Be brief\.\n.*\nBe kind\.", frames.pop())


def test_a_pattern_from_one_day_fits_the_next():
    lines = [f"Help {name} on Monday, 3 May 2026 at 10:{10 + n} AM." for n, name in enumerate(NAMES)]
    tomorrow = "Help Eve Stone on Tuesday, 4 May 2026 at 2:00 PM."
    assert take_variables(tomorrow, patterns(lines))[0] == take_variables(lines[0], patterns(lines))[0]


def test_other_passages_are_not_taken_for_a_split_or_an_expiry(site):
    system = "Be brief.\n<document>Refunds and parcels are handled at desk {} of our shop.</document>"
    found = json.loads(replay([chat_row(number, system=system.format(number)) for number in range(N)], "--json"))
    assert (found["split"], found["lost_repeats"]) == (None, {"other_inputs": N - 2})


def test_a_line_without_fixed_text_gets_no_pattern():
    assert patterns(NAMES) == []
