"""Questions whose answer depends on who asks or when, that ask for an action, or that want something new each time."""

from askonce._screen.classifier import classifiers, tokenize

LABELS = ("asker", "action", "time", "fresh")
_UNSEEN = 2  # the first labels matter only where something outside the request may shape the answer
_CUTOFFS = (0.2, 0.2, 0.4, 0.4)  # log-odds; a false alarm for the last two costs hits everywhere
_END_CHARACTERS, _END_TOKENS = 2_000, 40  # a long text makes its request at one end or the other


def uncacheable_reason(question: str, *, transparent: bool) -> str | None:
    """Why one answer would not do for the next asker: the likeliest of the labels that apply."""
    first = _UNSEEN if transparent else 0
    logits = classifiers()["question"].logits_of(question_tokens(question)).tolist()
    margins = [logit - cutoff for logit, cutoff in zip(logits, _CUTOFFS, strict=True)][first:]
    return LABELS[first + margins.index(best)] if (best := max(margins)) > 0 else None


def question_tokens(question: str) -> list[str]:
    if len(question) > 2 * _END_CHARACTERS:
        question = f"{question[:_END_CHARACTERS]}\n{question[-_END_CHARACTERS:]}"
    tokens = tokenize(question)
    del tokens[_END_TOKENS:-_END_TOKENS]
    return tokens
