"""Finds the question in a message that also carries retrieved passages or a template.

All but the question joins the scope, word for word. So a wrong split can lose a hit, and cannot make one.
"""

import re

_BARE = 200  # characters around a question that make a passage when nothing marks one
_SET_APART = 100  # the same, when a line break lies between them
_LONGEST_QUESTION = 600
_TRAILER = 400  # instructions after a question

_NAME = r"(?:(?:user|customer|current|new|my|the|follow[ -]?up)(?:'s)?[ _-]?)?(?:question|query)"
_TAGGED = re.compile(
    rf"<({_NAME}|user[_-]?(?:input|message))>\s{{0,40}}(?P<question>[^<]{{1,{_LONGEST_QUESTION}}})</\1>", re.I
)
_IN_JSON = re.compile(rf'"{_NAME}": ?"(?P<question>[^"\\]{{1,{_LONGEST_QUESTION}}})"', re.I)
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
_ANSWERED = re.compile(r"\s{0,9}[#* ]{0,6}(?:answer|a|assistant|ai)\*{0,2}:\*{0,2}\s{0,9}\w", re.I)
_SENTENCE_BREAK = re.compile(r"(?:[.!?:][\"')\]]?\s|\n|</\w{1,30}>|\"\"\"|```)\s{0,40}")
_OPENER = r"(?:how|what|whats|why|when|where|which|who|can|could|do|does|is|are|will|should)\b"
_REQUEST = r"(?:tell me|explain|summari[sz]e|describe|list)\b"
_QUESTION = re.compile(rf"[^\n?]*\?+|{_OPENER}[^\n.?]*|{_REQUEST}[^\n?]*", re.I)
_FIRST_QUESTION = re.compile(rf"\s*((?={_OPENER}|{_REQUEST})[^\n?]*[^\s?]\?*)", re.I)
_WORDS = re.compile(rf"\s*+([^\W_][\w ,.!?'’$%-]{{0,{_BARE}}}+)\r?$", re.M)
# Under such an instruction the "question" is material, and a rewording of it has another answer.
_ABOUT_WORDING = re.compile(
    r"\b(?:translate|proofread|rewrite|rephrase|reword|paraphrase|grammar|spelling|punctuation|verbatim"
    r"|count the (?:words|letters|characters))\b",
    re.I,
)


def split_passages(text: str) -> tuple[str, str]:
    """(everything but the question, the question), or ("", text) for a message that is only a question."""
    if len(text) < _BARE and "\n" not in text and ":" not in text and "<" not in text:
        return "", text
    return _split(text, _marked(text) or _unmarked(text))


def split_lines(text: str) -> tuple[str, str]:
    """The same for a message in which no question was found: a short line at one end is all that may be reworded."""
    return _split(text, _end_line(text))


def _end_line(text: str) -> tuple[int, int] | None:
    if len(text) <= _SET_APART or "\n" not in text:
        return None
    starts = 0, text.rstrip().rfind("\n") + 1
    ends = [line.span(1) for start in starts if (line := _WORDS.match(text, start))]
    span = min(ends, key=lambda span: span[1] - span[0], default=None)
    return span if span and len(text) - (span[1] - span[0]) >= _SET_APART else None


def _split(text: str, span: tuple[int, int] | None) -> tuple[str, str]:
    if span is None:
        return "", text
    question = text[span[0] : span[1]].rstrip()
    before, after = text[: span[0]], text[span[0] + len(question) :]
    instructions = f"{before[:200]} {before[-200:]} {after[:200]} {after[-200:]}"
    # A lone label, as in "Quick question: ...", is no template.
    if not question or len(before.strip()) + len(after.strip()) < 24 or _ABOUT_WORDING.search(instructions):
        return "", text
    return f"{before}\n{after}\n@{len(before)}", question


def _marked(text: str) -> tuple[int, int] | None:
    """The last tag or label wins: earlier ones are examples, or part of a passage."""
    for pattern in (_TAGGED, _IN_JSON):
        if matches := list(pattern.finditer(text)):
            return matches[-1].span("question")
    for label in _LABELS:
        for match in reversed(list(label.finditer(text))):
            end = _LABELLED_END.search(text, match.end(), match.end() + _LONGEST_QUESTION)
            stop = end.start() if end else len(text)
            # A question that has its answer belongs to a passage.
            if stop - match.end() <= _LONGEST_QUESTION and not _ANSWERED.match(text, stop):
                return match.end(), stop
    return None


def _unmarked(text: str) -> tuple[int, int] | None:
    """A question at the end, at the beginning, or before some closing instructions. One on its own line is best."""
    end = len(text.rstrip())
    tail = max(end - _LONGEST_QUESTION - _TRAILER, 0)
    breaks = list(_SENTENCE_BREAK.finditer(text, tail, end))
    stops = [match.start() + len(match[0].rstrip()) for match in breaks[1:]]
    sentences = [(match.end(), stop) for match, stop in zip(breaks, [*stops, end], strict=False)]
    spans = [span for span in reversed(sentences) if _QUESTION.fullmatch(text, *span) and span[1] >= end - _TRAILER]
    if first := _FIRST_QUESTION.match(text, 0, _LONGEST_QUESTION):
        spans.insert(1 if spans and spans[0][1] == end else 0, first.span(1))
    if not spans:
        return None

    def set_apart(span: tuple[int, int]) -> bool:
        return "\n" in text[max(span[0] - 1, 0) : span[0]] or (span[0] == 0 and "\n" in text[span[1] : span[1] + 2])

    span = next(filter(set_apart, spans), spans[0])
    amid_line = span[0] and not set_apart(span) and text[span[1] : end].partition("\n")[0].strip()
    if amid_line and _end_line(text):
        return None  # that question is a passage's, and the request is in another form
    return span if end - (span[1] - span[0]) >= (_SET_APART if set_apart(span) else _BARE) else None
