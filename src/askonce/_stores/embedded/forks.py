"""Closes every embedded store's connections before the process forks.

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
_native = threading.Condition(threading.Lock())
_native_calls = 0


def watch(item: Forkable) -> None:
    with _lock:
        _watched.add(item)


def enter_native() -> None:
    """Holds forks back until `leave_native`. faiss takes locks of its own, which a child would inherit locked."""
    global _native_calls
    with _native:
        _native_calls += 1


def leave_native() -> None:
    global _native_calls
    with _native:
        _native_calls -= 1
        _native.notify_all()


def _before() -> None:
    _lock.acquire()
    for item in list(_watched):
        item.before_fork()
        _resting.append(item)
    _native.acquire()  # last, since a thread can wait for it while holding any of the others
    _native.wait_for(lambda: not _native_calls)


def _after(child: bool) -> None:
    _native.release()
    try:
        while _resting:
            _resting.pop().after_fork(child)
    finally:
        _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True))
