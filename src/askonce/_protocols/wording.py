"""Prompts whose requests each have a scope of their own, because they plainly set a task on the message's wording.

Stored scopes depend on this pattern, so it must not change. `_request/material.py` finds such tasks from the answer.
"""

import re
from functools import lru_cache

_EDGE = 600  # characters at each end of a prompt that state its task; passages lie between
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
