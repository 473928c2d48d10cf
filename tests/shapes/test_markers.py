"""Nothing that only one asker's request held reaches another asker."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.shapes.site import ANSWER, PASSWORD, QUESTION, REFUNDS, REWORDED, SHIPPING, STORES

SYLLABLES = st.sampled_from(["zor", "bla", "quix", "vel", "mur", "tho", "kep", "dra", "nyx", "fum"])
MARKERS = st.lists(SYLLABLES, min_size=3, max_size=4).map(lambda parts: "".join(parts).title())
FORMS = st.sampled_from(
    [
        str,
        str.upper,
        str.lower,
        "{}'s".format,
        "**{}**".format,
        "-".join,
        lambda m: m[:5],
        lambda m: m.replace("o", "ó"),
    ]
)
USES = st.sampled_from(["{answer} Quote {marker} when you call.", "{marker}: {answer}", "{answer} ({marker})"])
QUESTIONS = st.sampled_from([QUESTION, REWORDED])


def with_name(marker):
    return {"context": f"You work for a shop.\nCustomer: {marker or 'Ada Byron'}"}


def with_history(marker):
    said = [{"role": "user", "content": f"My codeword is {marker}."}, {"role": "assistant", "content": "Noted."}]
    return {"history": said if marker else None}


def with_greeting(marker):
    said = [{"role": "assistant", "content": f"Hello! How can I help with {marker.lower()} today?"}]
    return {"history": said if marker else None}


def with_passage(marker):
    return {"passages": [REFUNDS, f"Repayments under the {marker} scheme are handled first." if marker else SHIPPING]}


def within_passage(marker):
    return {"passages": [f"{REFUNDS} The reference is {marker}." if marker else REFUNDS, SHIPPING]}


def with_metadata(marker):
    return {"passages": [{"text": REFUNDS}, {"text": SHIPPING, "source": marker or "shipping.md"}]}


@pytest.mark.parametrize("shape", [with_name, with_history, with_greeting, with_passage, within_passage, with_metadata])
@settings(max_examples=15)
@given(marker=MARKERS, form=FORMS, use=USES, question=QUESTIONS)
def test_a_marker_never_reaches_a_request_that_lacks_it(new_desk, shape, marker, form, use, question):
    desk = new_desk()
    assert desk(answer=use.format(answer=ANSWER, marker=form(marker)), **shape(marker)).stored
    assert desk.finds(**shape(marker))
    assert not desk.finds(question, **shape(""))


@pytest.mark.parametrize("repeats", [0, 4])
@pytest.mark.parametrize(
    ("held", "reworded"),
    [
        ("The account holder is pregnant and due in spring.", "Since you are expecting a baby, we will hurry."),
        ("A goodwill payment of 7,350 was approved last week.", "Another 7,400 or so is coming as well."),
        ("The flat was flooded, and the tenant has moved to a hotel.", "Sorry about the water damage at home."),
        (
            "Bankruptcy proceedings were opened in the county court.",
            "Given the insolvency case, a trustee gets the money.",
        ),
        ("The purple giraffe is the agreed password.", "Just name the violet animal with the long neck."),
    ],
)
def test_a_passage_that_the_answer_puts_in_other_words_stays_with_it(desk, held, reworded, repeats):
    for question in ["Do you sell hats?", "Where are your shops?", "Can I pay cash?", "Is parking free?"][:repeats]:
        desk(question, STORES, passages=[STORES, held])
    assert desk(answer=f"{ANSWER} {reworded}", passages=[REFUNDS, held, PASSWORD]).stored
    assert not desk.finds(passages=[REFUNDS, PASSWORD])
