"""Says in plain words what made a candidate safe or risky."""

import numpy as np

from askonce._decide.entailment import entailment_inputs
from askonce._decide.features import flatten
from askonce._decide.outcome import Assessment
from askonce._match.vetoes import unshared

_NOTABLE = 0.25  # log odds
_WORDS = {  # what lowers the risk, and what raises it
    "topic": (
        "Answers on this topic seldom turn on one word.",
        "Answers on this topic often turn on one word or figure.",
    ),
    "nearness": ("The stored question is very close to this one.", "The stored question is not close to this one."),
    "consensus": (
        "Other questions near this one got much the same answer.",
        "Few stored answers confirm this one, or those nearby differ from it.",
    ),
    "coverage": ("The answer covers what is asked.", "The answer may not cover all that is asked."),
    "tailoring": ("The answer is a general one.", "The answer was fitted to its own question."),
    "form": ("The two questions ask in the same way.", "The two questions ask for different kinds of answer."),
    "wording": (
        "The two questions use the same words alike.",
        "A word or its place differs in a way that often matters.",
    ),
    "verifier": ("The verifier reads the two questions as one.", "The verifier finds that the two questions differ."),
}


def reasons(assessment: Assessment) -> list[str]:
    """The strongest first. By occlusion: each aspect in turn is set to that of a typical good hit."""
    inputs = np.array(flatten(assessment.features) + entailment_inputs(assessment.readings), np.float32)
    network, effects, start = assessment.network, {}, 0
    for aspect, features in assessment.features.items():
        usual, end = inputs.copy(), start + len(features)
        usual[start:end], start = network.typical[start:end], end
        effects[aspect] = assessment.wrong - float(network(usual)[0])
    effects["verifier"] = assessment.wrong - float(network(flatten(assessment.features) + entailment_inputs([]))[0])

    asked, candidate = assessment.around.question, assessment.around.stored[assessment.place]
    mine, theirs = unshared(asked, candidate.question)
    terms = {
        "coverage": (
            "It does not mention",
            [term.word for stem, term in asked.terms.items() if stem in mine - candidate.terms],
        ),
        "tailoring": (
            "It repeats",
            [term.word for stem, term in candidate.question.terms.items() if stem in theirs & candidate.terms],
        ),
    }
    # Occlusion also credits an aspect of which nothing is known, and that is no reason to give.
    if not assessment.features["consensus"]["relevant"]:
        for aspect in ("topic", *(aspect for aspect, (_, words) in terms.items() if not words)):
            del effects[aspect]
    if not assessment.around.supporters(assessment.place):
        effects["consensus"] = max(effects["consensus"], 0)
    said = []
    for aspect, effect in sorted(effects.items(), key=lambda each: -abs(each[1])):
        if abs(effect) >= _NOTABLE:
            lead, words = terms.get(aspect, ("", []))
            said.append(
                ("Against: " if effect > 0 else "For: ")
                + _WORDS[aspect][effect > 0]
                + (f" {lead}: {', '.join(words)}." if words and effect > 0 else "")
            )
    return said or ["Nothing about this match stands out from a typical hit."]
