"""People's names, where a text introduces or addresses someone."""

import re
from collections.abc import Iterator
from importlib.resources import files

from askonce._match.language import foreign_words
from askonce._screen.patterns import WORD_LISTS, either, items, near, word

_LISTS = WORD_LISTS["names"]

# Common given names that are not also ordinary words. They matter only where capitals give no sign.
GIVEN_NAMES = frozenset((files(__package__) / "given_names.txt").read_text(encoding="utf-8").split())

# Capitalised words that follow "I am" or "Hello" and name nobody.
_NOT_A_NAME = word(_LISTS["not_a_name"])
_WORD = r"[^\W\d_]{2,30}"
_TITLE = r"(?P<title>(?i:mr|mrs|ms|miss|mx|dr|prof)\.? )?"
_NAME = rf"{_TITLE}(?P<name>{_WORD})(?P<surname> [A-Z]\w)?"
_RELATIVE = either(_LISTS["relative"])

_STATED = re.compile(
    r"\b"
    + either(rf"""my (?:full |first |last |legal |real |user ?|sur|nick|{_RELATIVE}'?s )?name(?:'?s| is|:| iz), name's,
        my (?:user ?id|login|handle|gamertag|instagram|twitter|discord|telegram) is, i go by, i(?:'?m| am) called,
        (?:full|first|last|customer|patient|employee|sur) ?name ?:, ich hei(?:ß|ss)e, mein name ist, mon nom est,
        je m['’ ]?appelle, me llamo, mi nombre es, mi chiamo, meu nome é, me chamo, mijn naam is, ik heet, jeg hedder,
        jag heter, nama saya, меня зовут""")
    + rf" ?@?({_WORD})",
    re.I,
)
# After these a capitalised word is a name. After the weak ones it takes a title or a common given name.
_STRONG = (
    rf"i['’]?m, i am, this is, call me, name is, name:, ich bin, soy, je suis, on behalf of, my {_RELATIVE},?(?!')"
)
_WEAK = _LISTS["weak"]
_SIGN_OFF = r"(?i:regards|sincerely|cheers|thanks|thank you|thx|best,)[,.!\s-]{1,4}|[.?!\n] ?[-–—~]"
_HINTED = (
    re.compile(rf"(?:\b(?i:{either(_STRONG)}|(?P<weak>{either(_WEAK)})) |(?:{_SIGN_OFF}) ?(?=.{{2,40}}\Z)){_NAME}"),
    re.compile(rf"(?:^|(?<=[,.!] )|(?<=hi )|(?<=hey ))(?P<weak>){_NAME}\w{{0,30}} (?:here|speaking)\b(?! is| are)"),
)
_WORDS = re.compile(r"[a-z]+")  # runs of letters, not tokens: a name counts inside "maria_92" too
_CAPITAL = re.compile(r"[A-Z][a-z]")
_NAMING = frozenset(items(_LISTS["naming"]))
_KNOWN = GIVEN_NAMES | {"mr", "mrs", "ms", "miss", "mx", "dr", "prof"}

_GREETING = either(_LISTS["greeting"])
_GREETED = re.compile(
    rf"(?:^|(?<=[.!?\n]))[\s*]{{0,4}}(?i:{_GREETING})(?: there| again)?,? \**{_TITLE}(?P<name>{_WORD})"
    r"(?: [A-Z]\w{1,30})?\**(?=[,.!:;\n—–-]| [-—–]| for\b| and\b|$)"
)
_OPENS = re.compile(rf"(?:^|[.!?]\s|\n)({_WORD}), (?i:you|your|i|we|here|to|the|it|that|thanks|please)\b")
_COURTESY = either(_LISTS["courtesy"])
_COMMA_NAME = re.compile(r", (?:[A-Z]|\w+[.!?])")
_CLOSES = re.compile(rf"\b(?i:{_COURTESY}), {_TITLE}(?P<name>{_WORD})(?=[.!?,]| [—–-]|$)", re.M)
_WISH = either(_LISTS["wish"])
_PARTING = re.compile(
    rf"(?<![^.!?])(?P<said>[^.!?\n]{{0,160}}\b[a-z]+), "
    rf"\**{_TITLE}(?P<name>{_WORD})(?: [A-Z]\w+)?\W{{0,8}}\Z"
)
_WISHES = re.compile(rf"\W*(?:(?:i|we|and|so|is there) )?{_WISH}\b", re.I)


def has_given_name(text: str) -> bool:
    return not GIVEN_NAMES.isdisjoint(_WORDS.findall(text.lower()))


def introductions(text: str) -> Iterator[str]:
    """The names by which askers introduce themselves or someone close, or sign off."""
    words = _WORDS.findall(text.lower())
    if not _NAMING.isdisjoint(words) or not text.isascii():
        yield from (
            name for name in _STATED.findall(text) if not _NOT_A_NAME.fullmatch(name) or name.lower() in GIVEN_NAMES
        )
    if text.isascii() and _KNOWN.isdisjoint(words) and not _CAPITAL.search(text, 1):
        return
    if "im" in words and foreign_words(text):  # German's "im Hotel"
        text = re.sub(r"\b[Ii]m\b", "in", text)
    for pattern in _HINTED:
        for match in pattern.finditer(text):
            capitals_tell = not match["weak"] and (match["surname"] or not text.istitle())
            if _is_known(match) or (capitals_tell and _is_proper(match["name"])):
                yield match["name"]


def addressees(text: str) -> Iterator[str]:
    """The names by which an answer addresses its reader."""
    yield from (match["name"] for match in _GREETED.finditer(text) if _is_known(match) or _is_proper(match["name"]))
    yield from (name for name in _OPENS.findall(text) if name.lower() in GIVEN_NAMES)
    for last in (line[-160:] for line in text.rstrip().rsplit("\n", 2)):  # a signature may follow
        if (match := _PARTING.search(last)) and match["name"].istitle():
            listed = "," in match["said"]
            if (_is_known(match) and not listed) or (_WISHES.match(match["said"]) and _is_proper(match["name"])):
                yield match["name"]
    for match in near(_COMMA_NAME, _CLOSES, text):
        # "Yes, Tokyo." is an answer, and "No problem, Aiko." is not.
        may_answer = match.start() == 0 and " " not in match[0].partition(",")[0]
        if _is_known(match) or (not may_answer and _is_proper(match["name"])):
            yield match["name"]


def _is_known(match: re.Match[str]) -> bool:
    return bool(match["title"]) or match["name"].lower() in GIVEN_NAMES


def _is_proper(name: str) -> bool:
    return name.istitle() and not _NOT_A_NAME.fullmatch(name)
