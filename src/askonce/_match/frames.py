"""The many ways of framing one request, and what a question asks for once they are made alike."""

import re
from typing import NamedTuple

from askonce._match import grammar

_SUBJECT = r"(?:i|we|you|one|someone|people)"
_MEANS = r"(?:(?:best|right|proper|correct|recommended|good|usual|easiest|simplest|easy|simple)\ )?(?:ways?|steps|process|procedure|method)"
_OPENER = "so|hi|i|my|how|what|why|when|where|who|which|can|could|do|does|is|are|will|should|sorry|quick"
_TOOL = r"(?:command|syntax|code|function)"
_FRAMES = {
    "": rf"""(?:(?:can|could|would|will)\ (?:you|someone|anyone)\ )?
            (?:(?:tell|show|remind|teach)\ me|let\ me\ know|explain(?:\ to\ me)?|help\ me\ understand)
            (?=\ (?:how|what|why|when|where|who|which)\b)
        |(?:(?:do|would)\ you\ (?:happen\ to\ )?know|(?:does\ )?any(?:one|body)\ know|any\ idea|i\ wonder
            |(?:i\ (?:am|was)\ )?(?:wondering|curious)|(?:i\ )?(?:want|need|would\ like)\ to\ know
            |i\ (?:can\ not\ (?:figure|work)\ out|do\ not\ know|am\ not\ sure))
            (?=\ (?:how|what|why|when|where|who|which)\b)
        |^(?:(?:good\ )?(?:morning|afternoon|evening)(?=\ (?:how|what|where|can|do)\b)
            |(?:so|well|ok|okay|but|and|yes|yeah|oh|er|hi|hey|hello|hiya)(?:\ (?:there|all|guys))?(?=\ (?:{_OPENER})\b)
            |sorry(?:\ to\ (?:bother|trouble)\ you)?|(?:sorry\ )?(?:a\ )?(?:quick|silly|dumb|stupid|noob)\ (?:question|one|q)
            )(?:\ but)?
        |(?:(?<=what\ )|(?<=which\ ))(?:kinds?|types?|sorts?|forms)\ of|in\ fact|by\ any\ chance|at\ all|in\ general|on\ average|for\ me$|thank\ you$|thanks$""",
    "whether": r"""(?:(?:(?:can|could|would)\ you\ )?(?:tell\ me|let\ me\ know|confirm)|(?:do\ you|does\ anyone)\ know
        |i\ wonder|(?:i\ (?:am|was)\ )?wondering|(?:i\ )?(?:want|need|would\ like)\ to\ know)\ (?:if|whether)""",
    "how": rf"""how\ (?:(?:do|can|could|would|should|might|does)\ {_SUBJECT}(?:\ like)?|{_SUBJECT}\ (?:can|could|would)|to|2)
            (?:\ go\ about)?
        |(?:what\ (?:is|are)\ (?:the\ |a\ )?|^(?:the\ )?){_MEANS}\ (?:to|for|of)|^instructions\ (?:to|for)
        |what\ is\ (?:the|a)(?=\ \w+\ way\ to\b)
        |what\ is\ the\ {_TOOL}\ (?:to|for(?=\ \w+ing\b))|(?:what|which)\ command(?:\ do\ i\ use\ to)?
        |what\ steps\ (?:do|should)\ i\ (?:need\ to\ )?(?:take|follow)\ to
        |what\ (?:do|should|can)\ i\ (?:need\ to\ |have\ to\ )?do\ to
        |(?:(?:can|could)\ you\ )?(?:walk\ me\ through|help\ me(?:\ to)?)(?!\ how|$)
        |^i\ (?:want|need|would\ like|am\ trying)\ to(?!.*\ (?:what|where|when|why|who|which|can\ i|do\ i)\b(?<!how\ can\ i)(?<!how\ do\ i))""",
    "can i": r"""(?:is\ it|it\ is|would\ it\ be)\ (?:possible|ok|okay|alright|all\ right|fine)\ (?:for\ me\ )?(?:to|if\ i)
        |(?:am\ i|i\ am|are\ we|will\ i\ be)\ able\ to|is\ there\ (?:a|any)\ way\ (?:to|i\ can|for\ me\ to)""",
    "can i allowed": r"(?:am\ i|are\ we|are\ you|is\ it)\ (?:allowed|permitted)\ to",
    "must i": r"""(?:do|will)\ (?:i|we|you)\ (?:have|need)\ to|is\ it\ (?:necessary|required|mandatory|compulsory)\ to
        |am\ i\ (?:required|obliged)\ to""",
    "what is": r"""^(?:(?:can|could|would)\ you\ )?
        (?:tell\ me(?:\ about)?|explain(?:\ to\ me)?|define|describe|calculate)""",
    "what price": r"""how\ much(?=\ (?:is|are)\ (?!in\b|too\b|safe\b|left\b)|\ for\b|\ (?:\S+\ ){0,9}(?:costs?|charge)\b)
        |how\ expensive""",
    "what duration": r"""how\ long|how\ much\ time|how\ (?:quickly|soon)
        |how\ many\ (?:minutes|hours|days|weeks)(?=\ (?:\S+\ ){1,8}(?:take|last)\b|\ do\ i\ have\ to\b)""",
    "what frequency": r"how\ (?:often|frequently)",
    "what distance": r"how\ far(?!\ in\ advance|\ ahead)",
    "what age": r"how\ old",
    "what height": r"how\ (?:tall|high)",
    "what size": r"how\ (?:big|large)",
    "what weight": r"how\ heavy",
    "what amount": r"how\ (?:much|many)",
    "how early": r"how\ far\ (?:in\ advance|ahead)",
    "what is the weather": r"how\ is\ the\ weather",
    "what should i do": r"what\ (?:do\ i|to)\ do(?!\ to)",
    "what happens if": r"what\ if",
    "when": r"""(?:(?:at|in|on)\ )?(?:what|which)\ (?:time(?:\ of\ (?:the\ )?(?:day|year))?|point|year|months?|date)
        (?=\ (?:does|do|did|will|should|can|was|are|is(?!\ it$))\b)""",
    "why": r"""how\ come|what\ is\ the\ reason(?:\ (?:that|why|for))?|for\ what\ reason
        |what\ (?:causes|makes|is\ causing|(?:can|could)\ cause|(?:is|are)\ the\ causes?\ of)|^causes\ of""",
    "what is the best time": r"when\ is\ (?:the\ )?best(?:\ time)?|what\ is\ the\ best\ time\ of\ (?:the\ )?year",
    "formerly": r"used?\ to(?=\ be\b)",
    "not": r"no\ longer",
    "2 times": r"twice",
    "1 time": r"once(?=\ (?:a|per|daily|every)\b)",
}
_FRAME = re.compile("|".join(rf"(?<!\S)({pattern})(?!\S)" for pattern in _FRAMES.values()), re.VERBOSE)
_PLAIN = tuple(_FRAMES)
_FRAMED_WORDS = 200  # frames look ahead, so they are sought in this many words only

_KNOWING = frozenset("see know check tell find out ask choose control track".split())
_INVERTED = frozenset("i we you it there".split())
_TASKS = frozenset("write compose draft draw give suggest recommend summarize summarise translate plan book".split())
_ADDRESSED = frozenset("my me this these".split())
_MODALS = {
    **dict.fromkeys("can could may able possible allow allows allowed permit permits permitted".split(), "can"),
    **dict.fromkeys("should shall ought supposed meant recommended".split(), "should"),
    **dict.fromkeys("must need needs needed require requires required necessary mandatory compulsory".split(), "must"),
}


class Frame(NamedTuple):
    asks: frozenset[str]  # of how, why, when, where, who, what, whether and task; empty for keywords
    tense: str  # "past", "present" or "future"; "" where no auxiliary shows it
    modals: frozenset[str]  # of can, should and must


def reframe(words: list[str]) -> list[str]:
    """`words` with one wording for each frame: "what is the way to" and "how can I" both become "how"."""
    text = " ".join(words[:_FRAMED_WORDS])
    while (opening := _FRAME.match(text)) and opening.lastindex == 1:  # a frame may be anchored behind a preamble
        text = text[opening.end() + 1 :]
    plain = _FRAME.sub(lambda match: _PLAIN[(match.lastindex or 1) - 1], text).split()
    if plain[-1:] == ["for"] and "duration" in plain:
        plain[-1] = "lasts"
    if "versus" in plain and grammar.QUESTION_WORDS.keys().isdisjoint(plain):
        plain[:0] = "what", "difference"
    return plain + words[_FRAMED_WORDS:]


def frame(words: list[str]) -> Frame:
    """The frame of words that `reframe` has been through."""
    asks: set[str] = set()
    tense = previous = ""
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else ""
        if word in grammar.QUESTION_WORDS:
            # Otherwise it opens a clause: "safe when pregnant", "people who smoke".
            if at == 0 or word in ("how", "what", "why") or previous in _KNOWING or previous in grammar.PREPOSITIONS:
                asks.add(grammar.QUESTION_WORDS[word])
            elif not following or (following in grammar.AUXILIARIES and "whether" not in asks):
                asks.add(grammar.QUESTION_WORDS[word])
        elif word == "whether" and at == 0:
            asks.add(word)
        elif word in grammar.AUXILIARIES and not _month(word, words):
            if not asks and (at == 0 or following in _INVERTED):
                asks.add("whether")
            if asks and not tense:
                tense = _tense(word, words[at + 1 :])
        previous = word
    if not asks and len(words) > 2 and (words[0] in _TASKS or words[1] in _ADDRESSED):
        asks.add("task")
    modals = frozenset(_MODALS[word] for word in words if word in _MODALS and not _month(word, words))
    return Frame(frozenset(asks), tense, modals)


def _tense(auxiliary: str, rest: list[str]) -> str:
    if auxiliary in ("was", "were", "did"):
        return "past"
    if auxiliary == "will":
        return "future" if "be" in rest else "present"
    return "present" if auxiliary in ("am", "is", "are", "do", "does", "can", "must", "should") else ""


def _month(word: str, words: list[str]) -> bool:
    return word == "may" and words[0] != word
