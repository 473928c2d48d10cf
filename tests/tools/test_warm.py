"""`warm`, and `explain` and `invalidate` on what it stored."""

import json
import sys

import anthropic
import openai
import pytest

import askonce
from tests.support.providers import running_provider
from tests.support.proxy import running_proxy

RESET = "Choose Forgot password on the sign-in page."
FAQ = [
    {"question": "How do I reset my password?", "answer": RESET, "wordings": "I forgot my password", "tags": "login"},
    {"question": "Do you ship to Norway?", "answer": "Yes, within five days."},
]


def lookup(question, **scope):
    with askonce.Cache("live.db", deadline=30) as cache:
        return cache.lookup(question, **scope)


def test_a_warmed_faq_hits_in_its_scope_only(run, write):
    scope = ("--tenant", "acme", "--context", '{"model": "m"}')
    assert run("warm", write("faq.csv", FAQ), *scope, "--json")["stored"] == 3
    assert lookup("How can I reset my password?", tenant="acme", context={"model": "m"}).answer == RESET
    assert not lookup("How can I reset my password?", tenant="acme").hit
    assert "give it once" in run("invalidate", "--tag", "login", "--tag", "other", status=2)
    assert run("invalidate", "--tag", "login", "--json") == {"deleted": 2}


def test_a_second_run_stores_only_what_changed(run, write):
    run("warm", write("faq.csv", FAQ))
    again = run("warm", write("faq.csv", [FAQ[0], FAQ[1] | {"answer": "No."}]), "--json")
    assert (again["stored"], again["already_stored"]) == (1, 2)
    assert lookup(FAQ[1]["question"]).answer == "No."
    assert run("warm", "faq.csv", "--refresh", "--json")["stored"] == 3


def test_a_wording_that_has_left_the_file_does_not_keep_a_replaced_answer(run, write):
    run("warm", write("faq.csv", FAQ))
    run("warm", "faq.csv", "--tenant", "other")
    changed = {"question": FAQ[0]["question"], "answer": "Write to your administrator."}
    assert run("warm", write("faq.csv", [changed]), "--json")["removed"] == 1
    assert lookup("I forgot my password").answer != RESET
    assert lookup("I forgot my password", tenant="other").answer == RESET
    assert lookup(FAQ[1]["question"]).hit


def test_a_failed_refresh_and_another_file_s_equal_answer_lose_nothing(run, write, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])
    (folder / "mute_bot.py").write_text("def answer(question): return ''\n")
    shipping, dogs = (
        {"question": "Is shipping free?", "answer": "Yes."},
        {"question": "Are dogs allowed?", "answer": "Yes."},
    )
    run("warm", write("dogs.csv", [dogs]), "--tag", "dogs")
    run("warm", write("faq.csv", [shipping]))
    run("warm", write("faq.csv", [shipping | {"answer": ""}]), "--refresh", "--generate", "mute_bot:answer", status=1)
    assert lookup(shipping["question"]).answer == "Yes."
    assert run("warm", write("faq.csv", [shipping | {"answer": "No."}]), "--json")["removed"] == 0


def test_invalidating_in_an_empty_namespace_warns(run, write):
    run("warm", write("faq.csv", FAQ))
    assert "'typo' is empty" in run("invalidate", "--namespace", "typo", "--tag", "login")
    assert "empty" not in run("invalidate", "--tag", "login")


def test_resumes_without_calling_the_model_again(run, write, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])
    (folder / "faq_bot.py").write_text(
        "calls = []\n"
        "def answer(question):\n"
        "    calls.append(question)\n"
        "    if len(calls) == 2: raise KeyboardInterrupt\n"
        "    return f'This is answer {len(calls)}.'\n"
    )
    command = ("warm", write("faq.csv", [row | {"answer": ""} for row in FAQ]), "--generate", "faq_bot:answer")
    run(*command, status=1)
    assert run(*command, "--json") == {
        "stored": 1,
        "already_stored": 2,
        "removed": 0,
        "model_calls": 1,
        "not_stored": [],
    }
    assert lookup("I forgot my password").answer == "This is answer 1."


def test_what_cannot_be_stored_is_named_by_line(run, write):
    rows = [*FAQ, {"question": "Where is my order?", "answer": "In Leeds."}]
    assert "line 4, wording 1: not stored (screen" in run("warm", write("faq.csv", rows), status=1)
    assert lookup(FAQ[1]["question"]).hit


def test_a_missing_answer_stops_before_anything_is_stored(run, write, folder):
    assert "line 4: the answer is missing" in run("warm", write("faq.csv", [*FAQ, {"question": "Why?"}]), status=1)
    assert not (folder / "live.db").exists()


def test_explain_shows_the_decision_and_changes_nothing(run, write):
    run("warm", write("faq.csv", FAQ))
    before = run("stats", "--json")
    found = run("explain", "How can I reset my password?", "--json")
    assert (found["hit"], found["answer"], len(found["neighbours"])) == (True, RESET, 3)
    assert "Miss (guard" in run("explain", "Do you ship to Sweden?")
    assert "nothing is stored in this scope" in run("explain", "Do you ship to Norway?", "--tenant", "other")
    assert run("stats", "--json") == before


def test_explain_does_not_create_a_store(run, folder):
    assert "there is no cache" in run("explain", "Why?", status=1)
    assert not list(folder.iterdir())


def ask_openai(url, question):
    with openai.OpenAI(base_url=f"{url}/v1", api_key="dummy") as client:
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
        return client.chat.completions.create(model="m", messages=messages).choices[0].message.content


def ask_anthropic(url, question):
    with anthropic.Anthropic(base_url=url, api_key="dummy") as client:
        messages = [{"role": "user", "content": question}]
        with client.messages.stream(model="m", max_tokens=99, system="Be brief.", messages=messages) as stream:
            return stream.get_final_text()


TURN = {"role": "user", "content": "any"}
SAMPLES = {
    "openai": (ask_openai, {"model": "m", "messages": [{"role": "system", "content": "Be brief."}, TURN]}),
    "anthropic": (ask_anthropic, {"model": "m", "max_tokens": 99, "system": "Be brief.", "messages": [TURN]}),
}


@pytest.mark.parametrize("provider", SAMPLES)
def test_a_warmed_faq_hits_through_the_sdk_and_the_proxy(run, write, folder, monkeypatch, provider):
    ask, sample = SAMPLES[provider]
    (folder / "sample.json").write_text(json.dumps(sample))
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "dummy")
    with running_provider() as fake:
        upstream = fake.env[f"{provider.upper()}_BASE_URL"]
        scope = ("--request", "sample.json", f"--{provider}", upstream)
        warmed = run("warm", write("faq.csv", [FAQ[0], FAQ[1] | {"answer": ""}]), *scope, "--json")
        assert (warmed["stored"], warmed["model_calls"]) == (3, 1)
        assert run("explain", "How can I reset my password?", *scope, "--json")["answer"] == RESET
        with running_proxy(str(folder / "live.db"), **{provider: upstream}) as proxy:
            assert ask(proxy.url, "How can I reset my password?") == RESET
            assert ask(proxy.url, FAQ[1]["question"])
        assert len(fake.requests) == 1


@pytest.mark.parametrize("provider", SAMPLES)
def test_a_scope_that_the_proxy_has_seen_needs_no_sample_and_no_key(run, write, folder, provider):
    ask = SAMPLES[provider][0]
    with running_provider() as fake:
        upstream = {provider: fake.env[f"{provider.upper()}_BASE_URL"]}
        with running_proxy(str(folder / "live.db"), **upstream) as proxy:
            ask(proxy.url, "What is your refund policy?")
            proxy.settle()
            assert "Using scope" in run("warm", write("faq.csv", FAQ))
            assert ask(proxy.url, FAQ[1]["question"]) == FAQ[1]["answer"]
            assert ask(proxy.url, "How can I reset my password?") == RESET
    assert len(fake.requests) == 1


def test_one_of_several_scopes_is_chosen_by_its_id_and_keeps_its_owner(run, write, folder):
    with running_provider() as fake, running_proxy(str(folder / "live.db"), openai=f"{fake.url}/v1") as proxy:
        for tenant in ("acme", "globex"):
            proxy.ask("What is your refund policy?", {"askonce-tenant": tenant})
        proxy.settle()
        assert "--scope" in run("warm", write("faq.csv", FAQ), status=2)
        assert "no scope 'abc'" in run("warm", "faq.csv", "--scope", "abc", status=2)
        (acme,) = (each["scope"] for each in run("scopes", "--json") if each["tenant"] == "acme")
        assert acme in run("scopes")
        run("warm", "faq.csv", "--scope", acme)
        assert run("explain", FAQ[1]["question"], "--scope", acme, "--json")["hit"]
        hits = [proxy.ask(FAQ[1]["question"], {"askonce-tenant": tenant}).hit for tenant in ("acme", "globex")]
        assert hits == [True, False]
        assert run("invalidate", "--tenant", "acme", "--json") == {"deleted": 4}


def test_text_is_not_loaded_into_a_scope_whose_callers_expect_json(run, write):
    with askonce.Cache("live.db", deadline=30) as cache:
        cache.ask("What is your refund policy?", lambda _: {"answer": "Refunds take five days."}, context="bot")
    (scope,) = run("scopes", "--json")
    assert "are JSON" in run("warm", write("faq.csv", FAQ), "--scope", scope["scope"], status=2)


def test_warm_evicts_nothing_from_a_cache_whose_cap_it_cannot_know(run, write, monkeypatch):
    monkeypatch.setenv("ASKONCE_MAX_ENTRIES", "1")  # stands for the default, below the program's own cap
    run("warm", write("faq.csv", FAQ))
    assert run("stats", "--json")["entries"] == 3


def test_a_live_entry_does_not_lend_an_exact_only_answer_to_other_wordings(run, write, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])
    (folder / "prose_bot.py").write_text(f"def answer(question): return {RESET!r}")
    with askonce.Cache("live.db", deadline=30) as cache:
        assert cache.ask(FAQ[0]["question"], lambda _: askonce.Answer({"call": "find_help"}, exact_only=True)).stored
    run("warm", write("faq.csv", [FAQ[0] | {"answer": ""}]), "--generate", "prose_bot:answer")
    assert lookup("I forgot my password").answer == RESET
