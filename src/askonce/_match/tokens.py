"""Splits a question into words, numbers and pieces of code, with shorthand and common typos written out."""

import re
from functools import lru_cache

from text_to_num import alpha2digit, text2num

from askonce._match import grammar, words

_MOST_NUMBER_WORDS = 100  # that are joined, as in "twenty five"; the parser is not linear
_CHUNK = re.compile(r"""`[^`]{1,200}`|"[^"]{1,200}"|(?<!\w)'[^']{1,200}'(?!\w)|[\u3040-\u9fff]|[^\s\u3040-\u9fff]+""")
_WORDS = re.compile(r"[^\W\d_]+(?:['/,-][^\W\d_]+)*'?")
QUANTITY = re.compile(
    r"""([$€£¥₹])?([-+]?(?:\d+(?:[.,:/-]\d+)*|\.\d+))(?:-?([^\W\d_]+(?:-[^\W\d_]+)*|[%$€£"]|°[a-zA-Z]?))?"""
)
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_LINKS = grammar.FUNCTION_WORDS - grammar.ARTICLES - grammar.NEGATIONS
_CLAUSE_OPENERS = _LINKS - grammar.PERSONS.keys()


def tokenize(text: str, english: bool) -> tuple[list[str], dict[str, str], dict[str, str]]:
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
        if chunk == "-" and len(before) > 1 and after in _LINKS:
            continue  # a dash between words
        bare = _without_punctuation(chunk)
        lower = bare.lower()
        if len(bare) > words.LONGEST:
            pieces = None
        elif lower in grammar.CONTRACTIONS or _WORDS.fullmatch(bare):
            pieces = [lower] if lower in grammar.CONTRACTIONS else re.split("[/,-]", lower)
            if bare != lower:
                cased[lower] = bare
        elif quantity := QUANTITY.fullmatch(bare):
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
    if english and 1 < sum(map(is_number_word, tokens)) <= _MOST_NUMBER_WORDS:
        tokens = alpha2digit(" ".join(tokens), "en").split()
    return tokens, literals, cased


def without_filler(tokens: list[str]) -> list[str]:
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


def join_phrases(tokens: list[str]) -> list[str]:
    """One token for "turn it off", "side effects" and the like."""
    joined = []
    used: set[int] = set()
    for at, token in enumerate(tokens):
        if at in used:
            continue
        if token in ("am", "pm") and at and tokens[at - 1][-1].isdigit():
            token = f"{token[0]}.m"
        elif token == "one" and at + 1 < len(tokens) and tokens[at + 1] not in _LINKS and tokens[at + 1] != "way":
            token = "single"
        if (token in words.PHRASES or words.stem(token) in grammar.PARTICLES) and (found := _phrase(tokens, at)):
            token = found[0]
            used.update(found[1])
        joined.append(token)
    return joined


@lru_cache(16384)
def is_number_word(word: str) -> bool:
    try:
        return word.isascii() and word.isalpha() and len(word) > 2 and text2num(word, "en") >= 0
    except ValueError:
        return False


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
