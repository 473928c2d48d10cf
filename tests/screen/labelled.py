"""Reads the files of cases: a heading names a kind, and each line below it is one text."""

from pathlib import Path

from askonce._screen import non_answer, screen_answer, screen_question
from training.screen.examples import read_sections

FOLDER = Path(__file__).parent / "cases"
HELD_OUT = ("held-out", "held-out-plain", "held-out-varied", "held-out-last")
KNOWN_MISTAKE = "! "


def read(name):
    return read_sections(FOLDER / f"{name}.txt")


def held_out():
    """The cases of all the held-out files, by kind."""
    cases = {}
    for name in HELD_OUT:
        for kind, texts in read(name).items():
            cases.setdefault(kind, []).extend(texts)
    return cases


def kept_out(kind, text, transparent=False):
    """What keeps a text of this kind out of the cache, if anything does."""
    if kind == "non-answer":
        return non_answer(text)
    if kind.endswith("answer"):
        return screen_answer(text, "") or ("ordinary" in kind and non_answer(text))
    return screen_question(text, transparent=transparent)


def mistakes(kind, texts):
    return [text for text in texts if bool(kept_out(kind, text)) == ("ordinary" in kind)]
