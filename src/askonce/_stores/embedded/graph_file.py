"""A partition's HNSW graph on disk. It only saves time: a lost or damaged file is built again."""

import contextlib
import logging
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

import faiss
import filelock
import numpy as np

from askonce._stores.embedded.segment import Segment

log = logging.getLogger("askonce")

FORMAT = 1


class GraphFile:
    """A zip file, for its checksums: faiss trusts what it reads, and a damaged graph could crash the process."""

    def __init__(self, folder: Path, partition: int) -> None:
        self._path = folder / f"{partition}.hnsw"
        self._label = f"askonce index {FORMAT} {partition}".encode()
        self._seen: tuple[int, int] | None = None

    def load(self) -> Segment | None:
        """The saved graph, unless it is missing, unusable or the one last loaded or saved here."""
        try:
            if self._seen == (stamp := self._stamp()):
                return None
            self._seen = stamp
            with zipfile.ZipFile(self._path) as archive:
                if archive.comment != self._label or archive.testzip() is not None:
                    raise zipfile.BadZipFile("wrong label or checksum")
                with archive.open("graph") as member:
                    index = faiss.read_index(faiss.PyCallbackIOReader(member.read))
                seqs, expires = (
                    np.frombuffer(archive.read("seqs"), "<i8"),
                    np.frombuffer(archive.read("expires"), "<f8"),
                )
            return Segment(index, seqs, expires.copy())
        except FileNotFoundError:
            return None
        except Exception as error:  # zipfile has many ways to fail on damaged headers
            log.warning("The index %s is unusable (%s), and will be rebuilt", self._path, error)
            return None

    def save(self, graph: Segment) -> None:
        """Replace the file. Call it while holding `claim`."""
        draft = self._path.with_suffix(".draft")
        try:
            draft.touch(0o600)
            with zipfile.ZipFile(draft, "w") as archive:
                archive.comment = self._label
                archive.writestr("seqs", graph.seqs.astype("<i8").tobytes())
                archive.writestr("expires", graph.expires.astype("<f8").tobytes())
                with archive.open("graph", "w", force_zip64=True) as member:
                    faiss.write_index(graph.index, faiss.PyCallbackIOWriter(member.write))
            draft.replace(self._path)
            self._seen = self._stamp()
        except (OSError, RuntimeError) as error:
            log.warning("The index %s could not be saved, and is kept in memory only: %s", self._path, error)
            with contextlib.suppress(OSError):
                draft.unlink()

    @contextlib.contextmanager
    def claim(self) -> Iterator[bool]:
        """Try to take the build lock, so that only one process builds the graph."""
        with contextlib.ExitStack() as stack:
            mine = True
            try:
                self._path.parent.mkdir(0o700, exist_ok=True)
                stack.enter_context(filelock.FileLock(self._path.with_suffix(".lock"), timeout=0, mode=0o600))
            except OSError as error:  # where no lock can be made, no graph can be shared either
                mine = not isinstance(error, filelock.Timeout)
            yield mine

    def _stamp(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_ino, status.st_mtime_ns


def saved(folder: Path) -> Iterator[tuple[int, Path]]:
    """Each index file, with the number of its partition."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            stem, _, suffix = name.partition(".")
            if stem.isdecimal() and suffix in ("hnsw", "draft", "lock"):
                yield int(stem), folder / name
