"""Email addresses, phone numbers and street addresses, and whether they are a person's or an organisation's."""

import re
from collections.abc import Iterator

import phonenumbers

from askonce._screen.names import GIVEN_NAMES
from askonce._screen.patterns import DIGITS, WORD_LISTS, after, before, either, near, word

_LISTS = WORD_LISTS["contacts"]

_AT = r"(?: ?@ ?| ?[\[({<] ?at ?[\])}>] ?)"
_DOT = r"(?:\.| ?[\[({<] ?dot ?[\])}>] ?| dot )"
_FREE = either(_LISTS["free"])
_PART = r"[\w-]{1,63}+"
_EMAIL = re.compile(
    r"(?<![\w.+%'-])[\w.+%'-]{1,64}+"
    rf"(?:{_AT}(?:{_PART}(?:{_DOT}{_PART}){{0,4}}{_DOT}[^\W\d]{{2,24}}"
    rf"|{_FREE}\b|{_PART} ?[., ] ?(?:com|org|net)\b)"  # mistyped
    rf"| at (?:{_PART}(?: dot {_PART}){{1,3}}|{_FREE}(?:\.| \. | )(?:com|co|de|fr|me)\b))",  # spelt out
    re.I,
)
_SIGN = re.compile(r"@|[aA][tT](?<!\w..)\b")
_BRACKETED_AT = re.compile(r"at ?[\])}>]")
_SAID_EMAIL = re.compile(
    r"\b(?:e-?mail|address)(?: is|:| me at)? (?!(?:us|support|them|me) )[\w.+-]{2,64}(?: dot \w{1,30})?"
    rf" at {_PART}(?:\.[a-z]{{2,6}}|(?<=mail)|(?<=yahoo))\b",
    re.I,
)
_ROLE = re.compile(
    either(_LISTS["role"]),
    re.I,
)
_SAMPLE = re.compile(either(_LISTS["sample"]))

_PLACEHOLDER_NAME = re.compile(r"(?:john|jane|j)[._]?(?:doe|smith)")

_SURE_STREET = _LISTS["sure_street"]
_STREET = either(_SURE_STREET + ", " + _LISTS["street"])
_STATE = either(_LISTS["state"])
_ADDRESS = re.compile(
    r"\b(?=\w)(?:"  # tried once a word, and not at every letter
    r"(?<![.,$£€:-])(?P<house>\d{1,5})(?:[a-z]|[-/]\d{1,4})?,? "
    rf"(?P<name>(?:(?:[^\W\d][\w'.-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}?|(?=broadway))"
    rf"(?P<kind>{_STREET})\b(?!['-])"
    r"|(?:(?<=\bat )|(?<=\bto ))(?!19|20)\d{1,5}(?-i:(?: [A-Z][a-z]{1,20}){2,3}, [A-Z][a-z])"  # "at 61 Mill Bank, Hull"
    r"|\b(?:p\.? ?o\.? ?box|postfach|apt\.?|apartment|flat) ?#? ?\d{1,6}[a-z]?\b(?=,| at| on| in|\.|$| \d)"
    r"|\b(?:unit|suite|plot|house|villa|block)(?: no\.?)? ?#?\d{1,5}[a-z]?(?:/\d|, (?:\d|\w{2,20} (?:\d|[a-z]{2,20},)))"
    r"|(?-i:\b(?:VIC|NSW|QLD|TAS|ACT|WA|SA|NT) \d{4}\b|(?<=[a-zß] )\d{1,4}[a-z]?, \d{4,5} (?:[A-Z]{2} )?[A-Z][^\W\d])"
    # Streets in other languages.
    r"|\b[^\W\d]{2,30}?[ -]?(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vägen|gade|vej) ?\d+"
    r"|\b\d{1,4}(?: ?bis)?,? (?:rue|avenue(?= des? | (?-i:[A-Z]))|boulevard|chemin|impasse|allée|quai|place de)\b"
    r"|\b(?:calle|avenida|avda\.?|av\.|carrera|paseo|rua|piazza|viale|corso|ulica|ul\.|jalan|jl\.|(?-i:Via(?= [A-Z])))"
    r"(?: [^\W\d]{1,20}\.?){1,4},? (?:n[oº°]\.? ?)?\d{1,4}\b"
    # Postcodes of Britain, Canada and the United States, and any with a label.
    r"|\b(?:[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b(?<![gmk]b|(?-i:[ap]m|st|nd|rd|th))"
    rf"|(?-i:\b[A-Z][a-z]{{2,20}},? [A-Z]{{2}},? \d{{5}}\b)|(?<=[a-z,] ){_STATE},? \d{{5}}\b"
    r"|\b(?:zip(?: ?code)?|post(?:al)? ?code|plz)(?: is|:)? ?[a-z]{0,2}\d[a-z\d ]{2,5}\b"
    r"|\b(?:i live|i'?m living|i reside|(?:my|our) (?:\w{1,10} )?address(?: is|:)?|(?:i|we)(?:'ve)? moved)"
    r"(?: at| on| to)? \d{1,5}\w? (?!miles|km|min|hour|years|months|days|weeks)\w)",
    re.I,
)
_IS_STREET = word(_SURE_STREET)
# Words that show "3 miles down the road" to be no address.
_NOT_A_STREET = word(_LISTS["not_a_street"])
_TO_A_PLACE = re.compile(r"(?:\b(?:at|to|is|address|on|in|from|for|of|serve|cover)|[:,]|^)\s*$", re.I)

_SENT = either(_LISTS["sent"])
_PERSON = re.compile(  # what stands before a person's contact
    r"\byour (?:\w+ ){0,2}(?:e-?mail|phone|mobile|cell|number|address|home|inbox)"
    r"(?: (?:address|number|on \w+|we have))*(?: is| as|:|,| \(| to| at| ending)?\W*$"
    r"|\bon (?:file|record|your account)|\byou (?:back )?(?:at|on|is|as)\W*$"
    r"|\b(?:you live|my|me|his|her|him|she|he|home (?:address|phone|number)|personal|lives|resides)\b"
    rf"|(?<!be )\b{_SENT} (?:\S+ ){{0,6}}(?:to|as|under|with)\W*$|\bwill be {_SENT} to\W*$"
    r"|\b(?:patient|tenant|applicant|candidate|customer|employee|client)(?:'s| ?:| name)",
    re.I,
)
_READERS = word(_LISTS["readers"])
_ORGANISATION = word(_LISTS["organisation"])
_NOTICE = word(_LISTS["notice"])
_SPEAKER = word(_LISTS["speaker"])
_ASKS_ABOUT = word(_LISTS["asks_about"])
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?]\s(?<!Inc\.\s)(?<!Ltd\.\s)|\n\n")


def emails(text: str) -> Iterator[re.Match[str]]:
    lower = text.lower()
    spelt = " at " in lower
    if "@" in text or _BRACKETED_AT.search(lower) or (spelt and re.search(rf"dot |{_FREE}", lower)):
        # In a URL or a git remote, what stands before the @ is a login.
        found = (match for match in near(_SIGN, _EMAIL, text) if not match[0].startswith("git@"))
        yield from (match for match in found if not re.search(r"//\S*:$", before(match, 60)))
    if spelt and ("mail" in lower or "address" in lower):
        yield from near(_SIGN, _SAID_EMAIL, text)


def addresses(text: str) -> Iterator[re.Match[str]]:
    for match in near(DIGITS, _ADDRESS, text):
        name, kind = match["name"], match["kind"]
        if kind is None:
            yield match
        elif name == "The " or not _NOT_A_STREET.search(name):
            placed = _TO_A_PLACE.search(before(match, 12)) or after(match, 1) == ","
            if _IS_STREET.fullmatch(kind) or placed or (name + kind).istitle():
                yield match


def is_phone(number: str) -> bool:
    """Whether this is written as a phone number, and not as a quantity."""
    if number.startswith("+"):
        return phonenumbers.is_possible_number_string(number, "US")
    american, with_trunk = r"(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}|\d{3}-\d{4}", r"\(?0[1-9][\d ()-]{8,13}"
    return bool(re.fullmatch(f"{american}|{with_trunk}", number, re.A))


def is_public_in_answer(match: re.Match[str]) -> bool:
    """Whether a contact in an answer or passage is an organisation's or a sample, by its form and its sentence."""
    earlier, later = _sentence(match)
    if _PERSON.search(earlier) or re.match(r"\W*(?:is )?(?:on file|is your|as your)", later):
        return _is_shared_contact(match[0]) and not _READERS.search(earlier[-40:] + later[:20])
    if _is_shared_contact(match[0]):
        return True
    if "@" in match[0]:
        box, _, host = match[0].lower().partition("@")
        quoted = earlier.endswith(("'", '"', "`", "<")) or box.startswith("'") or "```" in before(match, 2000)
        if (
            _SAMPLE.match(box)
            or (_PLACEHOLDER_NAME.fullmatch(box) and "example" in earlier.lower())
            or (quoted and host.startswith(("example.", "domain.", "test.")))
        ):
            return True
        if re.match(rf"{_FREE}\.", host) or re.search(r"[._\d]", box) or box in GIVEN_NAMES:
            return bool(_ROLE.search(box) and _NOTICE.search(earlier))  # a small firm's free mailbox
    if not GIVEN_NAMES.isdisjoint(re.findall(r"[a-z]+", earlier[-50:].lower())) and not _NOTICE.search(earlier):
        return False
    return bool(_ORGANISATION.search(earlier + match[0][:4] + later)) or not (earlier + later).strip(" .*")


def is_public_in_question(match: re.Match[str]) -> bool:
    """Whether a contact in a question is an organisation's: a shared mailbox or line, or part of a pasted notice."""
    earlier, later = _sentence(match)
    if _SPEAKER.search(earlier) or re.search(r"\b(?:my|mine|our)\b", later[:20], re.I):
        return False
    if _is_shared_contact(match[0]) and _ASKS_ABOUT.search(earlier + later):
        return True
    notice = len(match.string) - match.end() > 30 and len(match.string) > 120 and not later.startswith("?")
    return notice and bool(_NOTICE.search(earlier)) and is_public_in_answer(match)


def _is_shared_contact(contact: str) -> bool:
    """Whether this is a role's mailbox or a free number."""
    if "@" in contact:
        box, _, host = contact.partition("@")
        personal = "+" in box or not GIVEN_NAMES.isdisjoint(re.split(r"[._-]", box.lower()))
        return bool(_ROLE.search(box)) and not personal and not re.match(rf"{_FREE}\.", host, re.I)
    if not is_phone(contact):
        return False
    number = phonenumbers.parse(contact, "GB" if contact.lstrip("(").startswith("0") else "US")
    return phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.TOLL_FREE


def _sentence(match: re.Match[str]) -> tuple[str, str]:
    """What stands before and after the match in its sentence."""
    return _SENTENCE_END.split(before(match, 120))[-1].replace("’", "'"), _SENTENCE_END.split(after(match, 60))[0]
