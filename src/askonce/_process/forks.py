"""Keeps open caches sound across a fork. The package has no other fork hook, so this is the whole order.

Before a fork:

1. Background tasks finish their turn. They use the stores, so they come first.
2. Embedded stores take their locks and close their connections. SQLite tracks its POSIX locks per process, and a child
   inherits that record but not the locks, so a connection that stayed open could damage the file.
3. Calls into faiss, ONNX Runtime and the tokenizer end, and new ones wait. They come last, since a thread can wait to
   make one while it holds a store's lock.

Afterwards both sides undo these steps in reverse. The child then renews all that was given to `per_process` or
`in_child`: it has none of the parent's threads, and must not repeat their work or share their sockets.
"""

import os
import threading
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakKeyDictionary, WeakSet

T = TypeVar("T")

PATIENCE_SECONDS = 2  # for background work to end its turn


class PerProcess(Generic[T]):
    """A value made on first use, and again after a fork: a child must not share its parent's sockets or locks."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[int, T] = {}

    def __call__(self) -> T:
        pid = os.getpid()
        return self._values[pid] if pid in self._values else self._values.setdefault(pid, self._make())


class lazy_property(Generic[T]):
    """`functools.cached_property` without the lock that it has in Python 3.11, which a child could inherit locked."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:  # `inspect` and `help` read it from the class
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class Pausable(Protocol):
    busy: threading.RLock


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, child: bool) -> None: ...


_lock = threading.RLock()
_tasks = WeakSet[Pausable]()
_stores = WeakSet[Forkable]()
_renewals = WeakKeyDictionary[object, Callable[[Any], None]]()
_paused = threading.local()  # two threads can fork at once
_resting: list[Forkable] = []
_turnstile = threading.Lock()  # without it, overlapping native calls could hold a fork back for ever
_counting = threading.Lock()
_native = threading.Condition(_counting)
_native_calls = 0


def pause(task: Pausable) -> None:
    with _lock:
        _tasks.add(task)


def watch(store: Forkable) -> None:
    with _lock:
        _stores.add(store)


def in_child(method: Callable[[], None]) -> None:
    """Call this bound method in every forked child, for as long as its object lives. An object has one such method."""
    assert isinstance(method, MethodType)
    with _lock:
        _renewals[method.__self__] = method.__func__


def per_process(method: Callable[[], None]) -> None:
    """For a method that makes locks and queues: call it now, and again in every forked child."""
    method()
    in_child(method)


class _NativeCall:
    def __enter__(self) -> None:
        global _native_calls
        with _turnstile, _counting:
            _native_calls += 1

    def __exit__(self, *_: object) -> None:
        global _native_calls
        with _counting:
            _native_calls -= 1
            if _turnstile.locked():  # as it is while a fork waits
                _native.notify_all()


def native_call() -> _NativeCall:
    """Holds forks back. A library that runs without the GIL takes locks of its own, which a child would inherit locked.

    It must not be nested.
    """
    return _NativeCall()


def _before() -> None:
    with _lock:
        locks = [task.busy for task in _tasks]
    _paused.locks = [lock for lock in locks if lock.acquire(timeout=PATIENCE_SECONDS)]
    _lock.acquire()
    for store in list(_stores):
        store.before_fork()
        _resting.append(store)
    _turnstile.acquire()
    _native.acquire()
    _native.wait_for(lambda: not _native_calls)


def _resume_stores(child: bool) -> None:
    _native.release()
    _turnstile.release()
    try:
        while _resting:
            _resting.pop().after_fork(child)
    finally:
        _lock.release()


def _after_in_parent() -> None:
    try:
        _resume_stores(child=False)
    finally:
        for lock in _paused.locks:
            lock.release()


def _after_in_child() -> None:
    try:
        _resume_stores(child=True)
    finally:
        for owner, renew in list(_renewals.items()):
            renew(owner)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child)
