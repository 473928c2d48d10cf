"""Greetings, later turns and prompt variables."""

import json
import random
import shutil

import pytest

import askonce
from tests.shapes.site import ANSWER, QUESTION, REWORDED
from tests.support import cli

PROMPT = "You are Ava, the assistant of Lumen Bank."


def turns(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


EXCHANGE = turns("Do you ship to Norway?", "Yes, for 9 euros.")


@pytest.mark.parametrize(
    "history",
    [
        turns("hi", "Hello! How can I help you today?"),
        turns("Good morning, how are you?", "I'm doing well, thanks for asking! What can I do for you?"),
        turns("hey there 👋", "Hi! I'm Ava, your virtual assistant. Welcome to Lumen Bank!"),
        turns(
            "hello?",
            "Hi! I can help with cards, transfers and loans.",
            "I have a question",
            "Sure, ask away, happy to help.",
        ),
        turns("hi"),
        [{"role": "assistant", "content": "Welcome! How may I assist you?"}],
    ],
)
def test_opening_greetings_are_not_scope(desk, history):
    desk(context=PROMPT)
    assert desk(context=PROMPT, history=history).reason == "exact"


@pytest.mark.parametrize(
    "history",
    [
        turns("Hi, I'm Ada", "Hello! How can I help?"),
        turns("hi", "Hello Ada! How can I help?"),
        turns("hi", "Hello! Your premium plan has lapsed."),
        turns("hi", "Hello! How can I help with order 4471?"),
        turns("Hi, I'm Will", "Hello! How can I help?"),
        turns("hello", "greeting"),
        turns("hello", "bonjour"),
        turns("hola", "¡Hola! ¿En qué puedo ayudarte?"),
        turns("hi\u2060\u200b", "Hello!"),
    ],
)
def test_a_turn_that_says_more_is_scope(desk, history):
    desk("How long is it?", context=PROMPT)
    assert not desk.finds("How long is it?", context=PROMPT, history=history)


@pytest.mark.parametrize(
    "question",
    [QUESTION, "Is it possible to change my address?", "I sent a parcel back, but it has not arrived. What do I do?"],
)
def test_a_later_question_that_stands_alone_gets_a_first_turns_answer(desk, question):
    desk(question)
    assert desk.finds(question, history=EXCHANGE)


@pytest.mark.parametrize(
    "question",
    [
        "and for business accounts?",
        "how much is that?",
        "What about Sweden?",
        "Can I pay for it by card?",
        "How long does it take?",
        "Are they insured?",
        "Why?",
        "What are the fees?",
        "Is there a monthly limit?",
        "Can my sister do the same?",
        "Does that apply to gift cards?",
        "Can I track this parcel?",
        "Which one is cheaper?",
        "For students?",
        "Tell me more",
        "Can you explain the second option?",
        "Can I collect my parcel there?",
        "Do you ship to Sweden too?",
        "Und was kostet das?",
    ],
)
def test_a_follow_up_never_gets_a_first_turns_answer(desk, question):
    assert desk(question).stored
    assert not desk.finds(question, history=EXCHANGE)


def test_an_order_given_earlier_keeps_later_turns_apart(desk):
    desk()
    assert not desk.finds(history=turns("Please answer in French.", "D'accord."))


def test_a_later_turns_own_answer_stays_in_its_chat(desk):
    desk(history=EXCHANGE)
    assert desk.finds(REWORDED, history=EXCHANGE)
    assert not desk.finds()
    assert not desk.finds(history=turns("Do you sell hats?", "We do."))


def test_both_settings_are_off_by_default():
    with askonce.Cache("memory://", deadline=60) as cache:
        cache.ask(QUESTION, lambda _: ANSWER, context="Customer: Ada")
        assert not cache.lookup(QUESTION, context="Customer: Tom").hit
        assert not cache.lookup(QUESTION, context="Customer: Ada", history=EXCHANGE).hit


def test_variables_are_not_scope_and_the_rest_of_the_prompt_is(desk):
    desk(context=f"{PROMPT}\nCustomer: Ada Byron\nTime: 2026-03-05 09:05")
    assert desk.finds(REWORDED, context=f"{PROMPT}\nCustomer: Tom Baker\nTime: 2026-03-06 17:40")
    assert not desk.finds(context="You work for a zoo.\nCustomer: Tom Baker\nTime: 2026-03-06 17:40")


@pytest.mark.parametrize(
    ("line", "other", "says"),
    [
        ("Customer: Robert Smith", "Customer: Ada", "Sure, Bob!"),
        ("Customer: Robert Smith", "Customer: Ada", "Certainly, sir."),
        ("Customer: Robert Smith", "Customer: Ada", "This is filed under R.S."),
        ("Customer: owes 1234.50", "Customer: owes 9", "That covers the twelve hundred."),
        ("Time: 2026-05-05 14:32", "Time: 2026-03-06 08:00", "Count from the 5th."),
        ("Customer: Will", "Customer: Ada", "That is all Will needs to know."),
        ("Customer: José Núñez", "Customer: Ada", "We told nunez so."),
        ("Customer: 田中", "Customer: Ada", "田中様"),
        ("Customer: gold tier", "Customer: basic tier", "Gold members are first in line."),
        ("Customer: owes 1234.50", "Customer: owes 9", "That covers about 1,200."),
        ("Time: 2026-03-05 14:32", "Time: 2026-03-06 08:00", "Good afternoon!"),
        ("Time: 2026-03-05 14:32", "Time: 2026-03-06 08:00", "Expect the money on March 12."),
        ("Time: Thursday", "Time: Friday", "Expect the money tomorrow."),
    ],
)
def test_an_answer_that_uses_a_value_stays_with_it(desk, line, other, says):
    desk(answer=f"{says} {ANSWER}", context=line)
    assert desk.finds(context=line)
    assert not desk.finds(context=other)


def test_an_answer_in_another_language_stays_with_its_values(desk):
    desk(answer="Die Erstattung dauert fünf Werktage und geht auf Ihre Karte.", context="Customer: Ada (de-DE)")
    assert not desk.finds(context="Customer: Tom (en-GB)")


def test_an_answer_stays_only_with_the_value_that_it_uses(desk):
    desk(answer=f"Hi Ada! {ANSWER}", context="Customer: Ada\nTime: 09:05")
    assert desk.finds(context="Customer: Ada\nTime: 17:40")


def test_a_report_covers_every_value_and_the_questions_own_answer_is_then_shared(desk):
    desk(context="Time: 09:01")
    desk.cache.report_wrong(desk(REWORDED, context="Time: 09:02").id)
    own = "A refund reaches your original card in 5 business days."
    assert desk(REWORDED, own, context="Time: 09:03").reason == "reported"
    assert desk(REWORDED, context="Time: 09:04").answer == own


@pytest.mark.parametrize("setting", ["prompt_variables", "later_turns"])
@pytest.mark.parametrize("matters", [True, False])
def test_audits_stop_the_sharing_where_the_difference_changes_answers(setting, matters):
    settings = {"prompt_variables": ["Plan: (.*)"]} if setting == "prompt_variables" else {"later_turns": True}
    pick, replies = random.Random(1), []
    with askonce.Cache("memory://", deadline=60, **settings) as cache:
        for at in range(120):
            slow = at > 5 and pick.random() < 0.5
            question = pick.choice([QUESTION, "How long does a transfer take?", "How long does a new card take?"])
            answer = f"A {question.split()[-2]} takes {9 if slow and matters else 5} business days."
            if setting == "prompt_variables":
                options = {"context": f"Plan: {'basic' if slow else 'gold'} {1000 + at}"}
            else:
                options = {"history": turns(f"I live on island {at}.", "Noted.") if slow else None}
            replies.append((cache.ask(question, lambda _, answer=answer: answer, **options), answer))
            cache.stats()  # which waits for the learning
    late = replies[80:]
    assert all(reply.answer == answer for reply, answer in late)
    assert matters or sum(reply.hit for reply, _ in late) > 30


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        ("Name: (.*)", "must be a list"),
        (["Name: (.*"], "invalid"),
        (["Name: .*"], "needs a group"),
        (["(a+)+$"], "too slow"),
        ([r"Name: (\w+\s?)+$"], "too slow"),
        (["(.*)(.*)(.*)!"], "too slow"),
    ],
)
def test_a_bad_pattern_is_refused_at_start_up(patterns, cause):
    with pytest.raises(askonce.ConfigError, match=cause):
        askonce.Cache("memory://", prompt_variables=patterns)


def test_patterns_come_from_a_file_a_variable_or_flags(tmp_path, monkeypatch):
    def variables(*flags):
        """The labels after which a name may change in the prompt, and the question still hits."""
        return "".join(label for label in "ABCDEF" if shared(label, flags))

    def shared(label, flags):
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        scope = ("--store", "store/cache.db", "--request", "sample.json", "--header", "Authorization:", *flags)
        for name, command in (("Ada", ("warm", "faq.jsonl")), ("Tom", ("explain", QUESTION, "--json"))):
            messages = [{"role": "system", "content": f"{PROMPT}\n{label}: {name}"}, *turns(QUESTION)]
            (tmp_path / "sample.json").write_text(json.dumps({"model": "m", "messages": messages}))
            result = cli.invoke(*command, *scope)
            assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["hit"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "faq.jsonl").write_text(json.dumps({"question": QUESTION, "answer": ANSWER}))
    (tmp_path / "askonce.toml").write_text(
        "openai = 'http://127.0.0.1:1/v1'\nprompt_variables = ['A: (.*)']\n"
        "[[policy]]\nprompt_variables = ['B: (.*)']\nlater_turns = true"
    )
    assert variables() == "AB"
    monkeypatch.setenv("ASKONCE_PROMPT_VARIABLES", '["C: (.*)", "D: (.{1,9})"]')
    assert variables() == "BCD"
    assert variables("--prompt-variables", "[Ee]: (.*)", "--prompt-variables", "F: (.*)") == "BEF"
