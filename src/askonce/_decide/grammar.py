"""The risk model's inputs that compare how two questions are put, and need no neighbours."""

from itertools import combinations
from math import log1p

from rapidfuzz.distance import Indel, Postfix, Prefix

from askonce._decide.fingerprint import Fingerprint
from askonce._decide.network import Features
from askonce._match.question import Question, Term
from askonce._match.vetoes import MOST_COMPARED

_FEW_WORDS = 3
_GENERAL_ASKS = frozenset(("way", "thing"))


def form(asked: Question, candidate: Fingerprint, changed: int) -> Features:
    stored, verdict = candidate.question, candidate.verdict is not None
    return {
        "verdict_unasked": verdict and stored.yes_or_no and not asked.yes_or_no,
        "verdict_changed": verdict * log1p(changed),
        "asked_yes_or_no": asked.yes_or_no,
        "stored_yes_or_no": stored.yes_or_no,
        "stored_asks": bool(stored.asks or stored.yes_or_no),
        "new_ask": bool(asked.asks - stored.asks),
        "lost_ask": bool(stored.asks - asked.asks),
        "other_ask": bool((asked.asks ^ stored.asks) - _GENERAL_ASKS),
        "negation": bool(asked.negations) != bool(stored.negations),
        "modal": asked.modals != stored.modals and asked.yes_or_no and stored.yes_or_no,
        "modal_clash": bool(asked.modals and stored.modals) and asked.modals.isdisjoint(stored.modals),
        "tense": asked.past != stored.past,
        "person": asked.subject * stored.subject == 2,
    }


def wording(asked: Question, candidate: Fingerprint, mine: frozenset[str], theirs: frozenset[str]) -> Features:
    stored, same_terms = candidate.question, not (mine or theirs)
    pairs = [(term, stored.terms[stem]) for stem, term in asked.terms.items() if stem in stored.terms][:MOST_COMPARED]
    if len(mine) * len(theirs) <= MOST_COMPARED:
        pairs += [(asked.terms[a], stored.terms[b]) for a in sorted(mine) for b in sorted(theirs) if _shortens(a, b)]
    inverted = [
        (one, two)
        for one, two in combinations(pairs, 2)
        if (one[0].place < two[0].place) != (one[1].place < two[1].place)
    ]
    inflected = sum(ours.word != other.word for ours, other in pairs)
    clashes = sum("" != ours.preposition != other.preposition != "" for ours, other in pairs)
    start = Prefix.similarity(asked.stems, stored.stems)
    frame = (start + Postfix.similarity(asked.stems[start:], stored.stems[start:])) / max(
        len(asked.stems), len(stored.stems), 1
    )
    joins = asked.lexicon.conjunctions
    alike = asked.asks == stored.asks and (asked.past, asked.subject) == (stored.past, stored.subject)
    links = [[stem for stem in each.stems[2:] if stem in each.lexicon.prepositions] for each in (asked, stored)]
    relinked = links[0] != links[1]
    rejoined = joins.intersection(asked.stems) != joins.intersection(stored.stems)
    other_modal = asked.modals != stored.modals and not (asked.asks and stored.asks)
    twins = same_terms * (len(set(asked.stems) ^ set(stored.stems)) <= _FEW_WORDS)
    return {
        "same_terms": same_terms,
        "same_sentence": same_terms and alike and not (inverted or relinked or inflected or rejoined or other_modal),
        # Where two sentences are nearly one, a small difference of grammar is likely to be meant.
        "only_preposition": twins * bool(relinked and not inverted),
        "only_order": twins * bool(inverted),
        "only_inflection": twins * bool(inflected and not inverted),
        "only_modal": twins * other_modal,
        "only_person": twins * (asked.subject * stored.subject == 2),
        "only_tense": twins * (asked.past != stored.past),
        "only_ask": twins * (asked.asks != stored.asks),
        "only_ending": twins * (asked.stems[-1:] != stored.stems[-1:]),  # "write" and "write a will"
        "only_particle": not same_terms and (mine | theirs) <= asked.lexicon.particles,  # "round" and "round up"
        "only_conjunction": twins * rejoined,
        "sequence": Indel.normalized_similarity(asked.stems, stored.stems),
        "swap": frame * bool(mine and theirs),
        "insertion": frame * (bool(mine) != bool(theirs)),
        "inversions": log1p(len(inverted)),
        "reordered": frame * bool(inverted),
        "roles_crossed": any(_crossed(*one, *two) for one, two in inverted),
        "other_preposition": log1p(clashes),
        "negation_moved": any(ours.negated != other.negated for ours, other in pairs),
        "inflected": log1p(inflected),
        "other_conjunction": rejoined,
        "terse": candidate.terseness * bool(mine or theirs),
        "figure_changed": candidate.terseness
        * bool(candidate.figures and (theirs & candidate.opening or mine - candidate.terms)),
        "unspaced": bool(asked.lexicon.segmenter),  # a term is then one character, so questions look more alike
        "code": candidate.code,
        "code_changed": candidate.code * log1p(len(mine) + len(theirs) + len(inverted) + inflected),
    }


def _shortens(one: str, other: str) -> bool:
    """As "int" does "integer"."""
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))


def _crossed(first: Term, first_stored: Term, second: Term, second_stored: Term) -> bool:
    """Whether a preposition has passed from one term to the other, as in "str to int" and "int to str"."""
    governed = [bool(term.preposition) for term in (first, second, second_stored, first_stored)]
    return governed[:2] == governed[2:] and governed[0] != governed[1]
