"""Single words: their stems, synonyms, opposites and misspellings."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import permutations
from string import ascii_lowercase

from rapidfuzz.distance import OSA, Prefix
from Stemmer import Stemmer

from askonce._match import grammar, lexicon
from askonce._match.language import dictionary

LONGEST = 40  # characters; anything longer is a literal, not a word

_COMMON = 300  # occurrences in the dictionary's corpus
_NEGATING = ("un", "in", "im", "il", "ir", "non", "dis", "de", "des", "anti", "mis", "a", "ab")
_BRITISH = re.compile(r"[ao]e(?=[a-z]{2}|a$)|(?<=...)our(?=(?:s|ed|ing|ite|able)?$)|(?<=....)is(?=e[sdr]?$|ing$|ation)")
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "is": "iz"}
_DERIVING = re.compile(r"[eil]?(?:ment|a?t?ion|al|[ae]nce|able|ly|y|ness|ure|ity|c|age)s?")
_AGENT = re.compile(r"(?:[eo]r|ee)s?$")
_OPPOSED_PREFIXES = (
    ("hyper", "hypo"), ("over", "under"), ("pre", "post"), ("in", "ex"), ("in", "out"), ("in", "de"), ("en", "de"),
    ("en", "dis"), ("up", "down"), ("micro", "macro"), ("inter", "intra"), ("min", "max"), ("sub", "super"),
    ("ein", "aus"), ("an", "ab"),
)  # fmt: skip


@lru_cache(16384)
def stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    base = grammar.IRREGULAR.get(word, word)
    if len(base) > 5:
        base = _BRITISH.sub(lambda match: _AMERICAN[match[0]], base)
    stemmed: str = Stemmer("english", 0).stemWord(base)  # a stemmer is not thread-safe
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


HEADS, PHRASES = _synonyms()


@lru_cache(16384)
def sense(word: str) -> str:
    """A key shared by a word's inflections and synonyms."""
    base = grammar.IRREGULAR.get(word, word)
    forms = (base, base.removesuffix("s"), base.removesuffix("d"), base.removesuffix("ed"), base.removesuffix("ing"))
    for form in (*forms, f"{forms[-1]}e"):
        if form in HEADS and (form == base or len(form) > 2):
            return stem(HEADS[form])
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

DECIDING = frozenset([*CONTRASTS, *map(sense, lexicon.DECISIVE)]) - frozenset(
    map(sense, "cause create add buy send receive show start".split())
)
"""Senses that choose between alternatives, so that adding one to a question changes it."""


ACTIONS = frozenset(map(sense, lexicon.ACTIONS))
IDLE = frozenset(map(sense, lexicon.IDLE))
IMPLIED = {sense(word): frozenset(map(sense, others.split())) for word, others in lexicon.IMPLIED.items()}


def _near() -> dict[tuple[str, str], set[str]]:
    """For two senses, the words beside which they are alike; "" for anywhere."""
    near = defaultdict(set)
    for group in lexicon.NEAR.split(";"):
        beside, _, members = group.strip().rpartition(":")
        for pair in permutations(map(sense, members.split()), 2):
            near[pair].add(sense(beside))
    return dict(near)


_NEAR = _near()


def near(one: str, other: str, shared: frozenset[str]) -> bool:
    """Whether two words may stand for each other in questions that share these senses."""
    beside = _NEAR.get((sense(one), sense(other)), ())
    return "" in beside or not shared.isdisjoint(beside) or derived(one, other)


def derived(one: str, other: str) -> bool:
    """Treat and treatment, expire and expiry."""
    if one[:3] != other[:3] or one == other:
        return False
    short, long = sorted((one, other), key=len)
    return any(
        len(root) > 2 and long.startswith(root) and _DERIVING.fullmatch(long, len(root))
        for root in (stem(short), short.removesuffix("e"))
    )


def opposed_by_affix(one: str, other: str) -> bool:
    """lock and unlock, hypertension and hypotension, careful and careless."""
    return stem(one) in _opposites(other) or stem(other) in _opposites(one)


@lru_cache(16384)
def _opposites(word: str) -> frozenset[str]:
    """The stems of what would be its opposites, if they were words."""
    found = [word[len(prefix) :] for prefix in _NEGATING if word.startswith(prefix) and len(word) > len(prefix) + 3]
    for prefixes in _OPPOSED_PREFIXES:
        for first, second in (prefixes, prefixes[::-1]):
            if word.startswith(first) and len(word) > len(first) + 2:
                found.append(second + word[len(first) :])
    if word.endswith("less"):
        found += word[:-4], f"{word[:-4]}ful"
    return frozenset(map(stem, found))


def inflected(one: str, other: str) -> bool:
    """Whether two words differ by inflection alone."""
    return not _bases(one).isdisjoint(_bases(other))


def unrelated(one: str, other: str) -> bool:
    """Whether two forms of one root cannot fill the same place in a sentence: organ and organic."""
    if not (stem(one) == stem(other) or derived(one, other)) or inflected(one, other):
        return False
    if (unknown(one) or unknown(other)) and OSA.distance(one, other) <= 2:  # a typo in the ending
        return False
    variants = (
        OSA.distance(one, other) == 1 or {one[-3:], other[-3:]} == {"ing", "ion"} or "ly" in (one[-2:], other[-2:])
    )
    listed = one.rstrip("s") in HEADS or other.rstrip("s") in HEADS
    return not (variants or listed)


def other_thing(one: str, other: str) -> bool:
    """Whether two forms of one root differ wherever they stand: glass and glasses, iterator and iterable."""
    if stem(one) != stem(other) or (inflected(one, other) and lexicon.OTHER_IN_PLURAL.isdisjoint((one, other))):
        return False
    agents = [_AGENT.search(word) is not None and stem(word) != word for word in (one, other)]
    return (agents[0] != agents[1] and OSA.distance(one, other) > 1) or inflected(one, other)


def _bases(word: str) -> set[str]:
    bases = {word, grammar.IRREGULAR.get(word, word)}
    for ending in ("s", "es", "ed", "ing", "ies", "ied"):
        if word.endswith(ending):
            root = word[: -len(ending)]
            bases |= {root} if ending == "s" else {root, f"{root}e", f"{root}y", root[:-1]}
    return bases


def light(word: str) -> bool:
    """By inflection and not by stem: "person" is light, and "personal" is not."""
    return any(HEADS.get(base, base) in lexicon.LIGHT for base in _bases(word))


def unknown(word: str) -> bool:
    """Not an English word: a name, jargon or a typo."""
    return word not in dictionary() and word not in HEADS and sense(word) not in CONTRASTS


def misspelt(typed: str, meant: str, technical: bool) -> bool:
    """Whether `typed` is a slip for `meant`, rather than a name that looks like it."""
    if typed[0] != meant[0] or min(len(typed), len(meant)) < 3 or not unknown(typed) or opposed_by_affix(typed, meant):
        return False
    distance = OSA.distance(typed, meant, score_cutoff=2)
    if distance == 1 and sorted(typed) == sorted(meant):
        return len(typed) > 3 or not unknown(meant)
    if technical and typed[:-1] in (meant, meant[:-1]):  # print and printf
        return False
    count = dictionary().get(meant, 0)
    if distance != 1:
        return distance == 2 and len(meant) > 7 and count >= 10 * _COMMON and typed[:2] == meant[:2]
    if len(meant) > 3 and (count >= _COMMON or (not unknown(meant) and len(meant) > 6)):
        return True
    # Of two rare words, a consonant tells one from the other: sprintf and snprintf, strftime and strptime.
    short, long = sorted((typed, meant), key=len)
    at = Prefix.similarity(short, long)
    slip = at < len(short) and (long[at] in "aeiou" or (at > 1 and long[at] == long[at - 1]))
    return len(short) < len(long) and len(long) > 4 and (slip or (len(long) > 8 and not technical))


_KNOWN = frozenset(
    map(stem, re.findall("[a-z]+", " ".join([lexicon.SAME, lexicon.NEAR, lexicon.OPPOSED, *lexicon.REVERSALS])))
)


@lru_cache(16384)
def respell(word: str) -> str:
    """Put right a swapped, doubled or dropped letter, in a function word or one that the lexicon knows."""
    counts = dictionary()
    if (
        not (2 < len(word) <= LONGEST and word.islower() and word.isalpha())
        or word in counts
        or word in HEADS
        or word in grammar.CONTRACTIONS
    ):
        return word
    guesses = set()
    for at in range(1, len(word)):
        guesses.add(word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :])
        if word[at] == word[at - 1]:
            guesses.add(word[:at] + word[at + 1 :])
        if len(word) > 3:
            guesses.update(word[:at] + letter + word[at:] for letter in ascii_lowercase)
    known = [
        guess
        for guess in guesses
        if guess in counts and (guess in grammar.FUNCTION_WORDS or guess in lexicon.LIGHT or stem(guess) in _KNOWN)
    ]
    return max(known, key=lambda guess: (counts[guess], guess), default=word)


def rare(word: str) -> bool:
    """Likely a name or a term of art, which has no synonym."""
    return word not in HEADS and dictionary().get(word, 0) < 1200 and dictionary().get(stem(word), 0) < 1200
