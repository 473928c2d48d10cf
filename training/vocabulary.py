"""Rebuilds the table of known stems from pyspellchecker's dictionaries (MIT licence), in about a minute.

python -m training.vocabulary
"""

from pathlib import Path

from spellchecker import SpellChecker

from askonce._match.lexicon import ENGLISH, lexicon, listed_languages
from askonce._match.vocabulary import BITS, TABLE, bits


def main():
    table = bytearray(BITS // 8)
    for words in map(lexicon, listed_languages()):
        if words.code != ENGLISH and words.stemmer:
            for word in SpellChecker(language=words.code).word_frequency.dictionary:
                for bit in bits(word, words):
                    table[bit >> 3] |= 1 << (bit & 7)
    Path(str(TABLE)).write_bytes(table)


if __name__ == "__main__":
    main()
