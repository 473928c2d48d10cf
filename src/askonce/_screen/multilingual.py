"""The screen for other languages: small classifiers on the multilingual encoder's vectors, helped by cue words.

They learn mostly from the English examples, since the encoder gives a sentence and its translation much the same
vector. `python -m training.screen.multilingual` writes the weights.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from askonce._match.language import is_other_language, is_strange, listed_language
from askonce._match.lexicon import ENGLISH, unaccented
from askonce._match.normalize import normalize
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._screen.classifier import Floats
from askonce._screen.questions import LABELS

WEIGHTS = files(__package__) / "multilingual.npz"

_UNSEEN = 2  # the first labels matter only where something outside the request may shape the answer
_CUTOFFS = np.array([0.5, 0.5, 1.5, 1.5])  # log odds
_CUE = np.array([1.0, 0.0, 3.0, 3.0])  # what a cue word adds to them
_STATE_CUTOFF, _NON_ANSWER_CUTOFF = 1.5, 2.0
_END = 250  # characters; a long text makes its request at one end or the other
_SENTENCES = 10  # of an answer, each of which costs an embed
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\S)){6,}[.!?。！？]?")
_WORD = re.compile(r"[^\W\d_]{2}")
_PHRASE = 6  # letters; a shorter answer, names aside, says nothing about its reader
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_INTRODUCTION = re.compile(
    r"我叫(?![什啥的了])|我姓|我的名字[是叫](?![什啥])|私の名前は(?!何)|と申します|(?<!\d)1[3-9]\d{9}(?!\d)"
)
_ADDRESS = re.compile(
    r"(?:^|[,。!\s])(?:尊敬的|亲爱的)?[㐀-鿿]{1,3}(?:先生|女士|小姐)(?=[,:!]|[您你]好)"
    r"|(?<![客皆仕同模多子奥者員])(?<=[㐀-鿿])(?:様|さん)[、,!]"
)
# Seconds for which an answer is kept where the screen may have missed something.
UNSCREENED_SECONDS, _UNTESTED_SECONDS = 300, 3_600


def is_foreign(text: str) -> bool:
    return listed_language(text) != ENGLISH and bool(_WORD.search(text))


def needs_encoder(question: str, answer: str) -> bool:
    """Whether either is in a language that the screen reads only with the multilingual encoder."""
    if is_other_language(question) or (is_foreign(question) and is_strange(f"{question}\n{answer}")):
        return True
    # "São Paulo" is an English answer too. In a script without spaces, one capital must not hide a sentence.
    plain = " ".join(w for w in answer[: _END * _SENTENCES].split() if not w[0].isupper() or _UNSPACED.search(w))
    return sum(map(str.isalpha, plain)) >= _PHRASE and is_other_language(answer) and is_other_language(plain)


def passes_with_encoder(question: str, answer: str) -> bool:
    """Whether the encoder has loaded, and finds that an answer from an opaque source may be shared."""
    if loaded_encoder() is None:
        return False
    if is_foreign(question) and foreign_category(question, transparent=False, certain=True):
        return False
    return not (is_foreign(answer) and (reveals_foreign_state(answer) or is_foreign_non_answer(answer)))


def foreign_category(question: str, *, transparent: bool, certain: bool = False) -> str | None:
    """Why one answer would not do for the next asker. `certain` says that it is not English, however unclear."""
    ends = [question] if len(question) <= _END else [question[:_END], question[-_END:]]
    ends = [normalize(end) for end in ends]
    cues = _cues(" ".join(ends))
    logits = _logits("question", ends) if certain or is_other_language(question) else None
    margins = cues if logits is None else logits.max(axis=0) + _CUE * cues - _CUTOFFS
    first = _UNSEEN if transparent else 0
    return LABELS[first + margins[first:].argmax()] if margins[first:].max() > 0 else None


def reveals_foreign_state(answer: str) -> bool:
    logits = _logits("state", sentences(answer))
    return logits is not None and bool(logits.max() > _STATE_CUTOFF)


def is_foreign_non_answer(reply: str) -> bool:
    logits = _logits("non_answer", [opening(reply)])
    return logits is not None and bool(logits.max() > _NON_ANSWER_CUTOFF)


def introduces_asker(question: str) -> bool:
    """In Chinese or Japanese, where no capital marks a name."""
    return not question.isascii() and bool(_INTRODUCTION.search(question))


def addresses_reader(answer: str) -> bool:
    return not answer.isascii() and bool(_ADDRESS.search(answer))


def longest_lifetime(question: str, *, loading: bool) -> float | None:
    """A limit on the life of an answer whose question the screen could not vouch for."""
    if not is_foreign(question):
        return None
    if loading or loaded_encoder() is None or not is_other_language(question):
        return UNSCREENED_SECONDS
    return None if listed_language(normalize(question)) else _UNTESTED_SECONDS


def sentences(answer: str) -> list[str]:
    return [each.strip(" -•") for each in _SENTENCE.findall(answer[: _END * _SENTENCES].replace("*", ""))[:_SENTENCES]]


def opening(reply: str) -> str:
    return reply.lstrip()[:_END].replace("*", "")


def _logits(name: str, texts: list[str]) -> Floats | None:
    """A row for each text, from one hidden layer."""
    if (encoder := loaded_encoder()) is None or not texts:
        return None
    hidden, hidden_bias, output, bias = (_weights()[f"{name}.{layer}"] for layer in range(4))
    logits: Floats = np.maximum(encoder.embed(texts) @ hidden + hidden_bias, 0) @ output + bias
    return logits


def _cues(text: str) -> Floats:
    """One or zero for each label."""
    bare, language = unaccented(text.lower()), listed_language(text)
    my, how, time, fresh = (bool(_pattern(kind, language).search(bare)) for kind in ("my", "how", "time", "fresh"))
    return np.array([my and not how, False, time, fresh], np.float32)


@cache
def _pattern(kind: str, language: str | None) -> re.Pattern[str]:
    """Where the language is not known, the words of all."""
    lists = tomllib.loads((files(__package__) / "cues.toml").read_text(encoding="utf-8"))[kind]
    phrases = re.split(r",\s+", unaccented(lists.get(language) or ", ".join(lists.values())))
    return re.compile(
        "|".join(
            phrase if _UNSPACED.match(phrase) else rf"(?<!\w){phrase}(?!\w)".replace("*", r"\w*") for phrase in phrases
        )
    )


@cache
def _weights() -> dict[str, Floats]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        return {key: stored[key].astype(np.float32) for key in stored.files}
