"""Why a request was a hit or a miss, and why an answer was not stored. Each member equals its text."""

from enum import StrEnum


class Reason(StrEnum):
    # Hits.
    EXACT = "exact"
    SEMANTIC = "semantic"
    # Hits that go to the model all the same.
    AUDIT = "audit"
    SHADOW = "shadow"
    # The request rules a hit out.
    BYPASS = "bypass"
    SCREEN = "screen"
    REFRESH = "refresh"
    EXACT_ONLY = "exact_only"
    UNREADABLE = "unreadable"
    WARM = "warm"  # an answer is being loaded, and nobody asked
    # No stored answer is good enough.
    NO_NEIGHBOUR = "no_neighbour"
    DISSIMILAR = "dissimilar"
    GUARD = "guard"
    VERIFIER = "verifier"
    RISKY = "risky"
    REPORTED = "reported"
    STALE = "stale"
    CHECK = "check"
    # The lookup could not be finished.
    LOADING = "loading"
    TIMEOUT = "timeout"
    OVERLOADED = "overloaded"
    ERROR = "error"

    __repr__ = str.__repr__  # a printed reply shows the documented text


class NotStored(StrEnum):
    # The request or the answer rules it out.
    BYPASS = "bypass"
    SCREEN = "screen"
    NO_STORE = "no_store"
    TOO_LARGE = "too_large"
    NON_ANSWER = "non_answer"
    INVALID = "invalid"
    SHADOW = "shadow"
    # The store holds, or has been told, something newer.
    CORRECTED = "corrected"
    SUPERSEDED = "superseded"
    INVALIDATED = "invalidated"
    # The write could not be made.
    CLOSED = "closed"
    OVERLOADED = "overloaded"
    ERROR = "error"

    __repr__ = str.__repr__
