"""Why requests or their answers never reach the cache, in plain words, with what to do about each reason."""

from typing import NamedTuple


class Reason(NamedTuple):
    said: str
    remedy: str | None = None  # None where it is right to keep them out


SCREENED = {
    "language": Reason(
        "in a language that the screen cannot read",
        "If these questions hold nothing personal, set `any_language=True`. Otherwise pass `user`.",
    ),
    "asker": Reason(
        "about the asker's own affairs",
        "If the model sees no account data, call it through `cache.wrap` or the proxy, and name no end user to a "
        "gateway. Such questions are then cached.",
    ),
    "action": Reason("asking for something to be done"),
    "personal_data": Reason("holding personal data"),
    "secret": Reason("holding a secret"),
    "time": Reason("about the present moment"),
    "fresh": Reason("asking for something new each time"),
}
BYPASSED = {
    "sampled": Reason("a temperature above 1", "Send `temperature=1` or less where one answer may serve everyone."),
    "several_choices": Reason("several choices asked for", "Send `n=1`."),
    "hosted_tool": Reason("a tool that runs at the provider"),
    "stored_prompt": Reason("a prompt that the provider holds"),
    "continued": Reason("a conversation that the provider holds"),
    "remote_media": Reason("media that the provider fetches"),
    "probe": Reason("health probes"),
    "path": Reason("calls other than chat"),
    "malformed": Reason("requests that cannot be read"),
    "too_large": Reason("requests that are too large"),
}
NOT_STORED = {
    "non_answer": Reason("the model declined or did not know", "Give it the answers: {warm}"),
    "too_large": Reason("the answer is too large", "Raise the limit, such as to `max_entry_bytes={larger}`."),
    "no_store": Reason(
        "the application said not to",
        "Leave out `store=False`, a `ttl` of 0 and `Cache-Control: no-store` where an answer may be used again.",
    ),
    "screen": Reason("the answer is personal"),
    "invalidated": Reason("an invalidation came during the model call"),
    "error": Reason("the store failed"),
}
