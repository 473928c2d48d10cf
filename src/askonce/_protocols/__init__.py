"""The providers' wire formats, without I/O. The proxy and the SDK hooks both drive this layer.

`route` names a request's protocol, and `plan` turns the request into a `Call` or a `Bypass`. A `Call` holds the
engine's `Query`, replays a hit, and makes the `Recorder` that turns the response to a miss into an `Answer`.
"""

from askonce._protocols.base import Canned, Protocol, Refusal
from askonce._protocols.call import Bypass, Call, plan, refusal
from askonce._protocols.headers import Caller, bypass_status, collect, is_ours
from askonce._protocols.offline import bedrock_path, read_exchange, sample_path, with_question
from askonce._protocols.recorder import Recorder
from askonce._protocols.routes import route

__all__ = [
    "Bypass",
    "Call",
    "Caller",
    "Canned",
    "Protocol",
    "Recorder",
    "Refusal",
    "bedrock_path",
    "bypass_status",
    "collect",
    "is_ours",
    "plan",
    "read_exchange",
    "refusal",
    "route",
    "sample_path",
    "with_question",
]
