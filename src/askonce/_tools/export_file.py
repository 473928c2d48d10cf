"""An export on disk: written whole or not at all, and never over anything but an earlier export."""

import contextlib
import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from askonce._errors import AskonceError, ConfigError, InputError
from askonce._files.rows import InputFile
from askonce._tools import export_format
from askonce._tools.export_format import Record

_FAULTS = (OSError, EOFError, LookupError, zlib.error)


def check_target(path: Path) -> None:
    """Call it before opening a store: reading a SQLite file by other means drops the process's locks on it."""
    if str(path) == "-" or (os.path.exists(path) and not path.is_file()):
        raise ConfigError(f"an export goes to a regular file, which {path} is not")
    if os.path.realpath(path).endswith(("-wal", "-shm", "-journal")):
        raise ConfigError(f"{path} is named like a part of a store: choose another name")
    if has_content(path):
        with contextlib.suppress(*_FAULTS), _opener(path)(path, "rb") as file:
            if f'"{export_format.FORMAT}"'.encode() in file.readline(100):
                return
        raise ConfigError(f"{path} exists and is not an export, so was left alone; the cache is named with --store")


def has_content(path: Path) -> bool:
    return os.path.exists(path) and path.stat().st_size > 0


def write(path: Path, records: Iterable[Record]) -> None:
    try:
        with _replacing(Path(os.path.realpath(path))) as draft:
            packed = _opener(path) is gzip.open
            with gzip.GzipFile("", "wb", 1, draft) if packed else contextlib.nullcontext(draft) as file:
                file.writelines(export_format.encode(records))
    except OSError as error:
        raise AskonceError(f"cannot write {path}: {error.strerror}") from None


def read(source: InputFile) -> Iterator[Record]:
    path = source.path
    try:
        with _opener(path)(path, "rt", encoding=source.encoding) as file:
            yield from export_format.decode(iter(lambda: file.readline(export_format.MAX_LINE), ""), source)
    except UnicodeError:
        raise InputError(
            f"{path} is not {source.encoding.removesuffix('-sig')} text: import takes a file from `askonce export`; "
            "if an editor saved it in another encoding, name that, such as --encoding utf-16"
        ) from None
    except _FAULTS as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _opener(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, which takes the place of `path` once it is whole and on the disk."""
    handle, draft = tempfile.mkstemp(".partial", ".askonce-export-", path.parent)
    try:
        with open(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
