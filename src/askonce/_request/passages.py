"""Finds the question in a message that also carries retrieved passages or a template.

All but the question joins the scope, word for word. So a wrong split can lose a hit, and cannot make one.
"""

import re

_BARE = 300  # characters around a question that make a passage when nothing marks one
_SET_APART = 100  # the same, when a line break lies between them
_LONGEST_QUESTION = 600
_TRAILER = 400  # instructions after a question

_NAME = r"(?:(?:user|customer|current|new|my|the|follow[ -]?up)(?:'s)?[ _-]?)?(?:question|query)"
_TAGGED = re.compile(rf"<({_NAME}|user[_-]?(?:input|message))>\s{{0,40}}([^<]{{1,{_LONGEST_QUESTION}}})</\1>", re.I)
_IN_JSON = re.compile(rf'"{_NAME}": ?"([^"\\]{{1,{_LONGEST_QUESTION}}})"', re.I)
_LABELS = (
    re.compile(
        rf"\b{_NAME}(?: is)?\*{{0,2}} ?:\*{{0,2}}\s{{0,40}}|^[#*\[= ]{{1,6}}{_NAME}[*\]= ]{{0,6}}\s{{1,40}}",
        re.I | re.M,
    ),
    re.compile(r"^[#* ]{0,6}(?:q|user|human|customer|input)\*{0,2}:\*{0,2}\s{0,40}", re.I | re.M),
)
_LABELLED_END = re.compile(
    r"[\r\n]|\s(?:(?:helpful )?answer|context|sources?|passages?|documents?|response|a):|(?<=\?)\s", re.I
)
_SENTENCE_BREAK = re.compile(r"(?:[.!?][\"')\]]?\s|\n|</\w{1,30}>|\"\"\"|```)\s{0,40}")
_OPENER = re.compile(
    r"(?:how|what|why|when|where|which|who|can|could|do|does|is|are|should|tell me|explain|summari[sz]e|list)\b", re.I
)
# Under such an instruction the "question" is material, and a rewording of it has another answer.
_ABOUT_WORDING = re.compile(
    r"\b(?:translate|proofread|rewrite|rephrase|reword|paraphrase|grammar|spelling|punctuation|verbatim)\b", re.I
)


def split_passages(text: str) -> tuple[str, str]:
    """(everything but the question, the question), or ("", text) for a message that is only a question."""
    if len(text) < _BARE and "\n" not in text and ":" not in text and "<" not in text:
        return "", text
    span = _marked(text) or _unmarked(text)
    if span is None:
        return "", text
    question = text[span[0] : span[1]].rstrip()
    before, after = text[: span[0]], text[span[0] + len(question) :]
    instructions = f"{before[:200]} {before[-200:]} {after[:200]} {after[-200:]}"
    # A lone label, as in "Quick question: ...", is no template.
    if not question or len(before.strip()) + len(after.strip()) < 24 or _ABOUT_WORDING.search(instructions):
        return "", text
    return f"{before}\n{after}\n@{len(before)}", question


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    found = None
    for found in pattern.finditer(text):  # noqa: B007
        pass
    return found


def _marked(text: str) -> tuple[int, int] | None:
    """The last tag or label wins: earlier ones are examples, or part of a passage."""
    if match := _last(_TAGGED, text):
        return match.span(2)
    if match := _last(_IN_JSON, text):
        return match.span(1)
    for label in _LABELS:
        if match := _last(label, text):
            end = _LABELLED_END.search(text, match.end(), match.end() + _LONGEST_QUESTION)
            stop = end.start() if end else len(text)
            # Where the message goes on to end in a question, the label belonged to a passage.
            if stop - match.end() <= _LONGEST_QUESTION and not ("\n" in text[stop:] and text.rstrip().endswith("?")):
                return match.end(), stop
    return None


def _unmarked(text: str) -> tuple[int, int] | None:
    end = len(text.rstrip())
    first = len(text) - len(text.lstrip())
    if text.endswith("?", 0, end):
        span = _sentence(text, end)
    elif _OPENER.match(text, first) and (stop := re.search(r"\?|\n", text[: first + _LONGEST_QUESTION][first:])):
        span = first, first + stop.end()
    elif (mark := text.rfind("?", max(end - _TRAILER, 0))) >= 0:
        span = _sentence(text, mark + 1)
    else:
        span = _sentence(text, end)
        if span and not _OPENER.match(text, span[0]):
            return None
    if span is None:
        return None
    set_apart = "\n" in text[max(span[0] - 2, 0) : span[1] + 2]
    return span if end - (span[1] - span[0]) >= (_SET_APART if set_apart else _BARE) else None


def _sentence(text: str, stop: int) -> tuple[int, int] | None:
    start = max(stop - _LONGEST_QUESTION, 0)
    match = _last(_SENTENCE_BREAK, text[start : stop - 1])
    return (start + match.end(), stop) if match else None
