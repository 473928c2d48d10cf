"""Single words: their stems, synonyms, opposites and misspellings."""

from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from askonce._match import grammar, lexicon
from askonce._match.language import dictionary

LONGEST = 40  # characters; anything longer is a literal, not a word

_COMMON = 300  # occurrences in the dictionary's corpus
_NEGATING = ("un", "in", "im", "il", "ir", "non", "dis", "de", "des", "anti", "mis", "a", "ab")
_OPPOSED_PREFIXES = (
    ("hyper", "hypo"), ("over", "under"), ("pre", "post"), ("in", "ex"), ("in", "out"), ("in", "de"), ("en", "de"),
    ("en", "dis"), ("up", "down"), ("micro", "macro"), ("inter", "intra"), ("min", "max"), ("sub", "super"),
    ("ein", "aus"), ("an", "ab"),
)  # fmt: skip


@lru_cache(16384)
def stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    stemmed: str = Stemmer("english", 0).stemWord(grammar.IRREGULAR.get(word, word))  # a stemmer is not thread-safe
    return stemmed


def _synonyms() -> tuple[dict[str, str], dict[str, list[tuple[list[str], str]]]]:
    heads: dict[str, str] = {}
    phrases: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    for group in lexicon.SAME.split(";"):
        head = next(member for member in group.split() if "_" not in member)
        for member in group.split():
            first, *rest = member.split("_")
            if rest:
                phrases[first].append((rest, head))
            else:
                heads[member] = head
    for endings in phrases.values():
        endings.sort(key=lambda ending: -len(ending[0]))
    return heads, dict(phrases)


_HEADS, PHRASES = _synonyms()


@lru_cache(16384)
def sense(word: str) -> str:
    """A key shared by a word's inflections and synonyms."""
    base = grammar.IRREGULAR.get(word, word)
    forms = (base, base.removesuffix("s"), base.removesuffix("d"), base.removesuffix("ed"), base.removesuffix("ing"))
    for form in (*forms, f"{forms[-1]}e"):
        if form in _HEADS and (form == base or len(form) > 2):
            return stem(_HEADS[form])
    return stem(base)


def _contrasts() -> dict[str, list[tuple[str, int, int]]]:
    sets = [("antonym", line.split("|")) for line in lexicon.OPPOSED.strip().splitlines()]
    sets += [(kind, members.split()) for kind, text in lexicon.KINDS.items() for members in text.split(";")]
    places = defaultdict(list)
    for number, (kind, sides) in enumerate(sets):
        for side, members in enumerate(sides):
            for member in members.split():
                places[sense(member)].append((kind, number, side))
    return dict(places)


CONTRASTS = _contrasts()
"""For a sense: the kind of each contrast that it is in, that contrast's number, and its side."""


def opposed_by_affix(one: str, other: str) -> bool:
    """lock and unlock, hypertension and hypotension, careful and careless."""
    if len(one) > len(other):
        one, other = other, one
    for prefix in _NEGATING:
        if other.startswith(prefix) and len(one) > 3 and stem(other[len(prefix) :]) == stem(one):
            return True
    for prefixes in _OPPOSED_PREFIXES:
        for first, second in (prefixes, prefixes[::-1]):
            if one.startswith(first) and other.startswith(second):
                root = one[len(first) :]
                if len(root) > 2 and stem(root) == stem(other[len(second) :]):
                    return True
    return other.endswith("less") and other[:-4] == one.removesuffix("ful")


def inflected(one: str, other: str) -> bool:
    """Whether two words of one stem differ by inflection alone, unlike organ and organic."""
    return not _bases(one).isdisjoint(_bases(other))


def _bases(word: str) -> set[str]:
    bases = {word, grammar.IRREGULAR.get(word, word)}
    for ending in ("s", "es", "ed", "ing", "ies", "ied"):
        if word.endswith(ending):
            root = word[: -len(ending)]
            bases |= {root} if ending == "s" else {root, f"{root}e", f"{root}y", root[:-1]}
    return bases


def unknown(word: str) -> bool:
    """Not an English word: a name, jargon or a typo."""
    return word not in dictionary() and word not in _HEADS and sense(word) not in CONTRASTS


def misspelt(typed: str, meant: str, technical: bool) -> bool:
    """Whether `typed` is a slip for `meant`, rather than a name that looks like it."""
    if typed[0] != meant[0] or min(len(typed), len(meant)) < 3 or not unknown(typed):
        return False
    distance = OSA.distance(typed, meant, score_cutoff=2)
    if distance == 1 and sorted(typed) == sorted(meant):
        return len(typed) > 3 or not unknown(meant)
    if technical and typed[:-1] in (meant, meant[:-1]):  # print and printf
        return False
    count = dictionary().get(meant, 0)
    if distance == 1:
        if len(typed) != len(meant) and len(meant) > 7:
            return True
        return len(meant) > 3 and (count >= _COMMON or not unknown(meant) and len(meant) > 6)
    return distance == 2 and len(meant) > 7 and count >= 10 * _COMMON and typed[:2] == meant[:2]


@cache
def _slips() -> dict[str, str]:
    """Swapped, dropped and doubled letters in the words that the guard knows."""
    known = {*grammar.NEGATIONS, *grammar.PREPOSITIONS, *grammar.QUESTION_WORDS, *grammar.AUXILIARIES}
    known |= {*grammar.ARTICLES, *grammar.CONJUNCTIONS, *grammar.PERSONS, *lexicon.REVERSALS, "please", "this", "that"}
    known |= set(lexicon.OPPOSED.split())
    slips = {}
    for word in sorted(known & dictionary().keys(), key=dictionary().__getitem__):  # the commonest word wins
        for at in range(1, len(word)):
            slips[word[:at] + word[at] + word[at:]] = word
            slips[word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]] = word
            if len(word) > 4:
                slips[word[:at] + word[at + 1 :]] = word
    return slips


def respell(word: str) -> str:
    return word if len(word) < 3 or word in dictionary() or word in _HEADS else _slips().get(word, word)


def rare(word: str) -> bool:
    """Likely a name or a term of art, which has no synonym."""
    return word not in _HEADS and dictionary().get(word, 0) < 1200 and dictionary().get(stem(word), 0) < 1200
