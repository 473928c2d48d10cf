"""Secrets that people remember or are sent: passwords in any language, PINs, one-time codes, recovery words."""

import re
from collections.abc import Iterator

from askonce._match.language import dictionary, foreign_words
from askonce._screen.patterns import DIGITS, WORD_LISTS, before, either, near, word
from askonce._screen.secrets import LINK, OWNER, VALUE, in_path, is_mixed, is_real, value_of

_LISTS = WORD_LISTS["passwords"]

_NAMES = _LISTS["names"]
_PASSWORD = either(_NAMES)
# Cheap signs that the patterns below are worth trying.
_CUE = re.compile(
    r"pas|pw|psw|clave|senha|kennw|contras|mdp|wacht|has[lł]o|senord|kode|ifre|sandi|пароль|密码|パス|비밀"
)
_RECOVERY_CUE = re.compile(r"seed|recovery|secret|backup|mnemonic|maiden|security|memorable")
_SYMBOL = re.compile(r"[!@#$%&*]")
_SIGN_IN_CUE = re.compile(r"log|sign|cred|user|enough")
_LABELLED = re.compile(rf"(?<![a-z]){_PASSWORD}(?![a-z]){OWNER}(?P<link>{LINK}){VALUE}", re.I)
_BEFORE_LABEL = re.compile(
    rf"[\"“]([^\"”\n]{{4,60}})[\"”] (?:(?:is|as|a|an|my|the|for) ){{1,2}}(?:\w{{1,10}} )?{_PASSWORD}\b"
    rf"|\b(?:use|used|using|chose|tried|set) (?!it |this |that )(\S{{4,40}}) as (?:my|the|a) (?:new )?{_PASSWORD}\b"
    r"|\bmine(?: is|'s) (\w{4,40})"
    rf"|\bmy (?:\w{{1,20}} )?{_PASSWORD}(?: [a-z ]{{1,30}})?, (\w{{6,40}}),"
    rf"|\b(?:user ?name|user|login):? (?!and|or)\S{{2,40}} (?:and |/ )?{_PASSWORD}:? (?!is |was )(\w{{4,40}})",
    re.I,
)
_RECOVERY = re.compile(
    r"\b(?:(?:seed|recovery|secret|backup) (?:phrase|words)|mnemonic)(?: is| are|:){1,2} ?((?:[a-z]{3,8},? ){5}\w+)"
    r"|\b(?:maiden name|(?:security|secret)(?: question)? answer|memorable word|my (?:security|secret) question)"
    r"(?: is| was|:) ?(\w+)",
    re.I,
)
_ABOUT_SIGNING_IN = word(f"""{_NAMES}, credentials, creds, log(?:ging|ged)? ?(?:in|on), sign(?:ing)? ?in, user ?name,
    (?:secure|strong) enough""")
_BARE = re.compile(r"(?<![^\s\"'(/])[\w!@#$%&*-]{6,30}+(?![^\s\"'),?.]|\.\w)")
_COMPOSED = re.compile(  # as password rules demand, and as no word is
    r"(?<!\S)(?=\S{0,20}[A-Z])(?=\S{0,20}[a-z])(?=\S{0,20}\d)(?=\S{0,20}[!@#$%&*])[A-Za-z][\w!@#$%&*]{7,20}(?!\S)"
)
_INVENTED = re.compile(  # a word with digits behind it, or digits for its letters
    r"(?<![^\s\"'(:/])(?=[A-Za-z\d]{7,24}(?![^\s\"'),?.!]|\.\w))"
    r"(?:(?:[A-Z]|[a-z]{2})[a-z]{3,20}(?:[A-Z][a-z]{2,20}\d{3,4}|\d{2,4})\b"
    r"|(?=\w{0,20}[a-z]{2})(?:[A-Za-z]{1,20}+\d{1,4}+){2}[A-Za-z\d]*+)"
)
# Without spaces the rest of a sentence looks like one value, so a password must show in it.
_UNSPACED, _TYPED, _REACH = re.compile("[ぁ-ー㐀-鿿]"), re.compile(r"[A-Za-z\d!@#$%&_-]{4}"), 24
_SUFFIXED = re.compile(r"[0-9](?<=[A-Za-z].)")
_WORD_RUN = re.compile(r"(?<![^\s:\"'])(?:[a-z]{3,8}+\b,?\s?(?:\d\d?[.)] ?)?){12,}+")
_GRAMMATICAL = word(_LISTS["grammatical"])
# What is said about a password, as opposed to the password.
_PREDICATE = word(_LISTS["predicate"])
_COMMON = 5_000  # uses in the dictionary's count; a rarer word after "my password" does not continue the sentence
_OWNED = re.compile(r"\b(?:my|our|the|his|her|mein|mi|mon|mia|minha|wifi|admin|root|new)\b[\w -]*$|^\W*$")
_STATED = {"is", "was", "'s", "is:", "is now", "is still", "will be", "ist", "lautet", "es", "est", "è", "é"}

_CODE_NAME = either(_LISTS["code_name"])
_CODE = re.compile(
    rf"\b{_CODE_NAME}(?:'s)?(?:[ :=#,-]{{1,3}}[a-z']{{1,10}}){{0,4}}?[ :=#,*\"'-]{{0,4}}"
    r"(\d{3,8}|\d(?:[ -]\d){3,7}|\d\d(?:[ -]\d\d){1,3}|(?=[a-z-]{0,8}\d)[a-z\d]{4,5}-[a-z\d]{4,5})"
    r"(?![\w%]|[.,]\d| ?(?:times|digit|char|lines|error))"
    r"|\b(\d{3,8}) (?:is|was|as|for) (?:my|the|a)(?: \w{1,10})? (?:pin|otp|cvv|cvc|passcode|password|code)\b"
    r"|^is (\d{4,8}) an?(?: \w{1,10})? (?:pin|passcode)\b",
    re.I,
)


def passwords(text: str, *, examples: bool) -> Iterator[str]:
    """With `examples`, the samples of technical prose are not passwords."""
    lower = text.lower()
    if _RECOVERY_CUE.search(lower) and (not examples or "your" in lower):
        yield from (match[1] or match[2] for match in _RECOVERY.finditer(text))
    if not examples:
        yield from _seed_phrases(lower)
        yield from filter(is_mixed, _INVENTED.findall(text)) if _SUFFIXED.search(text) else ()
    mentioned = _CUE.search(lower)
    for match in _LABELLED.finditer(text) if mentioned else ():
        value, own = value_of(match), match["link"] == " is" and before(match, 3).lower() == "my "
        if _UNSPACED.search(value) and not _TYPED.search(value[:_REACH]):
            continue
        if (own or is_real(value, examples)) and not in_path(match) and _follows_label(match, value, examples):
            yield value
    if not examples and _SYMBOL.search(text):
        yield from _COMPOSED.findall(text)
    # Where signing in is the subject, a word that looks like a password is one.
    if not examples and (mentioned or _SIGN_IN_CUE.search(lower)) and _ABOUT_SIGNING_IN.search(text):
        yield from (value for value in _BARE.findall(text) if is_mixed(value) or _SYMBOL.search(value[1:-1]))
        values = (match[match.lastindex or 0] for match in _BEFORE_LABEL.finditer(text))
        yield from (value for value in values if is_real(value, examples) and not _PREDICATE.fullmatch(value))


def codes(text: str) -> Iterator[str]:
    """PINs and one-time codes."""
    return (match[match.lastindex or 0] for match in near(DIGITS, _CODE, text))


def _seed_phrases(text: str) -> Iterator[str]:
    """Twelve short words in a row that make no sentence."""
    for run in _WORD_RUN.findall(text) if len(text.split(maxsplit=11)) > 11 else ():
        yield from (
            part for part in _GRAMMATICAL.split(run) if len(re.findall("[a-z]+", part)) >= 12 and not _is_prose(part)
        )


def _is_prose(words: str) -> bool:
    """A wallet's words are hardly ever inflected, and hold no grammar of any language."""
    inflected = len(re.findall(r"(?:[^su]s|[^e]ed|\w{3}ing)\b", words))
    return inflected > words.count(" ") / 5 or foreign_words(words) > 1


def _is_rare(value: str) -> bool:
    return dictionary().get(value.lower(), 0) < _COMMON and not value.endswith("s")


def _follows_label(match: re.Match[str], value: str, examples: bool) -> bool:
    """Whether the word after "password" is one, and not the rest of the sentence."""
    link, earlier = match["link"].strip(' \t"').lower(), before(match, 30).lower()
    if not re.search(r"[A-Za-z\d]", value) or (not link and value.startswith("@")):
        return False
    if re.search(r"\d", value):
        return (is_mixed(value) or (value.isdigit() and len(value) > 3)) and bool(link or len(value) >= 5)
    if re.search(r"\w[!@#$%^&*+]\w", value) or (link and re.match(r"[a-z]{2,}[A-Z]", value)):
        return True
    contraction = re.match(r"['’][a-z]", match.string[match.end("value") : match.end("value") + 2])
    if contraction or _PREDICATE.fullmatch(value.rstrip("!")):
        return False
    if examples:
        return link in ("is", "is:") and "your" in earlier and bool(match["quote"])
    if link in (":", "=") and re.search(r"forg|reset|lost", earlier) and not match["quote"]:
        return False
    if link and match["quote"]:
        return True
    if not link:  # "my password purplemonkey", but not "my password expired"
        return earlier.endswith("my ") and len(value) > 5 and value.isalpha() and _is_rare(value)
    if link == "to":
        return bool(re.search(r"\b(?:i|i've|have) (?:set|changed) \w+ $", earlier))
    return (link in _STATED and bool(_OWNED.search(earlier) or _is_rare(value))) or (
        link in (":", "=") and value.replace("-", "").isalpha()
    )
