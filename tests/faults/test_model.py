"""Two caches on one file against a dictionary: no hit crosses a scope, outlives its TTL or survives invalidation."""

import itertools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

import askonce
from tests.faults.topics import open_cache
from tests.support.fakes import Clock

TTL, TAG_TTL = 100, {"prices": 20}
WORDINGS = ("about", "concerning")
SCOPES = [
    {},
    {"tenant": "acme"},
    {"tenant": "globex"},
    {"user": "acme"},
    {"tenant": "acme", "user": "ann"},
    {"tenant": "acme", "role": "admin"},
    {"tenant": "acme", "source_version": "v1"},
    {"tenant": "acme", "context": {"model": "m"}},
]
TAGS = st.sets(st.sampled_from(["prices", "help"]))
REPLICA = st.integers(0, 1)
QUESTION = st.tuples(st.integers(0, len(SCOPES) - 1), st.sampled_from(WORDINGS), st.sampled_from(["tea", "rice"]))
FILTER = st.sampled_from(
    [
        {},
        {"tag": "prices"},
        {"tag": "help"},
        {"tenant": "acme"},
        {"user": "ann"},
        {"source_version": "v1"},
        {"tenant": "acme", "tag": "help"},
        {"tenant": "globex", "user": "ann"},
    ]
)


@dataclass
class Item:
    """A miss, and then its stored answer."""

    question: tuple
    tags: set
    ttl: float | None
    miss: askonce.Reply
    cache: askonce.Cache
    invalidations: list = field(default_factory=list)  # since the miss
    answer: str | None = None
    expires: float = 0

    def covered(self, filter):
        labels = SCOPES[self.question[0]] | {"id": self.miss.id}
        return all(value in self.tags if name == "tag" else labels.get(name) == value for name, value in filter.items())


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.clock, self.serial = tempfile.TemporaryDirectory(), Clock(), itertools.count()
        self.caches = [self.open(), self.open()]
        self.stored, self.pending, self.asked = {}, [], set()

    def open(self):
        return open_cache(Path(self.folder.name, "cache.db"), clock=self.clock, ttl=TTL, tag_ttl=TAG_TTL)

    def teardown(self):
        for cache in self.caches:
            cache.close()
        self.folder.cleanup()

    def look_up(self, cache, question, **options):
        scope, wording, topic = question
        return cache.lookup(f"{wording} {topic}", **SCOPES[scope], **options)

    def live(self, question):
        """The answers that may be served: the very question's, or else a rewording's."""
        scope, _, topic = question
        for key in (question, *((scope, wording, topic) for wording in WORDINGS)):
            if key in self.stored and self.clock() < self.stored[key].expires:
                return self.stored[key].answer
        return None

    @rule(replica=REPLICA, question=QUESTION, tags=TAGS, ttl=st.sampled_from([None, 10, 300]), at_once=st.booleans())
    def ask(self, replica, question, tags, ttl, at_once):
        self.asked.add(question)
        reply = self.look_up(self.caches[replica], question, tags=sorted(tags), ttl=ttl)
        if reply.hit:
            assert reply.answer == self.live(question)
            assert ttl is None or reply.age < ttl
        else:
            self.pending.append(Item(question, tags, ttl, reply, self.caches[replica]))
            if at_once:
                self.save(-1, set())

    @precondition(lambda self: self.pending)
    @rule(which=st.sampled_from([0, -1]), late_tags=TAGS)
    def save(self, which, late_tags):
        item = self.pending.pop(which)
        item.tags, item.answer = item.tags | late_tags, f"This is answer {next(self.serial)}."
        reply = item.cache.save(item.miss, askonce.Answer(item.answer, tags=sorted(late_tags)))
        assert reply.stored != any(map(item.covered, item.invalidations))
        if reply.stored:
            item.expires = self.clock() + min(filter(None, [item.ttl, *map(TAG_TTL.get, item.tags)]), default=TTL)
            self.stored[item.question] = item

    @rule(replica=REPLICA, filter=FILTER)
    def invalidate(self, replica, filter):
        self.caches[replica].invalidate(**filter) if filter else self.caches[replica].clear()
        self.stored = {question: item for question, item in self.stored.items() if not item.covered(filter)}
        for item in self.pending:
            item.invalidations.append(filter)

    @precondition(lambda self: self.stored)
    @rule(replica=REPLICA)
    def invalidate_by_id(self, replica):
        self.invalidate(replica, {"id": next(iter(self.stored.values())).miss.id})

    @rule(seconds=st.sampled_from([1, 9, 10, 20, 80]))
    def wait(self, seconds):
        self.clock.advance(seconds)

    @rule(replica=REPLICA)
    def restart(self, replica):
        self.caches[replica].close()
        self.pending = [item for item in self.pending if item.cache is not self.caches[replica]]
        self.caches[replica] = self.open()

    @invariant()
    def hits_are_those_of_the_model(self):
        for scope, topic in {(scope, topic) for scope, _, topic in self.asked}:
            for number, wording in enumerate(WORDINGS):
                question = (scope, wording, topic)
                cache = self.caches[(number + scope) % 2]
                assert self.look_up(cache, question).answer == self.live(question)


@pytest.mark.slow
def test_the_cache_agrees_with_the_model():
    run_state_machine_as_test(Machine, settings=settings(max_examples=15, stateful_step_count=30))
