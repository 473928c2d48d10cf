"""English function words, shorthand and irregular forms."""

# fmt: off
CONTRACTIONS = {
    "can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not", "wont": "will not",
    "shan't": "shall not", "ain't": "is not", "unable": "not able", "im": "i am", "ive": "i have",
    "i'd": "i would", "youre": "you are", "theyre": "they are", "let's": "let us", "u": "you", "ur": "your",
    "wanna": "want to", "gonna": "going to", "gotta": "have to", "w/": "with", "w/o": "without", "&": "and",
    "vs": "versus", "abt": "about", "wat": "what", "wht": "what", "hw": "how", "thru": "through",
    "til": "until", "till": "until", "b4": "before", "whilst": "while", "an": "a",
    "r": "are", "y": "why", "w": "with", "wut": "what", "wats": "what is", "wen": "when", "wer": "where",
    "shud": "should", "shld": "should", "cud": "could", "wud": "would", "cn": "can", "wth": "with", "frm": "from",
    "smth": "something", "sth": "something", "ppl": "people", "bc": "because", "cuz": "because", "coz": "because",
    "btwn": "between", "b/w": "between", "idk": "i do not know", "rn": "right now", "yall": "you", "y'all": "you",
    "ya": "you", "whas": "what is", "whts": "what is", "gimme": "give me", "lemme": "let me",
    "howto": "how to", "teh": "the", "anytime": "any time", "fone": "phone",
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
    bite bitten, leave left, feel felt, grow grew grown, throw threw thrown, stick stuck,
    sleep slept, feed fed, lend lent, say said, mean meant, understand understood, child children,
    person people, man men, woman women, foot feet, tooth teeth, mouse mice, index indices,
    knife knives, half halves, shelf shelves, die dying, bleed bled""".split(",")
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
    "to from into onto for of in on at by with as about than via through per between versus".split()
)
CONJUNCTIONS = frozenset("and or but if so because whether then".split())
COORDINATORS = frozenset("and or versus".split())
BEFORE_VERB = frozenset("i you me to how".split())
PERSONS = {
    **dict.fromkeys("i we".split(), "i"),
    **dict.fromkeys("me us".split(), "me"),
    **dict.fromkeys("my mine our ours".split(), "my"),
    **dict.fromkeys("your yours".split(), "your"),
    "you": "you",
    "their": "their",
}
PRO_FORMS = frozenset("it its itself this that these those there they them one ones".split())
QUESTION_WORDS = {**{word: word for word in "how why when where who what".split()}, "which": "what", "whom": "who"}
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
    normally typically indeed truly honestly quite very ever even also possibly perhaps maybe anyway currently
    um umm uh erm hmm lol thx btw tbh""".split()
)

FUNCTION_WORDS = frozenset().union(
    NEGATIONS, ARTICLES, PREPOSITIONS, CONJUNCTIONS, PERSONS, PRO_FORMS, QUESTION_WORDS, AUXILIARIES, FILLERS
)

# After one of these, "a" or "i" is a label: vitamin A, World War I.
LABELLED = frozenset(
    "vitamin hepatitis hep type class option grade terminal gate group part series zone tier section war phase "
    "stage influenza flu column row concourse".split()
)

PARTICLES = {
    verb: dict(pair.split(">") for pair in pairs)
    for verb, *pairs in map(
        str.split,
        """turn on>enable off>disable into>convert, switch on>enable off>disable, shut off>disable down>shutdown,
        log in>login into>login on>login out>logout off>logout, sign in>login into>login out>logout up>register,
        check in>checkin out>checkout, opt in>optin into>optin out>unsubscribe, set up>setup, top up>topup, back
        up>backup, pick up>pickup, drop off>dropoff, send back>return, take back>return, roll back>rollback, get
        back>recover over>recover, zoom in>zoomin out>zoomout, bring down>reduce, cut down>reduce, find
        out>find, figure out>find, work out>workout, look up>find, fill in>complete out>complete, split
        up>split, clean up>clean, open up>open, print out>print, show up>appear, start up>start, hook
        up>connect, heat up>heat, sum up>sum, clear up>clear, give up>quit, go up>increase down>reduce
        out>leave, wear off>wearoff, take out>remove off>takeoff, put off>postpone, sort out>fix,
        throw away>discard
        out>discard""".split(","),
    )
}
"""Verbs whose particle may follow their object, and one word for each pair."""


def past(word: str) -> bool:
    """Whether a verb would be in its past form."""
    return word.endswith("ed") or (word in IRREGULAR and not word.endswith("s"))
