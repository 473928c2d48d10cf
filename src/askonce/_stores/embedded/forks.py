"""Brings every embedded store to rest before the process forks.

SQLite keeps track of its POSIX locks per process, and a child inherits that record but not the locks. With one
inherited connection open, even the child's new ones run unlocked; closing it there can damage the file. So each
connection is closed before the fork, and both sides reconnect.
"""

import os
import threading
import weakref
from typing import Protocol


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, child: bool) -> None: ...


_lock = threading.RLock()
_watched: weakref.WeakSet[Forkable] = weakref.WeakSet()
_resting: list[Forkable] = []


def watch(item: Forkable) -> None:
    with _lock:
        _watched.add(item)


def _before() -> None:
    _lock.acquire()
    for item in list(_watched):
        item.before_fork()
        _resting.append(item)


def _after(child: bool) -> None:
    try:
        while _resting:
            _resting.pop().after_fork(child)
    finally:
        _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True))
