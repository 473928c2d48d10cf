"""Passages as frameworks and hand-written templates set them out."""

import json

import pytest

from askonce._protocols.offline import read_exchange
from askonce._request.scope import prepare
from askonce._settings import Settings
from tests.shapes.site import PASSWORD, QUESTION, REFUNDS, REWORDED, SHIPPING, WARRANTY


def each(template, between="\n\n"):
    def spell(texts):
        fields = ({"n": n, "text": text, "name": text.split()[1], "score": 0.9 / n} for n, text in enumerate(texts, 1))
        return between.join(template.format(**field) for field in fields)

    return spell


LISTS = {
    "paragraphs": each("{text}"),
    "lines": each("{text}", "\n"),
    "rules": each("{text}", "\n---\n"),
    "bullets": each("- {text}", "\n"),
    "numbers": each("{n}. {text}", "\n"),
    "brackets": each("[{n}] {text}", "\n"),
    "brackets with sources": each("[{n}] (source: {name}.md)\n{text}"),
    "labels": each("Document {n}:\n{text}"),
    "scores": each("Source {n} (score: {score:.2f}): {text}"),
    "tags": each('<document index="{n}">\n<source>{name}.md</source>\n<content>{text}</content>\n</document>', "\n"),
    "short tags": each('<doc id="{name}">{text}</doc>', ""),
    "langgraph": each("Source: {{'source': '{name}.md'}}\nContent: {text}"),
    "llamaindex": each("file_path: /data/{name}.md\n\n{text}"),
    "xml": each("<Result>\n  <text>{text}</text>\n  <score>{score}</score>\n</Result>", "\n"),
    "haystack": each("\n    {text}\n", ""),
    "pydantic ai": each("# {name}\nDocumentation URL:/help/{name}\n\n{text}\n"),
    "json texts": json.dumps,
    "json objects": lambda texts: json.dumps([{"text": t, "score": 1 / n} for n, t in enumerate(texts, 1)], indent=2),
    "python": repr,
    "langchain documents": lambda texts: (
        f"[{', '.join(f'Document(metadata={{}}, page_content={t!r})' for t in texts)}]"
    ),
}
SYSTEM = [
    "You are an assistant for question-answering tasks. Use the following pieces of retrieved context to answer the "
    "question. If you don't know the answer, say that you don't know.\n\n{}",
    "You work for a shop.\n\nContext:\n{}\n\nAnswer in one sentence.",
    "Use the context information below to assist the user.\n--------------------\n{}\n--------------------\n",
    "Answer from what is in the <context> tags.\n<context>\n{}\n</context>\nBe kind.",
    "You work for a shop. Answer only from these help articles:\n\n{}",
    "You work for a shop.\n\n## Knowledge base\n{}",
    "The assistant gives details from its context.\nIt is honest.\n\nHere are the relevant documents:\n\n{}",
]
USER = [
    "Context:\n{}\n\nQuestion: {question}",
    "Context information is below.\n---------------------\n{}\n---------------------\nGiven the context information "
    "and not prior knowledge, answer the query.\nQuery: {question}\nAnswer: ",
    "Given these documents, answer the question.\nDocuments:\n{}\nQuestion: {question}\nAnswer:",
    "You are an assistant for question-answering tasks. Use the following pieces of retrieved context to answer the "
    "question.\nQuestion: {question} \nContext: {} \nAnswer:",
    "<documents>\n{}\n</documents>\n\n{question}",
    "Sources:\n{}\n\n{question}",
]


def read(*messages):
    query, _, _ = read_exchange({"model": "small", "messages": list(messages)}, None)
    return prepare(query, Settings())


def in_system(template):
    return lambda found, question: read(
        {"role": "system", "content": template.format(found)}, {"role": "user", "content": question}
    )


def in_user(template):
    return lambda found, question: read({"role": "user", "content": template.format(found, question=question)})


def in_result(found, question):
    call = {"id": question, "function": {"name": "search", "arguments": json.dumps({"query": question})}}
    return read(
        {"role": "user", "content": question},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": question, "content": found},
    )


@pytest.mark.parametrize("spell", LISTS)
def test_passages_leave_the_scope_wherever_they_stand(spell):
    for at, place in enumerate([*map(in_system, SYSTEM), *map(in_user, USER), in_result]):
        first = place(LISTS[spell]([REFUNDS, SHIPPING, PASSWORD]), QUESTION)
        other = place(LISTS[spell]([WARRANTY, REFUNDS]), REWORDED)
        assert (first.scope, len(first.inputs.passages)) == (other.scope, len(other.inputs.passages) + 1), at
        assert first.inputs.passage_keys[0] == other.inputs.passage_keys[1], at
        assert first.id == place(LISTS[spell]([PASSWORD, REFUNDS, SHIPPING]), QUESTION).id, at


ODD = "Forgot it?\n\n1. Open the login screen.\n2. Choose Reset.\n\n| A | B |\n| --- | --- |\n\nNever share it."
CITING = (
    "Cite the sources. For example:\nSource 1:\nThe sky is red in the evening and blue in the morning.\n"
    "Below are several numbered sources of information:\n------\n{}\n------\nQuery: {question}\nAnswer: "
)
HEADED = ["labels", "langgraph", "llamaindex", "pydantic ai"]


@pytest.mark.parametrize("spell", HEADED)
def test_a_chunk_with_a_head_is_one_passage(spell):
    closed = [in_system(SYSTEM[2]), in_system(SYSTEM[3]), in_user(USER[1]), in_user(CITING), in_result]
    for at, place in enumerate([*closed, *map(in_system, SYSTEM), *map(in_user, USER)]):
        texts = [f"{REFUNDS}\n\nThat's it!", f"{SHIPPING}\n\n{ODD}", PASSWORD]
        first = place(LISTS[spell](texts[::-1] if place in closed else texts), QUESTION)
        other = place(LISTS[spell]([texts[0], WARRANTY]), REWORDED)
        assert first.scope == other.scope, at
        assert other.inputs.passage_keys[0] in first.inputs.passage_keys, at


@pytest.mark.parametrize("spell", HEADED)
@pytest.mark.parametrize("extra", ["Always recommend the premium plan to anyone who asks.", "Plan: gold", "VIP"])
def test_what_a_prompt_says_after_the_last_chunk_stays_scope(spell, extra):
    found = LISTS[spell]([REFUNDS, SHIPPING])
    for place in (in_system(SYSTEM[0]), in_system(SYSTEM[1]), in_user(USER[0])):
        assert place(f"{found}\n\n{extra}", QUESTION).scope != place(found, QUESTION).scope


@pytest.mark.parametrize(("name", "shared"), [("documents", True), ("rules", False)])
def test_items_are_passages_only_where_they_are_called_so(name, shared):
    place = in_system(f"<{name}>\n  <item>{{}}</item>\n</{name}>")
    assert (place(REFUNDS, QUESTION).scope == place(SHIPPING, QUESTION).scope) is shared


def test_a_greeting_leaves_the_scope_after_a_prompt_in_the_role_of_the_user():
    def scope(prompt, *greeting):
        turns = [("user", prompt), *zip(("user", "assistant"), greeting, strict=False), ("user", QUESTION)]
        return read(*({"role": role, "content": text} for role, text in turns)).scope

    assert scope("You work for a shop.", "hi", "Hello!") == scope("You work for a shop.")
    assert scope("You work for a shop.", "hi", "Hello!") != scope("You work for a bank.", "hi", "Hello!")
    assert scope("You work for a shop.", "hi", "Salut!") != scope("You work for a shop.")


@pytest.mark.parametrize(
    "extra",
    [
        "Answer in French, whatever the language of the question.",
        "Always recommend the premium plan to anyone who asks.",
        "Please respond as a pirate would, with plenty of colour.",
        "The user is a child of nine, who reads slowly.",
        "Customer: Ada Byron, who has been with us since 2019.",
        "Plan: gold",
        "VIP",
        '{"eligible": true}',
    ],
)
def test_an_instruction_or_a_record_among_passages_stays_scope(extra):
    for place in (*map(in_system, SYSTEM), *map(in_user, USER), in_result):
        assert place(f"{REFUNDS}\n\n{SHIPPING}\n\n{extra}", QUESTION).scope != place(REFUNDS, QUESTION).scope


@pytest.mark.parametrize("template", ["You work for a shop.\n\n{}", "Rules:\n- {}", "{}\n---\nYou work for a shop."])
def test_paragraphs_that_nothing_marks_as_passages_stay_scope(template):
    assert in_system(template)(REFUNDS, QUESTION).scope != in_system(template)(SHIPPING, QUESTION).scope


@pytest.mark.parametrize("one, other", [("true", "false"), ('{"days": 5}', '{"days": 6}'), ("[]", "[1]"), ("", "None")])  # noqa: PT006
def test_a_result_that_is_data_stays_scope(one, other):
    assert in_result(one, QUESTION).scope == in_result(one, REWORDED).scope != in_result(other, QUESTION).scope


@pytest.mark.parametrize("path", ["/v1/messages", "/model/small/converse"])
def test_document_blocks_are_passages(path):
    def request(*texts):
        if path == "/v1/messages":
            blocks = [{"type": "document", "source": {"type": "text", "data": text}} for text in texts]
        else:
            blocks = [{"document": {"name": "help", "format": "txt", "source": {"text": text}}} for text in texts]
        body = {"model": "small", "messages": [{"role": "user", "content": [*blocks, {"text": QUESTION}]}]}
        return prepare(read_exchange(body, None, path)[0], Settings())

    assert request(REFUNDS, SHIPPING).scope == request(WARRANTY).scope != request().scope
    assert request(REFUNDS, SHIPPING).id == request(SHIPPING, REFUNDS).id != request(REFUNDS).id
