"""What a reply carries, unseen, from `begin` to `finish`."""

from dataclasses import dataclass

from askonce._engine.single_flight import Flight
from askonce._request.attempt import Attempt
from askonce._types.reply import Reply


@dataclass(slots=True, eq=False)
class Ticket:
    issuer: object  # the engine, so that no other takes the reply
    attempt: Attempt
    flight: Flight | None = None  # the one that this request leads
    answered: bool = False


def attempt_of(reply: Reply) -> Attempt:
    """What was found on the way to a reply from `begin`."""
    ticket: Ticket = reply._origin
    return ticket.attempt
