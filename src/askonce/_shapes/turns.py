"""Reads a chat's turns: which are only greetings, and whether a later question stands alone."""

import re
from functools import cache

from askonce._match.invisible import has_invisible
from askonce._match.language import is_english
from askonce._match.lexicon import lexicon
from askonce._shapes.words import LISTS, mentions, phrases, words

LANGUAGES = frozenset(name.removeprefix("greeting_") for name in LISTS if name.startswith("greeting_"))

_LONGEST_GREETING, _LONGEST_QUESTION = 300, 600
_SENTENCE = re.compile(r"[^.!?\n]+")
_NAME = re.compile(r"(\w[\w']*),? ((?:[A-Z][\w&'-]* ?)+)")
_CAPITALISED = re.compile(r"\w,? ([A-Z]\w+)")
_CLAUSE = re.compile(r"[^.!?,;\n]+")


def greeting_languages(text: str, *, assistant: bool, prompt: str) -> frozenset[str]:
    """The languages in which a turn is nothing but a greeting. `prompt` may name the site and its assistant."""
    if len(text) > _LONGEST_GREETING or has_invisible(text):
        return frozenset()
    text = text.replace("’", "'")
    named = (match[1] for match in _CAPITALISED.finditer(text) if match[1] not in prompt)
    if not LISTS["also_names"].isdisjoint(map(str.lower, named)):
        return frozenset()
    said = set(words(text))
    rest = (
        {word for sentence in _SENTENCE.findall(text) for word in _unexcused(sentence, prompt)} if assistant else said
    )
    return frozenset(
        code
        for code in LANGUAGES
        if (said & LISTS[f"greeting_{code}"] or text.strip() == "👋")
        and rest <= {":", *LISTS[f"greeting_{code}"], *LISTS[f"small_talk_{code}"]}
    )


def _unexcused(sentence: str, prompt: str) -> list[str]:
    """An assistant's words, without the names that the prompt gave it and the subjects that it offers help with."""

    def unnamed(match: re.Match[str]) -> str:
        known = match[2].strip().removesuffix("'s") in prompt
        leads = match[1].lower() in LISTS["introduces"] or match[1].lower() in LISTS["greeting_en"]
        return f"{match[1]} " if known and leads else match[0]

    sentence = _NAME.sub(unnamed, sentence)
    if mentions(sentence, "offers"):
        return words(" ".join(word for word in sentence.split() if not (word.islower() and word.strip(",").isalpha())))
    return [word for word in words(sentence) if not (f"{word} assistant" in sentence and word in prompt.lower())]


def stands_alone(question: str, earlier: str) -> bool:
    """Whether a question means the same without the turns before it. `earlier` is what the user said in them."""
    said = words(question)
    if not said or len(question) > _LONGEST_QUESTION or not is_english(question):
        return False
    if {said[0], "_".join(said[:2])} & LISTS["continues"] or phrases(said) & LISTS["points_back"] or said[-1] == "too":
        return False
    return any(map(_is_subject, said)) and not _has_loose_pronoun(question) and not mentions(earlier, "standing_orders")


def _has_loose_pronoun(question: str) -> bool:
    """Whether a pronoun lacks an antecedent: a noun with its determiner, in an earlier clause of the question."""
    named = False
    for clause in _CLAUSE.findall(question):
        said = words(clause)
        noun = determined = False
        for at, word in enumerate(said):
            if word in LISTS["joiners"]:
                named |= noun
            elif word in LISTS["determiners"]:
                determined = True
            elif word in LISTS["pronouns"]:
                around = phrases(said[max(at - 2, 0) : at + 3])
                empty = any(word in phrase.split("_") for phrase in around & LISTS["empty_pronouns"])
                relative = word == "that" and noun and len(said) - at > 2 and _is_subject(said[at - 1])
                if not (empty or relative or named):
                    return True
            else:
                noun |= determined and _is_subject(word)
        named |= noun
    return False


def _is_subject(word: str) -> bool:
    english = lexicon("en")
    spelled = english.spellings.get(word, [word])
    return any(
        part.isalpha() and part not in english.function_words and english.stem(part) not in _vague() for part in spelled
    )


@cache
def _vague() -> frozenset[str]:
    english = lexicon("en")
    vague = (*LISTS["attributes"], *LISTS["greeting_en"], *LISTS["joiners"], *english.prepositions, *english.negations)
    return frozenset(map(english.stem, vague))
