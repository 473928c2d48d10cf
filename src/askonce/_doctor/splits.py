"""Which parts of their requests keep scopes apart, told from outlines alone."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from askonce._metrics.formats import percent
from askonce._request.outline import END_LINES, MAX_LINES, Outline, Part
from askonce._types.records import Event

LATER_TURNS = "later_turns=True"
NOTABLE = 0.1  # of requests
SAMPLE = 1_000  # the latest outlines
NAMED = 4

_MAX_PROMPTS = 20  # that one caller's requests are sorted under
_SHORT = 2  # lines; a prompt this short can change in all of them and be the same template
_SAME = "Send the same {} with every request that may share answers."
_PARTS = {
    Part.CALLER: (
        "the API key",
        "Callers share answers only if they send the same key, or hold the proxy's own `keys` for one tenant.",
    ),
    Part.ROUTE: (
        "the upstream's address or a header",
        "Use one address, and the same account and version headers. For a wrapped SDK's scope, give a command the "
        "upstream without its path.",
    ),
    Part.ROLE: ("the role", "Pass `role` only where the answer depends on it."),
    Part.SOURCE_VERSION: ("the source version", "Change `source_version` only when the documents change."),
    Part.MODEL: ("the model", _SAME.format("`model`")),
    Part.TEMPERATURE: ("the temperature", _SAME.format("`temperature`")),
    Part.TOP_P: ("top_p", _SAME.format("`top_p`")),
    Part.SEED: ("the seed", _SAME.format("`seed`")),
    Part.LENGTH: ("the limit on tokens", _SAME.format("`max_tokens`")),
    Part.TOOLS: ("the list of tools", _SAME.format("`tools`, in the same order,")),
    Part.FORMAT: ("the response format", _SAME.format("schema")),
    Part.OTHER: ("a parameter", "Leave out any parameter, or number in `context`, that changes with each request."),
    Part.EARLIER: (
        "an earlier turn",
        f"Set `{LATER_TURNS}` if a question that stands alone may get a first turn's answer.",
    ),
    Part.FOLLOWED_UP: (
        "an earlier turn that the question may depend on",
        "No setting shares the answers to follow-ups, unless the application rewrites them to stand alone.",
    ),
    Part.ALONGSIDE: (
        "what is sent with the question",
        "Put passages in <document> tags, and move a name or time to the system prompt, for `prompt_variables`.",
    ),
    Part.RESULTS: (
        "data from a tool or among the passages",
        "Data stays in the scope. Leave ids and times out of it where the model does not need them.",
    ),
}


@dataclass(frozen=True, slots=True, order=True)
class Lines:
    """Of the system prompt, counting from 1."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class ScopeDifference:
    where: Part | Lines | None  # None: the prompt as a whole
    opaque: bool = False

    @property
    def name(self) -> str:
        prompt = "the text in `context`" if self.opaque else "the system prompt"
        match self.where:
            case Lines(first, last):
                return f"line {first} of {prompt}" if first == last else f"lines {first} to {last} of {prompt}"
            case None:
                return prompt
            case part:
                return _PARTS[part][0]

    @property
    def clause(self) -> str:
        several = isinstance(self.where, Lines) and self.where.first != self.where.last
        return f"{self.name} {'differ' if several else 'differs'}"

    @property
    def remedy(self) -> str:
        if isinstance(self.where, Part):
            return _PARTS[self.where][1]
        if self.where is None:
            return "Keep what changes with each request out of the system prompt and `context`."
        return (
            "Keep what changes out of the system prompt and `context`, or name it in `prompt_variables` if it does not "
            "change the answer."
        )


@dataclass(frozen=True, slots=True)
class Split:
    difference: ScopeDifference
    share: float  # of the requests, those unlike the usual one
    among: Sequence[int]  # the requests with the prompt in which it was found most, by their place in the input

    def clause(self, one: str, many: str) -> str:
        often = f"every {one}" if self.share >= 1 else f"{percent(self.share)} of {many}"
        return f"{self.difference.clause} in {often}"


def recorded(events: Iterable[Event]) -> list[tuple[Event, Outline]]:
    return [(event, Outline.from_json(found)) for event in events if (found := event.data.get("outline"))]


def differences(one: Outline, other: Outline) -> list[ScopeDifference]:
    """Lines are numbered as in `one`. Both must be of the same tenant and user."""
    parts = [part for part in Part if one.parts.get(part) != other.parts.get(part)]
    if Part.CALLER in parts:  # another salt, so nothing else can be compared
        return [ScopeDifference(Part.CALLER)]
    if Part.EARLIER in parts and Part.FOLLOWED_UP in parts:
        parts.remove(Part.FOLLOWED_UP if Part.EARLIER in one.parts else Part.EARLIER)
    lines = [ScopeDifference(where, one.opaque) for where in _changed(one, other)]
    return lines + [ScopeDifference(part) for part in parts]


def _changed(one: Outline, other: Outline) -> Sequence[Lines | None]:
    ours, theirs = one.lines, other.lines
    if len(ours) == len(theirs):
        spans = [(at, at) for at in range(len(ours)) if ours[at] != theirs[at]]
    else:
        edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        last = len(ours) - 1
        spans = [(min(at, last), min(max(at, end - 1), last)) for tag, at, end, _, _ in edits if tag != "equal"]
    changed = sum(end - start + 1 for start, end in spans)
    if spans and (not (ours and theirs) or changed > max(_SHORT, 0.6 * len(ours))):
        return [None]
    middle = END_LINES if one.length > MAX_LINES else None
    return [
        Lines(one.number(start), one.length - END_LINES if end == middle else one.number(end)) for start, end in spans
    ]


def splits(outlines: Sequence[tuple[Hashable, Outline]]) -> list[Split]:
    """Each outline comes with its owner. The commonest first."""
    by_owner = defaultdict[Hashable, list[int]](list)
    for at, (owner, _) in enumerate(outlines):
        by_owner[owner].append(at)
    every = [each for _, each in outlines]
    found = defaultdict[ScopeDifference, list[tuple[int, list[int]]]](list)
    for owned in by_owner.values():
        by_caller = defaultdict[int, list[int]](list)
        for at in owned:
            by_caller[every[at].parts[Part.CALLER]].append(at)
        found[ScopeDifference(Part.CALLER)].append((len(owned) - max(map(len, by_caller.values())), owned))
        for called in by_caller.values():
            families = _by_prompt(every, called)
            lone = [family[0] for family in families if len(family) == 1] if len(families) > 1 else []
            found[ScopeDifference(None, every[called[0]].opaque)].append((len(lone), lone))
            for family in families:
                for difference, count in _unusual([every[at] for at in family]).items():
                    found[difference].append((count, family))
    shares = [Split(each, sum(n for n, _ in seen) / len(every), max(seen)[1]) for each, seen in found.items()]
    return sorted((each for each in shares if each.share >= NOTABLE), key=lambda each: -each.share)[:NAMED]


def _by_prompt(every: Sequence[Outline], places: list[int]) -> list[list[int]]:
    """Leader clustering, so that an application's several prompts are not taken for one that changes."""
    families: list[list[int]] = []
    for at in places:
        alike = (each for each in families[:_MAX_PROMPTS] if None not in _changed(every[at], every[each[0]]))
        if (family := next(alike, None)) is None:
            families.append([at])
        else:
            family.append(at)
    return families


def _unusual(family: Sequence[Outline]) -> Counter[ScopeDifference]:
    """How many differ, in each part, from an outline made of the commonest values."""
    size = Counter(len(each.lines) for each in family).most_common(1)[0][0]
    sized = [each for each in family if len(each.lines) == size]
    lines = bytes(Counter(column).most_common(1)[0][0] for column in zip(*(each.lines for each in sized), strict=True))
    commonest = {part.value: Counter(each.parts.get(part) for each in family).most_common(1)[0][0] for part in Part}
    parts = {part: value for part, value in commonest.items() if value is not None}
    usual = Outline(parts, lines, sized[0].length, sized[0].opaque)
    counts = Counter(difference for each in family for difference in differences(usual, each))
    # Where hardly two are alike, the commonest value is so only by chance.
    chance = min(3 + len(family) / 50, 0.15 * len(family))
    return Counter({each: len(family) if len(family) - n <= chance else n for each, n in counts.items()})


def remedies(found: Iterable[ScopeDifference]) -> str:
    return " ".join(dict.fromkeys(each.remedy for each in found))
