"""Email addresses, phone numbers and street addresses, and whether they are a person's or an organisation's."""

import re
from collections.abc import Iterator

import phonenumbers

from askonce._screen.names import GIVEN

_AT = r"(?: ?[@＠] ?| ?[\[({<] ?at ?[\])}>] ?)"
_DOT = r"(?:\.| ?[\[({<] ?dot ?[\])}>] ?| dot )"
_FREE = r"g ?mail|gmial|googlemail|yahoo|hotmail|outlook|icloud|aol|proton(?:mail)?|gmx|yandex|qq|live|msn|comcast"
_EMAIL = re.compile(
    rf"(?<![\w.+%'-])(?P<box>[\w.+%'-]{{1,64}}+)(?:{_AT}(?P<host>[\w-]{{1,63}}+(?:{_DOT}[\w-]{{1,63}}){{0,4}}{_DOT}[^\W\d]{{2,24}}"
    rf"|(?:{_FREE})\b|[\w-]{{2,63}}+ ?[., ] ?(?:com|org|net)\b)"
    rf"| at (?:[\w-]{{1,63}}+(?: dot [\w-]{{2,63}}){{1,3}}|(?:{_FREE})(?:\.| \. | )(?:com|co|de|fr|me)\b))",
    re.I,
)
_SPOKEN_EMAIL = re.compile(
    r"\b(?:e-?mail|address)(?: is|:| me at)? ([\w.+-]{2,64}(?: dot \w{1,30})? at [\w-]{2,63}(?:\.[a-z]{2,6}|(?<=mail)|(?<=yahoo)))\b",
    re.I,
)
_ROLE = re.compile(
    r"support|help|info|contact|sales|billing|service|care$|hello|team|office|admin|press|media|legal|privacy|security"
    r"|abuse|reply|orders|returns|refunds|claims|careers|jobs|^hr$|^it$|^dpo$|^git$|feedback|[ei]nquir|accounts|payroll|benefits"
    r"|bookings|reservations|complaints|fraud|phishing|partners|marketing|admissions|reception|warranty|compliance|master$",
    re.I,
)
_SAMPLE = re.compile(
    r"(?:your|my|first|user|some|test|e?mail|name|foo|bar|example|sample|recipient|sender|you$|me$|abc|root|ubuntu|ec2)",
    re.I,
)

_STREET = (
    r"street|st|str|avenue|ave?|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|terrace|ter|crescent|cres|parkway|pkwy"
    r"|highway|hwy|plaza|gardens|mews|grove|alley|broadway|circle|cir|trail|place|pl|way|close|square|sq|row|walk|hill"
    r"|loop|parade|quay|wharf|heights|park|green|view|rise|marg|nagar|pike|run|ridge"
)
_ADDRESS = re.compile(
    rf"(?<![\w.,$£€:-])\d{{1,5}}(?:[a-z]|[-/]\d{{1,4}})?,? (?P<name>(?:(?:[^\W\d][\w'.-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{0,4}}?)(?P<kind>{_STREET})\b(?!['-])"
    r"|\b(?:p\.? ?o\.? ?box|postfach|apt\.?|apartment|flat) ?#? ?\d{1,6}[a-z]?\b(?=,| at| on| in|\.|$| \d)"
    r"|\b[^\W\d]{2,30}?[ -]?(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vägen|gade|vej|veien|katu) ?\d{1,4}"
    r"|\b\d{1,4}(?: ?bis)?,? (?:rue|avenue de|avenue des|boulevard|chemin|impasse|allée|quai|place de)\b"
    r"|\b(?:calle|avenida|carrera|paseo|rua|piazza|viale|corso|ulica|ul\.|jalan|jl\.|(?-i:Via(?= [A-Z])))(?: [^\W\d]{1,20}\.?){1,4},? (?:n[oº°]\.? ?)?\d{1,4}\b"
    r"|\b(?:[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b(?<!\d[gmk]b)(?<!\d[ap]m)(?<!\d(?:st|nd|rd|th))"
    r"|(?-i:\b[A-Z][a-z]{2,20},? [A-Z]{2},? \d{5}\b)"
    r"|\b(?:zip|post ?code|postal code|zip ?code|plz)(?: is|:)? ?[a-z]{0,2}\d[a-z\d]{3,5}\b"
    r"|\b(?:i live|i'?m living|i reside|my (?:\w{1,10} )?address(?: is|:)?|i(?:'ve)? moved)(?: at| on| to)? \d{1,5}\w? (?!miles|km|min|hour|years|months|days|weeks)\w",
    re.I,
)
_SURE_STREET = re.compile(
    r"street|st|str|avenue|ave|road|rd|boulevard|blvd|lane|ln|terrace|crescent|pkwy|parkway|mews|broadway", re.I
)
# Words that show "3 miles down the road" to be no address.
_NOT_A_STREET = re.compile(
    r"\b(?:the|a|an|of|to|in|on|at|for|per|and|or|is|are|was|were|by|from|with|my|your|his|her|their|each|every|that|this|if|it|i"
    r"|than|more|can|will|he|she|they|we|you|not|do|does|as|miles?|km|hours?|minutes?|min|days?|weeks?|years?|feet|foot|meters?"
    r"|metres?|inch|times|people|cars|wheel|[gtm]b|ssd|usb|hard|flash|different|other|first|second|third|best|one|percent)\b",
    re.I,
)
_TO_A_PLACE = re.compile(r"(?:\b(?:at|to|is|address|on|in|from)|[:,])\s*$", re.I)

_PERSON = re.compile(
    r"\b(?:your (?:\w+ ){0,2}(?:e-?mail|phone|mobile|cell|number|address|home|inbox)(?: (?:address|number|on \w+|we have))*(?: is| as|:|,| \(| to| at| ending)?\W*$"
    r"|on (?:file|record|your account)|you (?:at|on)\W*$|you live|his|her|him|she|he|home (?:address|phone|number)|personal|lives|resides"
    r"|(?:sent|emailed|texted|shipped|delivered|mailed|forwarded|dispatched|linked|registered|updated|changed|logged in|signed in|we'll \w+|will (?:send|ship|text|deliver|email)) (?:\S+ ){0,6}(?:to|as|under|with)\W*$"
    r"|(?:patient|tenant|applicant|candidate|customer|employee|client)(?:'s| ?:| name))",
    re.I,
)
_ORGANISATION = re.compile(
    r"\b(?:us|our|we|support|help\w*|service\w*|team|office\w*|\w*line|desk|department|headquarter\w*|hq|store|shop|branch"
    r"|company|cent(?:er|re)|clinic|hospital|sales|billing|returns?|claims|contact|call|dial|ring|e-?mail|write|reach|send"
    r"|phone|tel|telephone|fax|text|whatsapp|visit|located|address|enquiries|inquiries|questions|inc|ltd|llc|gmbh"
    r"|museum|hotel|restaurant|library|embassy|house|building|residence|uns|unser\w*|nous|notre|nuestr\w+)\b",
    re.I,
)
_FIRST_PERSON = re.compile(r"\b(?:i|i'?m|my|me|mine|back)\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?]\s|\n\n")


def emails(text: str) -> Iterator[re.Match[str]]:
    lower = text.lower()
    if "@" in text or "at]" in lower or "at)" in lower or (" at " in lower and re.search(rf"dot |{_FREE}", lower)):
        yield from (
            match
            for match in _EMAIL.finditer(text)
            if ":" not in text[match.start() - 1 : match.start()]
            or "//" not in text[max(0, match.start() - 60) : match.start()]
        )
    if " at " in lower and ("mail" in lower or "address" in lower):
        yield from (
            match for match in _SPOKEN_EMAIL.finditer(text) if not re.match(r"(?:us|support|them|me) ", match[1], re.I)
        )


def addresses(text: str) -> Iterator[re.Match[str]]:
    for match in _ADDRESS.finditer(text):
        name, kind = match["name"], match["kind"]
        if kind is None:
            yield match
        elif (name or kind.lower() == "broadway") and not _NOT_A_STREET.search(name):
            placed = _TO_A_PLACE.search(text[max(0, match.start() - 12) : match.start()])
            if _SURE_STREET.fullmatch(kind) or placed or (name + kind).istitle() or text.startswith(",", match.end()):
                yield match


def is_phone(number: str) -> bool:
    """Whether this is written as a phone number, and not as a quantity."""
    if number.startswith("+"):
        return phonenumbers.is_possible_number_string(number, "US")
    return bool(
        re.fullmatch(r"(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}|\d{3}-\d{4}|\(?0[1-9][\d ()-]{8,13}", number)
    )


def published(match: re.Match[str]) -> bool:
    """Whether a contact in an answer or passage is an organisation's or a sample, by its form and its sentence."""
    before, after = _sentence(match)
    if _PERSON.search(before) or re.match(r"\W*(?:is )?(?:on file|is your|as your)", after):
        return _shared(match[0]) and not re.search(r"\byour?\b|on file", before[-40:] + after[:20], re.I)
    if _shared(match[0]):
        return True
    if "@" in match[0]:
        box, _, host = match[0].lower().partition("@")
        quoted = before.endswith(("'", '"', "`", "<")) or box.startswith("'")
        if _SAMPLE.match(box) or (
            re.match(r"example\.|domain\.|test\.", host) and (quoted or "```" in match.string[:5000])
        ):
            return True
        if re.match(rf"(?:{_FREE})\.", host) or re.search(r"[._\d]", box) or box in GIVEN:
            return False
    if not GIVEN.isdisjoint(re.findall(r"[a-z]+", before[-50:].lower())):
        return False
    return bool(_ORGANISATION.search(before + after)) or not (before + after).strip(" .*")


def cited(match: re.Match[str]) -> bool:
    """Whether a contact in a question is an organisation's: a shared mailbox or line, or part of a pasted notice."""
    before, after = _sentence(match)
    if _FIRST_PERSON.search(before) or re.search(r"\b(?:my|mine)\b", after[:20], re.I):
        return False
    if _shared(match[0]):
        return not re.search(r"\b(?:account|log ?in|user|our|send|sent)\b", before, re.I)
    notice = len(match.string) - match.end() > 30 and len(match.string) > 120 and "?" not in after[:1]
    return (
        notice
        and bool(re.search(r"\b(?:us|our|support|office|headquarter\w+|\w*line)\b", before, re.I))
        and published(match)
    )


def _shared(contact: str) -> bool:
    """Whether this is a role's mailbox or a free number."""
    if "@" in contact:
        box, _, host = contact.partition("@")
        return bool(_ROLE.search(box)) and not re.match(rf"(?:{_FREE})\.", host, re.I)
    if not is_phone(contact):
        return False
    number = phonenumbers.parse(contact, "GB" if contact.lstrip("(").startswith("0") else "US")
    return phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.TOLL_FREE


def _sentence(match: re.Match[str]) -> tuple[str, str]:
    text = match.string
    before = _SENTENCE_END.split(text[max(0, match.start() - 120) : match.start()])[-1]
    return before.replace("’", "'"), _SENTENCE_END.split(text[match.end() : match.end() + 60])[0]
