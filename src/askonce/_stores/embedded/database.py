"""SQLite, shared safely by threads, processes and forks, with its errors translated."""

import contextlib
import errno
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from askonce._errors import StoreError, StoreRefused
from askonce._process import forks
from askonce._stores.embedded import schema

PATIENCE = 5.0  # seconds that a write waits for its turn
CHECKED_BYTES = 64 << 20  # a larger file takes too long to check whole on opening, and damage shows when it is read
WAL_BYTES = 16 << 20
DRAFT_BYTES = 64 << 20
CACHING_LANES = 4

_PRAGMAS = ("secure_delete = ON", "temp_store = MEMORY", f"journal_size_limit = {WAL_BYTES}")
_FAULTS = (sqlite3.Error, OSError, OverflowError, UnicodeError)
# Closing any descriptor of a file drops the process's locks on it, so none may connect while another creates.
_creating = threading.Lock()


class _LazyConnection:
    """A connection, made when first needed, for one thread at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.connection: sqlite3.Connection | None = None

    def disconnect(self) -> None:
        if self.connection is not None:
            self.connection.close()
            self.connection = None


class Database:
    """One writing connection, and as many reading ones as have been needed at once. In memory, one does both."""

    def __init__(self, path: str | None) -> None:
        self.path = None if path is None else Path(os.path.abspath(os.path.expanduser(path)))
        self.name = "memory://" if self.path is None else str(self.path)
        self._writer = _LazyConnection()
        self._lanes = [self._writer]
        self._idle: list[_LazyConnection] = []
        self._growing = threading.Lock()
        self._checked = self._locked_out = False
        self._damage: str | None = None
        self._unscrubbed = self._moved = False
        self._identity: os.stat_result | None = None
        weakref.finalize(self, _disconnect, self._lanes).atexit = False
        forks.watch(self)

    def read(self, sql: str, values: Sequence[object] = (), patience: float = PATIENCE) -> list[Any]:
        """The rows of one query. Under WAL it waits for no writer: `patience` applies only to connecting."""
        if self._moved:
            self._check_unmoved()
        if self.path is None:
            lane = self._writer
            lane.lock.acquire()
        else:
            lane = self._reader(patience)
        try:
            return (lane.connection or self._connect(lane, patience)).execute(sql, values).fetchall()
        except _FAULTS as error:
            raise self._translate(error) from error
        finally:
            lane.lock.release()
            if lane is not self._writer:
                self._idle.append(lane)

    @contextlib.contextmanager
    def write(self, *, synced: bool = False) -> Iterator[sqlite3.Connection]:
        """A transaction, which outlasts a crash, and if `synced` a power cut. Call no other method within it."""
        with self._writing() as connection, connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def rewrite(self) -> None:
        """Build the file afresh. Deleting zeroes a row, but not the copies left behind when it moved between pages."""
        if self.path is None:
            return
        with self._writing() as connection:
            # The draft goes to an unnamed temporary file only if it is too large for memory.
            connection.execute(f"PRAGMA temp_store = {'FILE' if self.path.stat().st_size > DRAFT_BYTES else 'MEMORY'}")
            try:
                connection.execute("VACUUM")
            finally:
                connection.execute("PRAGMA temp_store = MEMORY")
        self.scrub(PATIENCE)

    def scrub(self, patience: float = 0.1) -> None:
        """Empty the write-ahead log, which holds old copies of deleted rows. `tidy` retries if it is in use."""
        if self.path is None:
            return
        self._unscrubbed = True
        with contextlib.suppress(StoreError), self._writing() as connection:
            _wait(connection, patience)
            try:
                self._unscrubbed = bool(connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
            finally:
                _wait(connection, PATIENCE)

    def tidy(self) -> None:
        """Finish a postponed scrub, and truncate a write-ahead log that overlapping readers have let grow."""
        self._check_unmoved()
        with contextlib.suppress(OSError):
            if self.path and (self._unscrubbed or os.path.getsize(f"{self.path.resolve()}-wal") > 2 * WAL_BYTES):
                self.scrub()

    def close(self) -> None:
        """Let go of the file; a later call reconnects. A database in memory lasts as long as this object."""
        self.before_fork()
        self._identity, self._moved = None, False
        self.after_fork(child=False)

    def before_fork(self) -> None:
        self._growing.acquire()
        for lane in self._lanes:
            lane.lock.acquire()
        if self.path is not None:
            _disconnect(self._lanes)

    def after_fork(self, child: bool) -> None:
        for lane in self._lanes:
            lane.lock.release()
        self._growing.release()

    def _reader(self, patience: float) -> _LazyConnection:
        try:
            lane = self._idle.pop()
        except IndexError:
            if not self._growing.acquire(timeout=patience):
                raise self._busy() from None
            self._lanes.append(lane := _LazyConnection())
            self._growing.release()
        if not (lane.lock.acquire(False) or lane.lock.acquire(timeout=patience)):
            self._idle.append(lane)
            raise self._busy()
        return lane

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        if self._damage:
            raise StoreRefused(self._damage)
        self._check_unmoved()
        if not self._writer.lock.acquire(timeout=PATIENCE):
            raise self._busy()
        try:
            yield self._writer.connection or self._connect(self._writer, PATIENCE)
        except _FAULTS as error:
            raise self._translate(error) from error
        finally:
            self._writer.lock.release()

    def _check_unmoved(self) -> None:
        """Notice a deleted or replaced file. It stays open here, but other processes' invalidations miss it."""
        if self.path is not None and (identity := self._identity) is not None:
            try:
                self._moved = not os.path.samestat(identity, self.path.stat())
            except OSError as error:
                self._moved = isinstance(error, FileNotFoundError)
            if self._moved:
                raise StoreError(f"{self.name} was deleted or replaced while it was open: restart this process")

    def _connect(self, lane: _LazyConnection, patience: float) -> sqlite3.Connection:
        if self._locked_out and patience < PATIENCE:
            patience = 0  # a caller with a short timeout does not wait twice for the same lock
        # SQLite does not wait by itself where waiting could deadlock, as when two processes both switch to WAL.
        give_up = time.monotonic() + patience
        while lane.connection is None:
            try:
                lane.connection = self._prepare(patience)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    self._locked_out = True
                    raise
                time.sleep(0.005)
        self._locked_out = False
        _wait(lane.connection, PATIENCE if lane is self._writer else 0)
        if lane not in self._lanes[:CACHING_LANES]:  # a burst of readers must not leave 2 MB of pages each
            lane.connection.execute("PRAGMA cache_size = 32")
        return lane.connection

    def _prepare(self, patience: float) -> sqlite3.Connection:
        if self.path is not None and not self._checked:
            self._check(self.path, patience)
            self._checked = True
        connection = self._open("rw", patience)
        try:
            applied = schema.version(connection, self.name)
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
            if applied == 0 and self.path is not None:
                self.path.chmod(0o600)  # it may have been handed over empty; SQLite copies this to its other files
            connection.execute("PRAGMA journal_mode = WAL")
            if applied < len(schema.MIGRATIONS):
                schema.migrate(connection, self.name)
            if self.path is not None and self._identity is None:
                self._identity = self.path.stat()
        except BaseException:
            connection.close()
            raise
        return connection

    def _check(self, path: Path, patience: float) -> None:
        """Create a missing file, and refuse an unusable one without changing a byte of it."""
        path = Path(os.path.realpath(path))
        if path.is_dir():
            raise StoreRefused(f"{self.name} is a folder: name a file, such as {path / 'cache.db'}")
        for folder in reversed(path.parents):
            if not folder.exists():
                folder.mkdir(0o700, exist_ok=True)
        with _creating, contextlib.suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        size = path.stat().st_size
        if not path.is_file() or 0 < size < 512:  # SQLite would take a file of one byte for an empty one
            raise sqlite3.DatabaseError("file is not a database")
        # On closing, a writable connection folds a leftover log into the file; a read-only one leaves a new log behind.
        with contextlib.closing(self._open("ro" if os.path.exists(f"{path}-wal") else "rw", patience)) as connection:
            if schema.version(connection, self.name) and size <= CHECKED_BYTES:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise sqlite3.DatabaseError(verdict.splitlines()[-1])

    def _open(self, mode: str, patience: float) -> sqlite3.Connection:
        uri = ":memory:" if self.path is None else f"{self.path.as_uri()}?mode={mode}"
        return sqlite3.connect(uri, timeout=patience, isolation_level=None, check_same_thread=False, uri=True)

    def _busy(self) -> StoreError:
        return StoreError(f"{self.name}: database is locked")

    def _translate(self, error: Exception) -> StoreError:
        if type(error) is sqlite3.DatabaseError:  # its subclasses are every fault but a damaged or alien file
            self._damage = (
                f"{self.name} is damaged or is not an askonce store ({error}) and was left untouched: "
                "move it away to start an empty cache, or choose another path"
            )
            return StoreRefused(self._damage)
        message = f"{self.name}: {getattr(error, 'strerror', None) or error}"
        denied = getattr(error, "errno", None) in (errno.EACCES, errno.EROFS)
        if denied or _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return StoreError(f"{message}; both the file and its folder must be writable")
        if _code(error) == sqlite3.SQLITE_IOERR:
            return StoreError(f"{message}; the disk may be full")
        return StoreError(message)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _wait(connection: sqlite3.Connection, seconds: float) -> None:
    connection.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")


def _disconnect(lanes: list[_LazyConnection]) -> None:
    for lane in lanes:
        lane.disconnect()
