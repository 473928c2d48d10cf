"""Ends background work in a fixed order when the interpreter exits."""

import atexit
import threading
from collections.abc import Callable
from contextlib import ExitStack
from enum import IntEnum
from types import MethodType
from typing import Any
from weakref import WeakKeyDictionary

from askonce._process import forks


class Stage(IntEnum):
    ENGINES = 1  # they write what is pending, which can start an index's thread
    INDEXES = 2  # a thread that is still inside faiss when the interpreter ends aborts the process


class _Registry:
    def __init__(self) -> None:
        self._stops = WeakKeyDictionary[object, tuple[Stage, Callable[[Any], None]]]()
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.RLock()

    def add(self, method: Callable[[], None], stage: Stage) -> None:
        assert isinstance(method, MethodType)
        with self._lock:
            self._stops[method.__self__] = stage, method.__func__

    def run(self, stage: Stage) -> None:
        with self._lock:
            due = [(stop, owner) for owner, (its, stop) in self._stops.items() if its is stage]
        with ExitStack() as stack:  # one that fails does not keep the rest from running
            for stop, owner in due:
                stack.callback(stop, owner)


_registry = _Registry()
for _stage in reversed(Stage):  # atexit runs the last one first
    atexit.register(_registry.run, _stage)


def at_exit(method: Callable[[], None], stage: Stage) -> None:
    """Call this bound method at exit, if its object is still alive."""
    _registry.add(method, stage)
