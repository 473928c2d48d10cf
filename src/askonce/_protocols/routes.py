"""Which protocol a request speaks."""

from askonce._protocols.base import Protocol
from askonce._protocols.chat import Chat
from askonce._protocols.converse import Converse
from askonce._protocols.invoke import Invoke
from askonce._protocols.messages import Messages
from askonce._protocols.responses import Responses, ResponsesAuxiliary

_BY_ENDING = {
    "/chat/completions": Chat(),
    "/responses": Responses(),
    "/v1/messages": Messages(),
    **dict.fromkeys(("/responses/compact", "/responses/input_tokens"), ResponsesAuxiliary()),
}
_BEDROCK: dict[str, Protocol] = {
    **dict.fromkeys(("converse", "converse-stream"), Converse()),
    **dict.fromkeys(("invoke", "invoke-with-response-stream"), Invoke(Messages())),  # `dialect` picks the real one
}


def route(method: str, path: str) -> Protocol | None:
    """`path` is raw and has no query. Its start is free, since base URLs and Azure's deployments put theirs there."""
    if method != "POST":
        return None
    for ending, protocol in _BY_ENDING.items():
        if path.endswith(ending):
            return protocol
    *start, operation = path.rsplit("/", 3)
    return _BEDROCK.get(operation) if start[-2:-1] == ["model"] else None
