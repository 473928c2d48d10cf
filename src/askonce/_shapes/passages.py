"""Finds retrieved passages in a prompt or a tool's result, as frameworks and hand-written templates set them out.

The text around them is the frame, which stays scope word for word. So does a passage that is `fixed`.
"""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from askonce._match.invisible import has_invisible
from askonce._shapes.words import LISTS, phrases, words

SLOT = "\0passages\0"
"""Stands in the frame for a run of passages."""
MAX_TEXT = 200_000  # characters that are searched

_FEWEST_WORDS = 4
_LINE_WORDS = 8  # from which a sentence on a line of its own may be a whole passage
_LONGEST_BLOCK = 2_000  # characters of headings, lists and tables through which prose is looked for
_MAX_LISTS = 8  # brackets at which a list is looked for

_ONE = r"(?:document|doc|passage|source|chunk|excerpt|snippet|article|result|search[ _-]?result|reference|extract)"
_MANY = rf"(?:{_ONE}s|context|knowledge(?:[ _-]base)?|information)"
_ELEMENT = re.compile(rf"<({_ONE})(\s[^<>]{{0,400}})?>", re.I)
_SECTION = re.compile(rf"<((?:(?:retrieved|relevant)[_-])?{_MANY})>", re.I)
_ITEM = re.compile(r"<(item)(\s[^<>]{0,400})?>")
_RUN = re.compile(rf"{SLOT}(?:\s*{SLOT})+")
_LIST = re.compile(r"""\[\s*(?:[{"']|Document\()""")
_ANNOUNCES = re.compile(
    rf"(?:^[#*=\[ \t-]{{0,9}}(?:(?:retrieved|relevant|help|support|reference|source|help cent(?:er|re)) ){{0,2}}"
    rf"{_MANY}[*=\] \t-]{{0,9}}(?::\**|\r?$)"
    rf"|\b(?:following|these|below|retrieved|relevant|provided|given|here (?:is|are)|use|using|from|based on)\b"
    rf"[^\n.:]{{0,50}}?\b{_MANY}\b[^\n]{{0,400}}?(?::|\r?$)"
    rf"|\b{_MANY} (?:is |are )?below\b[^\n]{{0,200}}|(?<=[.!?] ){_MANY}:)",
    re.I | re.M,
)
_NAMES_LIST = re.compile(rf"\b{_MANY}\b[^\n]{{0,200}}[\s=-]{{0,99}}(?:```\w*\s*)?\Z", re.I)
_NUMBERED = re.compile(
    rf"^[#*= \t-]{{0,9}}(?:\[(?:{_ONE} ?)?(\d{{1,3}})\]|(?:{_ONE}|context) ?[#\[]?(\d{{1,3}})\]?(?=[:.)*( ]|\r?$))"
    r"[:.)*= \t-]{0,9}",
    re.I | re.M,
)
_BULLET = re.compile(r"[ \t]*(?:[-*•]|\(?(\d{1,3})[.)])[ \t]+")
_RULE = re.compile(r"""^[ \t]*(?:[-=*_#~]{3,}|\"{3}|```)[ \t]*\r?$""", re.M)
# What a chunk may open with. The first chunk's kind marks the others.
_HEADS = (
    _NUMBERED,
    re.compile(r"^[ \t]*(file_path|file_name|filename|page_label|source|title|url): ", re.I | re.M),
    re.compile(r"^[ \t]*(#) ", re.M),
)
_FENCE = re.compile(r"^[-=]{5,}$", re.M)
_SENTENCE_END = re.compile(r"""[.!?。！？]["')\]*]*\s*\Z""")
_NEW_SECTION = re.compile(
    r"^[#*\[< \t]{0,9}(?:(?:user |customer )?(?:question|query)|instructions?|rules|guidelines|task|examples?"
    r"|(?:chat |conversation )?history|conversation|(?:user|customer) (?:profile|details|info\w*|data))"
    r"[*\]> \t]{0,9}(?::[* \t]*)?\r?$|^[#* \t]{0,9}(?:\w+ )?(?:answer|response|assistant|a)[*:]{1,3}\s{0,9}\Z",
    re.I | re.M,
)
_POSITION = re.compile(r"""\s(?:index|id|n|number|rank)=["']?(\d{1,3})["']?(?![\w.-])""", re.I)
_SCORE = re.compile(
    r"""[ ,(\[]{0,3}["']?\b(?:(?:relevance|similarity)[ _])?(?:score|similarity|distance|relevance)["']?"""
    r"""\s?[:=]\s?["']?-?\d{1,2}\.\d++(?! ?(?-i:[a-z%])|/)["')\]]?""",
    re.I,
)
_SCORE_TAG = re.compile(r"<((?:relevance_)?score|similarity|distance)>(-?\d{1,2}\.\d{1,30})</\1>")
_METADATA = re.compile(r"^[ \t]*(?:date|time|name|language|title|source)[ \t]*:", re.I | re.M)


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    label: str = ""  # the number that the prompt gives it
    fixed: bool = False  # it may be an instruction or the asker's own record, so it is scope
    scores: str = field(default="", compare=False)  # what the retriever added, which varies with the query


def passage(text: str, label: str = "", scores: str = "") -> Passage:
    bare = _SCORE.sub("", text).strip()
    if not _is_reference(bare):
        return Passage(text.strip(), label, fixed=True)
    return Passage(bare, label, scores=" ".join([*filter(None, [scores]), *_SCORE.findall(text)]))


def _is_reference(text: str) -> bool:
    """Whether it reads like an article, which any asker's search might have found."""
    said = words(text)
    if len(said) < _FEWEST_WORDS or has_invisible(text) or "\0" in text:
        return False
    if len(said) < _LINE_WORDS and not _SENTENCE_END.search(text):
        return False
    # An article's own date and name stand above its text.
    head, _, last = text.rpartition("\n")
    found = phrases(words(f"{_METADATA.sub('', head)}\n{last}" if len(words(last)) >= _LINE_WORDS else text))
    return not (said[0] in LISTS["orders"] or found & LISTS["instructs"] or found & LISTS["personal"])


def find_passages(text: str, *, in_question: bool = False) -> tuple[str, list[Passage]]:
    """The frame and the passages. Beside a question, lines such as `---` are enough to mark them."""
    if len(text) <= MAX_TEXT and SLOT not in text:
        for find in (_elements, _items, _listed, _section, _fenced, _announced, _ruled if in_question else None):
            frame, found = find(text) if find else (text, [])
            if not all(each.fixed for each in found):
                return _RUN.sub(SLOT, frame), found
    return text, []


def tagged_passages(text: str) -> list[Passage]:
    """Those in tags such as `<document>`, even if all are fixed."""
    return _elements(text)[1]


def read_result(text: str) -> list[Passage]:
    """A tool's result, all of which is passages. Data that is no list of texts is one fixed passage."""
    if len(text) > MAX_TEXT:
        return [Passage(text, fixed=True)]
    if text.lstrip().startswith(("{", "[")) and not _NUMBERED.match(text):
        value, end = _literal(text.strip(), 0)
        if end == len(text.strip()):
            return read_value(value)
    frame, found = _elements(text)
    if found:
        return [*found, Passage(_RUN.sub(SLOT, frame), fixed=True)]
    rest, found = _chunks(text, closed=True)
    return [*found, Passage(rest, fixed=True)] if rest.strip() or not found else found


def read_value(value: Any) -> list[Passage]:
    """The same for a JSON value: a list of results, or an object that holds one."""
    if isinstance(value, str):
        return read_result(value)
    if isinstance(value, list) and value:
        return [read_item(item) for item in value]
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, list) and not all(each.fixed for each in map(read_item, inner)):
                rest = {name: other for name, other in value.items() if name not in (key, *LISTS["query_fields"])}
                return [*map(read_item, inner), Passage(_dump([key, rest]), fixed=True)]
    return [read_item(value)]


def read_item(item: Any) -> Passage:
    """One passage: a text, or an object with a text and its metadata."""
    if isinstance(item, str):
        return passage(item)
    texts = [value for key, value in _fields(item) if isinstance(value, str) and _is_text(key, value)]
    if not texts or not isinstance(item, dict):
        return Passage(_dump(item), fixed=True)
    # One field to a line, as a prompt would have them, with the text last.
    ranking = [(key, value) for key, value in _fields(item) if key in LISTS["ranking"] and type(value) in (int, float)]
    fields = [(key, value) for key, value in _fields(item) if (key, value) not in ranking and value not in texts]
    lines = [f"{key}: {value}" for key, value in sorted(fields, key=lambda each: each[0])]
    label = next((str(item[key]) for key in ("index", "rank", "position") if key in item), "")
    scores = " ".join(str(value) for _, value in ranking if str(value) != label)
    return passage("\n".join([*lines, *texts]), label, scores)


def read_document(part: dict[str, Any]) -> Passage | None:
    """A document block of plain text, in Anthropic's, Bedrock's or LangChain's spelling."""
    block = part.get("document") or part.get("searchResult") or part
    if block is part and part.get("type") not in ("document", "search_result", "text-plain"):
        return None
    source = block["source"] if isinstance(block.get("source"), dict) else {}
    body = source.get("data") if source.get("type") == "text" else source.get("text") or block.get("text")
    pieces = [{"text": body}] if body else source.get("content") or block.get("content")
    pieces = [{"text": pieces}] if isinstance(pieces, str) else pieces
    if not pieces or not all(isinstance(piece.get("text"), str) for piece in pieces):
        return None
    labels = [f"{name}: {value}" for name, value in sorted(block.items()) if name not in ("content", "text")]
    labels = [label for label in labels if not (source and label.startswith("source: "))]
    return passage("\n".join([*labels, *(piece["text"] for piece in pieces)]))


def _is_text(key: str, value: str) -> bool:
    return key in LISTS["text_fields"] or (_is_long(value) and _is_whole(value))


def _fields(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _fields(inner, str(name))
    else:
        yield key, value


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _elements(text: str, element: re.Pattern[str] = _ELEMENT) -> tuple[str, list[Passage]]:
    """`<document index="1">…</document>`, one after another."""
    frame, found, at = [], [], 0
    while (tag := element.search(text, at)) and (end := text.find(f"</{tag[1]}>", tag.end())) >= 0:
        attributes = tag[2] or ""
        position = _POSITION.search(attributes)
        inner = _SCORE_TAG.sub(r"\1: \2", text[tag.end() : end])
        body = f"{_POSITION.sub('', attributes, 1)}\n{inner.strip()}"
        found.append(passage(body, position[1] if position else ""))
        frame += [text[at : tag.start()], SLOT]
        at = end + len(tag[1]) + 3
    return "".join([*frame, text[at:]]), found


def _items(text: str) -> tuple[str, list[Passage]]:
    """`<item>` may hold anything, so the words before it must say what."""
    first = _ITEM.search(text)
    return _elements(text, _ITEM) if first and _is_named(text, first.start()) else (text, [])


def _is_named(text: str, start: int) -> bool:
    return bool(_NAMES_LIST.search(text[max(start - 300, 0) : start]))


def _listed(text: str) -> tuple[str, list[Passage]]:
    """A JSON list, or a Python list as a template prints it."""
    for _, start in zip(range(_MAX_LISTS), _LIST.finditer(text), strict=False):
        value, end = _literal(text, start.start())
        named = _is_named(text, start.start())
        if isinstance(value, list) and (named or all(isinstance(item, dict) and "role" not in item for item in value)):
            found = [read_item(item) for item in value]
            if not all(each.fixed for each in found):
                return f"{text[: start.start()]}{SLOT}{text[end:]}", found
    return text, []


def _literal(text: str, start: int) -> tuple[Any, int]:
    """The value that begins there and where it ends, or (None, 0)."""
    try:
        return json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError):
        line = text[start:].partition("\n")[0]
    end = line.rfind("]" if line.startswith("[") else "}") + 1
    try:
        return json.loads(json.dumps(_evaluate(ast.parse(line[:end], mode="eval").body))), start + end
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None, 0


def _evaluate(node: ast.expr) -> Any:
    """As `literal_eval`, which runs no code, but it reads `Document(page_content=…)` as an object."""
    if isinstance(node, ast.List):
        return [_evaluate(item) for item in node.elts]
    if isinstance(node, ast.Call) and not node.args:
        return {str(keyword.arg): _evaluate(keyword.value) for keyword in node.keywords}
    return ast.literal_eval(node)


def _section(text: str) -> tuple[str, list[Passage]]:
    """Blocks between `<context>` and `</context>`. A prompt may mention the tag before it uses it."""
    tag = _SECTION.search(text)
    end = text.rfind(f"</{tag[1]}>") if tag else -1
    if tag is None or (start := text.rfind(tag[0], 0, max(end, 0))) < 0:
        return text, []
    return _framed(text, start + len(tag[0]), end, closed=True)


def _fenced(text: str) -> tuple[str, list[Passage]]:
    """Chunks with heads between two long rules, as LlamaIndex sets them out. An example may come before them."""
    rule = _FENCE.search(text)
    if rule is None or not _is_named(text, rule.start()) or not _heads(text[rule.end() :]):
        return text, []
    fences = [each for each in _FENCE.finditer(text, rule.end()) if each[0] == rule[0]]
    if len(fences) != 1 or _heads(text[fences[0].end() :]):
        return text, []  # the rules stand between the chunks
    return _framed(text, rule.end(), fences[0].start(), closed=True)


def _announced(text: str) -> tuple[str, list[Passage]]:
    """Numbered blocks, or those after words such as "Context:" or "Use the following documents"."""
    numbered = _NUMBERED.search(text)
    leads = list(_ANNOUNCES.finditer(text, 0, numbered.start() if numbered else len(text)))
    # A label is surer than a sentence, which may stand among other instructions.
    lead = next((each for each in leads if each[0].rstrip("* \r").endswith(":") or _is_label(each)), None)
    lead = lead or next(iter(leads), None)
    if numbered and (lead is None or int(numbered[1] or numbered[2]) <= 1):
        start = numbered.start()
    elif lead:
        start = lead.end()
    else:
        return text, []
    section = _NEW_SECTION.search(text, start)
    return _framed(text, start, section.start() if section else len(text))


def _is_label(lead: re.Match[str]) -> bool:
    return len(lead[0]) < 30 and not lead.string[: lead.start()].rpartition("\n")[2].strip()


def _ruled(text: str) -> tuple[str, list[Passage]]:
    return _framed(text, 0, len(text)) if _RULE.search(text) else (text, [])


def _framed(text: str, start: int, end: int, *, closed: bool = False) -> tuple[str, list[Passage]]:
    rest, found = _chunks(text[start:end], closed=closed)
    return f"{text[:start]}{SLOT}{rest}{text[end:]}", found


def _heads(text: str) -> list[int]:
    """Where each chunk begins, if the text opens with a head: "[1]", "file_path: …" or "# Title"."""
    for head in _HEADS:
        found = list(head.finditer(text))
        if found and not text[: found[0].start()].strip():
            return [each.start() for each in found if head is _NUMBERED or each[1] == found[0][1]]
    return []


def _chunks(text: str, *, closed: bool) -> tuple[str, list[Passage]]:
    """As `_blocks`, but from one head to the next is one passage, with all its paragraphs, lists and tables.

    Unless the text is `closed`, by a tag, a rule or a result's end, the prompt may go on after the last chunk.
    """
    starts = _heads(text)
    # A lone title may stand over several chunks.
    if len(starts) < (1 if closed and not text.lstrip().startswith("#") else 2):
        return _blocks(text)
    chunks = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    rest, after = "", list[Passage]()
    if not closed:
        end = _end_of_article(chunks[-1])
        chunks[-1], (rest, after) = chunks[-1][:end], _blocks(chunks[-1][end:])
    return rest, [*(_chunk(each) for each in chunks if each), *after]


def _end_of_article(chunk: str) -> int:
    """Before the first rule, or the first block that does not read like an article."""
    rule = _RULE.search(chunk)
    end = 0
    for gap in re.finditer(r"\n\s*\n|\Z", chunk[: rule.start()] if rule else chunk):
        rest, found = _blocks(chunk[end : gap.end()])
        if any(each.fixed for each in found) or gap.end() - end > _LONGEST_BLOCK:
            break
        if not rest:
            end = gap.end()
    return end


def _chunk(text: str) -> Passage:
    label = ""
    if marker := _NUMBERED.search(text):
        above = text[: marker.start()]
        if all(": " in line for line in above.split("\n") if line.strip()):  # nothing but metadata
            label, text = marker[1] or marker[2], above + text[marker.end() :]
    return passage("\n".join(filter(None, map(str.strip, _RULE.sub("", text).split("\n")))), label)


def _blocks(text: str) -> tuple[str, list[Passage]]:
    """What is left over at the end, and the blocks. A heading or a line of metadata goes with the text below it."""
    found: list[Passage] = []
    held: list[str] = []
    label, in_block = "", False
    lines = _RULE.sub("", text).split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        marker = _NUMBERED.match(line)
        if marker is None and not in_block and (bullet := _BULLET.match(line)) and _is_whole(line):
            marker = bullet
        if marker:
            label, line = next(filter(None, marker.groups()), ""), line[marker.end() :]
        if not line.strip():
            continue
        held.append(line.strip())
        in_block = not marker or bool(_NUMBERED.match(marker[0]))
        closes = not following.strip() or _NUMBERED.match(following)
        if (closes and _has_prose(held)) or (
            _is_whole(line) and _is_whole(following) and _stand_apart(held, following)
        ):
            found.append(passage("\n".join(held), label))
            held, in_block = [], False
    return "\n".join(held), found


def _has_prose(lines: list[str]) -> bool:
    last = lines[-1]
    return not last.startswith("#") and not last.endswith(":") and bool(_SENTENCE_END.search(last) or _is_long(last))


def _is_long(line: str) -> bool:
    return len(line.split()) >= _LINE_WORDS + 4


def _is_whole(line: str) -> bool:
    return len(line.split()) >= _FEWEST_WORDS + 1 and bool(_SENTENCE_END.search(line))


def _stand_apart(held: list[str], following: str) -> bool:
    """Lines are passages of their own only where no heading stands over them, which each would lose."""
    return len(held) == 1 and not following.lstrip()[:1].islower()
