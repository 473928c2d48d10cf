"""Personal data and secrets, read in two ways: in the asker's own words, and in text written for any reader."""

import re
import unicodedata
from collections.abc import Iterator

from askonce._match.tokens import scripts_apart
from askonce._screen import contacts, identifiers
from askonce._screen.names import has_given_name, introductions
from askonce._screen.passwords import codes, passwords
from askonce._screen.patterns import WORD_LISTS, before, digits, either, near
from askonce._screen.secrets import keys

_LISTS = WORD_LISTS["personal"]

Finding = tuple[str, str]  # a category, and the text that was found

_DIGIT = re.compile(r"\d")
_INVISIBLE = dict.fromkeys([0x00, 0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF])
_PLAIN = str.maketrans("\u2010\u2011\u2012’", "---'") | _INVISIBLE
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_FIRST_PERSON = re.compile(r"\b(?:[Mm]y|[Ii] am|[Ii]'?m|[Ii] live|[Ii] was born|me (?:at|on))\b")
_SAMPLE = re.compile(
    either(_LISTS["sample"]),
    re.I,
)
_SHOWN = re.compile(r"(?:looks? like|the form|format(?: is)?|for example|e\.g\.|such as)\W{1,3}$", re.I)
_OURS = re.compile(r"\b(?:our|company|charity|vat)\b(?:(?!\byour?\b)[^.\n]){0,30}$", re.I)
_SOMEONES = re.compile(r"(?:\b(?:your|his|her)|'s)\b[^.\n]{0,12}$", re.I)
_LONG = re.compile(r"[0-9][ ./-]?[0-9][ ./-]?[0-9]|[0-9] [A-Z]")  # a code, a sum or a date
_READERS_CODE = re.compile(r"\b(?:your|the)\b[^.\n]{0,60}?(?:\bis|\bto|:)\W{1,4}\d[\w -]{2,16}", re.I)
_READERS_DEVICE = re.compile(
    r"\byour (?:\w+ ){0,2}(?:ip|mac)(?: address)?(?: is|:)\W*$|(?:logged|signed|login|sign-in)\b.{0,30} from\D{0,16}$",
    re.I,
)
_ON_RECORD = re.compile(  # a date of birth or a salary, as a personnel file has them
    r"\b(?:your (?:date of birth|birthday|birth ?date|dob)(?: on \w+)?(?: is| as|:|,| \()|you were born"
    r"|(?:dob|date[ _]?of[ _]?birth|birth[ _]?date):"
    r"|(?:employee|patient): [^\n]{0,40}(?:salary|born))[^.\n\d]{0,20}\d[\w/.-]*",
    re.I,
)


def normalize_characters(text: str) -> str:
    """Without the wide forms and invisible characters that would hide a pattern."""
    if text.isascii() and "\0" not in text:
        return text
    return scripts_apart(unicodedata.normalize("NFKC", text).translate(_PLAIN))


def find_in_question(text: str) -> Iterator[Finding]:
    """What a question gives away. Whatever looks like an identifier is taken for the asker's."""
    yield from _secrets(text, examples=False)
    for match in contacts.emails(text):
        if not contacts.is_public_in_question(match):
            yield "personal_data", match[0]
    if _DIGIT.search(text):
        yield from (("secret", code) for code in codes(text))
        yield from (("personal_data", value) for value in _numbers_in_question(text))
    for value in (*introductions(text), *identifiers.without_digits(text)):
        yield "personal_data", value


def find_in_answer(text: str) -> Iterator[Finding]:
    """What an answer gives away. An organisation's contacts, samples and plain numbers are public."""
    yield from _secrets(text, examples=True)
    yield from (
        ("personal_data", match[0]) for match in contacts.emails(text) if not contacts.is_public_in_answer(match)
    )
    if _DIGIT.search(text):
        for match in near(_LONG, _READERS_CODE, text):
            if not _SAMPLE.search(before(match, 80) + match[0]):
                yield from (("secret", code) for code in codes(match[0]))
        yield from (("personal_data", value) for value in _numbers_in_answer(text))


def find_in_passages(passages: str) -> Iterator[Finding]:
    """What the text around a question gives away. Sentences in the first person may be the asker's own."""
    yield from find_in_answer(passages)
    if _FIRST_PERSON.search(passages):
        yield from find_in_question("\n".join(filter(_FIRST_PERSON.search, _SENTENCE_END.split(passages))))


def private_values(text: str) -> Iterator[str]:
    """Secrets and people's numbers. A prompt's names and contacts may be the site's, and are judged in the answer."""
    for category, value in find_in_passages(text):
        is_contact = "@" in value or contacts.is_phone(value) or any(contacts.addresses(value))
        if category == "secret" or (_DIGIT.search(value) and not is_contact):
            yield value


def _secrets(text: str, *, examples: bool) -> Iterator[Finding]:
    for find in (keys, passwords):
        for value in find(text, examples=examples):
            yield "secret", value


def _numbers_in_question(text: str) -> Iterator[str]:
    for match in identifiers.long_numbers(text):
        if not identifiers.is_operand(match) and not (
            contacts.is_phone(match[0]) and contacts.is_public_in_question(match)
        ):
            yield match[0]
    yield from (match["value"] for match in identifiers.references(text) if not _is_contact(match))
    yield from (match[0] for match in contacts.addresses(text) if not contacts.is_public_in_question(match))
    yield from (match[0] for match in identifiers.documents(text))
    yield from identifiers.unlabelled(text)
    yield from identifiers.birth_dates(text)


def _numbers_in_answer(text: str) -> Iterator[str]:
    for match in identifiers.long_numbers(text):
        if identifiers.is_card(match[0]):
            if not re.search(r"\btest", before(match, 80), re.I):
                yield match[0]
        elif (
            contacts.is_phone(match[0])
            and not contacts.is_public_in_answer(match)
            and not _SAMPLE.search(before(match, 80))
        ):
            yield match[0]
    for match in identifiers.references(text):
        earlier = before(match, 80)
        in_code = "=" in match[0] or earlier.endswith(("_", '"', "'", "/"))
        if match[0].lower().startswith("ext") and not _SOMEONES.search(earlier) and not has_given_name(earlier):
            continue  # a department's extension
        if not (in_code or _SAMPLE.search(earlier + match[0]) or _is_contact(match) or _OURS.search(earlier)):
            yield match["value"]
    yield from (match[0] for match in contacts.addresses(text) if not contacts.is_public_in_answer(match))
    for match in identifiers.documents(text):
        if not _OURS.search(before(match, 80)) and not _SHOWN.search(before(match, 30)):
            yield match[0]
    yield from (match[0] for match in identifiers.devices(text) if _READERS_DEVICE.search(before(match, 80)))
    yield from (match[0] for match in near(_LONG, _ON_RECORD, text))


def _is_contact(reference: re.Match[str]) -> bool:
    """A phone number or a post box is judged as a contact, since it may be an organisation's."""
    label = reference[0].lower()
    return label.startswith("po box") or (label.startswith(("phone", "tel")) and digits(reference["value"]) >= 7)
