"""The dashboard, /metrics and stats against a count that is kept here, from the replies alone."""

import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.observe.site import Metrics
from tests.support.internals import store_of
from tests.support.proxy import served_proxy
from tests.support.proxy_upstream import chat, running_upstream
from tests.support.waiting import until

FILTERS = [{}, {"tenant": "acme"}, {"model": "free"}, {"tenant": "zenith", "model": "m"}]


def replay(site):
    """Two workers and three days, with rewordings, near misses, audits and screened requests."""
    workers = [site.open(threshold=None, screen=True, judge=lambda _, one, other: one == other) for _ in range(2)]
    fixed = site.open(screen=True)  # serves rewordings whatever has been learned
    chance, audits, log = random.Random(1), random.Random(2), []  # apart, so that learning cannot change the traffic
    for worker in workers:
        worker._engine.models.learner.audits = lambda decision: audits.random() < 0.1
    topics = ["a card", "a loan", "a transfer", "a fee", "an overdraft", "a statement"]
    for topic in topics:
        site.embedder.relate(f"what is {topic}", f"explain what {topic} is", 0.96)
        site.embedder.relate(f"what is {topic}", f"what is the point of {topic}", 0.8)
    forms = ["what is {}", "what is {}", "explain what {} is", "what is the point of {}", "where is my order"]
    for _ in range(300):
        site.clock.advance(800)
        asker = {"tenant": chance.choice(["acme", "zenith"]), "model": chance.choice(["m", "m", "free"])}
        topic = chance.choice(topics)
        cache = chance.choice([*workers, fixed])
        log.append((asker, site.ask(chance.choice(forms).format(topic), f"That is {topic}.", cache=cache, **asker)))
    for cache in (*workers, fixed):
        cache.stats()
    return log


def text(page, id):
    return " ".join(re.sub("<[^>]+>", " ", re.search(f'id="{id}">(.*?)</div>', page, re.S)[1]).split())


def test_every_view_agrees_with_an_independent_count(site):
    log, server = replay(site), site.serve()
    assert {"exact", "semantic", "audit", "screen", "dissimilar"} <= {reply.reason for _, reply in log}
    metrics = Metrics(server)
    for only in FILTERS:
        chosen = [(asker, reply) for asker, reply in log if only.items() <= asker.items()]
        reasons = Counter(reply.reason for _, reply in chosen)
        exact, semantic = reasons.pop("exact", 0), reasons.pop("semantic", 0)
        hits, stored = exact + semantic, sum(reply.stored for _, reply in chosen)
        dollars = 0.2 * sum(reply.hit and asker["model"] == "m" for asker, reply in chosen)

        stats = site.json("stats", *(f"--{name}={value}" for name, value in only.items()))
        assert (stats["requests"], stats["exact_hits"], stats["semantic_hits"]) == (len(chosen), exact, semantic)
        assert (stats["reasons"], stats["stored"], stats["hit_rate"]) == (reasons, stored, hits / len(chosen))
        assert stats["savings"]["dollars"] == (pytest.approx(dollars) if dollars else None)
        assert site.cache.stats(**only).reasons == reasons

        assert metrics.sum("requests_total", **only) == len(chosen)
        for reason, count in (reasons | Counter(exact=exact, semantic=semantic)).items():
            assert metrics.sum("requests_total", reason=reason, **only) == count
        assert metrics.sum("answers_total", outcome="stored", **only) == stored
        assert metrics.sum("tokens_total", use="hit", direction="input", **only) == 100 * hits
        assert metrics.sum("dollars_total", use="hit", **only) == pytest.approx(dollars)

        page = server.request("GET", "/dashboard?" + "&".join(map("=".join, only.items()))).body.decode()
        assert f"{hits} of {len(chosen)} requests {exact} exact, {semantic} semantic" in text(page, "hit-rate")
        assert (f"${dollars:.2f}" if dollars else "No price is known") in text(page, "saved")
        assert sorted(map(int, re.findall(r"\d+", text(page, "reasons")))) == sorted(reasons.values())
        bars = re.findall(r"<title>[^<]*: (\d+) (?:exact|semantic) hits", page)
        assert sum(map(int, bars)) == hits

    served = sum(reply.hit for _, reply in log)
    assert metrics.sum("request_duration_seconds_count", outcome="hit") == served
    assert metrics.sum("request_duration_seconds_count", outcome="miss") == len(log) - served
    assert metrics.sum("request_duration_seconds_bucket", outcome="miss", le="52.4288") == 0  # each took 60 s
    assert metrics.sum("entries") == len(list(store_of(site.cache).scan()))


@pytest.mark.slow
def test_any_worker_of_the_real_proxy_reports_all_the_traffic():
    arguments = ("--workers", 2, "--max-wrong", 0, "--no-screen")
    with running_upstream() as upstream, served_proxy("--openai", upstream.url, *arguments) as proxy:

        def ask(number):
            return proxy.request("POST", "/v1/chat/completions", chat(f"What is topic {number % 20}?")).hit

        with ThreadPoolExecutor(8) as pool:
            hits = sum(pool.map(ask, range(200)))
        assert 0 < hits <= 180
        until(lambda: Metrics(proxy).sum("requests_total") == 200)
        for metrics in (Metrics(proxy) for _ in range(10)):
            assert (metrics.sum("requests_total"), metrics.sum("requests_total", outcome="hit")) == (200, hits)
