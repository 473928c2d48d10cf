"""Waits for a state instead of a time, so that a busy machine changes no result."""

import time


def until(condition, seconds=90):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(0.005 if waited < 0.5 else 0.05)
    return result


def followers(engine):
    """How many requests wait for another's answer, on an event loop or on a thread."""
    answers = [flight.completed for flight in list(engine._flights._flights.values())]
    return sum(len(answer._done_callbacks) + len(answer._condition._waiters) for answer in answers)
