"""Tells when a message was the model's material, rather than a question to it.

Two messages can mean the same and still differ in their translation, their score or the name that was picked out of
them. Prompts set such tasks in countless ways, so this reads what the answer is to the message instead.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import orjson

from askonce._match.tokens import DENSE_SCRIPTS, split_words
from askonce._match.wordlists import word_lists
from askonce._request.json_leaves import json_leaves

_LISTS = word_lists("askonce._request", "material.toml")
_LANGUAGES = {code: words for code, words in _LISTS.items() if len(code) == 2}
_FUNCTION_WORDS = frozenset().union(*_LANGUAGES.values())

_SAMPLE = 6_000  # characters read of a message or an answer
_LABEL_WORDS = 4
_PROSE_WORDS = 8
_STEM = 5  # letters that two forms of a word share
_LENGTHS = 0.45, 2.2  # of a restatement, over its message's

_WIDE = re.compile(f"[{DENSE_SCRIPTS}\uac00-\ud7af]")
_NUMBER = re.compile(r"\d+")
_SENTENCE_END = re.compile(r"[.!?؟।]+(?=\s+\S)|[。！？](?=.)|\n+")
_ASKS = re.compile(r"(?:[?？؟]|か。|[\u0370-\u03ff];)[\W_]{0,9}\Z")
_SCORE = re.compile(r"[-+]?\d{1,3}(?:[.,]\d+)?(?: ?(?:/|out of|von|sur|de) ?(?:5|10|100))?|[★☆⭐]+")
_STARS = re.compile(r"\d(?:[.,]5)? ?(\w+)")
_QUANTITY = re.compile(r"[$£€¥₹%]|\b\d[\d.,:]* ?[^\W\d]")
_HEAD = re.compile(r"(?:[^\n:：.]{1,30}[:：][ *]{0,4})?([^\n]{1,40}?)[* ]{0,3}(?:\n|[.:,;] |[。，]| [-–—(]|\Z)")
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]{4,})["”“»」]')
_MARKUP = re.compile(r"</?\w{1,30}>|^(?:\d\.|[-*•>]) ", re.MULTILINE)
_CODE = re.compile(r"```(?!text|markdown|plain)[a-z]|\A\s*(?:SELECT|WITH) .*?\bFROM\b", re.DOTALL)
_WRAPPING = " \t\r\n*_`\"'“”„«»「」"


class Material(Enum):
    """What an answer is to its message, where it is no reply."""

    LABEL = auto()  # a class that the instructions name or that only a text can have, or a mark out of ten
    RESTATEMENT = auto()  # the message in another language or form
    EXTRACT = auto()  # words or values picked out of it
    COMMENT = auto()  # prose about the message or its author
    TAG = auto()  # a bare word or number for a message that asks nothing
    BARE = auto()  # a bare word or number for a question: a label, or else a terse reply


@dataclass(frozen=True, slots=True)
class _Text:
    text: str
    words: list[str]

    @classmethod
    def of(cls, text: str) -> "_Text":
        text = text.strip(_WRAPPING)
        return cls(text, split_words(text))

    def has(self, name: str) -> bool:
        return not _LISTS[name].isdisjoint(self.words)

    @property
    def asks(self) -> bool:
        return _ASKS.search(self.text[-12:]) is not None

    @property
    def is_question(self) -> bool:
        return (
            any(mark in self.text for mark in "?？؟") or self.asks or not _LISTS["openers"].isdisjoint(self.words[:1])
        )

    @property
    def length(self) -> int:
        return len(self.text) + 2 * len(_WIDE.findall(self.text))

    @property
    def sentences(self) -> int:
        return len(_SENTENCE_END.findall(self.text)) + 1

    @property
    def stems(self) -> set[str]:
        return {word[:_STEM] for word in self.words if word not in _FUNCTION_WORDS}


def material(message: str, answer: str, instructions: str) -> Material | None:
    """`instructions` is all else that shaped the answer. With none, a short answer is taken for a reply."""
    asked, said = _Text.of(message[:_SAMPLE]), _Text.of(_MARKUP.sub("", answer[:_SAMPLE]))
    if not said.text:
        return None
    sources = [asked, *_embedded(asked.text)]
    if len(sources) > 1:  # "Rate this: ..." carries its own instruction
        instructions = f"{instructions}\n{asked.text.replace(sources[1].text, '')}"
    instructed = bool(instructions.strip())
    values = _json_values(answer)
    if values is None and _CODE.search(answer[:_SAMPLE]):
        return None  # a query or a command does what was asked, however that was worded
    parts = [said, *(_after_lead_in(said.text) if values is None else (_Text.of(v[:_SAMPLE]) for v in values[:20]))]
    if _precedes_notes(asked, opening := _Text.of(parts[-1].text.partition("\n")[0])):
        parts.append(opening)
    # A reply may quote its question.
    quotes = asked.text in said.text and len(said.words) > len(asked.words) and (asked.is_question or not instructed)
    if not quotes and any(_restates(source, part, instructed) for source in sources for part in parts):
        return Material.RESTATEMENT
    heads = [said.text] if values is None else [*values[:1], *(v for v in values if v.casefold() in _LISTS["labels"])]
    if any(_opens_with_label(head, instructions) for head in heads):
        return Material.LABEL
    if not instructed:
        return None
    if any(map(_comments, parts)):
        return Material.COMMENT
    if values is None and _picks_from(asked, said):
        return Material.EXTRACT
    if _is_bare(said) if values is None else extracts(answer, message):
        return Material.BARE if sources[-1].is_question else Material.TAG
    return None


def extracts(text: str, question: str) -> bool:
    """Whether `text` is JSON that holds no prose, or holds a value taken from the question."""
    if (values := _json_values(text)) is None:
        return False
    asked, found = set(split_words(question)), [split_words(value) for value in values]
    return all(len(words) < _PROSE_WORDS for words in found) or any(
        words and asked.issuperset(words) for words in found
    )


def _json_values(text: str) -> list[str] | None:
    bare = text.strip().removeprefix("```json").strip("`").strip()
    if not bare.startswith(("{", "[")):
        return None
    try:
        return [str(value) for _, value in json_leaves(orjson.loads(bare)) if not isinstance(value, bool)]
    except orjson.JSONDecodeError:
        return None


def _embedded(text: str) -> Iterator[_Text]:
    """A text that follows a lead-in, or stands in quotes."""
    rest = re.split(r":\s|：|\n", text, maxsplit=1)[1:]
    return (part for part in map(_Text.of, rest + _QUOTED.findall(text)[:1]) if part.words)


def _after_lead_in(text: str) -> Iterator[_Text]:
    """What follows "Here is the translation:"."""
    lead, *rest = re.split(r":\**\s|：", text, maxsplit=1)
    if rest and len(split_words(lead)) <= _PROSE_WORDS and not _SENTENCE_END.search(lead):
        yield _Text.of(rest[0])


def _precedes_notes(asked: _Text, line: _Text) -> bool:
    """Whether an answer's first line is a result. A reply can open with a question too, but with one of its own."""
    if line.asks and _in_other_language(asked, line):
        return True
    shared = len({*asked.words} & {*line.words})
    alike = line.asks == asked.asks and line.words[:1] == asked.words[:1] and not line.text.endswith(":")
    return alike and shared >= 0.65 * max(len(asked.words), len(line.words))


def _restates(asked: _Text, said: _Text, instructed: bool) -> bool:
    """The same kind of sentence, at a similar length, and with no new figure."""
    shortest, longest = _LENGTHS
    if not (asked.words and said.words and shortest * asked.length <= said.length <= longest * asked.length + 25):
        return False
    if abs(said.sentences - asked.sentences) > 1 + asked.sentences // 3:
        return False
    foreign = _in_other_language(asked, said)
    if said.asks and (asked.is_question or foreign or instructed):
        return instructed or said.sentences <= asked.sentences
    if not (foreign and instructed) and not set(_NUMBER.findall(said.text)) <= set(_NUMBER.findall(asked.text)):
        return False
    if foreign or not instructed:
        return foreign and (instructed or not asked.is_question)
    kept = len(asked.stems & said.stems) / max(len(asked.stems), 1)
    if asked.is_question:
        same_marks = "?" in asked.text and "?" in said.text
        return kept >= 0.5 and (same_marks or said.is_question or _embeds_question(asked, said))
    if asked.has("first_person") and said.has("second_person") and kept < 0.75 and not asked.has("second_person"):
        return False  # a reply turns "my" into "your"
    return kept >= 0.4 or (said.has("first_person") and said.sentences <= asked.sentences)


def _embeds_question(asked: _Text, said: _Text) -> bool:
    return said.sentences <= asked.sentences and not _LISTS["embedding"].isdisjoint(said.words[1:])


def _in_other_language(one: _Text, other: _Text) -> bool:
    if _script(one.text) != _script(other.text):
        return all(map(_script, (one.text, other.text)))
    if len(one.stems & other.stems) > len(one.stems) / 2:
        return False
    first, second = _languages(one), _languages(other)
    if first and second:
        return first.isdisjoint(second)
    # Some languages have few function words, but then they have letters that English lacks.
    return "en" in first | second and any(char.isalpha() for char in (other if first else one).text if ord(char) > 127)


def _script(text: str) -> str | None:
    names = Counter(unicodedata.name(char, "").partition(" ")[0] for char in text[:200] if char.isalpha())
    if names.keys() & {"HIRAGANA", "KATAKANA"}:
        return "KANA"
    names["CJK"] *= 3
    return max(+names, key=names.__getitem__, default=None)


def _languages(text: _Text) -> set[str]:
    """Those with the most function words in the text."""
    counts = {code: sum(word in words for word in text.words) for code, words in _LANGUAGES.items()}
    most = max(counts.values())
    return {code for code, count in counts.items() if count == most > 0}


def _opens_with_label(text: str, instructions: str) -> bool:
    """A label alone, as in "Sentiment: negative", or before its explanation."""
    if (head := _HEAD.match(text)) is None:
        return False
    label, rest = head[1].strip(_WRAPPING + ".!").casefold(), text[head.end() :].strip()
    if _SCORE.fullmatch(label):
        return bool(instructions) and not re.fullmatch(r"[-+]?[\d.,]+", label)  # a plain number may be a reply
    if label in _LISTS["labels"] or ((rating := _STARS.fullmatch(label)) and rating[1] in _LISTS["stars"]):
        return True
    if not 0 < len(split_words(label)) <= _LABEL_WORDS or label in _LISTS["yes_no"] or _QUANTITY.search(label):
        return False
    # A reply can open with words from its prompt too, so a label before more text must be one of a list.
    item = rf"(?<![a-z0-9]){re.escape(label)}(?![a-z0-9])"
    pattern = rf"[,/|、:] ?[\"'`]?{item}[\"'`]?(?:[,/|、]| or )|^[-*] {item}(?::|$)|\bor {item}\.|{item}, \w+(?:,| or )"
    pattern = pattern if rest else item
    return re.search(pattern, instructions.casefold(), re.MULTILINE) is not None


def _comments(said: _Text) -> bool:
    """Such as "The customer asks ...", at the start or after a verdict."""
    for sentence in _SENTENCE_END.split(said.text[:300], maxsplit=2)[:2]:
        words = split_words(sentence)
        subject, *rest = words[bool(words and words[0] in _LISTS["articles"]) :] or [""]
        if subject in _LISTS["subjects"] and (_LISTS["reporting"] & {*rest[:3]} or _LISTS["labels"] & {*rest[:6]}):
            return True
    return False


def _picks_from(asked: _Text, said: _Text) -> bool:
    """Keywords, names or a summary: shorter than the message, and mostly in its words."""
    stems = said.stems
    if not stems or said.length > asked.length + 20 or (said.has("second_person") and not asked.has("second_person")):
        return False
    if asked.is_question and said.text.endswith("."):
        return False
    share = len(stems & asked.stems) / len(stems)
    return share >= 0.75 or (share >= 0.4 and len(asked.words) >= _PROSE_WORDS and not asked.asks)


def _is_bare(said: _Text) -> bool:
    """No sentence, and no price or measure: a few words, a list of tags, or fields such as "Priority: 2"."""
    fields = [re.split(r"[:：]", line)[-1] for line in said.text.splitlines()]
    items = [item.strip(_WRAPPING) for field in fields for item in re.split(r", |、", field)]
    most = 2 if said.text.endswith((".", "!", "。")) else _LABEL_WORDS + 1
    if (most == 2 and len(items) > 1) or len(said.words) > 2 * _PROSE_WORDS:
        return False
    return all(len(split_words(item)) <= most and not _QUANTITY.search(item) for item in items)
