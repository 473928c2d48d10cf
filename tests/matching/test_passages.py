import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askonce._match.passages import split_passages
from askonce._request.query import Query
from askonce._request.scope import prepare
from askonce._settings import Settings

PASSAGE = (
    "The museum stands on the river and holds the city's maps, clocks and ship models. It opens at 10 and closes at 6. "
    "Tickets cost 12 euros, and children enter free. Lost something? Ask at the desk. The cafe on the top floor serves "
    "lunch until 3, and the shop by the entrance sells prints of the maps."
)
TEMPLATES = [
    "Context: {passage}\n\nQuestion: {question}",
    "Context: {passage} Question: {question} Answer:",
    "Use the context to answer. If you don't know, say so.\n\n{passage}\n\nQuestion: {question}\nHelpful Answer:",
    "Context information is below.\n-----\n{passage}\n-----\nAnswer the query.\nQuery: {question}\nAnswer: ",
    "Question: {question}\n\nContext:\n{passage}",
    "Question:\n{question}\n\nSources:\n[1] {passage}\n[2] Can I bring a dog? No.\n[3] Any other questions?",
    "<documents><document>{passage}</document></documents>\n<question>{question}</question>",
    "<question>\n{question}\n</question>\n<context>\n{passage}\n</context>",
    "<context>{passage}</context>\n\n{question}",
    "{question}\n\n<context>{passage}</context>",
    "## Context\n{passage}\n\n## Question\n{question}\n",
    "**Context:** {passage}\n**Question:** {question}",
    '{{"context": "{passage}", "question": "{question}"}}',
    "Documents:\nQ: Is there parking?\nA: No.\n{passage}\n\nUser question: {question}",
    "Documents:\nQuestion: Is there parking?\nAnswer: No.\n{passage}\n\n{question}",
    "{passage}\n\nQ: {question}\nA:",
    "{passage}\n\n{question}",
    "{passage} {question}",
    "{question}\n\n{passage}",
    "{passage}\n\n{question}\n\nAnswer in one sentence.",
    "You are a support bot.\n{passage}\nCustomer message: {question}\nReply politely.",
    "Hi team,\n{passage} {question}\nThanks",
    '"""{passage}"""\nBased on the text above, answer this: {question}',
    "Context:\r\n{passage}\r\n\r\nQuestion: {question}\r\n",
]


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("reworded", ["What time does it open?", "when does the museum open"])
def test_the_scope_holds_the_passages_and_not_the_question(template, reworded):
    scope, question = split_passages(template.format(passage=PASSAGE, question="When does it open?"))
    assert question == "When does it open?"
    assert split_passages(template.format(passage=PASSAGE, question=reworded)) == (scope, reworded)
    assert split_passages(template.format(passage=PASSAGE.replace("10", "11"), question=question))[0] != scope


@pytest.mark.parametrize(
    "text",
    [
        "When does it open?",
        "Quick question: when does it open?",
        "I was there last week.\nWhen does it open?",
        f"Translate into French.\n\n{PASSAGE}\n\nWhen does it open?",
    ],
)
def test_a_message_without_passages_stays_whole(text):
    assert split_passages(text) == ("", text)


@pytest.mark.parametrize("template", ["<context>\n{passage}\n</context>\n\n{asked}", "{asked}\n\n{passage}"])
def test_passages_are_scope_beside_a_request_that_is_no_question(template):
    def request(asked, passage=PASSAGE):
        return prepare(Query(template.format(passage=passage, asked=asked)), Settings())

    assert request("opening hours").question == "opening hours"
    assert request("opening hours").scope == request("I want to know the opening hours.").scope
    assert request("opening hours").scope != request("opening hours", PASSAGE.replace("maps", "charts")).scope
    assert request("I was charged twice").kept_out == ("screen", "asker")


def test_the_screen_reads_all_of_a_letter():
    body = "I was charged twice for the blue sofa and the matching footstool, and nobody has called me back."
    assert prepare(Query(f"Hello team\n{body}\nBye"), Settings()).kept_out == ("screen", "asker")


PIECES = st.sampled_from(["Question: ", "<question>", "</question>", "\n", "? ", ". ", "How ", PASSAGE, "Q: ", "x"])


@settings(max_examples=200)
@given(st.lists(PIECES, max_size=12).map("".join))
def test_a_split_loses_nothing(text):
    scope, question = split_passages(text)
    if scope:
        rest, _, at = scope.rpartition("\n@")
        assert rest[: int(at)] + question + rest[int(at) + 1 :] == text
    else:
        assert question == text
