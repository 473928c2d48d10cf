"""Numbers and codes that single out a person: cards, accounts, documents, orders, devices and dates of birth."""

import ipaddress
import re
from collections.abc import Iterator

from stdnum import iban, isbn, luhn

_RUN = re.compile(r"(?<![\w.])(?<!\d,)[+(]{0,2}\d(?:[ .()/–_-]{0,3}\d){6,40}+")
_GLUED = re.compile(r"(?<![a-z\d])(?=[a-z\d-]{0,12}\d)[a-z\d]{1,40}+(?:[-_][a-z\d]{1,20}+){0,5}", re.I)
_IBAN = re.compile(r"\b[a-z]{2} ?\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?\d{1,3})?\b", re.I)
_NATIONAL = re.compile(
    r"\b(?:[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]|[a-z]{5}\d{4}[a-z]|\d{3}-\d\d-\d{4})\b|[x*•]{3,}[ -]?\d{4}\b", re.I
)
_DEVICE = re.compile(
    r"(?<![\w:.])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}(?![\w:])|(?:[\da-f]{2}-){5}[\da-f]{2})(/\d)?",
    re.I,
)
_WELL_KNOWN = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9", "192.168.0.1", "192.168.1.1", "169.254.169.254"}
_POSITION = re.compile(r"(?<![\d.])-?\d{1,2}\.\d{4,12}°? ?[NS]?, ?-?\d{1,3}\.\d{4,12}")
_SPOKEN = re.compile(
    r"\b(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double)[ ,-]{1,2}){6}(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b"
)

_LABELLED = re.compile(
    r"(?<![a-z])(?:(?:card )?(?P<ending>end(?:ing|s)(?: in| with)?|last (?:4|four)(?: digits)?(?: of [a-z ]{1,24}?)?)"
    r"|(?:order|ord|account|acct?|a/c|invoice|inv|ticket|case|claim|ref|reference|booking|reservation|confirmation|conf"
    r"|tracking|parcel|package|shipment|policy|member(?:ship)?|customer|client|employee|staff|badge|patient|student|subscriber"
    r"|passport|licen[cs]e|dl|ssn|social|sin|nino|nhs|mrn|tin|ein|id|uid|serial|s/n|imei|vin|plate|reg|registration|pnr|locator|rma|po"
    r"|transaction|txn|receipt|card|visa|mastercard|amex|routing|sort code|loyalty|flyer|voucher|prescription|rx|application|loan"
    r"|contract|meter|medicare|insurance|phone|mobile|cell|tel|ext|bestellung|commande|pedido|ordine|konto|compte|cuenta|dni|cpf)"
    r"|[a-z]{2,20}(?:nummer|nr)|(?:my|your) [a-z]{2,20}(?= (?:number|no|id)\b))"
    r"(?P<link>(?:[ .]{0,2}(?:number|num|nr|nbr|no|n[º°]|id|code|ref|reference|is|was|are|its|it's)\b|[ .]{0,2}[#:=-]){0,4})[ .*]{0,3}"
    r"(?<![a-z])(?P<value>(?:[a-z]{1,4}[ -](?=\d{3}))?(?=[a-z-]{0,12}\d)[a-z\d][a-z\d-]{1,40}+(?: \d{2,6}\b){0,4})(?![.,]\d|%)",
    re.I,
)
_HASH = re.compile(r"(?<![\w&])# ?(\d{4,5}|\d{7,}|(?!0{3})\d{6}|[A-Z]{1,4}-?\d{4,}(?<!#[A-F\d]{6}))\b(?!;)")
_UNIT = re.compile(
    r" ?(?:%|dollars?|euros?|pounds?|usd|eur|gbp|items?|units?|pieces?|times|days?|years?|months?|hours?|minutes?|seconds?|ms|people"
    r"|miles|km|m|meters?|metres?|kg|g|mg|bytes?|bits?|[kmgt]b|rows|records|users|points|words|tokens|of|or more|errors?)\b",
    re.I,
)
_MATHS = re.compile(
    r"\b(?:primes?|factor\w*|divi\w+|multipl\w+|times|plus|minus|sum|product|square|root|digits|round\w*|binary|hex\w*|decimal|convert"
    r"|calculate|compute|solve|mod|modulo|gcd|lcm|sequence|series|sort|median|mean|average|percent\w*|integer|int|overflow|timestamp"
    r"|epoch|unix|words|notation|numerals?|seed|error|range|array|isbn|fibonacci|pi)\b|\d ?[*×÷^=<>] ?\d|\d [+/x] \d",
    re.I,
)
_OWNED = re.compile(r"\b(?:my|me|mine|our|his|her|call|text|phone|mobile|cell|card|account|ssn)\b", re.I)
_QUANTITY = re.compile(
    r"\(?(?:\d+\.\d+|[1-9]\d{0,3}0{3,}|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|(?:1\d|20)\d\d(?:[ ()/–-]{1,3}(?:1\d|20)\d\d)+|\d+0 ?[–-] ?\d+00"
    r"|(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(?:[ –-]{1,3}(?:\d\d?|\d{1,4}[./-]\d\d?[./-]\d{1,4}))?"
    r"|\d{1,2}(?:\.\d{1,3}){2}(?:[.-]\d+)?|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?|[\d.]+(?: [/-] | ?\()[\d.() /-]+(?<!\d{4})|(?:\d+\.\d+[ ()/–-]{1,3})+[\d.]+)"
)
_PUBLIC_CODE = re.compile(
    r"0x|0b|u\d|(?:cve|cwe|rfc|iso|iec|ieee|kb|ora|err|error|sqlstate|pep|jsr|ms|en|din|bs|rtx|gtx|i[3579]|ryzen|gpt|claude|v)[-_]?\d"
    r"|(?:gpt|claude|llama|gemini)-|\d+(?:x\d+|[a-z]{1,3}(?<![a-z]{1}\d))(?<=[xmgbszh\d])$|\d{4}-\d\d-\d\d",
    re.I,
)

_MONTH = r"(?:jan|feb|f[ée]v|m[aä]r|a[pvb]r|ma[iy]|ju[nli]|a[uo][gû]|ago|sep|o[ck]t|nov|d[eéi][czs]|ene)[^\W\d]{0,7}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = rf"\d{{1,4}}[ ./-]\d\d?[ ./-]\d{{2,4}}|{_DAY} ?(?:of |de |-)?{_MONTH}|{_MONTH} (?:the )?{_DAY}\b|\d{{6,8}}|\d\d?/\d\d?"
_BORN = re.compile(
    r"\b(?:born|birth ?(?:day|date)?|b-?day|d\.?o\.?b|geboren|geburts\w{3,5}|née? le|naissance|nac[ií]\w{0,7}|nat[oa] il|nasc\w{1,7})\b"
    rf"[^\d\n?]{{0,30}}?(?:{_DATE}|(?P<year>(?:19|20)\d\d))|(?:{_DATE})[\d ,]{{0,6}} (?:is|was|as) my (?:birth|b-?day|dob|date of birth)",
    re.I,
)
_OLD_DATE = re.compile(r"(?<![\d./-])\d\d?[./-]\d\d?[./-](?:19[3-9]\d|200\d)(?!\d)")


def long_numbers(text: str) -> Iterator[re.Match[str]]:
    """Runs of seven digits or more that are not dates, versions or amounts."""
    for match in _RUN.finditer(text):
        if not _QUANTITY.fullmatch(match[0]) and not text.endswith(("$", "£", "€", "CVE-", "cve-"), 0, match.start()):
            yield match


def is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    return (
        13 <= len(digits) <= 19 and digits[0] in "23456" and not number.count(".") == 1 and bool(luhn.is_valid(digits))
    )


def is_operand(match: re.Match[str]) -> bool:
    """Whether a long number in a question is something to compute with or look up."""
    text, number = match.string, match[0]
    around = text[max(0, match.start() - 60) : match.end() + 40]
    if is_card(number) or _OWNED.search(around):
        return False
    if number.startswith("97") and isbn.is_valid(number):
        return True
    plain = re.fullmatch(r"\(?[1-9]\d*|\(?\d{1,3}(?:[ ()]+\d{1,3})+|\d+(?: [/-] |/)\d+|[01 ]+", number)
    return bool(plain and (_MATHS.search(around) or _UNIT.match(text, match.end())))


def documents(text: str) -> Iterator[str]:
    """Bank accounts and national ids, which are known by their form wherever they stand."""
    yield from (match[0] for match in _IBAN.finditer(text) if _is_iban(match[0]))
    yield from _NATIONAL.findall(text)


def _is_iban(candidate: str) -> bool:
    # The match may have swallowed a following word of four letters.
    return bool(iban.is_valid(candidate, check_country=False) or iban.is_valid(candidate[:-5], check_country=False))


def references(text: str) -> Iterator[re.Match[str]]:
    """Values that a label marks as someone's: "order 48213", "card ending in 4242"."""
    for match in _LABELLED.finditer(text):
        value = match["value"]
        digits = sum(map(str.isdigit, value))
        if match["ending"]:
            found = (
                value.isdigit() and digits == 4 and ("last" in match["ending"].lower() or not "1900" < value < "2100")
            )
        elif _UNIT.match(text, match.end()) or re.fullmatch(
            r"\d+(?:st|nd|rd|th|k|[gm]b|-[a-z]+)|[a-z]+-\d\d?", value, re.I
        ):
            found = False
        elif match["link"].strip(" .-") not in ("", "is", "was", "are", "=", "code"):
            found = digits >= 3 or (digits > 0 and len(value) >= 5)
        else:
            round_or_year = re.fullmatch(r"(?:[a-z]+ )?(?:(?:19|20)\d\d|\d{1,2}00+)", value, re.I)
            worded = re.match(r"[a-z]+ ", value)
            found = (
                not round_or_year
                and not worded
                and (
                    digits >= 4
                    or (digits > 0 and len(value) >= 6 and not value.islower())
                    or (digits >= 2 and len(value) >= 6)
                )
            )
        if found:
            yield match


def unlabelled(text: str) -> Iterator[str]:
    """Codes, addresses of devices and positions, which in a question are most likely the asker's."""
    for code in _GLUED.findall(text):
        digits = sum(map(str.isdigit, code))
        if (
            digits >= 5
            and re.search(r"[a-z]", code, re.I)
            and not _PUBLIC_CODE.match(code)
            and re.search(r"\d{4}|(?:\d+[a-z]+){3}", code, re.I)
        ):
            yield code
    if not re.search(r"colou?r|css|hex|issue|\bpr\b", text, re.I):
        yield from _HASH.findall(text)
    yield from (
        match[0]
        for match in devices(text)
        if match[0] not in _WELL_KNOWN or re.search(r"\bmy ip", text[max(0, match.start() - 30) : match.start()], re.I)
    )
    yield from _POSITION.findall(text)


def devices(text: str) -> Iterator[re.Match[str]]:
    """IP and MAC addresses that stand for one machine."""
    for match in _DEVICE.finditer(text):
        if re.fullmatch(r"(?:[\da-f]{2}[:-]){5}[\da-f]{2}", match[0], re.I):
            yield match
        elif not match[1] and len(match[0]) > 6:
            try:
                address = ipaddress.ip_address(match[0])
            except ValueError:
                continue
            if not (address.is_loopback or address.is_unspecified or match[0].startswith("255.")):
                yield match


def spoken_numbers(text: str) -> list[str]:
    lower = text.lower()
    return (
        _SPOKEN.findall(lower)
        if "five" in lower or "one" in lower or "zero" in lower or "two" in lower or "seven" in lower
        else []
    )


def birth_dates(text: str) -> Iterator[str]:
    """Dates of birth in a question, other than those of a quiz."""
    for match in _BORN.finditer(text):
        before = text[max(0, match.start() - 50) : match.start()]
        own = re.search(r"\b(?:i|i'?m|my|our|ich|je)\b", before, re.I)
        quiz = re.search(r"\b(?:who|which|what|was|were|people|someone|anyone)\b", before, re.I) and not re.search(
            r"\bs?he was $", before
        )
        if own or not (quiz or match["year"]):
            yield match[0]
    yield from _OLD_DATE.findall(text)
