"""`askonce serve` as a process. With --max-wrong 0 it loads no model."""

import os
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
import threading
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import cli
from tests.support.proxy import finish, served_proxy
from tests.support.proxy_upstream import events, running_upstream
from tests.support.servers import free_port, unavailable
from tests.support.waiting import until

QUESTION = "How do I export invoices?"
EVENTS = events("One, ", "two.")


def serve(upstream, *arguments, **keywords):
    return served_proxy("--openai", f"{upstream.url}/v1", "--max-wrong", 0, *arguments, **keywords)


def stream_through_shutdown(proxy, upstream, number):
    """Returns once the proxy has exited."""
    gate = threading.Event()

    def handler(exchange):
        exchange.start_stream()
        exchange.chunks(EVENTS[0])
        gate.wait()
        exchange.chunks(*EVENTS[1:], b"")

    upstream.handler = handler
    response = proxy.begin("What is a ledger?", stream=True).getresponse()
    proxy.process.send_signal(number)
    try:
        until(lambda: refuses(proxy))
    finally:
        gate.set()
    assert response.read() == b"".join(EVENTS)
    assert proxy.process.wait(60) == 0


def refuses(proxy):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(proxy.url).port)) != 0


def test_it_serves_keeps_no_credential_and_lets_a_stream_finish(upstream, tmp_path):
    with serve(upstream, "--store", tmp_path / "cache.db", "--log-decisions", "--log-text") as proxy:
        assert f"export OPENAI_BASE_URL={proxy.url}/v1 " in proxy.output()
        assert proxy.url.startswith("http://127.0.0.1:")
        proxy.credential = "sk-never-written-down"
        assert [proxy.ask(QUESTION).hit for _ in range(2)] == [False, True]
        upstream.handler = lambda exchange: setattr(exchange, "close_connection", True)
        assert proxy.request("GET", f"/v1/models?key={proxy.credential}").status == 502
        stream_through_shutdown(proxy, upstream, signal.SIGTERM)
        stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert b"One, two." in stored
        assert b"never-written" not in stored
        assert not re.search("never-written|Traceback", proxy.output())


@pytest.mark.slow
def test_a_stream_that_outlasts_shutdown_timeout_is_broken_off(upstream):
    upstream.handler = lambda exchange: (exchange.start_stream(), exchange.wait_for_hang_up())
    with serve(upstream, "--shutdown-timeout", 0.1) as proxy:
        response = proxy.begin(QUESTION, stream=True).getresponse()
        proxy.process.send_signal(signal.SIGINT)
        assert proxy.process.wait(60) == 0
        assert response.fp.read() == b""  # no closing chunk
        assert "Traceback" not in proxy.output()


@pytest.mark.slow
def test_it_stops_cleanly_while_the_models_load(upstream):
    with served_proxy("--openai", upstream.url, wait=False) as proxy:
        assert proxy.ask(QUESTION).status == 200
        proxy.process.terminate()
        assert proxy.process.wait(60) == 0, proxy.output()


@pytest.mark.server
def test_an_https_upstream_is_verified(tmp_path):
    if not shutil.which("openssl"):
        unavailable("needs openssl")
    pem = tmp_path / "upstream.pem"
    request = shlex.split("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1")
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)
    with running_upstream(context) as upstream:
        # The certificate is for the address, not for the name.
        urls = "--openai", upstream.url, "--anthropic", f"https://localhost:{upstream.server_port}"
        with served_proxy(*urls, "--max-wrong", 0, env={"SSL_CERT_FILE": str(pem)}) as proxy:
            assert [proxy.ask(QUESTION, stream=True).hit for _ in range(2)] == [False, True]
            refused = proxy.request("POST", "/v1/messages", b"{}")
    assert (refused.status, len(upstream.seen)) == (502, 1)
    assert "SSLCertVerificationError" in refused.json()["message"]


def workers(proxy):
    children = Path(f"/proc/{proxy.process.pid}/task/{proxy.process.pid}/children").read_text().split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def pause(worker, store):
    """Stops a worker between its writes: in the middle of one, it would lock the other out."""

    def states():
        for stat in Path(f"/proc/{worker}/task").glob("*/stat"):
            with suppress(OSError):  # the thread has ended
                yield stat.read_text().rpartition(")")[2].split()[0]

    with closing(sqlite3.connect(store, timeout=60)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        os.kill(worker, signal.SIGSTOP)
        until(lambda: set(states()) == {"T"})


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds the workers through /proc")
def test_workers_share_answers_invalidations_and_counts(upstream, tmp_path):
    store = tmp_path / "cache.db"
    with serve(upstream, "--workers", 2, "--store", store) as proxy:
        first, second = until(lambda: len(workers(proxy)) == 2 and workers(proxy))

        def without(worker, action):
            try:
                pause(worker, store)
                return action()
            finally:
                os.kill(worker, signal.SIGCONT)

        def ask():
            return [finish(proxy.begin(QUESTION, {"askonce-tags": "faq"})).hit for _ in range(3)]

        assert without(first, ask) == [False, True, True]
        assert without(second, ask) == [True, True, True]
        assert without(first, lambda: proxy.request("POST", "/askonce/invalidate", {"tag": "faq"})).status == 200
        assert without(second, ask) == [False, True, True]
        until(lambda: proxy.request("GET", "/askonce/stats").json()["requests"] == 9)
        stream_through_shutdown(proxy, upstream, signal.SIGTERM)


@pytest.mark.slow
def test_workers_let_go_of_the_port_when_their_parent_is_killed(upstream):
    with serve(upstream, "--workers", 2) as proxy:
        proxy.process.kill()

        def refused():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", urlsplit(proxy.url).port)) != 0

        assert until(refused)


def run(*arguments):
    return cli.invoke("serve", "--store", "memory://", *arguments)


def test_a_port_in_use_is_named(upstream):
    result = run("--openai", upstream.url, "--port", upstream.server_port)
    assert (result.exit_code, f"port {upstream.server_port} on 127.0.0.1 is in use" in result.output) == (1, True)


def test_it_will_not_be_its_own_upstream():
    port = free_port()
    result = run("--openai", f"http://localhost:{port}/v1", "--port", port)
    assert (result.exit_code, "would loop" in result.output) == (2, True)
