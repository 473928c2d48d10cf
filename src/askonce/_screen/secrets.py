"""Keys and tokens, known by their form or by their label. `examples` spares the samples of technical prose."""

import re
from collections.abc import Iterator

from askonce._screen.patterns import WORD_LISTS, before, digits, either

_LISTS = WORD_LISTS["secrets"]

_TOKEN = re.compile(r"(?<![\w+/-])[\w+/-]{12,}+", re.A)
_ISSUED = re.compile("(?:^|/)" + either(_LISTS["issued"]))
_LICENCE = re.compile(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,7}")
_SHIFT = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})")
_DIGEST = re.compile(r"(?:0x)?[\da-f-]+", re.I)
_ARMOUR = re.compile(r"BEGIN [A-Z\d ]{0,20}PRIVATE KEY|PuTTY-User-Key-File", re.I)
_FILLED_ARMOUR = re.compile(rf"(?:{_ARMOUR.pattern})(?=[^\0]{{0,200}}?[A-Za-z\d+/]{{12}})", re.I)
_BASE32 = re.compile(r"(?=.*\d)[A-Z2-7]{16,}")
_LOGIN = re.compile(
    r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[]"  # in a URL
    r"|\s(?:-u|--user) ['\"]?[\w.@-]{1,60}:([^\s'\"]{1,100})"  # curl's
    r"|\bmysql\w{0,9} [^\n]{0,80}? -p([^\s-]\S{2,60})"
    r"|(?:\bsshpass -p|\bredis-cli [^\n]{0,40}-a|--password) ['\"]?([^\s'\"-][^\s'\"]{2,60})"
    r"|\bjdbc:[\w:]{1,40}/([^\s/@]{1,60})@"  # Oracle's
    r"|[Aa]uthorization['\"]?: ['\"]?(?:[Bb]asic|[Bb]earer|[Tt]oken) ([\w.+/=-]{8,200})"
)
# Logins written into code and commands. An answer's are samples, and a question's are the asker's own.
_WRITTEN = re.compile(
    r"(?:\bidentified (?:with \w{1,30} )?by |\bpassword |(?:passw(?:or)?d|pwd|psk|secret|token|[_-]key) ?= ?)"
    r"['\"]([^\s'\"]{3,60})['\"]"
    r"|(?:auth|login|credentials?) ?=? ?\(['\"][^'\"\n]{1,60}['\"], ?['\"]([^'\"\n]{3,60})['\"]"
    r"|(?-i:PASSWORD|PASSWD|SECRET|TOKEN)=([^\s'\"]{3,60})|;(?:pwd|password)=\{([^}\s]{3,60})\};"
    r"|\w:([^\s'\"]{3,60})['\"] ?\| ?chpasswd|\bhtpasswd -\w{0,3}b\w{0,3} \S{1,80} \S{1,40} (\S{3,60})",
    re.I,
)
_LOGIN_CUE = re.compile(r"@| -|auth|login|cred|pass|pwd|psk|identified|secret|token|[_-]key")
_LABEL = either(_LISTS["label"])
LINK = (  # between a label and its value
    r"(?:[\"']?[ \t]{0,4}(?:=>|->|[:=：是は,]|- )|'s\b|[ \t]{1,4}" + either(_LISTS["link"]) + r"\b){0,3}"
)
# "The password for the router is ..."
OWNER = r"(?: (?:for|on|to|of|at|i|we|you|they|given|used)(?: [\w.@'-]{1,30}){0,4}?(?= is | was ))?"
VALUE = r"\s{0,4}(?=(?P<quote>[\"'“‘`*]{0,2})(?P<value>[^\s\"'”’`]{3,200}+))"
_LABELLED = re.compile(rf"(?<![a-z]){_LABEL}(?![a-z]){OWNER}(?P<link>{LINK}){VALUE}", re.I)
_CUE = re.compile(r"pass|secret|cred|login|token|key|bearer|auth|session|cookie|sig")

_PLACEHOLDER = re.compile(
    r"^[<\[{($%]\D|^\W*$|x{4}|\*{3}|\.\.\.|…|your|placeholder|redacted|changeme|[-_]here"
    r"|[(\[]|^[a-z_]+(?:\.[a-z_]+)+$"  # code that fetches the value
    r"|^(?:my|the|new|db|user|some|access)?[-_]?" + either(_LISTS["placeholder"]) + "$",
    re.I,
)
_PATH = re.compile(
    r"^(?:~|\.\.?|/(?:etc|var|usr|opt|run|tmp|home|root))/[\w./-]+$|^[A-Z]:\\"
    r"|^[\w./\\-]+\.(?:pdf|md|txt|html?|docx?|xlsx?|pptx?|csv|json|ya?ml|toml|pem|pub|key|crt|py|js|png|jpe?g)(?:#\S*)?$"
)
_EXAMPLE = re.compile(r"secret|passw|strong|example|sample|dummy|test|^(?:abc|xyz|foo)", re.I)
STANDARD = re.compile(  # names that mix letters and digits
    either(_LISTS["standard"]) + r"-?\d{1,5}[a-z]{0,2}|2fa|fido2|1password|\d{1,4}-?[a-z]*\+?",
    re.I,
)


def keys(text: str, *, examples: bool) -> Iterator[str]:
    yield from (token for token in _TOKEN.findall(text) if _is_key(token, examples))
    lower = text.lower()
    if _LOGIN_CUE.search(lower):
        patterns = [_LOGIN] if examples else [_LOGIN, _WRITTEN]
        logins = (match[match.lastindex or 0] for pattern in patterns for match in pattern.finditer(text))
        yield from (value for value in logins if is_real(value, examples))
    if _CUE.search(lower):
        yield from (_FILLED_ARMOUR if examples else _ARMOUR).findall(text) if "key" in lower else ()
        for match in _LABELLED.finditer(text):
            if (
                is_real(value := value_of(match), examples)
                and not in_path(match)
                and _follows_label(match, value, examples)
            ):
                yield value


def value_of(match: re.Match[str]) -> str:
    return re.split(r";\w", match["value"])[0].rstrip(".,;:?)}*")


def in_path(match: re.Match[str]) -> bool:
    """Whether a label is part of a file's name or path, as in docs/password-policy-2024.pdf, or labels one."""
    value = value_of(match)
    joined = match.start("value") == match.start("link") and value[:1] in "-_/."
    return bool(_PATH.search(value)) or (joined and before(match, 60).rpartition(" ")[2].count("/") > 0)


def is_real(value: str, examples: bool) -> bool:
    return not _PLACEHOLDER.search(value) and not (examples and _EXAMPLE.search(value))


def is_mixed(value: str) -> bool:
    return digits(value) > 0 and any(map(str.isalpha, value)) and not STANDARD.fullmatch(value)


def _is_key(token: str, examples: bool) -> bool:
    sample = re.search(r"x{6}|X{4}|your|YOUR|[-_]here|EXAMPLE$", token)
    if _ISSUED.search(token):
        return not (examples and sample)
    if sample:
        return False
    if examples and (_DIGEST.fullmatch(token) or "/" in token or len(token) < 24):
        return False
    # Letters, digits and case alternate as they do in no word or name.
    longest = max(map(len, re.split(r"[-_/]", token)))
    random = longest >= 12 and len(_SHIFT.findall(token)) >= max(4, len(token) // 10)
    return random or bool(_LICENCE.fullmatch(token) or _BASE32.fullmatch(token))


def _follows_label(match: re.Match[str], value: str, examples: bool) -> bool:
    """Whether the word after a label such as "token" is one, and not the rest of the sentence."""
    link = match["link"].strip(" \t\"'")
    if not value.isascii() or "=" in value.rstrip("=") or (not link and value.startswith("@")):
        return False
    if match["plain"] and not examples:
        assigned = link in ("=", ":") and (match["quote"] or len(value) >= 12)
        return bool(assigned) or (is_mixed(value) and len(value) >= 6)
    if is_mixed(value):
        return len(value) >= (12 if examples and not link else 8)
    return len(value) >= 16 and bool(link) and (value.isalnum() or (link in ("=", ":") and not examples))
