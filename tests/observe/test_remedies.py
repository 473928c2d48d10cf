"""Each test produces a symptom, does what `doctor` prints, and sees the same traffic fare better."""

import ast
import csv
import re
import shlex
import time

import openai
import pytest

from tests.observe.test_doctor import prose, word
from tests.support.fakes import ScriptedEmbedder, backdate
from tests.support.internals import flush
from tests.support.providers import running_provider
from tests.support.waiting import until

N = 60
REAL = {"embedder": None, "threshold": None, "guard": True, "verifier": True}
TOPICS = {
    "reset my password": "Choose Forgot password on the sign-in page, and open the link in the email.",
    "change my email address": "Open Settings, then Account, and enter the new email address.",
    "export my invoices": "Open Billing and choose Export to download the invoices as a spreadsheet.",
    "delete a project": "Open the project's settings and choose Delete project at the bottom.",
}


def remedy(site, code):
    found = {each["code"]: each["remedy"] for each in site.findings()}
    assert code in found
    return found[code]


def settings_in(text):
    """The first `name=value` that a remedy prints."""
    name, value = re.search(r"`(\w+)=([\w.]+)`", text).groups()
    return {name: ast.literal_eval(value)}


def reopen(site, **settings):
    """On an empty namespace, so that the earlier traffic's answers cannot be what hits."""
    site.open(namespace="after", **settings)


def hit_rate(replies):
    hits = [reply.hit for reply in replies]
    return sum(hits) / len(hits)


def repeats(site, answer=None, **options):
    for number in range(N):
        site.clock.advance(1)
        flush(site.cache)
        yield site.ask(word(number % 10), answer, **options)


def rewordings(site):
    for topic, answer in TOPICS.items():
        for opening in ("How do I", "How can I"):
            yield site.ask(f"{opening} {topic}?", answer)


@pytest.mark.parametrize(
    ("code", "settings", "answer"),
    [("short_ttl", {"ttl": 5}, None), ("not_stored", {"max_entry_bytes": 100}, "It is a long answer. " * 10)],
)
def test_a_printed_setting_lets_repeats_hit(site, code, settings, answer):
    site.open(**settings)
    before = hit_rate(repeats(site, answer))
    reopen(site, **settings_in(remedy(site, code)))
    assert (before, hit_rate(repeats(site, answer)) > 0.8) == (0, True)


def test_a_full_cache(site):
    def traffic():
        for number in range(2 * N):
            site.clock.advance(120)
            yield site.ask(word(number % 20))
            flush(site.cache)

    site.open(max_entries=5)
    before = hit_rate(traffic())
    reopen(site, **settings_in(remedy(site, "short_ttl")))
    assert hit_rate(traffic()) > before + 0.5


@pytest.mark.parametrize(
    ("code", "printed", "options"),
    [
        ("split_scope", "out of the system prompt and `context`", lambda number: {"context": f"It is {number}."}),
        ("split_by_user", "Pass `user`, or set `scope_by_user`, only where", lambda number: {"user": number}),
        ("not_stored", "Leave out `store=False`, a `ttl` of 0", lambda number: {"ttl": 0}),
        ("short_ttl", "Leave out any shorter one on a request", lambda number: {"ttl": 5}),
    ],
)
def test_leaving_out_what_the_remedy_names(site, code, printed, options):
    site.open()
    before = hit_rate(site.clock.advance(1) or site.ask(word(number % 10), **options(number)) for number in range(N))
    assert printed in remedy(site, code)
    assert (before, hit_rate(repeats(site)) > 0.8) == (0, True)


@pytest.fixture
def chat(site):
    """The hit rate of one question, asked through a wrapped SDK."""
    with running_provider() as fake:
        cache = site.open(screen=True)
        with cache.wrap(openai.OpenAI(base_url=f"{fake.url}/v1", api_key="dummy")) as client:

            def ask(question, **fields):
                fake.reset()
                for _ in range(30):
                    client.chat.completions.create(
                        model="m", messages=[{"role": "user", "content": question}], **fields
                    )
                return 1 - len(fake.requests) / 30

            yield ask


@pytest.mark.parametrize("fields", [{"temperature": 1.5}, {"n": 2}])
def test_a_bypass(site, chat, fields):
    before = chat("What is the fee?", **fields)
    assert (before, chat("What is the fee?", **settings_in(remedy(site, "bypassed"))) > 0.9) == (0, True)


def test_questions_about_the_asker(site, chat):
    before = hit_rate(site.ask("Where is my order?") for _ in range(N))
    assert "`cache.wrap`" in remedy(site, "screened")
    assert (before, chat("Where is my order?") > 0.9) == (0, True)


@pytest.mark.parametrize(
    ("code", "settings", "similarity"),
    [
        ("exact_only", {"max_wrong": 0}, 0),
        ("just_under", {"threshold": 0.999}, 0.95),
        ("few_rewordings", {"threshold": 0.999}, 0.7),
    ],
)
def test_a_printed_setting_lets_rewordings_hit(site, code, settings, similarity):
    site.open(**settings)
    for number in range(220):
        site.embedder.relate(word(0), word(number + 1), similarity)
        site.ask(word(number), prose(number))
    advised = settings_in(remedy(site, code))
    site.open(namespace="before", **REAL | settings)
    before = hit_rate(rewordings(site))
    reopen(site, **REAL | settings | advised)
    assert (before, hit_rate(rewordings(site)) >= 0.25) == (0, True)


def test_leaving_out_a_budget_of_zero(site):
    site.open()
    before = hit_rate(site.reword(word(number), word(number + N), max_wrong=0) for number in range(N))
    assert "any budget of 0" in remedy(site, "exact_only")
    assert (before, hit_rate(site.reword(word(number), word(number + N)) for number in range(N))) == (0, 1)


@pytest.mark.parametrize(
    ("code", "answer", "times"), [("cold_cache", None, 3), ("not_stored", "Sorry, I couldn't find that.", N)]
)
def test_the_printed_warm_command(site, code, answer, times):
    site.open(**REAL)
    site.ask("What is your refund policy?")
    assert hit_rate(site.ask(f"What is rule {number}?", answer) for number in range(times)) == 0
    with open("faq.csv", "w") as file:
        csv.writer(file).writerows([("question", "answer"), *((f"How do I {each}?", TOPICS[each]) for each in TOPICS)])
    command = re.search(r"`askonce (warm .*?)`", remedy(site, code))[1]
    assert site.run(*shlex.split(command)).exit_code == 0
    site.clock.now = time.time()
    assert all(site.ask(f"How do I {topic}?").hit for topic in TOPICS)


@pytest.mark.parametrize("code", ["weak_embedder", "unreadable"])
def test_another_embedder(site, code):
    def traffic():
        return (site.ask(word(number), prose(number % 40)) for number in range(220))

    site.open()
    site.embedder.reads = lambda text: code != "unreadable"
    before = hit_rate(traffic())
    assert "Choose another `embedder`" in remedy(site, code)
    better = ScriptedEmbedder("better")
    for number in range(40, 220):
        better.relate(word(number % 40), word(number), 0.95)
    reopen(site, embedder=better)
    assert (before, hit_rate(traffic()) > 0.8) == (0, True)


def test_a_longer_deadline(site):
    site.embedder.relate(word(0), word(1), 0.95)
    site.open(deadline=0.1)
    site.embedder.before = lambda: time.sleep(0.12)
    before = hit_rate(site.ask(word(number)) for number in range(N))
    reopen(site, **settings_in(remedy(site, "failing")))
    site.ask(word(0))
    assert before == 0
    until(lambda: site.cache.lookup(word(1), context={"model": "m"}).hit)  # a busy machine can miss even that deadline


# The other remedies are for wrong hits and waste, so those are what must fall.


def test_turning_the_guard_on_stops_opposites(site):
    site.open()
    assert site.reword("how do i enable mfa", "how do i disable mfa").hit
    reopen(site, **settings_in(remedy(site, "near_opposites")))
    assert not site.reword("how do i enable mfa", "how do i disable mfa").hit


def test_the_budget_stops_a_threshold_s_wrong_hits(site):
    def traffic():
        for number in range(12):
            site.ask(f"What is the fee for plan {number}?", f"Plan {number} costs {number + 3} euros a month.")
        stats = site.cache.stats()
        return stats.shadow.wrong.wrong

    loose = REAL | {
        "threshold": 0.7,
        "guard": False,
        "verifier": False,
        "shadow": True,
        "judge": lambda _, a, b: a == b,
    }
    site.open(**loose)
    before = traffic()
    reopen(site, **loose | settings_in(remedy(site, "over_budget")))
    assert traffic() < before / 2


def test_the_budget_stops_one_template_with_many_fillings(site):
    def traffic():
        for number in range(50):
            site.embedder.relate("What is the fee for plan 0?", f"What is the fee for plan {number + 1}?", 0.91)
            yield site.ask(f"What is the fee for plan {number}?", f"Plan {number} costs {number + 3} euros a month.")

    site.open()
    before = hit_rate(traffic())
    reopen(site, **REAL | settings_in(remedy(site, "just_over")))
    assert (before > 0.9, hit_rate(traffic())) == (True, 0)


def test_timing_a_slow_check(site):
    def slow(question, hit):
        backdate(hit, 50)  # and the model seems to take 60
        return True

    def seconds(**settings):
        site.open(**settings)
        for number in range(80):
            site.ask(word(number // 2))
        return site.cache.stats().latency.hit_p50

    before = seconds(check=slow)
    assert "`check`" in remedy(site, "slow_hits")
    assert seconds(namespace="after", check=lambda question, hit: True) < before / 10


def test_a_tenant_on_every_request(site):
    site.open()
    site.ask("Where is my order?")
    assert site.ask("Where is my order?").hit
    assert "Pass `tenant`" in remedy(site, "no_tenant")
    assert hit_rate(site.ask("Where is my order?", tenant=name) for name in ("acme", "globex")) == 0


@pytest.mark.parametrize(
    ("code", "settings", "answer", "requests", "wait"),
    [
        ("no_ttl", {"ttl": None}, None, 220, 2 * 86400),
        ("one_offs", {}, None, 220, 7200),
        ("large_payloads", {"max_wrong": 0}, "A long document. " * 20_000, 4, 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_printed_setting_frees_space(site, code, settings, answer, requests, wait):
    def stored():
        for number in range(requests):
            site.ask(word(number), answer)
        site.clock.advance(wait)
        return site.cache.stats().entries

    site.open(**settings)
    before = stored()
    reopen(site, **settings | settings_in(remedy(site, code)))
    assert stored() <= before / 2


def test_traffic_that_does_not_repeat_stops_paying_for_embedding(site):
    site.open()
    for number in range(220):
        site.ask(word(number))
    reopen(site, **settings_in(remedy(site, "diverse_traffic")))
    site.embedder.calls.clear()
    assert (hit_rate(repeats(site)) > 0.8, site.embedder.calls) == (True, [])
