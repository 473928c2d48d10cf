"""Keys, tokens and passwords, in any language."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"(?<![\w+/-])[\w+/-]{12,}+", re.A)
_ISSUED = re.compile(
    r"(?:^|/)(?:[sprw]k[-_](?:live|test|proj|ant|or)[-_]|sk[-_](?=.*\d)|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_(?=\w{20})"
    r"|npm_(?=\w*\d)|pypi-Ag|whsec_|shp(?:at|ss|ca)_|dop_v1_|gsk_|xai-|pplx-|r8_|dapi\d|sq0[a-z]{3}-|key-(?=\w*\d)|GOCSPX-"
    r"|A[KS]IA[A-Z\d]{12}|AIza|eyJ)"
)
_SHIFT = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})")
_DIGEST = re.compile(r"(?:0x)?[\da-f-]+", re.I)
_ARMOUR = re.compile(r"BEGIN [A-Z\d ]{0,20}PRIVATE KEY|PuTTY-User-Key-File", re.I)
_LOGIN = re.compile(
    r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[]|\s(?:-u|--user) ['\"]?[\w.@-]{1,60}:([^\s'\"]{1,100})|\bmysql\w* [^\n]{0,80}? -p([^\s-]\S{2,60})"
)

_PASSWORD = (
    r"pass ?w(?:or|ro|r|o)?ds?|pasword|pass ?(?:code|phrase)|pa?sw|pswd|pwd?|passwort|kennwort|contrase[nñ]a|clave|senha"
    r"|mot de passe|mdp|wachtwoord|has[lł]o|l[oö]senord|adgangskode|[sş]ifre\w{0,3}|kata sandi|пароль|密码|パスワード|비밀번호"
)
_KEY = r"pass|secret|token|api ?key|key|bearer|basic|credentials?|creds|login|auth|session ?id|cookie|sig"
_LINK = (
    r"is|was|are|its|it's|to|as|be|of|now|still|set|currently|ist|lautet|es|est|è|é|er|är|adalah|from|like|reads|says"
)
_LABELLED = re.compile(
    rf"(?<![a-z])(?:(?P<password>{_PASSWORD})|{_KEY})(?![a-z])"
    r"(?: (?:for|on|to|of|at) (?:[\w.@'-]{1,30} ){1,4}?(?=is |was ))?"
    rf"(?P<link>(?:[\"']?[ \t]{{0,4}}(?:[:=：是は,]|=>|->|- )|[ \t]{{1,4}}(?:{_LINK})\b){{0,3}})\s{{0,4}}"
    r"(?=(?P<quote>[\"'“‘`*]{0,2})(?P<value>[^\s\"'”’`]{3,200}+))",
    re.I,
)
_CODE = re.compile(
    r"\b(?:pin|otp|totp|cvv2?|cvc2?|csc|2fa|mfa|passcode|(?:security|verification|access|backup|recovery|auth\w{0,10}|sms"
    r"|login|door|gate|alarm|one.time|digit|confirmation|reset|my|your) code|code(?= (?:i|you|they) (?:got|sent|rec)))"
    r"(?:[ :=#,-]{1,3}[a-z']{1,10}){0,4}?[ :=#,*\"'-]{0,4}(\d{3,8}|\d(?: \d){3,7})(?![\w%]|[.,]\d| ?(?:times|digit|char|lines|error))",
    re.I,
)
_RECOVERY = re.compile(
    r"\b(?:(?:seed|recovery|secret|backup) (?:phrase|words)|mnemonic)(?: is| are|:){1,2} ?((?:[a-z]{3,8},? ){5}[a-z]{3,8})"
    r"|\b(?:maiden name|security (?:question )?answer|secret answer|memorable word)(?: is| was|:) ?(\w+)",
    re.I,
)
_STRONG = re.compile(
    r"(?<!\S)(?=\S{0,30}[A-Za-z]{2})(?=\S{0,30}\d)(?=\S{0,30}(?:[!@#$%&*]\w|\w[!#$%&*]))[\w!@#$%&*?.-]{7,30}(?!\S)"
)
_SIGN_IN = re.compile(
    rf"\b(?:log(?:ging|ged)? ?(?:in|on)|sign(?:ing)? ?in|user ?name|credentials|creds|{_PASSWORD})\b", re.I
)
_CUE = re.compile(
    r"pas|pw|psw|secre|token|key|bearer|basic|cred|log|sign|auth|sess|cookie|phrase|words|mnemo|maiden|answer|memorable|clave|senha|kennw|contras|mdp|wacht|has[lł]o|senord|kode|ifre|sandi|[^\x00-\x7f]"
)
_PLACEHOLDER = re.compile(
    r"^[<\[{($%]\D|^\W*$|x{4}|\*{3}|\.\.\.|…|your|placeholder|redacted|changeme|[-_]here|[(\[]|^\w+\.[a-z_]+\b"
    r"|^(?:my|the|new|db|user|some)?[-_]?(?:pass(?:word|wd)?|pwd?|token|(?:api|secret)?[-_]?key|string|str|none|null|true|false)$",
    re.I,
)
_EXAMPLE = re.compile(r"secret|passw|example|sample|dummy|test|^(?:abc|xyz|foo)", re.I)
_STANDARD = re.compile(
    r"(?:sha|md|aes|rsa|hs|rs|es|ed|base|utf|wpa|oauth|argon|pbkdf|x|s|ec|win|windows|ios|v|fido|office|ps)-?\d{1,5}\w{0,2}|2fa|1password|\d{1,3}-?[a-z]*\+?",
    re.I,
)
# What is said about a password, as opposed to the password.
_PREDICATE = re.compile(
    r"\w+(?:ed|ing|ly|ble|ive)|not|too|the|and|but|for|very|that|this|what|also|always|never|just|only|still|now|about"
    r"|wrong|right|correct|incorrect|invalid|valid|weak|strong|long|short|safe|secure|insecure|good|bad|fine|okay|lost"
    r"|stolen|forgotten|gone|old|new|different|same|case|hard|easy|empty|blank|hidden|reset|due|out|sent|kept|shown|known"
    r"|unknown|less|more|under|over|over|getting|unique|private|public|written|broken|pretty|quite|somehow|something|one",
    re.I,
)


def secrets(text: str, *, examples: bool) -> Iterator[str]:
    """Each secret in the text. With `examples`, the samples and digests of technical prose are not secrets."""
    for token in _TOKEN.findall(text):
        if _ISSUED.search(token):
            if not re.search(r"x{6}|your|[-_]here", token, re.I) and not (examples and "EXAMPLE" in token):
                yield token
        elif _random(token) and not (examples and (_DIGEST.fullmatch(token) or "/" in token or len(token) < 24)):
            yield token
    lower = text.lower()
    if "key" in lower and (armour := _ARMOUR.search(text)):
        yield armour[0]
    if "@" in text or " -" in text:
        yield from (
            match[match.lastindex or 0]
            for match in _LOGIN.finditer(text)
            if _real(match[match.lastindex or 0], examples)
        )
    if not _CUE.search(lower):
        return
    for match in _LABELLED.finditer(text):
        value = match["value"].rstrip(".,;:?)}*")
        if _real(value, examples) and _is_value(
            match, value, lower[max(0, match.start() - 30) : match.start()], examples
        ):
            yield value
    yield from (match[1] or match[2] for match in _RECOVERY.finditer(text) if not examples or "your" in lower)
    if not examples and _SIGN_IN.search(text):
        yield from _STRONG.findall(text)


def codes(text: str) -> Iterator[str]:
    """PINs and one-time codes."""
    return (match[1] for match in _CODE.finditer(text))


def _random(token: str) -> bool:
    """Whether letters, digits and case alternate as they do in no word or name."""
    longest = max(re.split(r"[-_/]", token), key=len)
    return len(longest) >= 12 and len(_SHIFT.findall(token)) >= max(4, len(token) // 10)


def _real(value: str, examples: bool) -> bool:
    return not _PLACEHOLDER.search(value) and not (examples and _EXAMPLE.search(value))


def _is_value(match: re.Match[str], value: str, before: str, examples: bool) -> bool:
    """Whether the word after a label such as "password" is one, and not the rest of the sentence."""
    link = match["link"].strip(" \t\"'").lower()
    if not match["password"]:
        mixed = any(c.isdigit() for c in value) and any(c.isalpha() for c in value)
        if _STANDARD.fullmatch(value) or not value.isascii() or "=" in value.rstrip("="):
            return False
        if match[0][:3].lower() in ("pas", "sec", "log", "cre") and not examples:
            return (mixed and len(value) >= 6) or (link in ("=", ":") and bool(match["quote"]))
        return (mixed and len(value) >= (8 if link else 12)) or (len(value) >= 16 and bool(link) and value.isalnum())
    if _STANDARD.fullmatch(value) or not re.search(r"[A-Za-z\d]", value):
        return False
    if re.search(r"\d|\w[!@#$%^&*+]\w|^[a-z]+[A-Z]", value) and (link or len(value) >= 5):
        return True
    if _PREDICATE.fullmatch(value.rstrip("!")) or "'" in match.string[
        match.end("value") : match.end("value") + 2
    ].rstrip("' .,"):
        return False
    if examples:
        return link in ("is", "is:") and "your" in before and bool(match["quote"])
    if match["quote"] and link:
        return True
    stated = link in ("is", "was", "is:", "is now", "is still", "ist", "lautet", "es", "est", "è", "é")
    owned = re.search(r"\b(?:my|our|the|his|her|mein|mi|mon|mia|minha|wifi|admin|root)\b[\w -]*$|^\W*$", before)
    return (stated and bool(owned)) or (
        link in (":", "=") and value.isalpha() and not re.search(r"forg|reset|chang|lost", before)
    )
