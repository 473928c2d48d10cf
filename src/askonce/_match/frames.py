"""The many ways of framing one request, and what a question asks for once they are made alike."""

import re
from typing import NamedTuple

from askonce._match import grammar

_TASKS = frozenset("write compose draft draw suggest recommend summarize summarise translate".split())
_WH = "(?:how|what|why|when|where|who|which)"
_OPENER = f"(?:{_WH}|so|hi|i|my|can|could|do|does|is|are|will|should|sorry|quick)"
_SUBJECT = "(?:i|we|you|one|someone|people)"
_WOULD_YOU = "(?:(?:can|could|would|will) (?:you|someone|anyone) )?"
_MEANS = (
    "(?:(?:best|right|proper|correct|recommended|good|usual|easiest|simplest|easy|simple) )?"
    "(?:ways?|steps|process|procedure|method|approach|technique)"
)
_INQUIRY = (
    f"(?:{_WOULD_YOU}(?:(?:tell|show|remind|teach) me|let me know|explain(?: to me)?|help me understand|confirm)"
    "|(?:do|would) you (?:happen to )?know|(?:does )?any(?:one|body) know|any idea|i wonder"
    "|(?:i (?:am|was) )?(?:wondering|curious)|(?:i )?(?:want|need|would like) to know"
    "|i (?:can not (?:figure|work) out|do not know|am not sure))"
)
_PREAMBLE = re.compile(
    f"(?:{_INQUIRY}(?= {_WH} )"
    "|(?:(?:good )?(?:morning|afternoon|evening)|so|well|ok|okay|but|and|yes|yeah|oh|er"
    "|(?:hi|hey|hello|hiya)(?: there| all| guys)?|sorry(?: to (?:bother|trouble) you)?"
    f"|(?:sorry )?(?:a )?(?:quick|silly|dumb|stupid|noob) (?:question|one|q))(?: but)?(?= {_OPENER} )"
    f"|(?:can|could|would) you(?= (?:{'|'.join(sorted(_TASKS))}) )) "
)
_HOW_THEN = (
    "(?:how(?: (?:do|can|would) i(?: (?:do|go about) (?:that|it|this))?| does (?:that|it) work)?"
    "|what (?:(?:do|should) i do|are the steps|steps do i take|is the command))"
)
# Frames in two parts, around what is asked.
_SPLIT_FRAMES = {
    re.compile(r"is it possible for (?!me |us )((?:\S+ ){1,4}?)to (.+)"): r"can \1\2",
    re.compile(f"i (?:want|need|would like|am trying) to (.+?) (?:so )?{_HOW_THEN}"): r"how do i \1",
}
_FRAMES = {
    "": [
        f"{_INQUIRY}(?= {_WH} )",
        "(?:(?<=what )|(?<=which ))(?:kinds?|types?|sorts?|forms) of",
        "(?<=the )(?:concept|idea|notion) of",
        "(?:(?<=my )|(?<=your )|(?<=their )|(?<=its ))own",
        "in fact|in general|on average|by any chance|at all|for me$|thank you$|thanks$",
    ],
    "whether": [f"{_INQUIRY} (?:if|whether)"],
    "what symptoms": [
        "how (?:do|can|would) (?:i|you) (?:know|tell) (?:if|whether) (?:i|you) have(?: got)?(?! to| enough| the right)"
    ],
    "how": [
        f"how (?:(?:do|can|could|would|should|might|does) {_SUBJECT}(?: like)?|{_SUBJECT} (?:can|could|would)|to|2)"
        "(?: go about)?",
        f"(?:what (?:is|are) (?:the |a |some )?|^(?:the )?){_MEANS} (?:to|for|of)|^instructions (?:to|for)",
        r"^(?:do you have |got )?(?:any )?(?:tips|advice) (?:on how to|to|(?:for|on)(?= \w+ing ))",
        r"what is (?:the|a)(?= \w+ (?:way to|(?:way|syntax|command) (?:to|(?:for|of) \w+ing)) )",
        r"what is the (?:command|syntax|code|function) (?:to|for(?= \w+ing ))",
        "(?:what|which) command(?: do i use to)?",
        "what steps (?:do|should) i (?:need to )?(?:take|follow) to",
        "what (?:do|should|can) i (?:need to |have to )?do (?:in order )?to",
        f"{_WOULD_YOU}(?:walk me through|help me(?: to)?)(?! how| my|$)",
        "^i (?:want|need|would like|am trying) to(?!.* (?:what|where|when|why|who|which|(?<!how )(?:can|do) i) )",
    ],
    "can i": [
        "(?:is it|it is|would it be) (?:possible|ok|okay|alright|all right|fine) (?:for me )?(?:to|if i)",
        "(?:am i|i am|are we|will i be) able to",
    ],
    "where can i": ["is there (?:somewhere|anywhere|a place) (?:to|i can)"],
    "how treat": ["what helps(?: with| against)?(?! to| me| you)"],
    "can i way": ["is there (?:a|any) way (?:to|i can|for me to)"],
    "can i allowed": ["(?:am i|are we|are you|is it) (?:allowed|permitted) to"],
    "what window": ["how (?:long|many days) do (?:i|we|you) have to"],
    "must i": [
        "(?:do|will) (?:i|we|you) (?:have|need) to|am i (?:required|obliged) to",
        "is it (?:necessary|required|mandatory|compulsory) to",
    ],
    "what is": [
        f"^{_WOULD_YOU}(?:tell me(?: about)?|explain(?: to me)?|define|describe|calculate)",
        f"^{_WOULD_YOU}give(?: me)? (?:a|the) (?:definition|description) of",
        "^do you know(?= the )",
    ],
    "what are your hours": ["(?:when|what times?) are you open$"],
    "what price": [
        "how much (?:do|will|would) (?:i|we) (?:have to |need to )?pay",
        r"how much(?= (?:is|are) (?!(?:in|too|safe|left)\b)| for | (?:\S+ ){0,9}(?:costs?|charge)\b)|how expensive",
        r"what(?= (?:do|does|will|would) (?:\S+ ){1,6}(?:cost|charge)\b)",
    ],
    "what duration": [
        "how (?:long|much time|quickly|soon(?! will ))",
        r"how many (?:minutes|hours|days|weeks)(?= (?:\S+ ){1,8}(?:take|last)\b)",
    ],
    "what frequency": ["how (?:often|frequently)|how many times(?= (?:a|per) (?:day|week|month|year) )"],
    "how early": ["how far (?:in advance|ahead)"],
    "what distance": ["how far(?: away)?"],
    "what minimum age": ["how old (?:do (?:i|you) (?:have|need) to|must (?:i|you)) be"],
    "what age": ["how old"],
    "what height": ["how (?:tall|high)"],
    "what size": ["how (?:big|large)"],
    "what weight": ["how heavy"],
    "what amount": ["how (?:much|many)"],
    "what is the weather": ["how is the weather"],
    "what should i do": ["what (?:do i|can i|to) do(?! to| in| at)"],
    "what happens if": ["what if"],
    "when should i": [
        "(?:when|what) is (?:the )?(?:best|ideal) (?:time|season)(?: of (?:the )?(?:year|day))? (?:to|for)"
    ],
    "should i": ["is it (?:better|best|advisable|a good idea) to"],
    "can i buy": ["do you (?:sell|stock)"],
    "when": [
        "how soon(?= will )|in (?:what|which) (?:situations?|cases?|circumstances)",
        "(?:(?:at|in|on) )?(?:what|which) (?:time(?: of (?:the )?(?:day|year))?|point|year|months?|date)"
        "(?= (?:does|do|did|will|should|can|was|are|is(?! it$)) )",
    ],
    "why": [
        "how come|what is the reason(?: that| why| for)?|for what reason|^causes of",
        "what (?:causes|makes|leads to|is (?:causing|making)|(?:can|could|might) (?:cause|be causing))",
        "what (?:is|are) the causes? of",
    ],
    "by": ["(?<=covered )under"],
    "to": ["in order to"],
    "formerly": ["used? to(?= be )"],
    "not": ["no longer"],
    "2 times": ["twice"],
    "1 time": [r"once(?= (?:a|per|daily|every)\b)"],
}
# The pattern is tried only at these words, which makes it several times faster.
_FIRST_WORDS = frozenset(
    """how what which when i can could would will do does is it am are tell show remind teach let explain help confirm
    any anyone anybody wondering curious want need kind kinds type types sort sorts forms in on by at for thank thanks
    walk own use used no twice once under concept idea notion""".split()
)
_FRAME = re.compile(r"(?:{})(?!\S)".format("|".join(f"({'|'.join(patterns)})" for patterns in _FRAMES.values())))
_PLAIN = [plain.split() for plain in _FRAMES]
_FRAMED_WORDS = 200  # frames look ahead, so they are sought in this many words only

_KNOWING = frozenset("see know check tell find out ask choose control track".split())
_INVERTED = frozenset("i we you it there".split())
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
    while preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    for pattern, rewritten in _SPLIT_FRAMES.items():
        if match := pattern.fullmatch(text):
            text = match.expand(rewritten)
    plain: list[str] = []
    at = done = 0
    for word in text.split():
        if at >= done:
            if (at == 0 or word in _FIRST_WORDS) and (match := _FRAME.match(text, at)):
                plain += _PLAIN[(match.lastindex or 1) - 1]
                done = match.end()
            else:
                plain.append(word)
        at += len(word) + 1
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
            opens = (
                at == 0 or word in ("how", "what", "why") or previous in _KNOWING or previous in grammar.PREPOSITIONS
            )
            # Otherwise it only joins a clause: "safe when pregnant", "people who smoke".
            if opens or not following or (following in grammar.AUXILIARIES and "whether" not in asks):
                asks.add(grammar.QUESTION_WORDS[word])
        elif at == 0 and word in ("whether", "need", "ok", "safe"):  # "need a visa for Peru?"
            asks.add("whether")
        elif word in grammar.AUXILIARIES and not _month(word, words):
            if not asks and (at == 0 or following in _INVERTED):
                asks.add("whether")
            if asks and not tense:
                tense = _tense(word, words[at + 1 :])
        previous = word
    if not asks and len(words) > 2 and (words[0] in _TASKS or words[1] in _ADDRESSED):
        asks.add("task")
    if words[:1] == ["how"] and not tense:
        tense = "present"
    modals = {_MODALS[word] for word in words if word in _MODALS and not _month(word, words)}
    if asks & {"what", "when", "where"} and "to" in words[1:4] and not (tense or modals):  # "what to bring"
        modals.add("should")
    return Frame(frozenset(asks), tense, frozenset(modals))


def _tense(auxiliary: str, rest: list[str]) -> str:
    if auxiliary in ("was", "were", "did") or (
        auxiliary == "should" and rest[1:2] == ["have"] and any(map(grammar.past, rest[2:3]))
    ):
        return "past"
    if auxiliary == "will":
        return "future" if "be" in rest else "present"
    return "present" if auxiliary in ("am", "is", "are", "do", "does", "can", "must", "should") else ""


def _month(word: str, words: list[str]) -> bool:
    return word == "may" and words[0] != word
