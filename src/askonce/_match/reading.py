"""A folded question as the guard sees it: what it asks, about which terms, in which roles."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

from askonce._match import grammar, lexicon, words
from askonce._match.fold import TECHNOLOGIES, text_task
from askonce._match.frames import Frame, frame, reframe
from askonce._match.language import is_english

_REMEMBERED_CHARS = 1000
_MOST_NUMBER_WORDS = 100  # that are joined, as in "twenty five"; the parser is not linear

_CHUNK = re.compile(r"""`[^`]{1,200}`|"[^"]{1,200}"|(?<!\w)'[^']{1,200}'(?!\w)|[\u3040-\u9fff]|[^\s\u3040-\u9fff]+""")
_WORDS = re.compile(r"[^\W\d_]+(?:['/,-][^\W\d_]+)*'?")
_QUANTITY = re.compile(
    r"""([$€£¥₹])?([-+]?(?:\d+(?:[.,:/-]\d+)*|\.\d+))(?:-?([^\W\d_]+(?:-[^\W\d_]+)*|[%$€£"]|°[a-zA-Z]?))?"""
)
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_PRONOUN_SENSES = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she", "hers": "she", "us": "usa"}
_GRAMMAR = {
    **{word: word for word in (*grammar.PREPOSITIONS, *grammar.CONJUNCTIONS)},
    **dict.fromkeys(grammar.PRO_FORMS, "it"),
    **grammar.QUESTION_WORDS,
    **grammar.PERSONS,
    **grammar.AUXILIARIES,
    "into": "to",
    "onto": "to",
    "using": "with",
}
_CLAUSE_OPENERS = _GRAMMAR.keys() - grammar.PERSONS.keys()
_OWNERS = frozenset("my your their".split())
_BEFORE_INFINITIVE = frozenset(
    map(words.stem, "want need like try able have has had way take how safe ok okay possible best time not".split())
)
_COMMON = (grammar.FUNCTION_WORDS | lexicon.LIGHT | {"while"}) - {"it", "us", "ok", "a", "the"}


class Term(NamedTuple):
    word: str
    sense: str
    kind: str  # "word", "light", "number", "code", or "name" for the "fetch" of "git fetch"
    role: str  # the preposition that governs it, or ""
    negated: bool
    passive: bool  # "my card is blocked", "can I get paid"
    attributive: bool  # it follows an article or an owner: "an expired passport"
    infinitive: bool  # its "to" follows a word such as "want", so names no destination
    at: int  # its place in the skeleton


@dataclass(frozen=True, slots=True)
class Reading:
    terms: tuple[Term, ...]
    senses: frozenset[str]
    skeleton: tuple[str, ...]  # senses and function words in order, without articles and filler
    frame: Frame
    negations: int
    spelt: tuple[str, ...]  # every word in lower case, with shorthand written out and without filler
    cased: dict[str, str]  # how words with a capital were written
    respelt: bool  # a typo was put right
    english: bool
    technical: bool
    literal: bool  # the wording is the subject, so no synonym will do


def read(text: str) -> Reading:
    return _remembered(text) if len(text) <= _REMEMBERED_CHARS else _read(text)


def _read(text: str) -> Reading:
    english = is_english(text)
    tokens, literals, cased = _tokens(text, english)
    programming = not TECHNOLOGIES.isdisjoint(map(words.HEADS.get, tokens, tokens))
    technical = programming or bool(literals)
    meant = _without_filler(tokens)
    framed = reframe(meant)
    # "How do I make a string lowercase in Python" is about programming, and not about its own letters.
    literal = text_task(text.lower(), set(tokens)) is not None and not (
        programming and not literals and ":" not in text
    )
    tokens = tokens if literal else meant
    spelt = tuple(literals.get(token, token) for token in tokens)
    terms, skeleton = _terms(tokens if literal else _join_phrases(framed), literals, cased, literal)
    senses = frozenset(term.sense for term in terms)
    negations = skeleton.count("not")
    respelt = english and any(words.respell(word) != word for word in text.split())
    return Reading(
        terms, senses, skeleton, frame(framed), negations, spelt, cased, respelt, english, technical, literal
    )


_remembered = lru_cache(4096)(_read)


def _without_filler(tokens: list[str]) -> list[str]:
    """Filler stays where it is the subject: what does lol mean, what is the French for please."""
    if grammar.FILLERS.isdisjoint(tokens):
        return tokens
    return [
        token
        for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
        if token not in grammar.FILLERS
        or (previous == "does" and following in ("mean", "stand"))
        or (previous in ("for", "is", "define", "of") and following in ("", "in"))
    ]


def _terms(
    tokens: list[str], literals: dict[str, str], cased: dict[str, str], literal: bool
) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    terms: list[Term] = []
    skeleton: list[str] = []
    role = ""
    reach = 0
    infinitive = copula = False
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        named = token in _COMMON and _is_named(previous, token, following, cased)
        if token in grammar.NEGATIONS:
            # Before the subject, as in "why isn't my card working", it could belong to any later word.
            reach = 9 if following in grammar.ARTICLES or following in _GRAMMAR else 2
            skeleton.append("not")
        elif (token in _GRAMMAR or token in grammar.ARTICLES) and not (
            named or _is_term(previous, cased.get(token, token), following)
        ):
            if token in grammar.ARTICLES:
                skeleton += [token] if literal else []
                continue
            skeleton.append(token if literal else _GRAMMAR[token])
            if skeleton[-1] in grammar.PREPOSITIONS:
                role = skeleton[-1]
                infinitive = token == "to" and words.stem(previous) in _BEFORE_INFINITIVE
            elif token not in grammar.PERSONS and token not in grammar.PRO_FORMS:
                role = ""
                copula = skeleton[-1] in ("be", "was")
        else:
            word = literals.get(token, token)
            sense, kind = (word, "code") if token in literals else _classify(token)
            if literal and kind != "code":
                sense, kind = word, "word"
            elif named or (previous in lexicon.COMMANDS and token in lexicon.SUBCOMMANDS):
                sense, kind = words.stem(token), "name"
            attributive = previous in grammar.ARTICLES or _GRAMMAR.get(previous) in _OWNERS
            participle = grammar.past(word) or following == "by"
            passive = participle and not attributive and (copula or previous in ("get", "got", "getting"))
            terms.append(Term(word, sense, kind, role, reach > 0, passive, attributive, infinitive, len(skeleton)))
            skeleton.append(sense)
            reach -= kind != "light"
    return tuple(terms), tuple(skeleton)


def _is_named(previous: str, token: str, following: str, cased: dict[str, str]) -> bool:
    """Whether a common word is what the question is about: what does with do, a for loop, a GET request."""
    if len(token) > 1 and cased.get(token, "").isupper():
        return True
    if following in lexicon.CONSTRUCTS:
        return previous in ("a", "the") or token in ("for", "while", "if")
    if following == "in" and token not in lexicon.IDLE:  # "how do I use with in Python"
        return previous in ("use", "using") or (previous == "is" and token != "there")
    return previous == "does" and following in ("do", "mean", "work")


def _is_term(previous: str, token: str, following: str) -> bool:
    """Whether what looks like a function word is a term: vitamin A, in May, US citizens, safe when pregnant."""
    if token in ("A", "I", "US", "May"):  # the exact layer has folded those that are ordinary
        return True
    if token in ("a", "i"):
        return previous in grammar.LABELLED
    if token == "may":
        return previous in grammar.PREPOSITIONS or previous[-1:].isdigit() or following[:1].isdigit()
    if token == "from":  # "where does it fly from", "what does yield from do"
        return not following or following in grammar.AUXILIARIES
    if token == "when":
        return bool(previous and following) and following not in grammar.AUXILIARIES
    if token == "us":
        return previous in grammar.AUXILIARIES or previous in ("a", "my", "in")
    return False


def _tokens(text: str, english: bool) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """Words in lower case; the code that placeholders among them stand for; and the words that had capitals."""
    tokens: list[str] = []
    literals: dict[str, str] = {}
    cased: dict[str, str] = {}
    chunks = _CHUNK.findall(text)
    for before, chunk, after in zip(["", *chunks], chunks, [*chunks[1:], ""], strict=False):
        if len(chunk) == 1 and chunk.isalpha() and not _shorthand(chunk, before, after):
            tokens.append(chunk.lower())
            if chunk.isupper():
                cased[chunk.lower()] = chunk
            continue
        if len(chunk) <= words.LONGEST and chunk.isalpha() and chunk.islower():
            tokens += _spell_out(chunk, english)
            continue
        if chunk == "-" and len(before) > 1 and after in _GRAMMAR:
            continue  # a dash between words
        bare = _without_punctuation(chunk)
        lower = bare.lower()
        if len(bare) > words.LONGEST:
            pieces = None
        elif lower in grammar.CONTRACTIONS or _WORDS.fullmatch(bare):
            pieces = [lower] if lower in grammar.CONTRACTIONS else re.split("[/,-]", lower)
            if bare != lower:
                cased[lower] = bare
        elif quantity := _QUANTITY.fullmatch(bare):
            currency, number, unit = quantity.groups("")
            number = number.replace(",", "") if _THOUSANDS.fullmatch(number) else number
            unit = "inch" if unit == '"' else unit
            if unit != unit.lower():
                cased[unit.lower()] = unit
            joined = unit in ("st", "nd", "rd", "th") or lower == "2fa"
            pieces = [lower] if joined else [number, *currency, *unit.lower().split("-")]
        elif bare.isalnum() or lower.rstrip("+#") in ("c", "f") or words.sense(lower) != lower:
            pieces = [lower]  # a model name such as PS5, which people type in either case
        else:
            pieces = None
        if pieces is not None:
            tokens += [word for piece in pieces if piece for word in _spell_out(piece, english)]
        elif bare:
            tokens.append(f"`{len(literals)}")
            literals[tokens[-1]] = bare
    if english and 1 < sum(map(_is_number_word, tokens)) <= _MOST_NUMBER_WORDS:
        tokens = alpha2digit(" ".join(tokens), "en").split()
    return tokens, literals, cased


def _shorthand(letter: str, before: str, after: str) -> bool:
    """Whether a lone letter stands for a word, as in "where r u", and not for a thing, as in "plot y in r"."""
    if before in grammar.ARTICLES or before in grammar.LABELLED or before[-1:].isdigit():
        return False
    if letter == "r":
        return bool(after) and (not before or before in grammar.QUESTION_WORDS or after in ("u", "you", "there", "the"))
    return letter == "u" or (letter == "y" and not before) or (letter == "w" and after[:1].isalpha())


def _without_punctuation(chunk: str) -> str:
    if chunk[0] in "`\"'" and chunk[-1] == chunk[0] and len(chunk) > 2:
        inside = chunk[1:-1]
        ordinary = inside.islower() and inside not in grammar.FUNCTION_WORDS
        return f'"{inside}"' if inside.isalnum() and not ordinary else inside
    if chunk in (",", ";", ":", "–", "—", "，", "、"):
        return ""
    bare = chunk.rstrip(",;:." if chunk == "$?" else ",;:?.") or chunk
    if bare[-2:-1].isalpha() and bare[-1] == "!" and bare[:-1].isalpha() and not words.unknown(bare[:-1].lower()):
        bare = bare[:-1] if len(bare) > 2 else bare
    if "(" not in bare[1:] and len(bare) > 2:
        bare = bare.removeprefix("(").removesuffix(")")
    return bare


@lru_cache(16384)
def _spell_out(word: str, english: bool) -> tuple[str, ...]:
    if not english:
        return (word,)
    if word in grammar.CONTRACTIONS:
        return tuple(grammar.CONTRACTIONS[word].split())
    base, mark, clitic = word.rpartition("'")
    if mark and base and clitic in ("s", "", *grammar.CLITICS):
        return (base, grammar.CLITICS[clitic]) if clitic in grammar.CLITICS else (base,)
    if word.startswith("non") and len(word) > 8 and not words.unknown(word[3:]) and word not in words.HEADS:
        return "non", word[3:]
    meant = words.respell(word)
    return tuple(grammar.CONTRACTIONS.get(meant, meant).split())


@lru_cache(16384)
def _is_number_word(word: str) -> bool:
    try:
        return word.isascii() and word.isalpha() and len(word) > 2 and text2num(word, "en") >= 0
    except ValueError:
        return False


@lru_cache(16384)
def _classify(token: str) -> tuple[str, str]:
    if _is_number_word(token):
        return str(text2num(token, "en")), "number"
    sense = _PRONOUN_SENSES.get(token) or words.sense(token)
    if sense.isalpha() or sense in words.CONTRASTS:
        return sense, "light" if words.light(token) else "word"
    return sense, "number" if _QUANTITY.fullmatch(sense) else "code"


def _join_phrases(tokens: list[str]) -> list[str]:
    """One token for "turn it off", "side effects" and the like."""
    joined = []
    used: set[int] = set()
    for at, token in enumerate(tokens):
        if at in used:
            continue
        if token in ("am", "pm") and at and tokens[at - 1][-1].isdigit():
            token = f"{token[0]}.m"
        elif token == "one" and at + 1 < len(tokens) and tokens[at + 1] not in _GRAMMAR and tokens[at + 1] != "way":
            token = "single"
        if (token in words.PHRASES or words.stem(token) in grammar.PARTICLES) and (found := _phrase(tokens, at)):
            token = found[0]
            used.update(found[1])
        joined.append(token)
    return joined


def _phrase(tokens: list[str], at: int) -> tuple[str, range] | None:
    """The word for the phrase that begins here, and the places of its other words."""
    token, following = tokens[at], tokens[at + 1 : at + 6]
    for rest, head in words.PHRASES.get(token, ()):
        if list(map(words.stem, following[: len(rest)])) == list(map(words.stem, rest)):
            return head, range(at + 1, at + 1 + len(rest))
    particles = {} if token in ("logs", "signs") else grammar.PARTICLES.get(words.stem(token), {})
    for place, word in enumerate(following, at + 1):
        # Away from its verb, a particle that a noun follows is a preposition: "check my balance in the app".
        ends = place + 1 == len(tokens) or tokens[place + 1] in _CLAUSE_OPENERS
        if word in particles and (place == at + 1 or ends) and tokens[place - 1] != "money":
            return particles[word], range(place, place + 1)
    return None
