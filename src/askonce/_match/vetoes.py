"""Hard vetoes: the few differences between two questions that nearly always change the answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from rapidfuzz.distance import OSA, Levenshtein, Postfix, Prefix

from askonce._match.lexicon import ENGLISH, Lexicon, unaccented
from askonce._match.question import Question, is_word

MOST_COMPARED = 12  # unshared terms on each side that are compared pairwise, which keeps the time linear

_CLOSE = 3  # unshared terms, up to which two questions are one sentence with a change
_CENTRAL = 7  # and up to which opposite words are no accident of two long stories
_TEMPLATE = 120  # characters shared word for word, from which they outweigh the rest in a vector
_STORY = 60  # and from which, with several numbers, they are the data of a problem
_ROOT = 5  # letters
_FORM = re.compile(r"""[.?!]+\Z| \.+ |\n[ \t]*|  +|\b[A-Z][a-z]*\b|[^\w\s,.?!'"():;/–—-]""")
_ALIKE_ASKS = ({"way", "place"}, {"duration", "time"})
_OPPOSED_PREFIXES = (("hyper", "hypo"), ("over", "under"), ("pre", "post"), ("in", "ex"), ("in", "out"), ("en", "de"))


@dataclass(frozen=True, slots=True)
class Veto:
    kind: str  # a reply's `detail`
    asked: tuple[str, ...] = ()
    stored: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind}: {' '.join(self.asked) or '-'} / {' '.join(self.stored) or '-'}"


def unshared(asked: Question, stored: Question) -> tuple[frozenset[str], frozenset[str]]:
    """The terms of each that the other lacks, where a typo counts as the word that it was meant to be."""
    mine, theirs = asked.term_set - stored.term_set, stored.term_set - asked.term_set
    if asked.rare or stored.rare:
        ours, others = typos(asked, stored), typos(stored, asked)
        return mine.difference(ours, others.values()), theirs.difference(others, ours.values())
    return mine, theirs


def typos(question: Question, other: Question) -> dict[str, str]:
    """For each term of the question that is a slip, the other's term that was meant."""
    slips = question.rare - other.term_set
    meant = sorted(other.term_set - question.term_set)[:MOST_COMPARED] if slips else ()
    return {
        slip: term
        for slip in sorted(slips)[:MOST_COMPARED]
        for term in meant
        if _is_typo(question, slip, other.terms[term].word)
    }


def _is_typo(question: Question, stem: str, meant: str) -> bool:
    """One slip, that makes no word. Two unknown words must have the same letters: sprintf is not snprintf."""
    typed, words = question.terms[stem].word, question.lexicon
    if typed[0] != meant[0] or len(meant) < 4 or OSA.distance(typed, meant, score_cutoff=1) > 1:
        return False
    return not is_word(typed, words) and (is_word(meant, words) or sorted(typed) == sorted(meant))


def veto(asked: Question, stored: Question) -> Veto | None:
    mine, theirs = unshared(asked, stored)
    changed = len(mine) + len(theirs)

    def between(kind: str, ours: Iterable[str], others: Iterable[str]) -> Veto:
        def words(question: Question, stems: Iterable[str]) -> tuple[str, ...]:
            return tuple(sorted(question.terms[stem].word if stem in question.terms else stem for stem in stems))

        return Veto(kind, words(asked, ours), words(stored, others))

    for kind, ours, others in (("number", asked.numbers, stored.numbers), ("code", asked.code, stored.code)):
        only_ours, only_others = mine.intersection(ours), theirs.intersection(others)
        if (only_ours and only_others) or ((only_ours or only_others) and changed == 1):
            return between(kind, only_ours, only_others)
    # "Not accepted" is "declined", and in two long stories opposite words turn up by chance.
    central = changed <= 2 or (changed <= _CENTRAL and asked.negations == stored.negations)
    for contrast, sides in asked.contrasts.items():
        other_sides = stored.contrasts.get(contrast, sides)
        if sides - other_sides and other_sides - sides and (central or contrast.kind != "antonym"):
            return between(contrast.kind, mine, theirs)
    if asked.numbers and _units(asked) and _units(stored) and _units(asked).isdisjoint(_units(stored)):
        return between("unit", mine, theirs)
    if opposed := _opposed_by_affix(asked, stored, mine, theirs):
        return between("antonym", *opposed)
    if changed == 0 and asked.negations != stored.negations and asked.asks == stored.asks:
        return Veto("negation")
    if asked.lexicon.code != ENGLISH and _asks_otherwise(asked, stored):  # in English, the verifier sees this
        return Veto("form")
    names = mine & asked.names, theirs & stored.names
    rare = mine & (asked.rare | asked.names), theirs & (stored.rare | stored.names)
    if (all(names) or (all(rare) and changed <= _CLOSE)) and not _one_thing(asked, *rare):
        return between("name", *rare)
    if asked.stems == stored.stems and _form(asked.text) != _form(stored.text):
        return Veto("form")
    if (asked.about_wording or stored.about_wording) and asked.text != stored.text:
        return between("wording", mine, theirs)
    if cased := [stem for stem in asked.term_set & stored.term_set if _case_matters(stem, asked, stored)]:
        return between("case", cased, cased)
    if changed <= _CLOSE and (exchanged := _exchanged(asked, stored, changed)):
        return between("order", exchanged, exchanged)
    shared = asked.term_set & stored.term_set
    if turned := [stem for stem in shared if _roles(stem, asked, stored) == {"source", "destination"}]:
        return between("direction", turned, turned)
    if mine and asked.parts > stored.parts and (asked.yes_or_no or asked.asks):
        return between("compound", mine, ())
    if changed == 0 and (twisted := _twisted(asked, stored)):
        return between("grammar", twisted, twisted)
    template = _STORY if len(asked.numbers) > 1 else _TEMPLATE
    if _shared_characters(asked.text, stored.text) >= template and (changed or _said(asked) != _said(stored)):
        return between("template", mine, theirs)
    return None


def _asks_otherwise(asked: Question, stored: Question) -> bool:
    """How much and how long, or how and when."""
    if not (asked.asks and stored.asks) or not asked.asks.isdisjoint(stored.asks):
        return False
    both = asked.asks | stored.asks
    if asked.negations and stored.negations:  # "Why does it not work?" and "It does not work: how do I mend it?"
        both -= {"reason"}
    return "thing" not in both and not any(both <= alike for alike in _ALIKE_ASKS)


def _units(question: Question) -> set[int]:
    return {contrast.line for contrast in question.contrasts if contrast.kind == "unit"}


def _one_thing(asked: Question, mine: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether rare words are forms of one, as Postgres and PostgreSQL are, or on one side of a contrast."""
    sides = [{side for stem in stems for side in asked.lexicon.contrasts.get(stem, ())} for stems in (mine, theirs)]
    return not sides[0].isdisjoint(sides[1]) or any(
        Prefix.similarity(one, other) == min(len(one), len(other)) >= _ROOT for one in mine for other in theirs
    )


def _opposed_by_affix(
    asked: Question, stored: Question, mine: frozenset[str], theirs: frozenset[str]
) -> tuple[list[str], list[str]] | None:
    """Lock and unlock, hypertension and hypotension."""
    if asked.negations != stored.negations:
        return None
    for one in sorted(mine)[:MOST_COMPARED]:
        for other in sorted(theirs)[:MOST_COMPARED]:
            if one[-3:] == other[-3:] and (_negates(one, other, asked.lexicon) or _negates(other, one, asked.lexicon)):
                return [one], [other]
    return None


def _negates(one: str, other: str, words: Lexicon) -> bool:
    return one.removesuffix(other) in words.negating_prefixes or any(
        one.startswith(first) and second + one.removeprefix(first) == other for first, second in _OPPOSED_PREFIXES
    )


def _case_matters(stem: str, asked: Question, stored: Question) -> bool:
    """Mb and MB anywhere. Also gg and GG, where nothing else differs."""
    one, other = (question.cased.get(stem) or question.terms[stem].word for question in (asked, stored))
    if (
        one == other
        or one.lower() != other.lower()
        or (stem in asked.lexicon.aliases and "name" in _kinds(stem, asked))
    ):
        return False
    if len(stem) == 2 and not (one.islower() or other.islower()):
        return True
    return asked.stems == stored.stems and len(stem) <= 2


def _kinds(stem: str, question: Question) -> set[str]:
    return {contrast.kind for contrast, _ in question.lexicon.contrasts.get(stem, ())}


def _form(text: str) -> list[str]:
    """The symbols, layout, capitals and closing marks that normalising has kept because they may carry meaning."""
    return _FORM.findall(text)


def _roles(stem: str, *questions: Question) -> set[str | None]:
    return {each.lexicon.roles.get(each.terms[stem].preposition) for each in questions}


def _exchanged(asked: Question, stored: Question, changed: int) -> tuple[str, str] | None:
    """Two terms that have changed roles: Oslo to Rome and Rome to Oslo, or "Ann found Bo" and "Ann found by Bo"."""
    roles, joins = asked.lexicon.roles, asked.lexicon.conjunctions
    shared = [stem for stem in asked.terms if stem in stored.terms][:MOST_COMPARED]
    governors = {
        stem: tuple(roles.get(word := each.terms[stem].preposition, word) for each in (asked, stored))
        for stem in shared
    }
    moved = [stem for stem in shared if governors[stem][0] != governors[stem][1]]
    for first, second in combinations(moved, 2):
        if governors[first] == governors[second][::-1] and (changed == 0 or "destination" in governors[first]):
            return first, second
    in_order = shared == [stem for stem in stored.terms if stem in asked.terms]
    if in_order and len(shared) > 2 and set(governors[shared[-1]]) == {"passive", ""}:
        return shared[0], shared[-1]
    if sorted(asked.stems) != sorted(stored.stems):
        return None
    places = [at for at, (one, other) in enumerate(zip(asked.stems, stored.stems, strict=True)) if one != other]
    if len(places) != 2 or not all(asked.stems[at] in asked.terms for at in places):
        return None
    between = asked.stems[places[0] + 1 : places[1]]
    return (asked.stems[places[0]], asked.stems[places[1]]) if between and joins.isdisjoint(between) else None


def _twisted(asked: Question, stored: Question) -> list[str]:
    """The terms at which one sentence has been given another preposition, ending or order, and nothing else.

    Someone who rewords a question changes more than that. The verifier reads such twins as one.
    """
    words = asked.lexicon
    kept = asked.term_set | stored.term_set | words.prepositions | words.conjunctions
    one, other = ([stem for stem in each.stems if stem in kept] for each in (asked, stored))
    if asked.asks != stored.asks or asked.modals != stored.modals or asked.term_set != stored.term_set:
        return []
    terms = [(stem, term, stored.terms[stem]) for stem, term in asked.terms.items()]
    relinked = [stem for stem, ours, theirs in terms if ours.preposition != theirs.preposition]
    if list(asked.terms) == list(stored.terms):
        if one == other:
            if (asked.function_words ^ stored.function_words) - words.auxiliaries:
                return []  # "a refund" and "refunds" are both general
            return [stem for stem, ours, theirs in terms if _inflects(ours.word, theirs.word, asked)]
        # One before the first term belongs to the frame, as in "how to".
        inside = bool(terms) and one[0] == other[0] and Levenshtein.distance(one, other) == 1
        return (relinked or [terms[-1][0]]) if inside else []
    ignored = words.prepositions | words.auxiliaries
    if len((asked.function_words ^ stored.function_words) - ignored) > 1:
        return []
    moved = [stem for stem, place in zip(asked.terms, stored.terms, strict=True) if stem != place]
    # A phrase may move with its preposition, and a list may be in any order.
    whole_phrase = not relinked and any(asked.terms[stem].preposition for stem in moved)
    passive = any(words.roles.get(term.preposition) == "passive" for _, *both in terms for term in both)
    return [] if whole_phrase or passive or not words.conjunctions.isdisjoint(one) else moved


def _inflects(one: str, other: str, question: Question) -> bool:
    """As in "owns" and "owned", or "customer" and "customers". A typo, a unit's spelling or "working" is no matter."""
    words = question.lexicon
    slight = abs(len(one) - len(other)) <= 2 and words.stem(one) not in words.aliases
    return unaccented(one) != unaccented(other) and slight and is_word(one, words) and is_word(other, words)


def _said(question: Question) -> list[str]:
    """Its terms with their repeats, since another question about the same story needs no new term."""
    return [stem for stem in question.stems if stem in question.terms]


def _shared_characters(one: str, other: str) -> int:
    start = Prefix.similarity(one, other)
    return int(start + Postfix.similarity(one[start:], other[start:]))
