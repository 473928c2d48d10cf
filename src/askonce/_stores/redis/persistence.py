"""Has the server rewrite its files, which hold erased entries and would bring them back after a restart."""

import logging
import time
from typing import Any

from redis import Redis
from redis.exceptions import ResponseError

from askonce._stores.redis.search import is_unsupported

log = logging.getLogger("askonce")

PATIENCE = 120  # seconds
_BUSY = ("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled")


def rewrite(server: Redis) -> None:
    """Only the files that the server has: one that keeps nothing on disk is not made to."""
    give_up = time.monotonic() + PATIENCE
    try:
        state: Any = server.info("persistence")
        if state.get("rdb_saves") or state.get("rdb_last_load_keys_loaded") or state.get("rdb_bgsave_in_progress"):
            _run(server, "BGSAVE", "rdb_last_bgsave_status", give_up)
        if state.get("aof_enabled"):
            _run(server, "BGREWRITEAOF", "aof_last_bgrewrite_status", give_up)
    except ResponseError as error:
        if not is_unsupported(error):
            raise
        log.warning("The server would not rewrite its files, so its snapshots keep what was erased: %s", error)


def _run(server: Redis, command: str, status: str, give_up: float) -> None:
    _await_idle(server, give_up)  # a rewrite that is under way began too early
    try:
        server.execute_command(command)  # type: ignore[no-untyped-call]
    except ResponseError as error:
        if "already in progress" not in str(error):  # someone else's, which began late enough
            raise
    if _await_idle(server, give_up)[status] != "ok":
        raise OSError(f"{command} failed, so the server's files still hold what was erased")


def _await_idle(server: Redis, give_up: float) -> Any:
    while True:
        state: Any = server.info("persistence")
        if not any(map(state.get, _BUSY)):
            return state
        if time.monotonic() > give_up:
            raise TimeoutError("the server's files are still being rewritten, and may hold what was erased")
        time.sleep(0.05)
