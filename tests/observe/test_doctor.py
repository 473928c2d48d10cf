"""Each finding is provoked by traffic through a cache, and each test also shows which others stay quiet."""

import random
import string

import pytest

from tests.support.fakes import ScriptedEmbedder, backdate
from tests.support.servers import free_port

N = 220
FILLERS = ("please", "thanks", "kindly", "hello", "really")


def word(seed):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=9))


def prose(seed):
    return " ".join(word(f"{seed} {place}") for place in range(12))


def found(site):
    findings = site.findings()
    assert all(finding["cause"] and finding["remedy"] for finding in findings)
    return {finding["code"] for finding in findings}


def healthy_traffic(site, topics=40, **options):
    for topic in range(topics):
        for wording in range(5):
            similarity = 0.91 + (topic + 3 * wording) % 9 / 100
            site.reword(word(topic), f"{word(topic)} {FILLERS[wording]}", similarity, answer=prose(topic), **options)


def one_offs(site, **options):
    for number in range(N):
        site.ask(word(number), **options)


def test_a_healthy_cache_gets_no_finding(site):
    site.open()
    healthy_traffic(site)
    site.clock.advance(7200)
    assert found(site) == set()


def test_a_healthy_cache_in_shadow_mode_gets_no_finding(site):
    site.open(shadow=True, judge=lambda _, one, other: one == other)
    healthy_traffic(site)
    assert found(site) == set()


def test_cold_cache(site):
    site.open()
    assert found(site) == {"cold_cache"}
    site.ask("what is a fee")
    assert found(site) == {"cold_cache"}


def test_diverse_traffic_and_then_one_offs(site):
    site.open()
    one_offs(site)
    assert found(site) == {"diverse_traffic"}
    site.clock.advance(7200)
    assert found(site) == {"diverse_traffic", "one_offs"}


def test_last_months_traffic_is_forgotten(site):
    site.open()
    for number in range(N):
        site.ask(word(number % 5), context=number)
    site.clock.advance(30 * 86400)
    healthy_traffic(site, topics=10)
    assert found(site) == set()


@pytest.mark.parametrize(("similarity", "code"), [(0.87, "just_under"), (0.7, "few_rewordings")])
def test_rewordings_that_fall_short(site, similarity, code):
    site.open()
    for number in range(N):
        site.embedder.relate(word(0), word(number + 1), similarity)
        site.ask(word(number), prose(number))
    assert found(site) == {code}


def test_weak_embedder(site):
    site.open()
    for number in range(N):  # it sees no likeness between the wordings of one question
        site.ask(word(number), f"Hello there! {prose(number % 40)}")
    assert found(site) == {"weak_embedder"}


def test_one_short_answer_to_many_questions_is_no_sign_of_a_weak_embedder(site):
    site.open()
    one_offs(site, answer="Positive.")
    assert found(site) == {"diverse_traffic"}


def test_unreadable_questions(site):
    site.open()
    site.embedder.reads = lambda text: False
    one_offs(site)
    assert found(site) == {"unreadable"}


@pytest.mark.parametrize("reworded", [False, True])
def test_a_timestamp_in_the_system_prompt(site, reworded):
    site.open()
    for number in range(N):
        question = f"{word(number % 10)} {word(number)}" if reworded else word(number % 10)
        if reworded:
            site.embedder.relate(word(number % 10), question, 0.9)  # so about 0.8 between any two
        context = {"model": "m", "system": f"You help. The time is {site.clock() + number}."}
        site.ask(question, prose(number % 10), context=context)
    assert found(site) == {"split_scope"}


@pytest.mark.parametrize(("stamped", "repeats"), [(150, 0), (102, 108)])
def test_a_timestamp_is_named_in_a_young_cache_and_beside_many_hits(site, stamped, repeats):
    site.open()
    for number in range(stamped):
        site.ask(word(number), context={"model": "m", "system": f"The time is {number}."})
    for number in range(2 * repeats):
        site.ask(word(-1 - number // 2))
    assert found(site) == {"split_scope"}


def test_two_steady_prompts_are_no_split(site):
    site.open()
    for number in range(N):
        site.embedder.relate(word(number % 10), word(number + 10), 0.88)
        site.ask(word(number + 10), context=number % 20 < 10)
    assert found(site) == {"few_rewordings"}


def test_a_scope_for_each_user(site):
    site.open()
    for number in range(N):
        site.ask(word(number % 10), user=number)
    assert found(site) == {"split_by_user"}


def test_short_ttl(site):
    site.open(ttl=5)
    for number in range(N):
        site.clock.advance(1)
        site.ask(word(number % 10))
    assert found(site) == {"short_ttl"}


def test_screened_requests(site):
    site.open(screen=True)
    for _ in range(N):
        site.ask("Where is my order?")
    assert found(site) == {"screened"}


def test_bypassed_requests(site):
    for _ in range(N):
        (site.cache or site.open())._engine.recorder.bypassed("malformed")
    assert found(site) == {"bypassed"}


def test_answers_that_are_not_stored(site):
    site.open()
    for number in range(N):
        site.ask(word(number % 10), "Sorry, I couldn't find that.")
    assert found(site) == {"not_stored"}


def test_exact_hits_only(site):
    site.open(max_wrong=0)
    one_offs(site)
    assert found(site) == {"exact_only"}


def test_a_failing_embedder(site):
    site.open()
    site.embedder.before = lambda: 1 / 0
    for number in range(4 * N):
        site.ask(word(number % N))
    assert found(site) == {"failing"}


def test_wrong_hits_over_budget(site):
    site.open(shadow=True, judge=lambda _, one, other: one == other)
    for number in range(10):
        site.reword(f"what does plan {number} cost", f"when does plan {number} end")
    assert found(site) == {"over_budget"}


def test_a_spike_just_over_the_boundary(site):
    site.open()
    for number in range(50):
        site.reword(word(0), f"{word(0)} {word(number + 1)}", 0.91)
    assert found(site) == {"just_over"}


def test_near_opposites(site):
    site.open()
    healthy_traffic(site, topics=5)
    assert site.reword("how do i enable mfa", "how do i disable mfa").hit
    assert found(site) == {"near_opposites"}


def test_personal_questions_without_a_tenant(site):
    site.open()
    for _ in range(2):
        site.ask("Where is my order?", tenant="acme", user="ann")
    assert found(site) == set()
    site.ask("Where is my order?")
    assert found(site) == {"no_tenant"}


def test_a_route_that_forgets_the_tenant(site):
    site.open()
    healthy_traffic(site, tenant="acme")
    assert found(site) == set()
    site.reword("summarise the contract", "sum up the contract")
    assert found(site) == {"no_tenant"}


def test_hits_barely_faster_than_misses(site):
    def slow_check(question, hit):
        backdate(hit, 50)  # and the model seems to take 60
        return True

    site.open(check=slow_check)
    for number in range(80):
        site.ask(word(number // 2))
    assert found(site) == {"slow_hits"}


def test_no_ttl(site):
    site.open(ttl=None)
    one_offs(site)
    assert found(site) == {"no_ttl", "diverse_traffic"}


def test_large_payloads(site):
    site.open(max_wrong=0)
    for number in range(8):
        site.ask(word(number // 2), "A long document. " * 20_000)
    assert found(site) == {"large_payloads"}


def test_the_command_passes_a_healthy_cache_and_fails_a_sick_one(site, monkeypatch):
    monkeypatch.setattr("askonce._models.choose.choose_embedder", lambda *_: site.embedder)
    site.open()
    assert site.run("doctor").exit_code == 0  # cold, which is nothing to fix
    healthy_traffic(site, topics=3)
    report = site.json("doctor")
    assert [check["status"] for check in report["checks"]] == ["ok", "ok", "skipped"]
    assert (report["healthy"], report["findings"]) == (True, [])
    assert "of model spend" in report["verdict"]
    assert "not known yet whether wrong hits are within" in report["verdict"]
    site.reword("how do i enable mfa", "how do i disable mfa")
    result = site.run("doctor")
    assert result.exit_code == 1
    assert 'Start with the remedy under "Near-opposites' in " ".join(result.stdout.split())
    assert "Remedy: Set `guard=True`" in result.stdout  # as the cache runs, not as the command's defaults have it


def test_the_command_checks_the_embedder(site, monkeypatch):
    another = ScriptedEmbedder()
    another.name = "another"
    monkeypatch.setattr("askonce._models.choose.choose_embedder", lambda *_: another)
    site.open()
    site.ask("what is a fee")
    assert "the cache runs with scripted" in site.run("doctor").stdout
    another.before = lambda: {}["sk-secret"]
    result = site.run("doctor")
    assert (result.exit_code, "KeyError" in result.stdout, "sk-secret" in result.stdout) == (1, True, False)


def test_the_command_checks_each_named_upstream(site):
    site.open(max_wrong=0)
    site.ask("what is a fee")
    report = site.json("doctor", "--openai", site.serve().url, "--anthropic", f"http://127.0.0.1:{free_port()}")
    assert {check["part"]: check["status"] for check in report["checks"][2:]} == {"openai": "ok", "anthropic": "failed"}
    assert not report["healthy"]
