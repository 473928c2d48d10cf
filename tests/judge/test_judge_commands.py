"""The proxy, `replay`, `calibrate` and `doctor`, as commands, with a scripted judge on loopback."""

import json

import pytest

from tests.support import cli
from tests.support.judge_service import ANSWER, QUIZ, STORED
from tests.support.proxy import served_proxy
from tests.support.proxy_upstream import completion, running_upstream
from tests.support.waiting import until


@pytest.fixture
def run(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, rows, *arguments):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return cli.invoke(command, "rows.jsonl", "--judge", service.spec, *arguments, "--json")

    return invoke


@pytest.fixture
def log(safe, borderline):
    return [{"question": question, "answer": ANSWER, "model": "gpt-4.1"} for question in (STORED, safe, borderline)]


def test_replay_serves_what_the_judge_approves_and_pays_for_each_case_once(run, service, log):
    result = json.loads(run("replay", log, "--judge-borderline", "--no-screen").stdout)
    assert (result["semantic_hits"], result["checked"], result["wrong_hits"]) == (2, 2, 0)
    assert result["judge_dollars"] > 0
    assert len(service.calls) == len({call.case for call in service.calls})


def test_replay_stops_at_the_cap_and_at_a_failed_quiz(run, service, log):
    assert "--judge-daily-dollars" in run("replay", log, "--judge-daily-dollars", "0.0001").output
    service.quiz = dict.fromkeys(QUIZ, "good")
    result = run("replay", log)
    assert result.exit_code == 1
    assert "failed the quiz" in result.output


def test_calibrate_measures_the_judge_on_pairs_with_answers(run, service, borderline):
    pairs = [{"a": STORED, "b": borderline, "same": True}, {"a": STORED, "b": "How do I pay?", "same": False}]
    assert "no column named answer" in run("calibrate", pairs, "--judge-borderline").stderr
    service.label = lambda question, _: "wrong" if "pay" in question else "good"
    result = run("calibrate", [pair | {"answer": ANSWER} for pair in pairs], "--judge-borderline")
    [found] = json.loads(result.stdout)["embedders"]
    assert [(found[row]["hits"], found[row]["wrong"]) for row in ("judge", "configured")] == [(1, 0), (1, 0)]


def test_doctor_gives_the_judge_its_quiz(service, tmp_path):
    def status():
        arguments = ["doctor", "--store", str(tmp_path / "none.db"), "--judge", service.spec, "--json"]
        checks = json.loads(cli.invoke(*arguments).stdout)["checks"]
        return [check["status"] for check in checks if check["part"] == "judge"]

    assert status() == ["ok"]
    service.quiz = dict.fromkeys(QUIZ, "good")
    assert status() == ["failed"]


def test_the_proxy_serves_a_borderline_request_that_the_judge_approves(service, borderline):
    options = "--judge", "anthropic:claude-haiku-4-5", "--judge-borderline", "--judge-deadline", "30"
    with running_upstream() as upstream, served_proxy("--openai", f"{upstream.url}/v1", *options) as proxy:
        upstream.handler = lambda exchange: exchange.reply(completion(ANSWER))
        until(lambda: proxy.request("GET", "/healthz").json()["status"] == "ok")
        assert not proxy.ask(STORED).hit
        until(lambda: service.cases)  # its control, which follows the write
        assert not proxy.ask(borderline, {"cache-control": "no-store"}).hit
        assert borderline not in dict(service.cases)
        reply = proxy.ask(borderline)
        assert (reply.hit, reply.text) == (True, ANSWER)
        assert "sk-test" not in repr(service.calls)
