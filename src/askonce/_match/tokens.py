"""The tokeniser: words, numbers and pieces of code, with shorthand written out."""

import re
from enum import Enum, auto
from typing import NamedTuple

from askonce._match.lexicon import ENGLISH, Lexicon

_LETTER = r"[^\W\d_]"
_PROSE_END = r"""(?=[,;:.?!)"'*]*(?:\s|\Z))"""
_TOKEN = re.compile(
    rf"""(?P<stop>(?:[.?!]+|[;:,–—]|(?<=\s)-)(?=[)"'*]*(?:\s|\Z))|\n)
       | `(?P<quoted>[^`\n]{{1,200}})`
       | [("'*]* (?: (?P<words>{_LETTER}+(?:['/,-]{_LETTER}+)*+) (?:\.{_LETTER}(?=\.))?
                   | (?P<sign>[$€£¥₹#])? (?P<number>[-+]?(?:\d+(?:[.,:/-]\d+)*+|\.\d+)) -?(?P<unit>{_LETTER}+|[%$€£])? )
         {_PROSE_END} [)"'*]*
       | (?P<code>\S{{1,200}}?) (?=[,;:.?]?(?:\s|\Z))""",
    re.VERBOSE,
)
DENSE_SCRIPTS = "\u3040-\u30ff\u3400-\u9fff"  # written without spaces, and about two letters to a character
_WORD = re.compile(rf"[{DENSE_SCRIPTS}]{{1,2}}|[^\W{DENSE_SCRIPTS}]+(?:['-][^\W{DENSE_SCRIPTS}]+)*")
_VERSIONED = re.compile(r"\A([^\W\d_]{3,})-(\d+)\Z")  # GPT-5 is GPT5
_THOUSANDS = re.compile(r",(?=\d{3}\b)|(?<=\d)[.:]00\Z")
_SEPARATOR = re.compile("[/,-]")
_ORDINAL = ("st", "nd", "rd", "th", "fa")  # 3rd and 2FA are one token, and 5mg is two
_CJK = "[々〇ぁ-ゟァ-ヺー㐀-鿿]"
_UNSPACED = re.compile(f"({_CJK}+)")
_SCRIPT_CHANGE = re.compile(f"(?<={_CJK})(?=[A-Za-z0-9+])|(?<=[A-Za-z0-9])(?={_CJK})")
_ELISION = re.compile(rf"(?<={_LETTER})'(?={_LETTER})")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("¿¡«»„“”「」『』【】《》（）・～", " ")
    | {mark: f"{plain} " for mark, plain in zip("，、。？！：；", ",,.?!:;", strict=True)}
    | {chr(0xFF10 + digit): str(digit) for digit in range(10)}
)
_CLOSED_UP = re.compile(r"(?<!\d)[,?!:;](?=\w)")
_FIGURE = re.compile(r"\d[\d.,]*\d")
_OTHER_MARK = str.maketrans(".,", ",.")


class TokenKind(Enum):
    WORD = auto()
    NUMBER = auto()
    CODE = auto()
    STOP = auto()  # between clauses


class Token(NamedTuple):
    text: str  # in lower case, unless it is code
    kind: TokenKind
    typed: str


def split_words(text: str) -> list[str]:
    """Case-folded words, for text whose language is unknown. Chinese and Japanese are cut into pairs of characters."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def tokenize(text: str, lexicon: Lexicon) -> list[Token]:
    text = text.replace("’", "'")
    if lexicon.code == ENGLISH:
        return _spaced(text, lexicon)
    text = _ELISION.sub(" ", text.translate(_PUNCTUATION))
    if lexicon.decimal_mark == ",":
        text = _FIGURE.sub(lambda figure: figure[0].translate(_OTHER_MARK), text)
    if lexicon.segmenter is None:
        return _spaced(text, lexicon)
    tokens = []
    for at, run in enumerate(_UNSPACED.split(text)):
        if at % 2 == 0:
            tokens += _spaced(_CLOSED_UP.sub(r"\g<0> ", run), lexicon)
            continue
        for match in lexicon.segmenter.finditer(run):
            word = lexicon.spellings.get(match[0], [match[0]])[0]
            tokens.append(Token(word, TokenKind.NUMBER if match["number"] or word.isdigit() else TokenKind.WORD, word))
    return tokens


def scripts_apart(text: str) -> str:
    """With spaces between Chinese or Japanese and the rest, so that patterns find where a number or link begins."""
    return text if text.isascii() else _SCRIPT_CHANGE.sub(" ", text)


def _spaced(text: str, lexicon: Lexicon) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        if words := match["words"]:
            for typed in (words,) if words.isalpha() or words.lower() in lexicon.spellings else _SEPARATOR.split(words):
                lower = typed.lower()
                for word in lexicon.spellings.get(lower) or (lower.removesuffix("'s"),):
                    tokens.append(Token(word, TokenKind.NUMBER if word[0].isdigit() else TokenKind.WORD, typed))
        elif number := match["number"]:
            number, unit = _THOUSANDS.sub("", number), match["unit"] or ""
            if unit.lower() in _ORDINAL:
                number, unit = number + unit.lower(), ""
            tokens.append(Token(number, TokenKind.WORD if number == "2fa" else TokenKind.NUMBER, number))
            tokens += [Token(each.lower(), TokenKind.WORD, each) for each in (match["sign"], unit) if each]
        elif stop := match["stop"]:
            tokens.append(Token(stop[0], TokenKind.STOP, stop))
        else:
            code = match["quoted"] or _VERSIONED.sub(r"\1\2", match["code"])
            # A product's name, such as PS5, or a language's, such as C#, is typed in either case.
            tokens.append(Token(code.lower() if code.rstrip("+#").isalnum() else code, TokenKind.CODE, code))
    return tokens
