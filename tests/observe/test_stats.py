import json
import threading
from collections import Counter
from dataclasses import asdict

import pytest

from askonce import Answer, StoreError
from tests.observe.site import Metrics
from tests.support import cli
from tests.support.internals import flush, store_of
from tests.support.waiting import until


def broken(*_):
    raise StoreError("the store is down")


def saved(site, model, input_tokens, output_tokens):
    """The dollars that one hit saves, at the listed prices."""
    site.store, usage = "memory://", {"input_tokens": input_tokens, "output_tokens": output_tokens}
    cache = site.open(max_wrong=0, prices={})
    for _ in range(2):
        cache.ask("what is a tensor", lambda _: Answer("An array.", model=model, usage=usage))
    stats = cache.stats()
    assert stats.hits == 1
    return stats.savings.dollars


def test_an_audit_is_a_miss_and_saves_nothing(site):
    cache = site.open(threshold=None)
    audits = iter([False, True, False])
    cache._engine.models.learner.audits = lambda decision: next(audits)
    assert [site.ask("what is a tensor").reason for _ in range(4)] == ["no_neighbour", "exact", "audit", "exact"]
    stats = cache.stats()
    assert (stats.hit_rate, stats.reasons["audit"]) == (0.5, 1)
    assert (stats.savings.dollars, stats.savings.audits.dollars) == pytest.approx((0.4, 0.2))


def test_savings_are_net_of_paid_embedding(site):
    site.embedder.billed_as = "vectors"
    cache = site.open(prices={"m": {"input": 1000, "output": 2000}, "vectors": {"input": 100, "output": 0}})
    site.reword("what is a tensor", "define a tensor")
    savings = cache.stats().savings
    assert savings.embedding.input == sum(-(-len(text.encode()) // 4) for text in site.embedder.calls) > 0
    assert savings.dollars == pytest.approx(0.2 - savings.embedding.input * 100 / 1e6)


def test_an_unknown_model_shows_tokens_and_no_price(site):
    cache = site.open()
    for _ in range(2):
        site.ask("what is a tensor", model="our-own-7b")
    savings = cache.stats().savings
    assert (savings.dollars, savings.hits.unpriced) == (None, {"our-own-7b": 150})
    output = site.run("stats").stdout
    assert "100 input and 50 output tokens" in output
    assert "$" not in output


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-4o-2024-08-06", "us.anthropic.claude-3-5-haiku-20241022-v1:0"])
def test_listed_models_have_a_price(site, model):
    assert 0.1 < saved(site, model, 10**6, 0) < saved(site, model, 0, 10**6) < 100


@pytest.mark.parametrize("model", ["deepseek-r1:7b", "gpt-4o-our-distillation", "", None])
def test_a_lookalike_name_gets_no_price(site, model):
    assert saved(site, model, 10**6, 10**6) is None


def test_shadow_mode_reports_what_it_would_have_served_saved_and_got_wrong(site):
    cache = site.open(shadow=True, judge=lambda question, one, other: one == other)
    site.embedder.relate("how do i pay", "how can i pay", 0.95).relate("how do i pay", "how do i play", 0.95)
    asked = {"how can i pay": "Pay by card.", "how do i play": "Press start."}
    replies = [
        site.ask(question, asked.get(question, "Pay by card.")) for question in ("how do i pay",) * 2 + (*asked,)
    ]
    assert not any(reply.hit for reply in replies)
    stats = cache.stats()
    assert (stats.hits, stats.savings.dollars) == (0, 0)
    assert (stats.shadow.hits, stats.shadow.semantic_hits, stats.shadow.hit_rate) == (3, 2, 0.75)
    assert stats.shadow.saved.dollars == pytest.approx(0.6)
    assert (stats.shadow.wrong.checked, stats.shadow.wrong.wrong) == (2, 1)
    assert "would have served 3 (75%) and saved $0.60" in site.run("stats").stdout


def test_the_last_audit_reaches_other_processes_after_traffic_stops(site):
    engine = site.open(threshold=None, embedder=None, verifier=True, judge=lambda *_: False)._engine
    engine.models.learner.audits = lambda decision: True
    site.ask("How do I reset my password?")
    assert site.ask("How can I reset my password?").reason == "audit"

    def audited():
        """Not through `site`, which would first make the cache write what it holds."""
        wrong = json.loads(cli.invoke("stats", "--store", site.store, "--json").stdout)["wrong"]
        return wrong and wrong["audits"] and wrong

    wrong = until(audited)
    assert (wrong["audits"], wrong["wrong"]) == (1, 1)
    assert site.json("stats")["wrong"] == asdict(site.cache.stats().wrong)
    assert Metrics(site.serve()).sum("wrong_ratio", source="audits", bound="high") == wrong["high"]


def test_quantiles_are_within_a_fifth(site):
    cache = site.open(max_wrong=0)
    for number in range(1, 101):
        site.ask(f"question {number}", seconds=number)
    latency = cache.stats().latency
    assert (latency.miss_p50, latency.miss_p95) == pytest.approx((50, 95), rel=0.2)
    assert latency.hit_p50 is None


def test_the_command_reads_the_running_budget_and_changes_nothing(site):
    store = site.open(max_wrong=0.05)._engine.store
    site.reword("what is a tensor", "define a tensor")
    site.cache.stats()
    before = dict(store.documents()), store.counts()
    assert site.json("stats")["max_wrong"] == 0.05
    assert "too few" in site.run("stats").stdout
    assert (dict(store.documents()), store.counts()) == before


@pytest.mark.parametrize("command", ["stats", "doctor", "dashboard"])
def test_a_mistyped_store_is_an_error_and_is_not_created(site, tmp_path, monkeypatch, command):
    monkeypatch.setenv("ASKONCE_MAX_WRONG", "0")  # so that no model loads
    result = site.run(command, *["--port", "0"] * (command == "dashboard"))
    assert result.exit_code == 1
    assert "there is no cache at" in result.output
    assert list(tmp_path.iterdir()) == []


def test_no_count_is_lost_or_doubled_under_threads(site):
    cache = site.open(max_wrong=0)
    site.ask("what is a tensor")
    threads = [threading.Thread(target=lambda: [site.ask("what is a tensor") for _ in range(300)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    seen = []
    while any(thread.is_alive() for thread in threads):
        seen.append(cache.stats().hits)
    assert seen == sorted(seen)
    assert cache.stats().hits == next(store_of(cache).scan()).hits == 1200


def test_counts_wait_out_an_outage(site, monkeypatch):
    cache = site.open()
    server = site.serve()
    with monkeypatch.context() as patch:
        for method in ("add_counts", "counts"):
            patch.setattr(store_of(cache), method, broken)
        site.reword("what is a tensor", "define a tensor")
        assert "out of reach" in cache.stats().notes[0]
        during, page = Metrics(server), server.request("GET", "/dashboard")
    assert (during.named("store_up")[0].value, during.named("requests_total")) == (0, [])
    assert (page.status, b"the store is down" in page.body) == (503, True)
    assert Metrics(server).sum("requests_total") == 2
    assert len(store_of(cache).events(10)) == 2


def test_labels_are_bounded_and_the_same_for_every_worker(site):
    workers = [site.open(max_wrong=0), site.open(max_wrong=0)]
    for number in range(120):
        for _ in range(2):
            site.ask("hello there", tenant=f't"\n\\{number}', model=f"m{number}", cache=workers[number % 2])
    for worker in workers:
        worker.stats()
    first, second = (Metrics(site.serve(worker)) for worker in workers)
    assert first.samples == second.samples
    requests = first.named("requests_total")
    tenants, models = ({each.labels[name] for each in requests} for name in ("tenant", "model"))
    assert (len(tenants), len(models)) == (100 + 1, 50 + 1)  # one more for all the others
    assert (first.sum("requests_total"), first.sum("tokens_total", use="hit")) == (240, 120 * 150)
    assert "counted by name" in workers[0].stats(tenant="late").notes[0]


def test_a_scrape_never_shows_what_other_workers_cannot_see_yet(site, monkeypatch):
    cache = site.open(max_wrong=0)
    monkeypatch.setattr(store_of(cache), "add_counts", broken)
    site.ask("what is a tensor")
    assert Metrics(site.serve()).sum("requests_total") == 0


@pytest.mark.slow
def test_history_is_bounded(site):
    site.store = "memory://"
    cache = site.open(max_wrong=0)
    for number in range(21_000):
        cache.lookup("what is a tensor")
        if number % 2_000 == 0:
            flush(cache)
    flush(cache)
    assert Counter(event.kind for event in store_of(cache).events(10**6)) == {"miss": 20_000}
