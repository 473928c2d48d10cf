"""What traffic teaches the cache, on a site whose right answers are known."""

import sqlite3
import zlib

import numpy as np
import pytest

from tests.learning.site import FRAMES, TOPICS, Site, risk

UNRELATED = [
    "Our head office is by the harbour, and visitors can park behind the bakery.",
    "Tomatoes want full sun, rich soil and steady watering through the summer.",
    "The orchestra rehearses on the top floor, so bring your own music stand.",
]


def bag_of_words(text):
    rows = [np.random.default_rng(zlib.crc32(word.encode())).standard_normal(64) for word in text.lower().split()]
    return np.sum(rows, axis=0) + 20  # which crowds all similarities towards 1


@pytest.mark.parametrize("embedder", [None, bag_of_words])
def test_easy_traffic_is_served_under_any_embedder(real, embedder):
    seen = Site().play(real(embedder=embedder), 100)
    assert seen["semantic"] > 40
    assert seen["wrong"] == 0


def test_a_stricter_budget_for_a_call_serves_less(real):
    cache = real()
    Site().warm(cache)
    assert cache.lookup("Tell me how to close my account").hit
    assert cache.lookup("Tell me how to close my account", max_wrong=1e-5).reason == "risky"


def test_audits_spare_the_first_hits_then_stay_rare_and_give_a_rate(real):
    cache, site, hits = real(), Site(), 0
    while hits < 20:
        seen = site.play(cache, 1)
        hits += seen["semantic"] + seen["exact"]
        assert not seen["audit"]
    seen = site.play(cache, 200)
    assert 0.01 < seen["audit"] / (seen["audit"] + seen["semantic"]) <= 0.07
    rate = cache.stats().wrong
    assert (rate.wrong, rate.enough, rate.tightened) == (0, False, False)
    assert 0 < rate.audits <= seen["audit"]
    assert rate.low <= rate.rate < 0.01 < rate.high


def test_a_flood_of_exact_hits_is_audited_by_time(real):
    cache, site = real(), Site()

    def audits():
        asked = (cache.ask(FRAMES[0].format(TOPICS[0]), lambda _: site.answer(TOPICS[0])) for _ in range(3_000))
        return sum(reply.reason == "audit" for reply in asked)

    assert 15 <= audits() <= 23
    assert audits() <= 2


def test_a_site_whose_answers_do_not_follow_its_questions_is_not_served(real):
    cache, site = real(), Site()

    def fickle(topic):
        return site.rng.choice(UNRELATED) if site.rng.random() < 0.5 else site.answer(topic)

    site.play(cache, 40, answer=fickle, max_wrong=1e-9)
    assert site.play(cache, 20, answer=fickle)["semantic"] <= 2


def test_a_scope_that_is_riskier_than_it_looks_tightens_by_itself_and_alone(real, tmp_path):
    cache, shadow, site = real(tmp_path / "c.db"), real(tmp_path / "c.db", shadow=True), Site()
    for tenant in ("easy", "hard"):
        site.warm(cache, tenant=tenant)
    before = risk(cache, tenant="easy")
    site.play(shadow, 40, answer=lambda topic: site.rng.choice([*UNRELATED, site.answer(topic)]), tenant="hard")
    assert cache.stats().wrong.tightened
    site.warm(cache, tenant="hard")
    assert not cache.lookup("Tell me how to close my account", tenant="hard").hit
    assert risk(cache, tenant="easy") == pytest.approx(before, rel=0.2)


@pytest.mark.parametrize("verdict", [False, True])
def test_a_judge_moves_the_risk_both_ways(real, verdict):
    judged, plain, site = real(judge=lambda question, fresh, stored: verdict), real(judge=lambda *_: None), Site()
    for cache in (judged, plain):
        Site().play(cache, 60, max_wrong=1e-9)
    assert (risk(judged) < risk(plain)) == verdict
    assert (site.play(judged, 20)["semantic"] > 0) == verdict


def test_reports_move_the_risk_both_ways(real):
    cache, site = real(), Site()
    site.warm(cache, TOPICS[:1])
    risks = [risk(cache)]
    for report, topic in ((cache.report_right, TOPICS[1]), (cache.report_wrong, TOPICS[2])):
        site.warm(cache, [topic], tags=["reported"])
        for reply in [cache.lookup(frame.format(topic)) for frame in FRAMES[1:14]]:
            if reply.reason == "semantic":
                report(reply.id)
        cache.invalidate(tag="reported")  # so that each risk is read among the same neighbours
        risks.append(risk(cache))
    assert risks[1] < risks[0] < risks[2]


def test_what_was_learned_holds_no_text_and_outlives_a_restart_and_its_entries(real, tmp_path, clock):
    path, site = tmp_path / "c.db", Site()
    replica = real(path)
    with real(path, judge=lambda *_: False) as first:
        site.play(first, 40, max_wrong=1e-9)
        learned = risk(first)
    assert learned > 0.1
    for cache in (replica, real(path)):
        assert risk(cache) == pytest.approx(learned, rel=1e-3)
    with sqlite3.connect(path) as database:
        state = b"".join(body for (body,) in database.execute("SELECT body FROM documents WHERE name LIKE 'learned/%'"))
    assert len(state) > 500
    assert not any(word.encode() in state for word in ("password", "invoice", "parcel"))
    clock.advance(86_401)
    site.warm(replica)
    assert not replica.lookup("Tell me how to close my account").hit


@pytest.mark.parametrize(
    "changed",
    [
        ("Print a return label under Orders, and post the parcel back.", "You have 14 days to return it."),
        ("Returns are suspended while our warehouse moves.", "Keep the goods, and phone the helpdesk for a voucher."),
    ],
)
def test_a_changed_answer_goes_with_all_its_entries(real, changed):
    cache, site = real(), Site()
    site.warm(cache)
    site.facts["return a parcel"] = changed
    assert site.play(cache, 150, topics=["return a parcel"])["wrong"] < 60
    seen = site.play(cache, 40)
    assert seen["wrong"] == 0
    assert seen["semantic"] > 15


def test_an_audit_of_an_exact_hit_removes_the_other_outdated_wordings(real):
    cache, site, topic = real(), Site(), "return a parcel"
    site.warm(cache)
    site.facts[topic] = (site.facts[topic][0], "You have 14 days to return it.")
    assert any(cache.ask(FRAMES[0].format(topic), lambda _: site.answer(topic)).reason == "audit" for _ in range(300))
    cache.stats()
    assert not any("30 days" in str(cache.lookup(frame.format(topic)).answer) for frame in FRAMES[::7])
    assert cache.lookup(FRAMES[7].format("close my account")).reason == "exact"
