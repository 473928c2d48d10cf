"""Numbers and codes that single out a person: cards, accounts, documents, orders, devices and dates of birth."""

import ipaddress
import re
from collections.abc import Iterator

from stdnum import iban, isbn, luhn

from askonce._screen.patterns import WORD_LISTS, after, before, digits, either, near, word

_LISTS = WORD_LISTS["identifiers"]

_CODED = re.compile(
    r"[0-9](?:[ .-]?[0-9]{2}|[0-9]?[A-Za-z]|(?<=[A-Za-z-].))"
)  # in every identifier, and in few amounts
_RUN = re.compile(r"(?<![\w.])(?<!\d,)[+(]{0,2}\d(?:[ .()/–_-]{0,3}\d){6,40}+")
_QUANTITY = re.compile(
    r"\(?(?:\d+\.\d+|[1-9]\d{0,3}0{3,}|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000"  # a decimal or a round number
    r"|(?:1\d|20)\d\d(?:[ ()/–-]{1,3}(?:1\d|20)\d\d)+|\d+0 ?[–-] ?\d+00"  # years or a range
    r"|(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})"  # a date,
    r"(?:[ –-]{1,3}(?:\d\d?|\d{1,4}[./-]\d\d?[./-]\d{1,4}))?"  # with an hour or a second date
    r"|(?!\d+\.\d{3}\.\d{3}-)\d{1,2}(?:\.\d{1,3}){2}(?:[.-]\d+)?"  # a version
    r"|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?"  # a network
    r"|[\d.]+(?: [/-] | ?\()[\d.() /-]+(?<!\d{4})|(?:\d+\.\d+[ ()/–-]{1,3})+[\d.]+)"  # arithmetic
)
_OPERAND = re.compile(r"\(?[1-9]\d*|\(?\d{1,3}(?:[ ()]+\d{1,3})+|\d+(?: [/-] |/)\d+|[01 ]+")
_MATHS = word(_LISTS["maths"])
_OWNED = word(_LISTS["owned"])
_UNIT = re.compile(
    r" ?(?:%|" + either(_LISTS["unit"]) + r"\b)",
    re.I,
)

_IBAN = re.compile(r"\b[a-z]{2} ?\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?\d{1,3})?\b", re.I)
_DOCUMENT = re.compile(
    r"\b\d{3}-\d\d-\d{4}\b"  # US Social Security
    r"|\b[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]\b"  # UK National Insurance
    r"|\b[a-z]{5}\d{4}[a-z]\b"  # Indian PAN
    r"|[x*•]{3,20}[ -]?\d{4}\b",  # a masked card
    re.I,
)

_LABEL = either(_LISTS["label"])
_LINK = either(_LISTS["link"])
_LABELLED = re.compile(
    rf"(?<![a-z]){_LABEL}(?P<link>(?:[ ._]{{0,2}}(?:{_LINK}\b|[#:=-])){{0,4}})[ .*]{{0,3}}(?<![a-z])"
    r"(?P<value>(?:[a-z]{1,4}[ -](?=\d{3}))?(?=[a-z/-]{0,12}\d)[a-z\d][a-z\d/-]{1,40}+(?: \d{2,6}\b){0,4})(?![.,]\d|%)",
    re.I,
)
_NO_REFERENCE = re.compile(r"\d+(?:st|nd|rd|th|k|[gm]b)|\d{1,3}-[a-z]+|[a-z]+-\d\d?|\d\d?/\d\d?|20\d\d/\d\d", re.I)
_ENDING = re.compile(
    r"\b(?:last (?:4|four)(?: digits)?(?: (?:of|on) [a-z ]{1,24}?)?(?: is| are|:)?"
    r"|(?:card|visa|amex|mastercard|account|number|phone)(?: \w{1,6})? end(?:ing|s)(?: in| with)?"
    r"|end(?:ing|s) (?:in|with)(?! 19| 20)) (?P<value>\d{4})\b",
    re.I,
)
_HANDLE = re.compile(r"\b(?:pay|(?:money|\d) to|dm|handle is) (@[\w.-]{3,40})", re.I)
_CAPITALS = re.compile(r"[A-Z]{2}")
_LETTERED = re.compile(
    r"\b(?i:confirmation|booking|reservation|reference|ref|pnr|locator)(?i: code| number| ref| reference)?(?: is|:)? "
    r"(?!ERROR|FAILED|NUMBER|STATUS|POLICY|CHANGE|CANCEL)([A-Z]{6})\b"
    r"|\b(?i:plate|reg|registration)(?i: number)?(?: is|:)? ([A-Z\d]{1,4}[ -][A-Z\d]{2,4}\b(?<![ -]20\d\d))"
)

_GLUED = re.compile(r"(?<![a-z\d])(?=[\w-]{0,12}\d)[a-z\d]{1,40}+(?:[-_][a-z\d]{1,20}+){0,5}", re.I)
_PUBLIC_CODE = re.compile(
    either(_LISTS["public_code"])
    + r"[-_]?\d|0x[\da-f]{1,16}$|0b[01]+$|u\d{4}$|(?:gpt|claude|llama|gemini)-?|\d{4}-\d\d-\d\d"
    + r"|\d+(?:x\d+|[kmg]?(?:b|hz|m|g|w|wh|ah)|ms|s|px|rpm|iu)$",
    re.I,
)
_TICKET = re.compile(r"[A-Z]{2,5}-(?!19|20|\d\d00)\d{4}")
_HASH = re.compile(r"(?<!&)# ?(\d{4,5}|\d{7,20}|(?!0{3})\d{6}|[A-Z]{1,4}-?\d{4,20}(?<!#[A-F\d]{6}))\b(?!;)")
_NOT_MY_HASH = word(_LISTS["not_my_hash"])
_DEVICE = re.compile(
    r"(?<![\w:.])(?:(?P<mac>(?:[\da-f]{2}[:-]){5}[\da-f]{2}(?![\w:]))"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}(?![\w:]))(?P<network>/\d)?",
    re.I,
)
_DOTTED = re.compile(r"[.:-][0-9a-fA-F]{0,4}[.:-]")
_WELL_KNOWN = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9", "192.168.0.1", "192.168.1.1"}
_POSITION = re.compile(r"(?<![\d.])-?\d{1,2}\.\d{4,12}°? ?[NS]?(?:,|,? lo?ng?\w{0,5}[:=]?) ?-?\d{1,3}\.\d{4,12}")
_BARE = re.compile(r"(?<![\w.,$£€:=-])(?<!port )(?<!error )(?<!code )\d{5,6}(?<!00)(?![\w%]|[.,]\d)")
_STANDARD = re.compile(r"(?:\b(?:iso|iec|ieee|rfc|en|din|bs|kb|of|is|convert|version|build)|[-+*/^]) $", re.I)
_HOUSE = re.compile(r"(?<![\w.,$£€-])(?!1[5-9]\d\d|20\d\d|[1-5]0\d |\d+0{2})\d{3,5} [A-Z][a-z]{2,20} [A-Z][a-z]{2,20}")
_SAID = either(_LISTS["said"])
_SPOKEN = re.compile(rf"{_SAID}(?:[ ,-]{{1,2}}{_SAID}){{6}}\b")

_MONTH = either(_LISTS["month"])
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = either(rf"""\d{{1,4}}[ ./-]\d\d?[ ./-]\d{{2,4}}, {_DAY} ?(?:of |de |-)?{_MONTH}[^\W\d]{{0,7}},
    {_MONTH}[^\W\d]{{0,7}}\.? (?:the )?{_DAY}\b, \d{{6,8}}, \d\d?/\d\d?""")
_BIRTH = either(_LISTS["birth"])
_BORN = re.compile(
    rf"\b{_BIRTH}\b[^\d\n?]{{0,30}}?(?:{_DATE}|(?P<year>(?:19|20)\d\d))"
    rf"|(?<!\w){_DATE}[\d ,]{{0,6}} (?:is|was|as) my {_BIRTH}",
    re.I,
)
_OLD_DATE = re.compile(r"(?<![\d./-])(?<!happened on )\d\d?[./-]\d\d?[./-](?:19[3-9]\d|200\d)(?!\d)")
_FULL_DATE = re.compile(rf"\b{_DATE},? (?:19[3-9]|20[0-2])\d\b", re.I)
_AGE = word(_LISTS["age"])
_SPEAKER = word(_LISTS["speaker"])
_QUIZ = re.compile(r"(?i:^who|famous|celebrit|president)|\b[Ww]as(?: [A-Z]\w+)+ $|^(?:[A-Z]\w+ )+was $")


def long_numbers(text: str) -> Iterator[re.Match[str]]:
    """Runs of seven digits or more that are not dates, versions or amounts."""
    for match in _RUN.finditer(text):
        if not _QUANTITY.fullmatch(match[0]) and not before(match, 4).upper().endswith(("$", "£", "€", "CVE-")):
            yield match


def is_card(number: str) -> bool:
    bare = re.sub(r"\D", "", number)
    return 13 <= len(bare) <= 19 and bare[0] in "23456" and number.count(".") != 1 and bool(luhn.is_valid(bare))


def is_operand(match: re.Match[str]) -> bool:
    """Whether a long number in a question is something to compute with or look up."""
    number = match[0]
    around = before(match, 40) + number + after(match, 40)
    if is_card(number) or _OWNED.search(around):
        return False
    if number.startswith("97") and isbn.is_valid(number):
        return True
    return bool(_OPERAND.fullmatch(number) and (_MATHS.search(around) or _UNIT.match(after(match, 12))))


def documents(text: str) -> Iterator[re.Match[str]]:
    """Bank accounts and national ids, which are known by their form wherever they stand."""
    for match in near(_CODED, _IBAN, text):
        # The match may have swallowed a following word of four letters.
        if any(iban.is_valid(candidate, check_country=False) for candidate in (match[0], match[0][:-5])):
            yield match
    yield from near(_CODED, _DOCUMENT, text)


def references(text: str) -> Iterator[re.Match[str]]:
    """Values that a label marks as someone's: "order 48213", "card ending in 4242"."""
    yield from near(_CODED, _ENDING, text)
    yield from filter(_is_reference, near(_CODED, _LABELLED, text))


def _is_reference(match: re.Match[str]) -> bool:
    value = match["value"]
    count = digits(value)
    if "#" in match["link"] and count >= 2:
        return True
    if _UNIT.match(after(match, 12)) or _NO_REFERENCE.fullmatch(value):
        return False
    if match["link"].strip(" .-") not in ("", "is", "was", "are", "=", "code"):  # "order no. 123"
        return count >= 3 or (len(value) >= 5 and (count > 1 or value.isupper()))
    if re.match(r"(?:of|for|in|to|at|on|over|and) |(?:\w+ )?(?:(?:19|20)\d\d|\d{1,2}00+)$", value, re.I):
        return False  # "order of 250", "policy 2024"
    return count >= 4 or (len(value) >= 5 and value.isupper()) or (count >= 2 and len(value) >= 6)


def without_digits(text: str) -> Iterator[str]:
    """Numbers spelt out, handles, and references that may be all letters."""
    yield from _SPOKEN.findall(text.lower())
    yield from _HANDLE.findall(text) if "@" in text else ()
    if _CAPITALS.search(text):
        yield from (match[1] or match[2] for match in _LETTERED.finditer(text))


def unlabelled(text: str) -> Iterator[str]:
    """Codes, addresses of devices and positions, which in a question are most likely the asker's."""
    for code in (match[0] for match in near(_CODED, _GLUED, text)):
        coded = re.search(r"[a-z]", code, re.I) and re.search(r"\d{4}|(?:\d+[a-z]+){3}", code, re.I)
        if (_TICKET.fullmatch(code) or (digits(code) >= 5 and coded)) and not _PUBLIC_CODE.match(code):
            yield code
    if "#" in text and not _NOT_MY_HASH.search(text):
        yield from _HASH.findall(text)
    for match in devices(text):
        if match[0] not in _WELL_KNOWN or "my ip" in before(match, 30).lower():
            yield match[0]
    yield from _POSITION.findall(text)
    for match in _BARE.finditer(text):
        around = before(match, 40) + match[0] + after(match, 40)
        if not (_MATHS.search(around) or _UNIT.match(after(match, 12)) or _STANDARD.search(before(match, 12))):
            yield match[0]
    yield from _HOUSE.findall(text)


def devices(text: str) -> Iterator[re.Match[str]]:
    """IP and MAC addresses that stand for one machine."""
    found = near(_DOTTED, _DEVICE, text)
    return (match for match in found if match["mac"] or (not match["network"] and _is_host(match[0])))


def _is_host(candidate: str) -> bool:
    try:
        address = ipaddress.ip_address(candidate)
    except ValueError:
        return False
    return len(candidate) > 6 and not (address.is_loopback or address.is_unspecified or candidate.startswith("255."))


def birth_dates(text: str) -> Iterator[str]:
    """Dates of birth in a question, other than those of a quiz."""
    for match in _BORN.finditer(text):
        earlier = before(match, 50)
        if _SPEAKER.search(earlier) or not (_QUIZ.search(earlier) or match["year"]):
            yield match[0]
    yield from _OLD_DATE.findall(text)
    if _AGE.search(text):
        yield from _FULL_DATE.findall(text)
