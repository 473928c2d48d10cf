"""People's names, where a text introduces or addresses someone."""

import re
from collections.abc import Iterator

from askonce._screen.patterns import either, near, word

# Common given names that are not also ordinary words. They matter only where capitals give no sign.
_GIVEN_NAMES = """aaron abdul abigail adam aditya adrian ahmad ahmed aisha alan albert alejandro alex alexander
    alexandra ali alice alicia alison amanda amelia amir amit amy ana ananya andre andrea andreas andrew andy angela
    anil anita anjali ann anna anne annie anthony antonio arjun arthur ashley ava barbara becky ben benjamin beth betty
    bob bobby brad brandon brenda brian bruce camila carl carla carlos carmen carol caroline catherine charles charlie
    charlotte chen chloe chris christina christine christopher cindy claire clara claudia colin craig cynthia dan dana
    daniel daniela danielle danny dave david deb debbie deborah deepak denise dennis derek diana diane diego dmitri
    donald donna doug dylan eduardo edward elena eli elizabeth ella ellen emily emma eric erica erik erin ethan eva evan
    fatima felix fernando fiona francesca francisco fred gabriel gabriela gary george giovanni giulia greg gregory
    hannah hans harry hassan heather helen henry hiroshi hugo hussein ian ibrahim igor ingrid irene isaac isabel
    isabella ivan jack jackie jacob jake james jamie jan jane janet jason javier jean jeff jeffrey jen jenna jennifer
    jenny jeremy jerry jess jesse jessica jill jim jimmy joan joanna joe joel john johnny jon jonathan jorge jose joseph
    josh joshua juan judy julia julian julie justin karen karl kate katherine kathy katie keith kelly ken kenji kenneth
    kevin kim kimberly kumar kwame kyle larry lars laura lauren layla leah lee leo leila liam linda lisa liz logan louis
    louise luca lucas lucia lucy luis luke maggie manuel marco marcus margaret maria marie mario marta martha martin
    mary mateo matt matthew maya megan mei melanie melissa mia michael michelle miguel mike mohamed mohammad mohammed
    molly monica muhammad nadia nancy naomi natalia natalie natasha nathan neha neil nicholas nick nicole nina noah nora
    olga oliver olivia omar oscar owen pablo pam pamela patricia patrick paul paula pedro pete peter phil philip pierre
    pooja priya rachel rahul raj rajesh ravi rebecca ricardo richard rick rita rob robert roberto roger rohan ron ronald
    rosa ross ruth ryan sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian sergei shannon sharon
    simon sofia sophia sophie stefan stephanie stephen steve steven susan suzanne tanya tara ted teresa terry thomas
    tiffany tim timothy tina todd tom tommy tony tracy tyler valerie vanessa veronica victor victoria vikram vincent
    walter wei wendy william yuki yusuf zach zara zoe"""
GIVEN = frozenset(_GIVEN_NAMES.split())

# Capitalised words that follow "I am" or "Hello" and name nobody.
_NOBODY = word(r"""\w{2,}(?:ing|ed|ish|ese), \w+(?:ican|alian|adian|ndian|ssian|ilian|opean|erian|ptian|orean|nian),
    a, an, the, not, no, so, very, in, on, at, to, for, from, and, but, i, it, is, we, you, your, my, our, this, that,
    there, here, all, again, everyone, everybody, world, team, folks, friends?, customer, user, sir, madam, guest,
    member, name, reader, travell?er, new, sorry, sure, unable, able, glad, happy, french, german, dutch, greek, swiss,
    thai, asian, muslim, catholic, hindu, christian, vegan, diabetic, pro, premium, plus, admin, wrong, incorrect,
    different, too, still, now, also, just, already, back, later, please, thanks, thank, how, what, why, when, where,
    can, could, do, does, if, yes, good, great, welcome, urgent, ok, okay, fine, claude, chatgpt, gemini, support, help,
    kitty, fresh, python, java, javascript, linux, windows, android, google, apple, amazon, microsoft, english, spelt,
    misspelt, long, short, however, unfortunately, first, though, then, let, of, as, with, one, some, most, many, these,
    those, they, today, service, account, success, relationship, data, portal""")
_WORD = r"[^\W\d_]{2,30}"
_TITLE = r"(?P<title>(?i:mr|mrs|ms|miss|mx|dr|prof)\.? )?"
_NAME = rf"{_TITLE}(?P<name>{_WORD})(?P<surname> [A-Z]\w)?"
_RELATIVE = either("wife, husband, son, daughter, partner, child, mother, father, mum, mom, dad, boss, colleague")

_STATED = re.compile(
    r"\b"
    + either(rf"""my (?:full |first |last |legal |real |user ?|sur|nick|{_RELATIVE}'?s )?name(?:'?s| is|:| iz), name's,
        my (?:user ?id|login|handle|gamertag|instagram|twitter|discord|telegram) is, i go by, i(?:'?m| am) called,
        (?:full|first|last|customer|patient|employee|sur) ?name ?:, ich hei(?:ß|ss)e, mein name ist, mon nom est,
        je m['’ ]?appelle, me llamo, mi nombre es, mi chiamo, meu nome é, me chamo, mijn naam is, ik heet, jeg hedder,
        jag heter, nama saya, меня зовут""")
    + rf" ?@?({_WORD})",
    re.I,
)
# After these a capitalised word is a name. After the weak ones it takes a title or a common given name.
_STRONG = (
    rf"i['’]?m, i am, this is, call me, name is, name:, ich bin, soy, je suis, on behalf of, my {_RELATIVE},?(?!')"
)
_WEAK = r"it['’]?s, name, under, signed,?(?! in| up), patient:?, customer:?, client:?, employee:?, tenant:?"
_SIGN_OFF = r"(?i:regards|sincerely|cheers|thanks|thank you|thx|best,)[,.!\s-]{1,4}|[.?!\n] ?[-–—~]"
_HINTED = (
    re.compile(rf"(?:\b(?i:{either(_STRONG)}|(?P<weak>{either(_WEAK)})) |(?:{_SIGN_OFF}) ?(?=.{{2,40}}\Z)){_NAME}"),
    re.compile(rf"(?:^|(?<=[,.!] )|(?<=hi )|(?<=hey ))(?P<weak>){_NAME}\w{{0,30}} (?:here|speaking)\b(?! is| are)"),
)
_WORDS = re.compile(r"[a-z]+")
_CAPITAL = re.compile(r"[A-Z][a-z]")
_NAMING_WORDS = """name names username surname nickname firstname lastname fullname id userid login handle gamertag
    instagram twitter discord telegram by called heisse nom appelle mappelle llamo nombre chiamo chamo naam heet hedder
    heter nama"""
_NAMING = frozenset(_NAMING_WORDS.split())
_KNOWN = GIVEN | {"mr", "mrs", "ms", "miss", "mx", "dr", "prof"}

_GREETING = either("""hi, hello, hey, hiya, dear, greetings, welcome(?: back)?, good (?:morning|afternoon|evening|day),
    thanks, thank you, hallo, hola, bonjour, ciao, olá, hej, lieber?, estimad[oa]""")
_GREETED = re.compile(
    rf"(?:^|(?<=[.!?\n]))[\s*]{{0,4}}(?i:{_GREETING})(?: there| again)?,? \**{_TITLE}(?P<name>{_WORD})"
    r"(?: [A-Z]\w{1,30})?\**(?=[,.!:;\n—–-]| [-—–]| for\b| and\b|$)"
)
_OPENS = re.compile(rf"(?:^|[.!?]\s|\n)({_WORD}), (?i:you|your|i|we|here|to|the|it|that|thanks|please)\b")
_COURTESY = either("""^sure, ^yes, ^no, ^okay, ^ok, ^certainly, ^absolutely, ^sorry, of course, question, problem,
    sure thing, ^got it, ^all set, ^done, ^great, ^perfect, worries, help, welcome, asking, waiting, writing,
    patience, touch, message, out, that, news, luck, you, day""")
_COMMA_NAME = re.compile(r", (?:[A-Z]|\w+[.!?])")
_CLOSES = re.compile(rf"\b(?i:{_COURTESY}), {_TITLE}(?P<name>{_WORD})(?=[.!?,]| [—–-]|$)", re.M)


def introductions(text: str) -> Iterator[str]:
    """The names by which askers introduce themselves or someone close, or sign off."""
    words = _WORDS.findall(text.lower())
    if not _NAMING.isdisjoint(words) or not text.isascii():
        yield from (name for name in _STATED.findall(text) if not _NOBODY.fullmatch(name) or name.lower() in GIVEN)
    if text.isascii() and _KNOWN.isdisjoint(words) and not _CAPITAL.search(text, 1):
        return
    for pattern in _HINTED:
        for match in pattern.finditer(text):
            capitals_tell = not match["weak"] and (match["surname"] or not text.istitle())
            if _is_known(match) or (capitals_tell and _is_proper(match["name"])):
                yield match["name"]


def addressees(text: str) -> Iterator[str]:
    """The names by which an answer addresses its reader."""
    yield from (match["name"] for match in _GREETED.finditer(text) if _is_known(match) or _is_proper(match["name"]))
    yield from (name for name in _OPENS.findall(text) if name.lower() in GIVEN)
    for match in near(_COMMA_NAME, _CLOSES, text):
        # "Yes, Tokyo." is an answer, and "No problem, Aiko." is not.
        may_answer = match.start() == 0 and " " not in match[0].partition(",")[0]
        if _is_known(match) or (not may_answer and _is_proper(match["name"])):
            yield match["name"]


def _is_known(match: re.Match[str]) -> bool:
    return bool(match["title"]) or match["name"].lower() in GIVEN


def _is_proper(name: str) -> bool:
    return name.istitle() and not _NOBODY.fullmatch(name)
