"""Keeps open caches sound when their process forks or exits."""

import atexit
import os
import threading
from typing import TYPE_CHECKING
from weakref import WeakSet

# Fork hooks run last first, and the background work must come to rest before the store that it uses.
import askonce._stores.embedded.forks  # noqa: F401
from askonce._engine.threads import PATIENCE_SECONDS

if TYPE_CHECKING:
    from askonce._engine.engine import Engine

_engines: "WeakSet[Engine]" = WeakSet()
_forking = threading.local()


def track(engine: "Engine") -> None:
    _engines.add(engine)


def _before_fork() -> None:
    # Background work holds locks of its own, which the child would inherit locked.
    locks = [task.busy for engine in list(_engines) for task in engine.tasks]
    _forking.held = [lock for lock in locks if lock.acquire(timeout=PATIENCE_SECONDS)]


def _in_parent() -> None:
    for lock in _forking.held:
        lock.release()


def _in_child() -> None:
    for engine in list(_engines):
        engine.after_fork()


@atexit.register
def _close_all() -> None:
    for engine in list(_engines):
        engine.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
