"""Whole caches on a shared store: two proxies, a server that is killed under load, and a move between stores."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

import askonce
from tests.remote.conftest import unique
from tests.support import cli
from tests.support.databases import postgres_server, redis_cluster, redis_server, server_url
from tests.support.fakes import Model, ScriptedEmbedder, never_audit
from tests.support.proxy import served_proxy
from tests.support.proxy_upstream import chat, running_upstream
from tests.support.relay import running_relay
from tests.support.waiting import until

pytestmark = pytest.mark.server

PLAIN = {"verifier": False, "guard": False, "screen": False, "threshold": 0.9}


def say(proxy, question, **headers):
    headers = {"authorization": "Bearer key", "content-type": "application/json", **headers}
    response = proxy.request("POST", "/v1/chat/completions", chat(question), headers)
    assert response.status == 200
    return response.hit, response.json()["choices"][0]["message"]["content"]


@pytest.mark.parametrize("name", ["postgres", "redis_cluster", "opensearch"])
def test_two_proxies_share_hits_and_invalidations(request, name):
    question, reworded = "How do I reset my password?", "How can I reset my password?"
    store = ("--store", server_url(request.config, name), "--namespace", unique())
    with ExitStack() as stack:
        upstream = stack.enter_context(running_upstream())
        arguments = ("--openai", f"{upstream.url}/v1", *store)
        one, other = (stack.enter_context(served_proxy(*arguments, wait=False)) for _ in range(2))
        for proxy in (one, other):
            proxy.wait_until_loaded()
        assert say(one, question, **{"Askonce-Tags": "login"}) == (False, "This is answer 1.")
        assert say(one, question) == (True, "This is answer 1.")  # so its write has landed
        assert say(other, question) == say(other, reworded) == (True, "This is answer 1.")
        invalidated = other.request(
            "POST", "/askonce/invalidate", {"tag": "login"}, {"content-type": "application/json"}
        )
        assert invalidated.json() == {"deleted": 1}
        assert say(one, reworded) == (False, "This is answer 2.")


@contextmanager
def mortal(config, name, namespace):
    """A store's URL, and what to kill. OpenSearch takes half a minute to start, so it is cut off instead."""
    if name == "opensearch":
        with running_relay(server_url(config, name)) as relay:
            yield relay.url, relay
    elif name == "redis_cluster":
        with redis_cluster("--appendonly", "yes") as cluster:
            yield cluster.url, cluster.owner(namespace)
    else:
        with {"postgres": postgres_server, "redis": redis_server}[name]() as server:
            yield server.url, server


class Load:
    """Several tenants ask two replicas the same questions, in two wordings. Each answer says whose it is."""

    def __init__(self, caches):
        self._caches, self.stopped, self.replies = caches, threading.Event(), []

    def run(self, tenant):
        turn = 0
        while not self.stopped.wait(0.005):
            topic, turn = turn % 5, turn + 1
            question, right = f"{'topic' if turn % 3 else 'subject'} {topic}", f"For {tenant}, about topic {topic}."
            reply = self._caches[turn % 2].ask(question, lambda _, right=right: right, tenant=tenant)
            assert reply.answer == right
            self.replies.append((turn % 2, reply.reason))

    def await_on_both(self, workers, *reasons):
        start, wanted = len(self.replies), {(replica, reason) for replica in (0, 1) for reason in reasons}
        until(lambda: wanted <= set(self.replies[start:]) or any(worker.done() for worker in workers))


@pytest.mark.parametrize("name", ["postgres", "redis", "redis_cluster", "opensearch"])
def test_killing_the_store_under_load_fails_no_request_and_serves_no_wrong_answer(request, name):
    embedder, namespace = ScriptedEmbedder(width=64), unique()
    for topic in range(5):
        embedder.relate(f"topic {topic}", f"subject {topic}", 0.97)
    with mortal(request.config, name, namespace) as (url, server), ExitStack() as stack:
        options = {"namespace": namespace, "embedder": embedder, "deadline": 30, **PLAIN}
        caches = [never_audit(stack.enter_context(askonce.Cache(url, **options))) for _ in range(2)]
        load, pool = Load(caches), stack.enter_context(ThreadPoolExecutor(4))
        stack.callback(load.stopped.set)
        workers = [pool.submit(load.run, f"tenant {number}") for number in range(4)]
        load.await_on_both(workers, "exact", "semantic")
        for _ in range(2):
            server.kill()
            load.await_on_both(workers, "error")
            server.start()
            load.await_on_both(workers, "exact", "semantic")
        load.stopped.set()
        assert [worker.exception() for worker in workers] == [None] * 4


def test_a_replica_of_a_cluster_node_takes_over():
    namespace, model = unique(), Model()
    with redis_cluster("--cluster-node-timeout", 1500) as cluster, ExitStack() as stack:
        owner = cluster.owner(namespace)
        standby = stack.enter_context(cluster.standby_for(owner))
        options = {"namespace": namespace, "embedder": ScriptedEmbedder(), "deadline": 30, **PLAIN}
        cache = never_audit(stack.enter_context(askonce.Cache(owner.url, **options)))
        first = cache.ask("What is tea?", model)
        until(lambda: first.id in standby.command("keys", "*"))
        owner.kill()
        until(lambda: cache.lookup("What is tea?").answer == first.answer)
        assert cache.ask("What is coffee?", model).stored


def test_a_cache_moves_through_every_store(request, tmp_path):
    embedder, namespace = ScriptedEmbedder().relate("What is tea?", "Tea is what?", 0.97), unique()
    options = {"namespace": namespace, "embedder": embedder, "deadline": 30, **PLAIN}
    servers = [server_url(request.config, name) for name in ("postgres", "redis_cluster", "opensearch", "redis_ft")]
    stores, exports = [str(tmp_path / "first.db"), *servers, str(tmp_path / "last.db")], []
    with askonce.Cache(stores[0], **options) as cache:
        for question in ("What is tea?", "What is tea?", "What is coffee?"):
            cache.ask(question, Model(), tenant="acme", tags=["drinks"])

    def run(*arguments):
        result = cli.invoke(*arguments, "--namespace", namespace)
        assert result.exit_code == 0, result.output

    for number, store in enumerate(stores):
        if exports:
            run("import", exports[-1], "--store", store)
        exports.append(tmp_path / f"{number}.jsonl")
        run("export", exports[-1], "--store", store)
    assert len({export.read_text() for export in exports}) == 1
    for store in stores:
        with askonce.Cache(store, **options) as cache:
            assert cache.lookup("Tea is what?", tenant="acme").answer == "This is answer 1."
            assert cache.invalidate(tag="drinks") == 2
