"""Reads the files of cases: a heading names a kind, and each line below it is one text."""

from pathlib import Path

from askonce._screen import non_answer, screen_answer, screen_question

FOLDER = Path(__file__).parent / "cases"
KNOWN_MISTAKE = "! "


def read(name):
    sections = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").split("\n## ")[1:]
    lines = (section.strip().split("\n") for section in sections)
    return {kind: [text.replace("\\n", "\n") for text in texts] for kind, *texts in lines}


def kept_out(kind, text):
    """What keeps a text of this kind out of the cache, if anything does."""
    if kind == "non-answer":
        return non_answer(text)
    if kind.endswith("answer"):
        return screen_answer(text, "") or ("ordinary" in kind and non_answer(text))
    return screen_question(text, private=False)


def mistakes(kind, texts):
    return [text for text in texts if bool(kept_out(kind, text)) == ("ordinary" in kind)]
