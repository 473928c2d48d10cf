"""A world in which any process can tell the right answer to a question."""

import faulthandler
import multiprocessing
import signal
import sys
import zlib

import askonce
from tests.support.fakes import ScriptedEmbedder

PATIENCE = 90  # seconds

fork = multiprocessing.get_context("fork")


class TopicEmbedder(ScriptedEmbedder):
    """Questions mean the same if their last words do."""

    def vector(self, text):
        return super().vector(text.split()[-1])


def open_cache(store, **settings):
    plain = {"threshold": 0.9, "guard": False, "verifier": False, "screen": False, "deadline": 30}
    return askonce.Cache(store, embedder=TopicEmbedder(width=64), **plain | settings)


def answer(question):
    """One in five is long enough to fill several pages of the database."""
    topic = question.split()[-1]
    return f"This is all about {topic}" + "." * (9000 if zlib.crc32(topic.encode()) % 5 == 0 else 1)


def served(cache, topic, **options):
    """Whether a topic is cached. If it is, the question and a rewording both get its whole answer."""
    replies = [cache.lookup(f"{wording} {topic}", **options) for wording in ("about", "concerning")]
    if not any(reply.hit for reply in replies):
        assert "error" not in [reply.reason for reply in replies]
        return False
    # pytest does not explain an assertion in a module that is no test.
    shown = [(reply.reason, reply.detail, reply.similarity, str(reply.answer)[:40]) for reply in replies]
    expected = [("exact", answer(topic)), ("semantic", answer(topic))]
    assert [(reply.reason, reply.answer) for reply in replies] == expected, (topic, shown, cache.health().problems)
    return True


def start(work, *arguments):
    """Runs `work` in a forked process, which shows where it is stuck and fails if it hangs."""

    def watched():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, sys.__stderr__, chain=True)
        signal.alarm(PATIENCE)
        work(*arguments)

    process = fork.Process(target=watched, daemon=True)
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode
