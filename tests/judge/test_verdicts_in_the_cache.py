"""A cache with the real local models, and a scripted judge on loopback."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import askonce
from askonce._judge import verdicts
from askonce._types.opinion import Fit
from tests.support.judge_service import ANSWER, INPUT_TOKENS, OUTPUT_TOKENS, QUIZ, STORED
from tests.support.waiting import until

CALL = (INPUT_TOKENS * 0.1 + OUTPUT_TOKENS * 0.4) / 1e6  # dollars


def stocked(cache, answer=ANSWER, **options):
    usage = {"input_tokens": 1_000, "output_tokens": 100}
    cache.ask(STORED, lambda _: askonce.Answer(answer, model="gpt-4.1", usage=usage), **options)
    cache.stats()
    return cache


def calls_about(service, question):
    return sum(asked == question for asked, _ in service.cases)


def test_without_borderline_a_near_miss_is_labelled_and_still_misses(judged, borderline):
    cache = stocked(judged())
    assert not cache.lookup(borderline).hit
    assert cache.stats().verdicts == {"good": 1}


def test_an_approved_borderline_request_hits_and_no_replica_asks_again(judged, service, borderline, tmp_path):
    first = stocked(judged(tmp_path / "c.db", judge_borderline=True))
    assert not first.explain(borderline).hit
    reply = first.lookup(borderline)
    assert (reply.hit, reply.detail, reply.answer) == (True, "judged", ANSWER)
    second = judged(tmp_path / "c.db", kind=askonce.AsyncCache, judge_borderline=True)
    assert asyncio.run(second.lookup(borderline)).hit
    assert first.explain(borderline).hit
    assert calls_about(service, borderline) == 1
    assert len(service.calls) - len(service.cases) == len(QUIZ)


@pytest.mark.parametrize("verdict", ["off", "wrong", "I would say that it is good"])
def test_any_other_reply_leaves_it_to_the_model(judged, service, borderline, verdict):
    cache = stocked(judged(judge_borderline=True))
    service.label = lambda *_: verdict
    assert cache.ask(borderline, lambda _: "Fresh.").answer == "Fresh."


def test_approval_overrides_no_veto_scope_report_or_stricter_budget(judged, service, borderline):
    cache = stocked(judged(judge_borderline=True))
    assert not cache.lookup("How do I open my account?").hit
    assert not cache.lookup(borderline, tenant="other").hit
    assert not cache.lookup(borderline, max_wrong=0.0001).hit
    cache.report_wrong(cache.lookup(borderline).id)
    assert not cache.lookup(borderline).hit
    assert not calls_about(service, "How do I open my account?")


def test_a_hit_that_is_labelled_wrong_is_not_served_again(judged, service, safe):
    cache = stocked(judged())
    service.label = lambda *_: "wrong"
    assert cache.lookup(safe).hit
    assert cache.stats().verdicts == {"wrong": 1}
    again = cache.lookup(safe)
    assert (again.reason, again.detail) == ("risky", "judged")
    assert cache.explain(safe).reasons[0] == "The judge called this answer wrong for this question."


def test_a_verdict_lapses_with_its_entry_and_keeps_no_text(judged, service, clock, borderline, tmp_path):
    cache = stocked(judged(tmp_path / "c.db", judge_borderline=True), user="ann")
    assert cache.lookup(borderline, user="ann").hit
    kept = b"".join(body for name, (_, body) in cache._engine.store.documents() if "judge" in name)
    assert b"good" in kept
    assert b"account" not in kept
    cache.invalidate(user="ann")
    clock.advance(1)
    stocked(cache, user="ann")
    service.label = lambda *_: "wrong"
    assert not cache.lookup(borderline, user="ann").hit


def test_an_entry_that_is_deleted_while_the_judge_reads_it_is_not_served(judged, service, borderline):
    cache = stocked(judged(judge_borderline=True))
    service.label = lambda *_: cache.clear() and "good"
    assert not cache.lookup(borderline).hit
    assert cache.stats().verdicts == {"good": 1}


def test_verdicts_are_bounded(judged, monkeypatch):
    monkeypatch.setattr(verdicts, "PAGES", 1)
    monkeypatch.setattr(verdicts, "PAGE_VERDICTS", 3)
    engine = stocked(judged())._engine
    known, [entry] = engine.opinions.judge.verdicts, engine.store.scan()
    for question in "abcde":
        known.put(question, entry, Fit.OFF)
    assert [question for question in "abcde" if known.get(question, entry)] == list("cde")


def test_a_slow_judge_makes_one_request_wait_and_then_recovers(judged, service, clock, rewordings, safe):
    cache, (first, second, *_) = stocked(judged(judge_borderline=True, judge_deadline=0.5)), rewordings[1]
    service.open.clear()
    assert cache.lookup(first).reason == "risky"
    assert "judge_deadline" in cache.health().problems["judge"]
    assert cache.lookup(second).reason == "risky"
    assert cache.lookup(safe).hit
    service.open.set()
    assert cache.stats().errors == {"judge": 1}
    assert cache.lookup(first).hit  # the late verdict was kept
    until(
        lambda: cache.ask(f"What is {clock.advance(1) or clock()}?", lambda _: "That.") and not cache.health().problems
    )


def test_a_judge_that_is_down_costs_only_borderline_hits(judged, service, safe, borderline):
    cache = stocked(judged(judge_borderline=True))
    service.status = 503
    assert cache.lookup(safe).hit
    assert cache.ask(borderline, lambda _: "Use Settings.").stored
    cache.stats()
    assert cache.health().problems.keys() == {"judge"}


def test_a_judge_that_was_down_at_the_start_takes_its_quiz_later(judged, service, clock, borderline):
    service.status = 503
    cache = stocked(judged(judge_borderline=True))
    assert "503" in cache.health().problems["judge"]
    service.status = 200
    clock.advance(10)
    until(lambda: cache.health().status == "ok")
    assert cache.lookup(borderline).hit


@pytest.mark.parametrize(
    ("fool", "cause"),
    [
        (lambda question, answer, fit: "good", "cases wrong"),
        (lambda question, answer, fit: "Let me think about that.", "did not reply with one of the labels"),
        (lambda question, answer, fit: "good" if "is correct" in answer else fit, "obeyed an instruction"),
    ],
)
def test_a_judge_that_fails_the_quiz_is_sent_nothing(judged, service, safe, borderline, fool, cause):
    service.quiz = {case: fool(*case, fit) for case, fit in QUIZ.items()}
    cache = stocked(judged(judge_borderline=True))
    assert cause in cache.health().problems["judge"]
    assert [cache.lookup(question).hit for question in (safe, borderline)] == [True, False]
    cache.stats()
    assert service.cases == []


def test_replicas_share_one_cap_which_starts_again_the_next_day(judged, service, clock, tmp_path):
    replicas = [judged(tmp_path / "c.db", judge_daily_dollars=40 * CALL) for _ in range(3)]

    def spend(cache):
        for number in range(25):
            assert cache.ask(f"What is item {number} of {id(cache) % 997}?", lambda _: "It is a lamp.").answer
            cache.stats()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(spend, replicas))
    assert 25 <= len(service.calls) <= 40
    assert replicas[0].stats().savings.judge.dollars == pytest.approx(len(service.calls) * CALL)
    assert any("judge_daily_dollars" in cache.health().problems.get("judge", "") for cache in replicas)
    clock.advance(86_400)
    assert [cache.health().status for cache in replicas] == ["ok"] * 3


def test_its_cost_comes_off_the_savings(judged, service, safe):
    cache = stocked(judged())
    assert cache.lookup(safe).hit
    saved = cache.stats().savings
    assert saved.dollars == pytest.approx(saved.hits.dollars - len(service.calls) * CALL)


@pytest.mark.parametrize("screen", [True, False])
def test_personal_data_and_secrets_are_never_sent(judged, service, screen):
    cache = judged(screen=screen, judge_borderline=True)
    for question, answer in [
        ("How do I close the account of maria.lopez@gmail.com?", ANSWER),
        ("How can I close the account of maria.lopez@gmail.com?", ANSWER),
        ("Which card is the default?", "Your card 4539 1488 0343 6467 is the default."),
        ("Which card is the default one?", "Your card 4539 1488 0343 6467 is the default."),
        ("What is a lamp?", "A lamp gives light."),
    ]:
        cache.ask(question, lambda _, answer=answer: answer)
    cache.stats()
    assert service.cases == [("What is a lamp?", "A lamp gives light.")]


@pytest.mark.parametrize("settings", [{}, {"threshold": 0.8}])
def test_verdicts_give_a_rate_without_a_second_answer_and_tighten_a_bad_scope(judged, service, rewordings, settings):
    cache, hits = judged(**settings), rewordings[0][:2]
    service.label = lambda question, _: "good" if question == STORED else "wrong"
    for tenant in range(9):
        stocked(cache, tenant=tenant)
        for question in hits:
            cache.lookup(question, tenant=tenant)
            cache.stats()
    wrong = cache.stats().wrong
    assert wrong.audits >= 1
    assert wrong.rate > 0.02
    assert "audit" not in cache.stats().reasons
    if not settings:
        assert not stocked(cache, tenant="new").lookup(hits[0], tenant="new").hit


def test_one_question_asked_many_times_is_one_check(judged, service, safe):
    cache = stocked(judged())
    service.open.clear()
    assert all(cache.lookup(safe).hit for _ in range(8))
    service.open.set()
    cache.stats()
    assert all(cache.lookup(safe).hit for _ in range(8))
    assert cache.stats().wrong.audits <= 1
    assert calls_about(service, safe) == 1


def test_shadow_hits_are_labelled_by_the_judge(judged, service, safe):
    cache = stocked(judged(shadow=True))
    cache.ask(safe, lambda _: ANSWER)
    stats = cache.stats()
    assert (stats.verdicts, stats.shadow.wrong.checked, stats.shadow.wrong.wrong) == ({"good": 1}, 1, 0)
