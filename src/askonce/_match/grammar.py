"""English function words, and the many ways of framing one request."""

import re

# fmt: off
CONTRACTIONS = {
    "can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not", "wont": "will not",
    "shan't": "shall not", "ain't": "is not", "unable": "not able", "im": "i am", "ive": "i have",
    "i'd": "i would", "youre": "you are", "theyre": "they are", "let's": "let us", "u": "you", "ur": "your",
    "wanna": "want to", "gonna": "going to", "gotta": "have to", "w/": "with", "w/o": "without", "&": "and",
    "vs": "versus", "v": "versus", "abt": "about", "wat": "what", "wht": "what", "hw": "how", "thru": "through",
    "til": "until", "till": "until", "b4": "before", "whilst": "while", "an": "a",
    **{f"{verb}n{mark}t": f"{verb} not" for mark in ("'", "")
       for verb in "do does did is are was were has have had could should would must need".split()},
    **{f"{word}{mark}s": f"{word} is" for mark in ("'", "")
       for word in "what how where when who why that there here".split()},
    **{f"{word}'s": f"{word} is" for word in ("it", "he", "she")},
}
CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}

IRREGULAR = {
    form: forms.split()[0]
    for forms in """buy bought, pay paid, send sent, take took taken, give gave given, get got gotten, make made,
    go went gone goes, come came, see seen, know knew known, find found, lose lost, forget forgot forgotten,
    steal stole stolen, break broke broken, freeze froze frozen, write wrote written, choose chose chosen,
    sell sold, tell told, keep kept, spend spent, bring brought, think thought, eat ate eaten, drink drank,
    drive drove driven, fly flew flown, run ran, begin began begun, build built, hold held, win won, teach taught,
    catch caught, withdraw withdrew withdrawn, hide hid hidden, show shown, speak spoke spoken, wear wore worn,
    bite bitten, sleep slept, feed fed, lend lent, say said, mean meant, understand understood, child children,
    person people, man men, woman women, foot feet, tooth teeth, mouse mice, index indices""".split(",")
    for form in forms.split()[1:]
}
# fmt: on

NEGATIONS = frozenset(
    """not no never without none nothing nobody nowhere neither nor non except
    nicht kein keine keinen keinem ohne nie pas sans jamais sin nunca senza não nao sem niet geen zonder ikke inte
    uden utan tidak bukan tanpa jangan değil yok nie не нет без لا لم لن ليس 不 没 别 无""".split()
)
ARTICLES = frozenset("a the some any".split())
PREPOSITIONS = frozenset(
    "to from into onto for of in on at by with as about than via through per between versus around across".split()
)
CONJUNCTIONS = frozenset("and or but if so because whether while then".split())
COORDINATORS = frozenset("and or versus".split())
PERSONS = {
    **dict.fromkeys("i me my mine myself we our ours ourselves".split(), "i"),
    **dict.fromkeys("you your yours yourself".split(), "you"),
}
PRO_FORMS = frozenset("it its itself this that these those there they them their one ones us".split())
QUESTION_WORDS = frozenset("how why when where who what which".split())
AUXILIARIES = {
    **dict.fromkeys("am is are be being been".split(), "be"),
    **dict.fromkeys("was were".split(), "was"),
    **dict.fromkeys("do does doing done".split(), "do"),
    **dict.fromkeys("have has having".split(), "have"),
    **dict.fromkeys("can could may might".split(), "can"),
    **dict.fromkeys("will would".split(), "will"),
    **dict.fromkeys("should shall ought".split(), "should"),
    "did": "did",
    "had": "had",
    "must": "must",
}
FILLERS = frozenset(
    """please pls plz kindly really actually just exactly basically simply roughly approximately generally usually
    normally typically indeed truly honestly quite very ever even also possibly perhaps maybe anyway um uh lol
    currently""".split()
)
LIGHT = frozenset(
    """get go make use take need want like know tell help able possible way thing something anything someone anyone
    somebody anybody kind sort up out still yet already now here come put let try give see say happen work find
    look seem sure right good okay ok much many far well own should explain offer available provide keep""".split()
)
"""Words that rewordings add and drop freely. Whether one matters is for the verifier to say."""

# After one of these, "a" or "i" is a label: vitamin A, World War I.
LABELLED = frozenset(
    "vitamin hepatitis hep type class option grade terminal gate group part series zone tier section war phase "
    "stage influenza flu column row concourse".split()
)

PARTICLES = {
    "turn": {"on": "enable", "off": "disable"},
    "switch": {"on": "enable", "off": "disable"},
    "shut": {"off": "disable", "down": "shutdown"},
    "log": {"in": "login", "into": "login", "on": "login", "out": "logout", "off": "logout"},
    "sign": {"in": "login", "into": "login", "out": "logout", "up": "register"},
    "check": {"in": "checkin", "out": "checkout"},
    "opt": {"in": "optin", "into": "optin", "out": "optout"},
    "set": {"up": "setup"},
    "top": {"up": "topup"},
    "back": {"up": "backup"},
    "pick": {"up": "pickup"},
    "drop": {"off": "dropoff"},
    "send": {"back": "return"},
    "roll": {"back": "rollback"},
    "zoom": {"in": "zoomin", "out": "zoomout"},
}
"""Verbs whose particle may follow their object."""

_SUBJECT = r"(?:i|we|you|one|someone)"
_FRAMES = {
    "": r"""(?:(?:can|could|would|will)\ (?:you|someone|anyone)\ )?
            (?:(?:tell|show|remind|teach)\ me|let\ me\ know|explain(?:\ to\ me)?)(?:\ (?:if|whether))?
            (?=\ (?:how|what|why|when|where|who|which|i|you|it|there|my)\b)
        |(?:(?:do|would)\ you\ (?:happen\ to\ )?know|does\ any(?:one|body)\ know|any\ idea|i\ wonder
            |i\ (?:am|was)\ (?:just\ )?(?:wondering|curious)|i\ (?:want|need|would\ like)\ to\ know)
            (?:\ (?:if|whether))?
        |in\ fact|by\ any\ chance|at\ all|for\ me$""",
    "how": rf"""how\ (?:(?:do|can|could|would|should|might|does)\ {_SUBJECT}|{_SUBJECT}\ (?:can|could|would)|to)
            (?:\ go\ about)?
        |what\ (?:is|are)\ the\ (?:way|steps|process|procedure|method)\ (?:to|for|of)
        |what\ steps\ (?:do|should)\ i\ (?:take|follow)\ to|what\ (?:do|should)\ i\ (?:need\ to\ |have\ to\ )?do\ to
        |^(?:the\ )?(?:steps|way|instructions)\ (?:to|for)""",
    "can i": r"""(?:is\ it|it\ is|would\ it\ be)\ possible\ (?:for\ me\ )?to|(?:am\ i|i\ am|are\ we|will\ i\ be)\ able\ to
        |(?:am\ i|are\ we)\ (?:allowed|permitted)\ to|is\ there\ (?:a|any)\ way\ (?:to|i\ can|for\ me\ to)""",
    "must i": r"do\ (?:i|we|you)\ (?:have|need)\ to|is\ it\ (?:necessary|required|mandatory)\ to|am\ i\ required\ to",
    "what is": r"""^(?:(?:can|could|would)\ you\ )?(?:tell\ me|give\ me|explain|define|describe)(?!\ about)""",
    "what price": r"how\ much(?=\ (?:is|are)\ (?!in\b)|\ (?:does|do|will|would)\ (?:\S+\ ){1,8}cost\b)",
    "what duration": r"how\ long|how\ much\ time",
    "what frequency": r"how\ (?:often|frequently)",
    "what distance": r"how\ far",
    "what amount": r"how\ (?:much|many)",
    "when": r"(?:at\ )?what\ time(?=\ (?:does|do|will|should|can)\b)",
    "why": r"how\ come|what\ is\ the\ reason(?:\ (?:that|why|for))?|for\ what\ reason",
    "formerly": r"used?\ to(?=\ be\b)",
    "not": r"no\ longer",
}
_FRAME = re.compile("|".join(rf"(?<!\S)({pattern})(?!\S)" for pattern in _FRAMES.values()), re.VERBOSE)
_PLAIN = tuple(_FRAMES)


def reframe(words: list[str]) -> list[str]:
    """`words` with one wording for each frame: "what is the way to" and "how can I" both become "how"."""
    return _FRAME.sub(lambda match: _PLAIN[(match.lastindex or 1) - 1], " ".join(words)).split()
