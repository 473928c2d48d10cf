"""Why requests or their answers never reach the cache, in plain words, with what to do about each reason."""

from typing import NamedTuple


class BypassAdvice(NamedTuple):
    said: str
    remedy: str | None = None  # None where it is right to keep them out


SCREENED = {
    "asker": BypassAdvice(
        "about the asker's own affairs",
        "If the model sees no account data, call it through `cache.wrap` or the proxy, and name no end user to a "
        "gateway. Such questions are then cached.",
    ),
    "action": BypassAdvice("asking for something to be done"),
    "personal_data": BypassAdvice("holding personal data"),
    "secret": BypassAdvice("holding a secret"),
    "time": BypassAdvice("about the present moment"),
    "fresh": BypassAdvice("asking for something new each time"),
}
BYPASSED = {
    "sampled": BypassAdvice(
        "a temperature above 1", "Send `temperature=1` or less where one answer may serve everyone."
    ),
    "several_choices": BypassAdvice("several choices asked for", "Send `n=1`."),
    "hosted_tool": BypassAdvice("a tool that runs at the provider"),
    "stored_prompt": BypassAdvice("a prompt that the provider holds"),
    "continued": BypassAdvice("a conversation that the provider holds"),
    "remote_media": BypassAdvice("media that the provider fetches"),
    "probe": BypassAdvice("health probes"),
    "path": BypassAdvice("calls other than chat"),
    "malformed": BypassAdvice("requests that cannot be read"),
    "too_large": BypassAdvice("requests that are too large"),
}
NOT_STORED = {
    "non_answer": BypassAdvice("the model declined or did not know", "Give it the answers: {warm}"),
    "too_large": BypassAdvice("the answer is too large", "Raise the limit, such as to `max_entry_bytes={larger}`."),
    "no_store": BypassAdvice(
        "the application said not to",
        "Leave out `store=False`, a `ttl` of 0 and `Cache-Control: no-store` where an answer may be used again.",
    ),
    "screen": BypassAdvice("the answer is personal"),
    "invalidated": BypassAdvice("an invalidation came during the model call"),
    "error": BypassAdvice("the store failed"),
}
