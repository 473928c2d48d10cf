"""Generated personal data and secrets, in whatever sentence they stand."""

import string

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

import askonce


@pytest.fixture(scope="module")
def cache():
    with askonce.Cache("memory://", max_wrong=0, deadline=30, max_entry_bytes=10**6) as cache:
        yield cache


def screened(cache, question, **options):
    """Why the screen keeps this request out, if it does."""
    reply = cache.lookup(question, **options)
    return reply.detail if reply.reason == "screen" else None


def refusal(cache, answer, question="What is it?"):
    """Why this answer is not stored, if it is not."""
    cache.clear()
    return cache.ask(question, lambda _: answer).not_stored


def spelt(alphabet, length):
    return st.randoms(use_true_random=True).map(lambda random: "".join(random.choices(alphabet, k=length)))


def card(body, gap):
    number = body + luhn.calc_check_digit(body)
    return gap.join(number[at : at + 4] for at in range(0, 16, 4))


def phone(region, form):
    return phonenumbers.format_number(phonenumbers.example_number_for_type(region, 1), form)


ALNUM = string.ascii_letters + string.digits
CARDS = st.builds(card, spelt(string.digits, 14).map("4{}".format), st.sampled_from(["", " ", "-"]))
IBANS = spelt(string.digits, 18).map(lambda account: f"DE{iban.calc_check_digits('DE00' + account)}{account}")
SSNS = st.builds("{}-{}-{}".format, st.integers(100, 899), st.integers(10, 99), st.integers(1000, 9999))
KEYS = st.builds("{}{}".format, st.sampled_from(["sk-", "sk_live_", "ghp_", "xoxb-", "AIza", "hf_"]), spelt(ALNUM, 36))
EMAILS = st.builds(
    "{}.{}@{}".format,
    st.sampled_from(["anna", "j", "wei", "o'neil"]),
    st.sampled_from(["berg", "okafor77", "li"]),
    st.sampled_from(["gmail.com", "corp.example.co.uk", "uni-bonn.de"]),
)
PHONES = st.builds(
    phone,
    st.sampled_from(["US", "GB", "DE", "FR", "IN", "BR", "JP", "AU", "NG", "ES", "MX", "CN", "IT", "ZA"]),
    st.integers(0, 2),
)
ADDRESSES = st.builds(
    "{} {} {}".format,
    st.integers(1, 9999),
    st.sampled_from(["Elm", "North Quarry", "king", "5th"]),
    st.sampled_from(["Street", "rd", "Ave", "Lane"]),
)
HOSTS = st.builds("{}.{}.{}.{}".format, st.integers(11, 126), *[st.integers(0, 255)] * 3)
RETRIEVED = "Context:\n{}\n\nQuestion: {}"
QUESTIONS = ["{}", "Is {} valid?", "How do I remove {}?", "why wont it take ({})", "What is the fee?\n{}", '"{}" fails']


@pytest.mark.parametrize("values", [CARDS, IBANS, SSNS, KEYS, EMAILS, PHONES, ADDRESSES, HOSTS])
@given(data=st.data(), sentence=st.sampled_from(QUESTIONS))
def test_a_question_that_holds_one_is_kept_out(cache, values, data, sentence):
    assert screened(cache, sentence.format(data.draw(values))) in ("personal_data", "secret")


@given(CARDS | IBANS | SSNS | KEYS | EMAILS, st.sampled_from(["{}", "It is {}.", "Done.\n\n- **{}**\n- Next"]))
def test_so_is_an_answer_or_a_passage(cache, value, sentence):
    assert refusal(cache, sentence.format(value)) == "screen"
    assert screened(cache, RETRIEVED.format(sentence.format(value), "What is it?")) is not None


@given(st.text() | st.lists(st.sampled_from([*"+(0123456789٣²@.:- \n\0\ud800'", "my ", "password "])).map("".join))
def test_any_text_gets_a_verdict(cache, text):
    categories = {None, "secret", "personal_data", "asker", "time", "action", "fresh"}
    assert screened(cache, f"Why {text}") in categories
    assert screened(cache, RETRIEVED.format(text, "Why?")) in categories
    assert refusal(cache, text) != "error"
    assert cache.health().status == "ok"


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a", "a.", "a@", "1 ", "'", "my ", "i paid ", "password ", "sk-", "://a:", " "])
def test_long_text_is_read_to_its_end(cache, unit):
    """A pattern that backtracked over the text would run into the suite's time limit."""
    text = unit * (400_000 // len(unit)) + "\n\nSSN 078-05-1120"
    assert screened(cache, text) is not None
    assert refusal(cache, f"It is written in the file below. {text}") == "screen"
