"""The providers' wire formats, without I/O. The proxy and the SDK hooks both drive this layer.

`route` names a request's protocol, and `plan` turns the request into a `CacheableCall` or a `Bypass`.
A `CacheableCall` holds the engine's `Query`, replays a hit, and makes the `ResponseRecorder` that turns the response
to a miss into an `Answer`.
"""

from askonce._protocols.base import CachedResponse, Protocol, RequestRejected
from askonce._protocols.call import Bypass, CacheableCall, plan, rejection
from askonce._protocols.headers import CallerIdentity, bypass_status, collect, is_ours
from askonce._protocols.offline import bedrock_path, read_exchange, sample_path, with_question
from askonce._protocols.recorder import ResponseRecorder
from askonce._protocols.routes import route

__all__ = [
    "Bypass",
    "CacheableCall",
    "CachedResponse",
    "CallerIdentity",
    "Protocol",
    "RequestRejected",
    "ResponseRecorder",
    "bedrock_path",
    "bypass_status",
    "collect",
    "is_ours",
    "plan",
    "read_exchange",
    "rejection",
    "route",
    "sample_path",
    "with_question",
]
