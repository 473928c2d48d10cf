"""Personal data and secrets, read in two ways: in the asker's own words, and in text written for any reader."""

import re
import unicodedata
from collections.abc import Iterator

from askonce._screen import contacts, identifiers
from askonce._screen.names import introductions
from askonce._screen.secrets import codes, secrets

Finding = tuple[str, str]  # a category, and the text that was found

_DIGIT = re.compile(r"\d")
_INVISIBLE = dict.fromkeys([0x00, 0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF]) | dict.fromkeys(
    range(0x2010, 0x2013), "-"
)
_SAMPLE = re.compile(
    r"example|sample|e\.g\.|such as|for instance|format|looks? like|\btest|default|dummy|avoid|common|```", re.I
)
_READERS = re.compile(r"\byour\b[^.\n]{0,40}$|\byou(?:'re| are)[^.\n]{0,30}$", re.I)
_BIRTH = re.compile(
    r"\b(?:your (?:date of birth|birthday|birth ?date|dob)(?: on \w+)?(?: is| as|:|,| \()|you were born|dob:|date of birth:)[^.\n\d]{0,20}\d[\w/.-]*",
    re.I,
)


def plain(text: str) -> str:
    """Without the wide forms and invisible characters that would hide a pattern."""
    return text if text.isascii() and "\0" not in text else unicodedata.normalize("NFKC", text).translate(_INVISIBLE)


def disclosed(text: str) -> Iterator[Finding]:
    """What a question gives away. Whatever looks like an identifier is taken for the asker's."""
    for secret in secrets(text, examples=False):
        yield "secret", secret
    found = [*introductions(text), *identifiers.spoken_numbers(text)]
    found += (match[0] for match in contacts.emails(text) if not contacts.cited(match))
    for value in found:
        yield "personal_data", value
    if _DIGIT.search(text):
        yield from (("secret", code) for code in codes(text))
        yield from (("personal_data", value) for value in _disclosed_numbers(text))


def _disclosed_numbers(text: str) -> Iterator[str]:
    for match in identifiers.long_numbers(text):
        if not identifiers.is_operand(match) and not (contacts.is_phone(match[0]) and contacts.cited(match)):
            yield match[0]
    yield from (match["value"] for match in identifiers.references(text) if not _phone_label(match))
    yield from (match[0] for match in contacts.addresses(text) if not contacts.cited(match))
    yield from identifiers.documents(text)
    yield from identifiers.unlabelled(text)
    yield from identifiers.birth_dates(text)


def exposed(text: str) -> Iterator[Finding]:
    """What an answer or a passage gives away. An organisation's contacts, samples and plain numbers are public."""
    for secret in secrets(text, examples=True):
        yield "secret", secret
    yield from (("personal_data", match[0]) for match in contacts.emails(text) if not contacts.published(match))
    if _DIGIT.search(text):
        for line in text.splitlines():
            if re.search(r"\byour\b", line, re.I) and not _SAMPLE.search(line):
                yield from (("secret", code) for code in codes(line) if re.search(rf"(?:is|to|:)\W{{1,4}}{code}", line))
        yield from (("personal_data", value) for value in _exposed_numbers(text))


def _exposed_numbers(text: str) -> Iterator[str]:
    for match in identifiers.long_numbers(text):
        if identifiers.is_card(match[0]):
            if not re.search(r"\btest", _before(match), re.I):
                yield match[0]
        elif contacts.is_phone(match[0]) and not contacts.published(match) and not _SAMPLE.search(_before(match)):
            yield match[0]
    for match in identifiers.references(text):
        in_code = "=" in match["link"] or text.endswith(("_", '"', "'", "/"), 0, match.start())
        if not (in_code or _SAMPLE.search(_before(match) + match[0]) or _phone_label(match) or _ours(match)):
            yield match["value"]
    yield from (match[0] for match in contacts.addresses(text) if not contacts.published(match))
    for document in identifiers.documents(text):
        yield document
    for match in identifiers.devices(text):
        if re.search(
            r"\byour (?:\w+ ){0,2}(?:ip|mac)(?: address)?(?: is|:)\W*$|(?:logged|signed|login|sign-in)\b.{0,30} from\D{0,16}$",
            _before(match),
            re.I,
        ):
            yield match[0]
    yield from _BIRTH.findall(text)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 80) : match.start()]


def _phone_label(match: re.Match[str]) -> bool:
    """A phone number is judged as a contact, since it may be an organisation's."""
    return (
        match[0].lower().startswith(("phone", "tel", "ext", "po"))
        and not match[0].lower().startswith("pol")
        and sum(map(str.isdigit, match["value"])) >= 7
    )


def _ours(match: re.Match[str]) -> bool:
    return bool(
        re.search(r"\b(?:our|company|charity|vat)\b[^.\n]{0,30}$", _before(match), re.I)
    ) and not _READERS.search(_before(match))
