"""The sentences that carry an answer, without its greetings, markup and echo of the question."""

import re

from rapidfuzz import fuzz

MAX_READ = 2_400  # characters of an answer; the judge is blind to the rest

WORD = re.compile(r"[$€£¥₹]?-?\d+(?:[.,:/]\d+)*%?|[^\W\d_]\w*(?:['-][^\W\d_]+)*")
FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each all i me my we us our you your yours it its they them their he she
    his her there here am is are was were be been being do does did have has had will would shall should can could may
    might must to of in on at by for from with as into about and or but so then than also just very too still if what
    which who how i'm i'd i'll we're we'll you're you'll you'd you've it's that's there's here's let's""".split()
)
_COURTESIES = frozenset(
    """hi hello hey dear greetings morning afternoon evening thanks thank sure certainly absolutely course okay ok great
    good excellent happy glad pleased welcome hope hopefully help helps helpful assist assistance question questions
    asking hesitate explain regards cheers sorry apologies apologize understand worries problem anything let""".split()
)
_PADDING = frozenset(
    """no not don't know feel free please ask reach reaching out contact contacting message get getting back touch need
    more other further else again time information detail details like say reply clears things up go through together
    answer answers day nice best kind much hear concern""".split()
)
_MARKUP = re.compile(r"^[ \t]*(?:[-*•#>]+|(?:step )?\d{1,2}[.):])[ \t]+|[*`]+|\[\d+\]", re.MULTILINE | re.IGNORECASE)
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"”])\s+|(?<=[。！？])|\n+")
_QUOTE_END = re.compile(r"[^\n.!?\"”]{0,20}[?\"”]")
_LEAD_IN = re.compile(r"[^\n.!?]{0,60}\Z")


def sentences(question: str, answer: str) -> list[str]:
    text = _MARKUP.sub("", _without_quote(question, answer[: MAX_READ + len(question)].replace("’", "'")))
    return [sentence for part in _BREAK.split(text[:MAX_READ]) if _informs(sentence := part.strip())]


def _without_quote(question: str, text: str) -> str:
    opening = text[: len(question) + 200]
    found = fuzz.partial_ratio_alignment(question.lower(), opening.lower(), score_cutoff=85)
    if found is None or len(opening) < 0.85 * len(question):
        return text
    before, closed = text[: found.dest_start], _QUOTE_END.match(text, found.dest_end)
    # "Paris is the capital of France" is nearly its question too, but it is not set off as a quotation.
    set_off = text[found.dest_end : found.dest_end + 1] in ("", "\n", ":", ".", "!")
    if not (closed or (found.score > 97 and set_off)):
        return text
    return _LEAD_IN.sub("", before) + "\n" + text[closed.end() if closed else found.dest_end :].lstrip("\"”'?!.:,)")


def _informs(sentence: str) -> bool:
    words = set(WORD.findall(sentence.lower()))
    if not words or sentence.endswith(("?", "？")):
        return False
    return words.isdisjoint(_COURTESIES) or not (words - FUNCTION_WORDS - _PADDING <= _COURTESIES)
