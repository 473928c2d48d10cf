import json
import logging
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import askonce


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "askonce.decisions")
    return lambda: [json.loads(record.message) for record in caplog.records if record.name == "askonce.decisions"]


def test_each_decision_logs_one_line_without_text(site, lines):
    site.open()
    reply = site.reword("walrus care", "walrus upkeep", tenant="acme", user="walrus-keeper")
    site.ask("walrus care", tenant="acme", user="walrus-keeper")
    site.cache._engine.recorder.bypassed("malformed")
    assert [line["reason"] for line in lines()] == ["no_neighbour", "semantic", "exact", "bypass"]
    assert (lines()[1]["id"], lines()[1]["similarity"]) == (reply.id, pytest.approx(0.95, abs=0.01))
    assert "walrus" not in repr(lines())


def test_text_is_logged_on_request_but_never_screened_text(site, lines):
    site.open(log_text=True, screen=True)
    site.ask("What does a walrus eat?")
    site.ask("Is ann@example.com my address?")
    assert [line["question"] for line in lines()] == ["what does a walrus eat", None]


def test_the_setting_leaves_the_logger_and_other_caches_alone(capsys):
    logger = logging.getLogger("askonce.decisions")
    before = logger.level, logger.propagate, list(logger.handlers)
    for namespace, logs in (("loud", True), ("quiet", False)):
        with askonce.Cache("memory://", namespace=namespace, max_wrong=0, log_decisions=logs) as cache:
            cache.lookup("What is a tensor?")
    assert json.loads(capsys.readouterr().err)["namespace"] == "loud"
    assert (logger.level, logger.propagate, logger.handlers) == before


def test_the_setting_alone_prints_bare_json_and_opentelemetry_stays_unimported():
    script = (
        "import logging, sys, askonce; logging.basicConfig()\n"
        "with askonce.Cache('memory://', max_wrong=0, screen=False, log_decisions=True) as cache:\n"
        "    cache.ask('What is a tensor?', lambda question: 'An array.')\n"
        "assert 'opentelemetry' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert json.loads(result.stderr)["reason"] == "exact_only"


def test_a_lookup_is_a_span_within_the_applications_own(site, monkeypatch):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    site.open()
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)  # the real setter works once in a process
    with provider.get_tracer("app").start_as_current_span("request") as parent:
        site.reword("walrus care", "walrus upkeep")
    miss, hit, _ = spans.get_finished_spans()
    assert (miss.name, miss.attributes["askonce.hit"], hit.attributes["askonce.hit"]) == ("askonce.lookup", False, True)
    assert hit.parent.span_id == parent.context.span_id
    assert hit.start_time < hit.end_time
    assert "walrus" not in hit.to_json()


def test_emf_lines_add_up_and_keep_to_the_format(site, capsys):
    cache = site.open(emf=True, max_wrong=0)
    for _ in range(2):
        for _ in range(150):
            site.ask("what is a tensor")
        cache.stats()
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    totals = [sum(line[name] for line in lines) for name in ("Requests", "Hits", "SavedInputTokens")]
    assert totals == [300, 299, 29_900]
    for line in lines:
        (directive,) = line["_aws"]["CloudWatchMetrics"]
        assert line["_aws"]["Timestamp"] == int(site.clock() * 1000)
        assert [line[name] for name in directive["Dimensions"][0]] == ["default"]
        for value in (line[metric["Name"]] for metric in directive["Metrics"]):
            assert isinstance(value, int) or 1 <= len(value) <= 100
