"""The guard in a crowd: a difference stops being a conflict only when stored answers show that it does not matter."""

from collections.abc import Iterable, Sequence

from askonce._decide.gist import Gist, contradictions, term_key
from askonce._match.guard import Conflict, conflict
from askonce._match.reading import read

_WITNESSES = 8  # supporters that are read in search of the very same difference
_FURTHER = 2  # supporters beyond the candidate with which a question that has a new word is compared


def traits(question: str) -> list[str]:
    """What a gist keeps of its question, so that a crowd can be consulted without reading it."""
    reading = read(question)
    return [
        *(trait for kind in ("question", "tense", "modal", "negation") for trait in _grammar(kind, question)),
        *dict.fromkeys(term.sense for term in reading.terms),
    ]


def objection(asked: str, questions: Sequence[str], gists: Sequence[Gist]) -> Conflict | None:
    """What stands against serving the first of these stored questions, whose answers all agree."""
    found = conflict(asked, questions[0])
    return None if found is None or _excused(found, asked, questions, gists) else found


def hidden_objection(asked: str, questions: Sequence[str], gists: Sequence[Gist]) -> Conflict | None:
    """A contrast that the nearest wording hides and the next shows: reopen is opposed to close, not to get rid of."""
    for question in questions[1 : 1 + _FURTHER]:
        found = conflict(asked, question)
        if found and (found.hard or found.kind == "swap") and not _held(_senses(found.asked, asked), gists):
            return found
    return None


def mistranslated(asked: str, stored: str) -> bool:
    """Whether questions in two languages differ in what can be compared: numbers, code and negation."""
    one, other = (
        (sorted(term.sense for term in reading.terms if term.kind in ("number", "code")), reading.negations > 0)
        for reading in (read(asked), read(stored))
    )
    return one != other


def _excused(found: Conflict, asked: str, questions: Sequence[str], gists: Sequence[Gist]) -> bool:
    others = gists[1:]
    if found.hard:
        difference = _difference(found, asked, questions[0])
        return any(
            (other := conflict(question, questions[0])) is not None
            and _difference(other, question, questions[0]) == difference
            and not contradictions(gist, gists[0])
            for question, gist in zip(questions[1:_WITNESSES], others, strict=False)
        )
    if grammar := _grammar(found.kind, asked):
        return _held(grammar, others)
    new, missing = _senses(found.asked, asked), _senses(found.stored, questions[0])
    if found.kind in ("order", "person"):
        return any(
            _held(new, [gist]) and ((other := conflict(asked, question)) is None or other.kind != found.kind)
            for question, gist in zip(questions[1:_WITNESSES], others, strict=False)
        )
    # The same answer was given with each word that is new, and without each word that is missing.
    lacked = all(any(term_key(sense) not in gist.terms for gist in others) for sense in missing)
    if others and lacked and _held(new, others):
        return True
    # Or, in loosely alike questions, with several other names or figures, so it does not depend on them.
    unlike = (conflict(question, questions[0]) for question in questions[1:_WITNESSES])
    return found.kind in ("name", "number") and sum(each is not None and each.kind == found.kind for each in unlike) > 1


def _grammar(kind: str, question: str) -> list[str]:
    """The traits at stake in a conflict of this kind, if it is about grammar rather than words."""
    reading = read(question)
    match kind:
        case "question":
            return [f"asks {sorted(reading.frame.asks)}"]
        case "tense":
            return [f"tense {reading.frame.tense}"]
        case "modal":
            return [f"modal {sorted(reading.frame.modals)}"]
        case "negation":
            return [f"negated {reading.negations > 0}"]
    return []


def _difference(found: Conflict, asked: str, stored: str) -> tuple[str, Sequence[str], Sequence[str]]:
    if found.kind == "case":
        return found.kind, found.asked, found.stored
    return found.kind, _senses(found.asked, asked), _senses(found.stored, stored)


def _senses(words: Iterable[str], question: str) -> list[str]:
    senses = {term.word: term.sense for term in read(question).terms}
    return [senses.get(word, word) for word in words]


def _held(traits: Iterable[str], gists: Sequence[Gist]) -> bool:
    held = b"".join([gist.terms for gist in gists])
    return all(term_key(trait) in held for trait in traits)
