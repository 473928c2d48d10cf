"""Attribution: which of a request's inputs an answer drew on. And whether a further passage speaks against it."""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askonce._match.language import is_english
from askonce._match.lexicon import lexicon
from askonce._match.tokens import TokenKind, tokenize
from askonce._shapes.inputs import Inputs
from askonce._shapes.passages import Passage
from askonce._shapes.reuse import cited, is_rare, rewords, terms, uses_value
from askonce._shapes.words import LISTS, mentions

Vector = NDArray[np.float32]
Encode = Callable[[str], Vector]
Verify = Callable[[str, str], tuple[float, float, float] | None]

MAX_ANSWER = 8_000  # characters; a longer answer needs every input
_MAX_SENTENCES = 120  # that are encoded for one answer or one request
_MAX_PAIRS = 8  # of sentences that the verifier reads, for one candidate
_TELLING = 4  # ordinary terms that show a further source as surely as one number or name
_SUPPORTS = 0.5  # the cosine from which a passage's sentence may be the source of an answer's clause
_HINTS = 0.25  # the same, for a clause that nothing else explains
_SAME_SUBJECT, _RELATED = 0.6, 0.25
_CONTRADICTS = 4.0  # logits by which contradiction must lead
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
_CLAUSE_BREAK = re.compile(r"(?<=[.!?;:,])\s+|\n+|\s[–—-]\s|[()—]|\s(?=(?:because|since|given|but|and as)\s)")
_MARKUP = re.compile(r"^[ \t]*(?:[-*•#>]+|\d{1,2}[.)])[ \t]+|[*`]+|\[\d{1,3}\]|</?\w{1,30}>", re.M)


@dataclass(frozen=True, slots=True)
class Grounding:
    needs: tuple[str, ...] = ()  # keys of the inputs that the answer drew on
    may_need: tuple[str, ...] = ()  # of passages that it may have drawn on, in words that do not show it


def ground(inputs: Inputs, question: str, answer: str, encode: Encode | None, common: Container[str]) -> Grounding:
    """Without `encode`, or in doubt, the answer needs these very passages. `common` has `sightings` of many askers."""
    if len(answer) > MAX_ANSWER:
        return Grounding(tuple(sorted(inputs.keys)))
    asked, said = terms(question), terms(answer)
    translated = (
        bool(inputs.values) and is_english(question) and not is_english(answer)
    )  # a value may have asked for it
    values = zip(inputs.value_keys, inputs.values, strict=True)
    needs = {key for key, value in values if translated or uses_value(answer, value, asked)}
    given = asked | _terms_of(inputs.prompt) | _small_talk()
    if inputs.incidental:
        unexplained = (said - given).difference(*[_terms_of(each.text) for each in inputs.passages])
        repeated = unexplained & terms(inputs.incidental)
        if any(is_rare(term) or term not in common for term in repeated) or rewords(
            answer, unexplained, inputs.incidental
        ):
            needs.add(inputs.incidental_key)
    if not inputs.passages:
        return Grounding(tuple(sorted(needs)))

    readable = encode is not None and is_english(answer) and not mentions(question, "about_all")
    drawn, doubtful = _attribute(inputs.passages, answer, given, encode) if readable and encode else (set(), set())
    if all(inputs.passages[at].fixed for at in drawn):
        drawn = set(range(len(inputs.passages)))
        needs.add(inputs.set_key)
    if (places := cited(answer, inputs)) is not None:
        drawn |= places
        needs |= {inputs.position_keys[at] for at in drawn}
    needs |= {inputs.passage_keys[at] for at in drawn}
    return Grounding(tuple(sorted(needs)), tuple(sorted({inputs.passage_keys[at] for at in doubtful} - needs)))


def sightings(inputs: Inputs) -> list[str]:
    """What may turn out to be common to many requests: its passages, and the terms of its greetings and tool calls."""
    return [*inputs.passage_keys, *terms(inputs.incidental[:MAX_ANSWER])]


def _attribute(passages: Sequence[Passage], answer: str, given: set[str], encode: Encode) -> tuple[set[int], set[int]]:
    """The places of the passages that it drew on, and of those that it may have."""
    own = [_terms_of(each.text) for each in passages]
    clauses = [each for each in _CLAUSE_BREAK.split(_MARKUP.sub("", answer)) if each.strip()]
    sentences = [_sentences(each.text) for each in passages]
    if len(clauses) + sum(map(len, sentences)) > _MAX_SENTENCES:
        sentences = [[each.text] for each in passages]
    if len(clauses) + sum(map(len, sentences)) > _MAX_SENTENCES:
        return set(), set()

    # Greedy set cover of the answer's terms. A few ordinary words in common may be chance, and only raise a doubt.
    left, drawn = terms(_MARKUP.sub("", answer)) - given, set[int]()
    while True:
        weights = [sum(_TELLING if is_rare(term) else 1 for term in left & each) for each in own]
        if max(weights) < (_TELLING if drawn else 2):
            break
        drawn.add(best := weights.index(max(weights)))
        left -= own[best]
    if not drawn:
        return set(), set()
    for at, each in enumerate(passages):
        if not is_english(each.text) or (at not in drawn and rewords(answer, left, each.text)):
            drawn.add(at)

    explained = not any(term.isalpha() and is_rare(term) for term in left)
    for clause in clauses:
        said = terms(clause) - given
        if not said and len(clause.split()) < 3:
            continue
        odd = said & left
        unexplained = 2 * len(odd) >= len(said) and bool(odd) and len(clause.split()) >= 3
        vector = encode(clause)
        support = [max(float(encode(sentence) @ vector) for sentence in each) for each in sentences]
        best = support.index(max(support))
        if support[best] >= (_HINTS if unexplained else _SUPPORTS) and (odd or not said):
            drawn.add(best)
        if unexplained:
            drawn |= {at for at, each in enumerate(own) if 2 * len(odd & each) >= len(odd)}
            explained &= support[best] >= _SUPPORTS
    return drawn, {at for at, each in enumerate(own) if left & each or not explained}


def overrules(
    added: Sequence[Passage], kept: Sequence[Passage], question: str, answer: str, encode: Encode, verify: Verify | None
) -> bool:
    """Whether the model might answer otherwise, given passages that it had not seen. `kept` are those it drew on."""
    claims, asked = _sentences(answer), encode(question)
    sentences = [_sentences(each.text) for each in added]
    if len(claims) + sum(map(len, sentences)) > _MAX_SENTENCES or not all(is_english(each.text) for each in added):
        return True
    relevance = max((float(encode(each.text) @ asked) for each in kept), default=1)
    if any(encode(each.text) @ asked > relevance for each in added):
        return True
    stated, pairs = np.array(list(map(encode, claims))), []
    for passage in sentences:
        cosines = np.array(list(map(encode, passage))) @ stated.T
        nearest = sorted(zip(cosines.max(axis=1).tolist(), passage, cosines.argmax(axis=1), strict=True), reverse=True)
        related = [(cosine, sentence, claims[at]) for cosine, sentence, at in nearest if cosine >= _RELATED]
        if related and any(mentions(sentence, "news") for sentence in passage):
            return True
        if any(cosine >= _SUPPORTS and other_figures(sentence, answer) for cosine, sentence, _ in related):
            return True
        pairs += related[:2]
    if verify is None or len(pairs) > _MAX_PAIRS:
        return bool(pairs)
    return any(_contradict(verify, *pair) for pair in sorted(pairs, reverse=True))


def _contradict(verify: Verify, cosine: float, sentence: str, claim: str) -> bool:
    """The verifier calls many an unrelated pair a contradiction, so both directions must, unless the two are close."""
    leads = []
    for premise, hypothesis in ((sentence, claim), (claim, sentence)):
        if (logits := verify(premise, hypothesis)) is None:
            return True
        leads.append(logits[0] - max(logits[1:]))
        if cosine < _SAME_SUBJECT and leads[0] < -_CONTRADICTS / 2:
            return False
    return sum(leads) > _CONTRADICTS or (cosine >= _SAME_SUBJECT and max(leads) > _CONTRADICTS)


def other_figures(text: str, answer: str) -> bool:
    """Whether the text counts something that the answer counts too, and gets another number."""
    ours, theirs = _figures(answer), _figures(text)
    return any(unit in ours and not numbers <= ours[unit] for unit, numbers in theirs.items())


def _figures(text: str) -> dict[str, set[str]]:
    english, figures = lexicon("en"), dict[str, set[str]]()
    tokens = tokenize(_MARKUP.sub("", text), english)
    for at, token in enumerate(tokens):
        if token.kind is TokenKind.NUMBER:
            following = (each.text for each in tokens[at + 1 : at + 4] if each.kind is not TokenKind.NUMBER)
            unit = next((word for word in following if word not in english.function_words), "")
            figures.setdefault(english.stem(unit), set()).add(token.text)
    return figures


def _sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE_BREAK.split(_MARKUP.sub("", text)) if each.strip()] or [text]


@lru_cache(512)  # the same articles come back
def _terms_of(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _small_talk() -> frozenset[str]:
    return _terms_of(" ".join(sorted(LISTS["greeting_en"] | LISTS["small_talk_en"] | LISTS["openers"])))
