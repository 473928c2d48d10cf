"""Which entry is a request's own, and whom else an entry may serve.

A question's entry has the id of its normalized text. Where that entry is for one spelling only, or the request takes no
other spelling's answer, each further spelling has an entry under the id of its literal text.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import replace

from askonce._match.invisible import has_invisible
from askonce._process import forks
from askonce._request.entry import answer_text, instructions
from askonce._request.material import material
from askonce._request.scope import Request
from askonce._types.records import Entry

MAX_SCOPES = 4_096
RECENT_ANSWERS = 8


def locate(request: Request, get: Callable[[str], Entry | None]) -> tuple[Request, Entry | None]:
    """The request with the id that its answer is kept under, and the entry that is there now."""
    located, entry = _by_spelling(request, get)
    if entry is not None and request.inputs.keys.issuperset(entry.needs):
        return located, entry
    if request.word_for_word is None:
        return located, None
    # The first release stored every answer there. So does this one, if the usual place holds one for another order.
    own = _by_spelling(replace(request.word_for_word, verbatim=request.verbatim), get)
    return (located, None) if entry is None and own[1] is None else own


def _by_spelling(request: Request, get: Callable[[str], Entry | None]) -> tuple[Request, Entry | None]:
    shared = None if request.kept_out else get(request.id)
    if shared is not None and accepts(request, shared):
        return request, shared
    own = get(request.literal_id)
    if shared is None and own is None:
        return request, None
    return replace(request, id=request.literal_id, verbatim=True), own


def accepts(request: Request, entry: Entry) -> bool:
    """Whether the entry was stored for this very text, or may stand in for it."""
    if entry.literal_id == request.literal_id:
        return True
    if not (request.verbatim or request.policy.max_wrong == 0 or entry.exact_only or _is_unshareable(request, entry)):
        return True
    if entry.literal_id is not None or entry.id != request.id:
        return False
    # The first release kept no spelling, except within a provider's response.
    return request.query.typed_alike is None or request.query.typed_alike(entry.answer)


def _is_unshareable(request: Request, entry: Entry) -> bool:
    """Judges an entry of the first release, which stored such entries like any other."""
    return entry.literal_id is None and (
        has_invisible(entry.question) or material(entry.question, answer_text(entry), instructions(request)) is not None
    )


class MaterialScopes:
    """Scopes in which most recent answers were labels or restatements. The others there are likely to be too."""

    def __init__(self) -> None:
        self._recent = OrderedDict[str, deque[bool]]()
        self._material = set[str]()
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()

    def note(self, scope: str, is_material: bool) -> None:
        with self._lock:
            recent = self._recent.setdefault(scope, deque(maxlen=RECENT_ANSWERS))
            recent.append(is_material)
            self._recent.move_to_end(scope)
            if sum(recent) > max(len(recent) / 2, 1):
                self._material.add(scope)
            else:
                self._material.discard(scope)
            if len(self._recent) > MAX_SCOPES:
                self._material.discard(self._recent.popitem(last=False)[0])

    def __contains__(self, scope: str) -> bool:
        return scope in self._material
