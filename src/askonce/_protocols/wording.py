"""Tells when a message is the model's material rather than a question to it.

Two messages can mean the same and still have different translations, or differ in just the name that the model was
asked to pick out. Such answers look alike to the judge, so traffic would not correct a wrong match.
"""

import re
from functools import lru_cache

import orjson

from askonce._protocols.jsonvalue import leaves

_PROSE_WORDS = 8
_EDGE = 600  # characters at each end of a prompt that state its task; passages lie between
_WORD = re.compile(r"\w+")
_TASK = re.compile(
    r"""(?: ^\W{0,9} | [.:,!]\s | \b(?:please|and|will|must|should|only|always|is\sto|that|who|you)\s )
        (?: (?:translate|proofread|transliterate|transcribe|anonymi[sz]e|redact)s?\b
            (?!(?:\s(?!and\b)\w+){0,4}\s(?:your|the)\s(?:answer|response|repl))
          | (?:rewrite|rephrase|reword|paraphrase|repeat|echo|correct|edit|polish|convert|extract|count)s?
            \s(?:[\w'’-]+\s){0,5}(?:text|message|input|sentence|question|query|word|whatever|everything)s?\b
          | (?:fix|correct|check|improve)(?:e?s)?\s(?:[\w'’]+\s){0,3}(?:grammar|spelling|punctuation|typos)\b
          | make\s(?:it|this|that|the\s\w+|their\s\w+)\s(?:sound|read|more\s(?:polite|formal|casual|professional))\b )
      | \b(?:the\ssame\s(?:sentence|text|message|question)|(?:say|put)\s(?:it|this))\s(?:back\s)?in(?:to)?\s
      | \b(?:you\sare|you['’]re|act\sas)\san?\s(?:[\w-]+\s){0,5}
        (?:translator|translation|proofreader|copy.?editor|(?:grammar|spell(?:ing)?).?checker)\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def works_on_wording(prompt: str) -> bool:
    """Whether a prompt has the model translate, correct or rewrite what it is sent."""
    return _sets_task(prompt if len(prompt) < 2 * _EDGE else f"{prompt[:_EDGE]}\n{prompt[-_EDGE:]}")


@lru_cache(1024)  # an application sends the same few prompts, and the search is most of a request's planning
def _sets_task(text: str) -> bool:
    return _TASK.search(text) is not None


def extracts(text: str, question: str) -> bool:
    """Whether `text` is JSON that holds no prose, or holds a value taken from the question."""
    bare = text.strip().removeprefix("```json").strip("`").strip()
    if not bare.startswith(("{", "[")):
        return False
    try:
        found = [value for _, value in leaves(orjson.loads(bare)) if not isinstance(value, bool | None)]
    except orjson.JSONDecodeError:
        return False
    values = [_WORD.findall(str(value).casefold()) for value in found]
    asked = set(_WORD.findall(question.casefold()))
    return all(len(words) < _PROSE_WORDS for words in values) or any(
        words and asked.issuperset(words) for words in values
    )
