"""Tries the store, the embedder and the upstream from where the command runs."""

import asyncio
import time
from dataclasses import dataclass
from typing import Literal

import aiohttp

from askonce._errors import AskonceError, ModelError, StoreError
from askonce._judge.clients import choose_client
from askonce._judge.prompt import INSTRUCTIONS, case, read_fit
from askonce._judge.quiz import take_quiz
from askonce._metrics import documents
from askonce._metrics.formats import count, duration, size
from askonce._models.interface import Embedder
from askonce._outbound import outbound_proxy
from askonce._stores.interface import Store

UPSTREAM_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Check:
    part: str
    status: Literal["ok", "failed", "skipped"]
    detail: str


def check_store(store: Store) -> Check:
    try:
        held = store.size()
        started = time.perf_counter()
        documents.edit(store, "probe", 0, lambda runs: runs + 1)
    except StoreError as error:
        return Check("store", "failed", str(error))
    took = duration(time.perf_counter() - started)
    return Check("store", "ok", f"{count(held.entries)} entries, {size(held.bytes)}; a read and a write took {took}")


def check_embedder(embedder: Embedder, running: str | None) -> Check:
    """`running` names the embedder that the cache last served with."""
    try:
        embedder.load()
        embedder.embed(["How do I reset my password?"])
        started = time.perf_counter()
        embedder.embed(["What is your refund policy?"])
    except Exception as error:  # another library's message can quote a key
        return Check("embedder", "failed", str(error) if isinstance(error, AskonceError) else type(error).__name__)
    if running not in (None, embedder.name):
        return Check("embedder", "skipped", f"the cache runs with {running}: name it with --embedder to check it")
    return Check("embedder", "ok", f"{embedder.name}; a question took {duration(time.perf_counter() - started)}")


def check_judge(spec: str) -> Check:
    client = choose_client(spec)
    try:
        failure = take_quiz(
            lambda question, answer: read_fit(client.complete(INSTRUCTIONS, case(question, answer)).text)
        )
    except ModelError as error:
        return Check("judge", "failed", str(error))
    if failure is not None:
        return Check("judge", "failed", f"{client.label} failed the quiz, so choose another model: {failure}")
    return Check("judge", "ok", f"{client.label} passed the quiz")


def check_upstream(provider: str, base: str) -> Check:
    """Sends no credential and calls no model, so a refusal shows that the provider is there."""

    async def status() -> int:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(UPSTREAM_SECONDS)) as session,
            session.get(base, proxy=outbound_proxy(base), allow_redirects=False) as response,
        ):
            return response.status

    started = time.perf_counter()
    try:
        answer = asyncio.run(status())
    except (aiohttp.ClientError, TimeoutError) as error:
        cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else type(error).__name__
        return Check(provider, "failed", f"{base} cannot be reached ({cause}): check the URL and HTTPS_PROXY")
    if answer >= 500:
        return Check(provider, "failed", f"{base} answers with status {answer}")
    return Check(provider, "ok", f"{base} answered in {duration(time.perf_counter() - started)}")
