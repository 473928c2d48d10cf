"""People's names, where a text introduces or addresses someone."""

import re
from collections.abc import Iterator

# Common given names that are not also ordinary words. They matter only where capitals give no sign.
GIVEN = frozenset(
    """aaron abdul abigail adam aditya adrian ahmad ahmed aisha alan albert alejandro alex alexander alexandra ali alice
    alicia alison amanda amelia amir amit amy ana ananya andre andrea andreas andrew andy angela anil anita anjali ann
    anna anne annie anthony antonio arjun arthur ashley ava barbara becky ben benjamin beth betty bob bobby brad
    brandon brenda brian bruce camila carl carla carlos carmen carol caroline catherine charles charlie charlotte chen
    chloe chris christina christine christopher cindy claire clara claudia colin craig cynthia dan dana daniel daniela
    danielle danny dave david deb debbie deborah deepak denise dennis derek diana diane diego dmitri donald donna doug
    dylan eduardo edward elena eli elizabeth ella ellen emily emma eric erica erik erin ethan eva evan fatima felix
    fernando fiona francesca francisco fred gabriel gabriela gary george giovanni giulia greg gregory hannah hans harry
    hassan heather helen henry hiroshi hugo hussein ian ibrahim igor ingrid irene isaac isabel isabella ivan jack jackie
    jacob jake james jamie jan jane janet jason javier jean jeff jeffrey jen jenna jennifer jenny jeremy jerry jess
    jesse jessica jill jim jimmy joan joanna joe joel john johnny jon jonathan jorge jose joseph josh joshua juan judy
    julia julian julie justin karen karl kate katherine kathy katie keith kelly ken kenji kenneth kevin kim kimberly
    kumar kwame kyle larry lars laura lauren layla leah lee leo leila liam linda lisa liz logan louis louise luca lucas
    lucia lucy luis luke maggie manuel marco marcus margaret maria marie mario marta martha martin mary mateo matt
    matthew maya megan mei melanie melissa mia michael michelle miguel mike mohamed mohammad mohammed molly monica
    muhammad nadia nancy naomi natalia natalie natasha nathan neha neil nicholas nick nicole nina noah nora olga oliver
    olivia omar oscar owen pablo pam pamela patricia patrick paul paula pedro pete peter phil philip pierre pooja priya
    rachel rahul raj rajesh ravi rebecca ricardo richard rick rita rob robert roberto roger rohan ron ronald rosa ross
    ruth ryan sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian sergei shannon sharon simon sofia
    sophia sophie stefan stephanie stephen steve steven susan suzanne tanya tara ted teresa terry thomas tiffany tim
    timothy tina todd tom tommy tony tracy tyler valerie vanessa veronica victor victoria vikram vincent walter wei
    wendy william yuki yusuf zach zara zoe""".split()
)

# Capitalised words that follow "I am" or "Hello" and name nobody.
_NOBODY = re.compile(
    r"(?:\w{2,}(?:ing|ed|ish|ese)|\w+(?:ican|alian|adian|ndian|ssian|ilian|opean|erian|ptian|orean|nian)|a|an|the|not|no|so|very|in|on"
    r"|at|to|for|from|and|but|i|it|is|we|you|your|my|our|this|that|there|here|all|again|everyone|everybody|world|team|folks"
    r"|friends?|customer|user|sir|madam|guest|member|name|reader|traveller|traveler|new|sorry|sure|unable|able|glad|happy"
    r"|french|german|dutch|greek|swiss|thai|asian|muslim|catholic|hindu|christian|vegan|diabetic|pro|premium|plus|admin"
    r"|wrong|incorrect|different|too|still|now|also|just|already|back|later|please|thanks|thank|how|what|why|when|where"
    r"|can|could|do|does|if|yes|good|great|welcome|urgent|ok|okay|fine|claude|chatgpt|gemini|support|help|kitty|fresh"
    r"|python|java|javascript|linux|windows|android|google|apple|amazon|microsoft|english|spelt|misspelt|long|short"
    r"|however|unfortunately|first|though|then|let|of|as|with|one|some|most|many|these|those|they|today|legend|groot)",
    re.I,
)
_WORD = r"[^\W\d_]{2,30}"
_TITLE = r"(?:(?i:mr|mrs|ms|miss|mx|dr|prof)\.? )"
_STATED = re.compile(
    r"\b(?:my (?:full |first |last |legal |real |user ?|sur|nick|(?:wife|husband|son|daughter|partner|child|mother|father)'?s )?name"
    r"(?:'?s| is|:| iz)|my (?:user ?id|login|handle|gamertag|instagram|twitter) is|name's|i go by|i(?:'?m| am) called"
    r"|(?:full|first|last|customer|patient|employee|sur) ?name ?:|ich hei(?:ß|ss)e|mein name ist|je m['’ ]?appelle|mon nom est"
    rf"|me llamo|mi nombre es|mi chiamo|meu nome é|me chamo|mijn naam is|ik heet|jeg hedder|jag heter|nama saya|меня зовут) ?@?({_WORD})",
    re.I,
)
_HINTED = re.compile(
    rf"(?:\b(?i:i['’]?m|i am|this is|it['’]?s|call me|name(?: is)?:?|under|signed,?|ich bin|soy|je suis)|"
    rf"(?i:regards|sincerely|cheers|thanks|thank you|thx|best)[,.!\s-]{{1,4}}(?=[^\n]{{2,40}}\Z)|[.?!\n] ?[-–—~](?=[^\n]{{2,30}}\Z))"
    rf" ?({_TITLE}?)({_WORD})( [A-Z]\w)?|(?:^|(?<=[,.!] )|(?<=hi )|(?<=hey ))()({_WORD})( {_WORD})? (?:here|speaking)\b(?! is| are)"
)
_CUE = re.compile(
    r"name|i['’ ]?a?m |this is|it['’]?s |call me|under|signed|go by|regards|sincerely|cheers|thank|thx|best|here|speaking|my [ulhgit]|[-~] ?\w+ ?\w*$|hei|bin |soy |suis|appelle|nom|amo|naam|he[ed]?[td]|nama|[^\x00-\x7f]"
)
_GREETED = re.compile(
    r"(?:^|(?<=[.!?\n])|(?<=[.!?] ))[\s*]{0,4}(?:(?i:hi|hello|hey|hiya|dear|greetings|welcome(?: back)?|good (?:morning|afternoon|evening|day)"
    r"|thanks|thank you|hallo|hola|bonjour|ciao|olá|hej|liebe[r]?|estimad[oa])(?: there| again)?,? \**"
    rf"({_TITLE}?)({_WORD})(?: [A-Z]\w{{1,30}})?\**(?=[,.!:;\n—–]| [-—–]| for\b| and\b|$))"
)
_VOCATIVE = re.compile(
    rf"(?:^|[.!?]\s|\n)({_WORD}), (?:you|your|i|we|here|to|the|it|that|thanks|please)\b|([^\n,.!?]{{2,60}}), ({_TITLE}?)({_WORD})(?=[.!?]|,| [—–-]|$)",
    re.I,
)
_COURTESY = re.compile(
    r"(?:^\W*(?:sure|yes|no|okay|ok|certainly|absolutely|of course|sorry)|question|problem|worries|help|welcome|asking|out|that|news|luck|you|day)$",
    re.I,
)


def introductions(text: str) -> Iterator[str]:
    """The names by which askers introduce themselves or sign off."""
    if not _CUE.search(text.lower()):
        return
    yield from (name for name in _STATED.findall(text) if not _NOBODY.fullmatch(name) or name.lower() in GIVEN)
    for match in _HINTED.finditer(text):
        title, name, surname = match.group(1, 2, 3) if match[2] else match.group(4, 5, 6)
        weak = match[0].lower().startswith(("it", "under", "name ", "best "))
        if title or name.lower() in GIVEN or (_proper(name) and not weak and (surname or not text.istitle())):
            yield name


def addressees(text: str) -> Iterator[str]:
    """The names by which an answer addresses its reader."""
    yield from (name for title, name in _GREETED.findall(text) if title or name.lower() in GIVEN or _proper(name))
    for opening, before, title, name in _VOCATIVE.findall(text):
        if opening.lower() in GIVEN:
            yield opening
        elif _COURTESY.search(before) and (
            title or name.lower() in GIVEN or (_proper(name) and len(before.split()) > 1)
        ):
            yield name


def _proper(word: str) -> bool:
    return word.istitle() and not _NOBODY.fullmatch(word)
