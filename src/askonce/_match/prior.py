"""The verdict on a pair of questions when no stored answers speak for or against it.

Every difference has to be accounted for. The verifier is trusted with little: it tells whether a word that one
question adds narrows it, but gives "miss my flight" and "skip my flight" 0.99, as it does true synonyms.
"""

from collections.abc import Callable
from typing import NamedTuple

from askonce._match import asking, prepositions, words
from askonce._match.difference import Difference, Side, compare
from askonce._match.guard import conflict
from askonce._match.reading import Term


class _Bar(NamedTuple):
    similarity: float
    entailment: float = 0  # 0 leaves the verifier out
    both_ways: bool = True


_SAME_WORDS = _Bar(0.3)
_KEYWORDS = _Bar(0.75)  # the verifier cannot read a search query
_REWORDED = _Bar(0.5, 0.5, both_ways=False)
_STRETCHED = _Bar(0.6, 0.5)
_CHANGED = _Bar(0.84, 0.9)
_UNGUARDED = _Bar(0.7, 0.8)

_TYPO = 0.3  # similarity that a slip or shorthand costs
_TELLING = frozenset(map(words.sense, "during recommend try".split()))  # light words that may still narrow a question
_FIRST_PERSON = {"i": "I", "you": "I", "your": "my"}  # who is meant is the guard's to tell
_MOST_ADDED = 2  # weighty terms
_MOST_MOVED = 8  # shared terms among which a new order can be understood


def vouch(
    asked: str, stored: str, similarity: float | None, entails: Callable[[str, str], float] | None, guard: bool
) -> tuple[str, str | None]:
    """A reason and its detail; the reason "semantic" serves. `similarity` is None where its scale is unknown."""
    if similarity is not None and similarity < _SAME_WORDS.similarity:
        return "dissimilar", None
    if guard and (found := conflict(asked, stored)):
        return "guard", found.kind
    difference = compare(asked, stored)
    readings = difference.asked.reading, difference.stored.reading
    bar = _bar(difference)
    if bar is not _SAME_WORDS:
        if not all(reading.english for reading in readings):
            return "risky", "language"
        bar = bar if guard else _UNGUARDED
    careless = guard and (difference.typos or any(reading.respelt for reading in readings))
    floor = (bar or _UNGUARDED).similarity - (_TYPO if careless and bar is not _CHANGED else 0)
    if similarity is not None and similarity < floor:
        return "dissimilar", None
    if bar is None or (bar.entailment and entails is None):
        return "risky", "wording"
    if bar.entailment and entails is not None and not _entailed(difference, bar, entails):
        return "verifier", None
    return "semantic", None


def _entailed(difference: Difference, bar: _Bar, entails: Callable[[str, str], float]) -> bool:
    """Asks first in the direction that is likelier to settle it, which mostly saves the second call."""
    short, long = sorted((_sentence(side, difference) for side in (difference.asked, difference.stored)), key=len)
    if bar.both_ways:
        return entails(short, long) >= bar.entailment and entails(long, short) >= bar.entailment
    return entails(long, short) >= bar.entailment or entails(short, long) >= bar.entailment


def _bar(difference: Difference) -> _Bar | None:
    """What a pair has to clear; None where nothing but stored answers would do."""
    asked, stored = difference.asked, difference.stored
    if asked.skeleton == stored.skeleton and not difference.loose:
        return _SAME_WORDS
    if asked.reading.literal or stored.reading.literal or asked.reading.negations != stored.reading.negations:
        return None
    if not asking.same_request(difference) or (asked.weighty and stored.weighty):
        return None
    if prepositions.doubtful(difference) or asking.one_or_range(difference):
        return None
    longer, shorter = (asked, stored) if asked.weighty else (stored, asked)
    if longer.weighty and any(term.sense not in words.IDLE for term in shorter.own):  # add a printer, add a person
        return None
    if len(longer.weighty) > _MOST_ADDED or any(_narrows(term, longer) for term in longer.weighty):
        return None

    own = asked.own + stored.own
    common = [
        [term.sense for term in side.terms if term.kind != "light" and term not in own] for side in (asked, stored)
    ]
    repeats = all(len(set(senses)) < len(senses) for senses in common)
    if common[0] != common[1] and (repeats or max(map(len, common)) > _MOST_MOVED):
        # In a long text, or where a term plays two parts, another order may say anything. One clause may change ends.
        doubled = " ".join(common[0] * 2)
        return _CHANGED if len(common[0]) == len(common[1]) and " ".join(common[1]) in doubled and not repeats else None
    permitted = any(term.sense == "allow" for term in own) and asked.reading.frame.modals != stored.reading.frame.modals
    negation_moved = any(mine.negated != theirs.negated for mine, theirs in difference.shared)
    telling = permitted or any(term.sense in _TELLING for term in own)
    if longer.weighty or (asked.own and stored.own) or negation_moved or telling:
        return _CHANGED
    if len(common[0]) != len(common[1]) or difference.loose > 1 or any(term.sense not in words.IDLE for term in own):
        return _STRETCHED
    if not (own or difference.loose) and common[0] == common[1] and prepositions.same_roles(difference):
        return _SAME_WORDS
    return _REWORDED if asked.reading.frame.asks and stored.reading.frame.asks else _KEYWORDS


def _narrows(term: Term, side: Side) -> bool:
    """Whether an added term is of a sort that the verifier overlooks: "round up", "nested dictionary", "his"."""
    if term.kind != "word" or term.sense in words.DECIDING or words.rare(term.word):
        return True
    if side.before(term) == "how":  # the main verb: test it, run a test
        return True
    return term.word.endswith("ed") and any(other.at == term.at + 1 for other in side.terms)


def _sentence(side: Side, difference: Difference) -> str:
    """The question as the verifier reads best: spelt out, without typos or filler."""
    text = " ".join(_FIRST_PERSON.get(word) or difference.typos.get(word, word) for word in side.reading.spelt)
    return f"{text[:1].upper()}{text[1:]}?"
