"""The exact layer: one spelling for questions that differ only in form.

Two questions that normalize alike share an answer with no further check, so whatever might carry meaning is kept.
"""

import re
import unicodedata

from askonce._match.invisible import lost_in_normalizing
from askonce._match.wordlists import word_lists

VERSION = 2
"""An entry's id is a digest of `normalize`'s result, so any change to a result orphans stored entries and reports.

Version 2 differs from 1 only in keeping invisible characters. A test pins each version's results.
"""

_WORDS = word_lists("askonce._match", "normalize.toml")
TECHNOLOGIES = _WORDS["technologies"]
_CODE_WORDS = TECHNOLOGIES | _WORDS["code_words"]
CAPITONYMS = _WORDS["capitonyms"]
_SHORT_WORDS = _WORDS["short_words"]
_BEFORE_LETTER = _WORDS["before_letter"]
_SHOUTED = _WORDS["shouted"]
_LETTER_TASKS = _WORDS["letter_tasks"]
_WORD_TASKS = _WORDS["word_tasks"]
_TASK_HINTS = _WORDS["task_hints"]
_POLITE = _WORDS["polite"]
_INTRODUCERS = _WORDS["introducers"]

_SAME_CHARACTER = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width ASCII
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **dict.fromkeys(map(ord, "‘’ʼ"), "'"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
    **dict.fromkeys(map(ord, "\u00a0\u202f\u3000"), " "),
    ord("…"): "...",
}


_TASK = re.compile(
    r"(?P<letters>^(?:please )?(?:reverse|encode|decode|hash|repeat|type|print|say)\b(?! (?:a|an|my)\b)"
    r"|\b(?:upper|lower|title)[ -]case\b)"
    r"|\b(?:do (?:i|you) say|to say|the word|word for)\b"
    r"|\bis \S+ an? (?:real |valid |proper |english )?word\b(?! doc| file)"
    r"|\b(?:in|into) (?:french|spanish|german|italian|portuguese|dutch|russian|chinese|japanese|korean|arabic|hindi"
    r"|english|latin)\W{0,3}$"
)

_AUXILIARY = r"(?:can|could|do|does|did|is|are|am|was|were|will|would|should|may|has|have)"
_OPENER = (
    r"(?:(?:how|what|whats|why|when|where|which|who|i|im|my|we|please|pls|plz|tell|explain|quick|just|sorry)\b"
    rf"|{_AUXILIARY} (?:i|you|u|we|it|there|my|your|the|this)\b)"
)
_PLEASANTRY = (
    r"(?:(?:hi|hello|hey|hiya|howdy|greetings|good (?:morning|afternoon|evening))(?: (?:there|team|all|guys|folks))?"
    r"|(?:(?:i have|i've got|just) a )?(?:quick )?question|excuse me|sorry to bother you|sorry|um+|uh+|ok|okay|so"
    r"|btw|by the way|just wondering|just curious|out of curiosity|please|pls|plz)"
)
_GREETING = re.compile(
    rf"{_PLEASANTRY}(?:\s{{0,9}}[,!.:;–—-]{{1,5}}\s{{0,9}}(?={_OPENER}|{_AUXILIARY} )|\s{{1,9}}(?={_OPENER}))"
    r"|(?:please|pls|plz|kindly),? (?=[a-z]+ \w)(?!(?:is|in|or|and|vs|versus|means|meaning|by|as)\b)",
    re.IGNORECASE,
)
_THANKS = re.compile(
    r"(?:(?<=[,.?!\n])\s{0,9}(?:(?:many )?thanks|thank you|cheers|thx|ty|tia)"
    r"(?: (?:a lot|so much|very much|in advance))?|,?\s{1,9}(?:please|pls|plz|thanks|thx))[\s.!?]{0,9}\Z",
    re.IGNORECASE,
)

_BARE_WORD = re.compile(r"[a-z][a-z0-9'+#-]*")
_CODE = re.compile(r"[={}\[\]<>|\\]|\w\(|::")
_VERBATIM = re.compile(r"""(`[^`]*`|"[^"]*"|(?<!\w)'[^']{0,200}'(?!\w)|:\s.*)""", re.DOTALL)
_QUOTING = re.compile(r"""[`":]|(?<!\w)'""")
# Entry ids depend on how this module splits words, so it does not use `tokens.py`.
_CAPITALISED = re.compile(r"[(¿¡]?([^\W\d_]+(?:['-][^\W\d_]+)*)[,;:.?!)]*")
_END_MARKS = "?!.。؟। "


def normalize(text: str) -> str:
    """`text` without differences of Unicode form, spacing, ordinary case, end punctuation, greetings and thanks."""
    if lost_in_normalizing(text):
        return text
    plain = text if text.isascii() else unicodedata.normalize("NFC", text.translate(_SAME_CHARACTER))
    lower = plain.lower().strip()
    words = set(_BARE_WORD.findall(lower))
    task = text_task(lower, words)
    if task == "letters":
        return plain.strip() or text
    body = plain.strip() if task else _without_pleasantries(plain.strip(), words)
    if "\n" in body and (body.count("\n") > 1 or ":" in body or "  " in body or "\n\t" in body or _CODE.search(body)):
        # Code, a table or a list: the layout is the content, down to the first line's indentation.
        return (plain.rstrip().lstrip("\r\n") if len(body) == len(plain.strip()) else body).replace("\r\n", "\n")

    parts = _VERBATIM.split(body) if _QUOTING.search(body) else [body]
    prose = " ".join(parts[::2])
    code = bool(_CODE.search(prose))
    technical = code or not words.isdisjoint(_CODE_WORDS)
    if len(parts) == 1:
        normalized = " ".join(_lower(body.split(), technical, code))
    else:
        for index in range(0, len(parts), 2):
            spaced = " ".join(_lower(f"{'_' if index else ''}{parts[index]}_".split(), technical, code))
            parts[index] = spaced[bool(index) : -1]
        normalized = "".join(parts)
    return _without_end_marks(normalized, technical).lstrip("¿¡") or body or text


def text_task(lower: str, words: set[str]) -> str | None:
    """`letters` or `words` when the wording itself is the subject, as in proofreading or translation."""
    if not words.isdisjoint(_LETTER_TASKS):
        return "letters"
    if not words.isdisjoint(_TASK_HINTS) and (match := _TASK.search(lower)):
        return match.lastgroup or "words"
    return None if words.isdisjoint(_WORD_TASKS) else "words"


def _without_pleasantries(text: str, words: set[str]) -> str:
    for _ in range(4):
        if not (greeting := _GREETING.match(text)):
            break
        text = text[greeting.end() :]
    for _ in range(0 if words.isdisjoint(_POLITE) else 2):
        if not (thanks := _THANKS.search(text, max(len(text) - 60, 0))):
            break
        before = text[: thanks.start()].rstrip(", \t\r\n")
        last = before.lower().rsplit(None, 2)
        if len(last) < 3 or last[-1] in _INTRODUCERS or last[-1] in _POLITE or ": " in before:
            break
        text = before
    return text


def _lower(words: list[str], technical: bool, code: bool) -> list[str]:
    cased = [index for index, word in enumerate(words) if not word.islower()]
    # In SHOUTING or Title Case a capital says nothing.
    uniform = len(cased) == len(words) > 2 and not code and not _SHOUTED.isdisjoint(map(str.upper, words))
    uncased = set(words) if cased else ()
    for index in cased:
        if not (match := _CAPITALISED.fullmatch(words[index])):
            continue
        word = match[1]
        lower = word.lower()
        opens = index == 0 or words[index - 1][-1] in ".?!"
        if uniform:
            ordinary = (word.isupper() or word[1:].islower()) and (word != "US" or words[index - 1] != "the")
        elif len(word) == 1:
            ordinary = not code and (
                (word == "A" and opens) or (word == "I" and (opens or words[index - 1] not in _BEFORE_LETTER))
            )
        elif not word[1:].islower():
            ordinary = False
        elif len(word) == 2:
            ordinary = lower in _SHORT_WORDS and (opens or not code)
        elif lower in CAPITONYMS:
            ordinary = opens and lower in ("may", "go", "mark")
        elif opens:
            ordinary = not code or word.upper() in _SHOUTED
        else:  # beside its own lower case, or in a question about code, a capital may be the whole point
            ordinary = lower in TECHNOLOGIES or not (technical or lower in uncased)
        if ordinary:
            words[index] = words[index].lower()
    return words


def _without_end_marks(text: str, technical: bool) -> str:
    head = text.rstrip(_END_MARKS)
    marks = text[len(head) :]
    if not marks or not head:
        return text
    last = head.rpartition(" ")[2]
    if marks[0] == " ":  # "git add ." and "what is ??"
        meant = last in _INTRODUCERS or (technical and marks != " ?")
    elif marks[0] == "!":  # "5!", "n!" and "println!"
        meant = technical or not last[-2:].isalpha() or len(last) == 1
    else:  # "$?" and "a*?"
        return text if head[-1] in "$*\\/^|&=<([{" or (technical and marks[:2] in ("??", "?.")) else head
    if not meant:
        return head
    return text[:-1].rstrip() if marks[-1] == "?" and marks.strip(" ?") else text
