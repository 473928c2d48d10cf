"""Replies that state facts about one user, such as their balance, and replies that do not answer."""

import re
from itertools import groupby

from askonce._screen.classifier import classifiers, tokenize
from askonce._screen.memo import by_digest
from askonce._screen.patterns import WORD_LISTS, either

_LISTS = WORD_LISTS["answers"]

_OPENING_CHARACTERS, _OPENING_TOKENS = 800, 80  # a reply that declines does so at its start
_SENTENCE_TOKENS, _BATCH = 60, 64  # these bound the memory that a long answer takes
_STATE_CUTOFF = 0.25  # log-odds; every sentence of an answer is another chance of a false alarm
# A few words in bold that open a list item, with advice after them, name a case: "- **The order has shipped:** ..."
_CASE = re.compile(r"^ {0,8}(?:[-*•]|\d+\.) \*\*(?:[^\s*\d]+ ){2,9}[^\s*\d]+\*\*(?=\W{1,4}[A-Za-z])", re.M)
_QUOTED = re.compile(r"[\"“][^\"“”\n]*[\"”](?=.*\w)|(?<=\w )[\"“].*")
# The classifiers read English only.
_FOREIGN = re.compile(either(_LISTS["foreign"]))


@by_digest
def reveals_user_state(answer: str) -> bool:
    """Whether a sentence states a fact about the user, or reports an action taken for them."""
    found = sentences(answer)
    batches = (found[at : at + _BATCH] for at in range(0, len(found), _BATCH))
    return any(classifiers()["state"].logits(batch).max() > _STATE_CUTOFF for batch in batches)


@by_digest
def is_non_answer(reply: str) -> bool:
    """Whether it is a refusal, an error or a request to clarify. Such replies agree whatever was asked."""
    start = reply.lstrip()[:_OPENING_CHARACTERS]
    if not start.strip(" \t\r\n\0.…?\"'[]{}-") or start.startswith(("Traceback (most recent", '{"error"')):
        return True
    return has_refusal_phrase(start) or bool(classifiers()["non_answer"].logits([opening(start)])[0, 0] > 0)


def has_refusal_phrase(reply: str) -> bool:
    """In another language than English."""
    return bool(_FOREIGN.search(_QUOTED.sub("", reply.lstrip()[:160]).lower().replace("’", "'")))


def sentences(answer: str) -> list[list[str]]:
    runs = [list(run) for is_end, run in groupby(tokenize(_CASE.sub("", answer)), ".".__eq__) if not is_end]
    return [run[at : at + _SENTENCE_TOKENS] for run in runs for at in range(0, len(run), _SENTENCE_TOKENS)]


def opening(reply: str) -> list[str]:
    return tokenize(reply.lstrip()[:_OPENING_CHARACTERS])[:_OPENING_TOKENS]
