"""Regular expressions over words.

Each word becomes one character, so a question is a string of about ten and a hundred rules cost microseconds.
A rule is a regular expression whose atoms are separated by spaces:

    word      that word                       _    any word
    <name>    a word class, phrase or shape   ..   up to eight words
    ^ and $   the start and end of a clause   ;    the end of a sentence

Every repetition in a rule is bounded or consumes its clause, which keeps time linear in the text.
"""

import re
from collections.abc import Iterator, Mapping

# Unknown words are known by their shape alone. Sentences end in "." or "?", and their clauses in ",".
_SHAPES = {"other": "o", "ed": "d", "ing": "g", "number": "n", "year": "y", "clock": "c", "nth": "t", "owner": "s"}
_MARKS = {"?": "?", ",": ",", ":": ",", "—": ",", ";": ".", ".": ".", "!": ".", "\n": "."}
_SYMBOLS = {"_": "[^.?,]", "..": "[^.?,]{0,8}", "^": "[.?,]", "$": "(?=[.?,])", ";": "[.?]", "(": "(?:"}
_TOKEN = re.compile(
    r"[^\W\d]\w*+(?:'[a-z]+|(?<=\b[dm]r)\.)?|\d\w*+(?:[.,:]\d\w*+)*+|[?,:;!\n$£€—]|\.(?!\w)(?<! \.(?= [a-z]))"
)
_ATOM = re.compile(r"\(\?<?[=!]|<\w+>|\{[\d,]+\}|\.\.|[a-z]+|\S")
_CLOCK = re.compile(r"\d\d?(?::\d\d(?:[ap]m)?|(?:\.\d\d)?[ap]m)")

_SPELLINGS = {
    "": "please pls plz plse kindly just hey hi hello hiya yo um uh hmm actually exactly really also ever quickly",
    "i am": "i'm im",
    "i have": "i've ive",
    "i would": "i'd",
    "i will": "i'll",
    "we are": "we're",
    "we have": "we've weve",
    "we will": "we'll",
    "you are": "you're youre",
    "you have": "you've youve",
    "you will": "you'll youll",
    "you would": "you'd",
    "it is": "it's its",
    "that is": "that's thats",
    "there is": "there's theres",
    "here is": "here's heres",
    "what is": "what's whats wats wat's whts",
    "where is": "where's wheres wers wherez",
    "when is": "when's whens",
    "who is": "who's whos",
    "how is": "how's hows",
    "why is": "why's whys",
    "let us": "let's lets",
    "can not": "can't cant cannot",
    "will not": "won't wont",
    "want to": "wanna",
    "need to": "gotta",
    "going to": "gonna",
    "give me": "gimme",
    "let me": "lemme",
    "right now": "rn",
    "what": "wat wht wut waht whta",
    "where": "wher whre wehre wer",
    "when": "wen whn wehn",
    "how": "hw hwo",
    "the": "teh da",
    "you": "u ya",
    "your": "ur yr",
    "are": "r",
    "my": "mah",
    "have": "hav hv ahve",
    "much": "mch",
    "account": "acct acc accnt acount",
    "today": "2day tday todya tdy todays toady",
    "tonight": "tonite 2nite tonights",
    "tomorrow": "tmrw tmr tmrrw tomoz 2moro 2morrow tommorow tommorrow tomorrows",
    "yesterday": "yday yesterdays",
    "dollars": "$ £ €",
} | {
    f"{verb} not": f"{verb}n't {verb}nt"
    for verb in ("is", "are", "was", "were", "do", "does", "did", "has", "have", "had", "could", "would", "should")
}


class Grammar:
    """A vocabulary, and named sets of rules over it.

    In a word class, `a-b` is two words in a row and `a+` stands for the plural too. A set has one rule a line;
    a deeper indent continues a line, and `#` starts a comment.
    """

    def __init__(self, classes: Mapping[str, str], phrases: Mapping[str, str], rules: Mapping[str, str]) -> None:
        self._classes = {
            name: [form for word in words.split() for form in _forms(word)] for name, words in classes.items()
        }
        self._phrases = phrases
        sets = {name: _join(text) for name, text in rules.items()}
        words = {word for members in self._classes.values() for member in members for word in member.split("-")}
        words.update(
            atom for text in (*phrases.values(), *sets.values()) for atom in _ATOM.findall(text) if atom.isalpha()
        )
        words.update(" ".join(_SPELLINGS).split())
        self._letters = {word: chr(0x100 + index) for index, word in enumerate(sorted(words))}
        self._codes = {slip: letter for word, letter in self._letters.items() for slip in _slips(word)}
        self._codes |= self._letters | _MARKS
        for meaning, spellings in _SPELLINGS.items():
            self._codes |= dict.fromkeys(spellings.split(), self._spell(meaning.split()))
        self.rules = {name: re.compile(self._translate(text)) for name, text in sets.items()}

    def read(self, text: str) -> str:
        """The text as one character a word, between full stops."""
        codes = self._codes
        words = _TOKEN.findall(text.lower().replace("’", "'"))
        return "." + "".join([codes[word] if word in codes else self._unknown(word) for word in words]) + "."

    def _unknown(self, word: str) -> str:
        if word[0].isdigit():
            if len(word) == 4 and "1000" <= word < "2100" and word.isdigit():
                return "y"
            return "c" if _CLOCK.fullmatch(word) else "t" if word.endswith(("st", "nd", "rd", "th")) else "n"
        if word.endswith("'s"):
            return self._codes.get(word[:-2], "o") + "s"
        return "d" if word.endswith("ed") else "g" if word.endswith("ing") else "o"

    def _spell(self, words: list[str]) -> str:
        return "".join(self._letters[word] for word in words)

    def _translate(self, rule: str) -> str:
        return "".join(self._atom(atom) for atom in _ATOM.findall(rule))

    def _atom(self, atom: str) -> str:
        if atom.isalpha():
            return self._letters[atom]
        if not atom.startswith("<"):
            return _SYMBOLS.get(atom, atom)
        name = atom[1:-1]
        if name in self._phrases:
            return f"(?:{self._translate(self._phrases[name])})"
        if name in ("ed", "ing"):
            return f"[{_SHAPES[name]}{self._spell([word for word in self._letters if word.endswith(name)])}]"
        if name in _SHAPES:
            return _SHAPES[name]
        members = [self._spell(member.split("-")) for member in self._classes[name]]
        single = f"[{''.join(member for member in members if len(member) == 1)}]"
        several = [member for member in members if len(member) > 1]
        return f"(?:{'|'.join([*several, single])})" if several else single


def _forms(word: str) -> list[str]:
    if not word.endswith("+"):
        return [word]
    word = word[:-1]
    if re.search(r"[^aeiou]y$", word):
        return [word, word[:-1] + "ies"]
    return [word, word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")]


def _join(rules: str) -> str:
    """One rule for a whole set. Those that open alike share their opening, which is then read once."""
    endings: dict[str, list[str]] = {"^ <lead>": [], "^": [], "": []}
    for line in re.split(r"\n {0,8}(?=\S)", re.sub(r"#.*", "", rules)):
        for rule in filter(None, _alternatives(line)):
            opening = next(opening for opening in endings if rule.startswith(opening))
            endings[opening].append(rule.removeprefix(opening))
    return " | ".join(f"{opening} ({' | '.join(rest)})" for opening, rest in endings.items() if rest)


def _alternatives(line: str) -> Iterator[str]:
    depth = start = 0
    for at, symbol in enumerate(line + "|"):
        depth += (symbol == "(") - (symbol == ")")
        if symbol == "|" and depth == 0:
            yield line[start:at].strip()
            start = at + 1


def _slips(word: str) -> Iterator[str]:
    """Slips of the finger that seldom make another word: inner letters swapped, or in a long word one dropped."""
    for at in range(1, len(word) - 1):
        if len(word) >= 5:
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) >= 7 or (len(word) >= 5 and word[at] == word[at + 1]):
            yield word[:at] + word[at + 1 :]
