"""A full disk and a read-only folder, made so that root meets them too. Each runs in a process of its own."""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import askonce
from tests.faults.topics import answer, exit_code, open_cache, served, start
from tests.support.fakes import Clock
from tests.support.servers import unavailable
from tests.support.waiting import until

NOBODY = 65534


class Limits:
    """Works anywhere: a limit on the size of files, and permissions with root's rights laid aside."""

    def __init__(self, folder):
        self.folder = folder
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)

    @contextlib.contextmanager
    def full(self):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    @contextlib.contextmanager
    def read_only(self):
        user = os.geteuid()
        self.folder.chmod(0o500)
        os.seteuid(user or NOBODY)
        try:
            yield
        finally:
            os.seteuid(user)
            self.folder.chmod(0o700)


class Mount:
    """The real thing: a small file system, which only this process sees."""

    def __init__(self, folder):
        self.folder = folder
        self._mount("size=8m", "-t", "tmpfs", "tmpfs")

    @contextlib.contextmanager
    def full(self):
        with pytest.raises(OSError, match="No space left"):
            (self.folder / "ballast").write_bytes(bytes(9 << 20))
        yield
        (self.folder / "ballast").unlink()

    @contextlib.contextmanager
    def read_only(self):
        self._mount("remount,ro")
        yield
        self._mount("remount,rw")

    def _mount(self, *options):
        subprocess.run(["mount", "-o", *options, self.folder], check=True)


def answers_and_complains(cache, *words):
    for number in range(10):
        reply = cache.ask(f"about lost{number}", answer)
        assert (reply.answer, reply.stored) == (answer(f"lost{number}"), False)
    health = cache.health()
    assert health.status == "degraded"
    assert any(word in problem for problem in health.problems.values() for word in words), health


def works_again(cache, clock):
    clock.advance(10)
    assert cache.ask("about later", answer).stored
    assert served(cache, "later")
    cache.stats()
    until(lambda: not cache.health().problems)  # background work has to succeed once, too


def the_disk_fills_up(disk):
    with open_cache(disk.folder / "cache.db", clock=(clock := Clock())) as cache:
        cache.ask("about tea", answer, tags=["tea"])
        with disk.full():
            answers_and_complains(cache, "full")
            assert served(cache, "tea")
            with pytest.raises(askonce.StoreError, match="full"):
                cache.invalidate(tag="tea")
        works_again(cache, clock)
        assert served(cache, "tea")


def a_start(fault, *words):
    def scenario(disk):
        with open_cache(disk.folder / "old.db", clock=(clock := Clock())) as cache:
            cache.ask("about tea", answer)
        with getattr(disk, fault)():
            caches = [open_cache(disk.folder / name, clock=clock) for name in ("old.db", "new.db", "new/cache.db")]
            for cache in caches:
                answers_and_complains(cache, *words)
            open_cache(disk.folder / "old.db").close()
        for cache in caches:
            works_again(cache, clock)
        assert served(caches[0], "tea")

    return scenario


SCENARIOS = {
    "the disk fills up": the_disk_fills_up,
    "a start on a full disk": a_start("full", "full"),
    "a start in a read-only folder": a_start("read_only", "writable"),
}


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_callers_get_answers_and_health_names_the_cause(scenario):
    with tempfile.TemporaryDirectory() as folder:  # not tmp_path, which only its owner can reach
        assert exit_code(start(lambda: SCENARIOS[scenario](Limits(Path(folder))))) == 0


@pytest.mark.slow
@pytest.mark.server
@pytest.mark.skipif(sys.platform != "linux", reason="mounts a file system as Linux does")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_same_on_a_file_system_of_its_own(scenario, tmp_path, pytestconfig):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"]).returncode:
        unavailable("Allow user namespaces, so that `unshare --map-root-user --mount` works")
    command = [*private, sys.executable, "-m", "tests.faults.test_disk", scenario, tmp_path]
    assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == 0


if __name__ == "__main__":
    SCENARIOS[sys.argv[1]](Mount(Path(sys.argv[2])))
