"""The verdict on a pair of questions when no stored answers speak for or against it."""

from collections.abc import Callable

from askonce._match.difference import compare
from askonce._match.guard import conflict


def vouch(
    asked: str, stored: str, similarity: float | None, entails: Callable[[str, str], float] | None, guard: bool
) -> tuple[str, str | None]:
    if similarity is not None and similarity < 0.7:
        return "dissimilar", None
    found = conflict(asked, stored) if guard else None
    if found:
        return "guard", found.kind
    difference = compare(asked, stored)
    if not (difference.asked.reading.english and difference.stored.reading.english):
        return "risky", "language"
    if difference.asked.skeleton == difference.stored.skeleton:
        return "semantic", None
    if entails is None:
        return "risky", None
    if entails(f"{asked}?", f"{stored}?") < 0.85 or entails(f"{stored}?", f"{asked}?") < 0.85:
        return "verifier", None
    return "semantic", None
