"""Generated personal data and secrets, in whatever sentence they stand."""

import string

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from askonce._screen import non_answer, screen_answer, screen_question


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
QUESTIONS = ["{}", "Is {} valid?", "How do I remove {}?", "why wont it take ({})", "What is the fee?\n{}", '"{}" fails']


@pytest.mark.parametrize("values", [CARDS, IBANS, SSNS, KEYS, EMAILS, PHONES, ADDRESSES, HOSTS])
@given(data=st.data(), sentence=st.sampled_from(QUESTIONS))
def test_a_question_that_holds_one_is_kept_out(values, data, sentence):
    assert screen_question(sentence.format(data.draw(values))) in ("personal_data", "secret")


@given(CARDS | IBANS | SSNS | KEYS | EMAILS, st.sampled_from(["{}", "It is {}.", "Done.\n\n- **{}**\n- Next"]))
def test_so_is_an_answer_or_a_passage(value, sentence):
    assert screen_answer(sentence.format(value), "What is it?") is not None
    assert screen_question("What is it?", sentence.format(value)) is not None


@given(st.text() | st.lists(st.sampled_from([*"+(0123456789٣²@.:- \n\0\ud800'", "my ", "password "])).map("".join))
def test_any_text_gets_a_verdict(text):
    categories = {None, "secret", "personal_data", "asker", "time", "action", "fresh"}
    assert {screen_question(text, text), screen_answer(text, text)} <= categories
    assert non_answer(text) in (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a", "a.", "a@", "1 ", "'", "my ", "i paid ", "password ", "sk-", "://a:", " "])
def test_long_text_is_read_to_its_end(unit):
    """A pattern that backtracked over the text would run into the suite's time limit."""
    text = unit * (400_000 // len(unit)) + "\n\nSSN 078-05-1120"
    assert screen_question(text) is not None
    assert screen_answer(text, "") is not None
