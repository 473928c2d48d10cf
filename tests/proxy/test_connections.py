"""A warm proxy talks to its upstream and to nothing else."""

import os
import re
import shutil
import signal
import sys

import pytest

from tests.support.proxy import served_proxy
from tests.support.waiting import until


@pytest.mark.slow
@pytest.mark.server
def test_a_warm_process_connects_only_to_its_upstream_and_leaves_no_device_id(upstream, tmp_path, monkeypatch):
    """By system calls, since Python's audit hooks would miss a native library's."""
    if shutil.which("strace") is None:
        pytest.skip("needs strace")
    with served_proxy("--openai", f"{upstream.url}/v1"):  # downloads the models, if need be
        pass
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    trace = tmp_path / "trace"
    strace = ("strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=execve,connect,sendto,sendmmsg,openat,mkdir")
    with served_proxy("--openai", f"{upstream.url}/v1", program=(*strace, sys.executable, "-m", "askonce")) as proxy:
        try:
            for question in ("How do I export invoices?", "How can I export invoices?", "What is a ledger?"):
                assert proxy.ask(question).status == 200
            assert proxy.request("GET", "/healthz").json()["status"] == "ok"
        finally:
            os.kill(int(trace.read_text().split()[0]), signal.SIGTERM)
            until(lambda: proxy.process.poll() is not None)
    calls = trace.read_text()
    assert set(re.findall(r'sin6?_port=htons\((\d+)\).*?"(.+?)"', calls)) == {(str(upstream.server_port), "127.0.0.1")}
    assert not re.findall(r"(?i).*(?:deviceid|/Microsoft/).*", calls)
