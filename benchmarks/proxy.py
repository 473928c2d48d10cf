"""The proxy's requests a second, beside an empty app on the same server and beside LiteLLM's proxy.

    python -m venv /tmp/litellm && /tmp/litellm/bin/pip install 'litellm[proxy]'
    python benchmarks/proxy.py DATA --litellm /tmp/litellm/bin/litellm

Needs Linux and wrk. Every server is one process on loopback, and askonce has its default settings and a store on disk.
"""

import argparse
import asyncio
import http.client
import json
import multiprocessing
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import uvicorn

from askonce._proxy.server import listen

QUESTIONS = 200
PATH = "/v1/chat/completions"
# As the openai SDK sends them.
HEADERS = {
    "Accept-Encoding": "gzip, deflate",
    "Connection": "keep-alive",
    "Accept": "application/json",
    "Content-Type": "application/json",
    "User-Agent": "OpenAI/Python 3.76.1",
    "X-Stainless-Lang": "python",
    "X-Stainless-Package-Version": "3.76.1",
    "X-Stainless-OS": "Linux",
    "X-Stainless-Arch": "x64",
    "X-Stainless-Runtime": "CPython",
    "X-Stainless-Runtime-Version": "3.11.7",
    "Authorization": "Bearer sk-benchmark-0123456789",
    "X-Stainless-Async": "false",
    "X-Stainless-Retry-Count": "0",
    "X-Stainless-Read-Timeout": "600",
}
ANSWER = (
    "Open the app, go to the settings page and choose the card that you want to change. Follow the steps on the "
    "screen, and confirm with your passcode. The change takes effect at once, and you can undo it later."
)
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "gpt-4o-mini"}
USAGE = {"prompt_tokens": 30, "completion_tokens": 48, "total_tokens": 78}
CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ANSWER}}
COMPLETION = json.dumps({**HEAD, "object": "chat.completion", "choices": [CHOICE], "usage": USAGE}).encode()

# wrk goes round the bodies in a file, and gives each SERIAL_NUMBER in them a new number of the same width.
SCRIPT = """
local bodies, n = {}, 0
function init(args)
  wrk.method = "POST"
  n = tonumber(args[2])
  for line in io.lines(args[1]) do
    bodies[#bodies + 1] = wrk.format(nil, nil, nil, line)
  end
end
function request()
  n = n + 1
  return (bodies[n % #bodies + 1]:gsub("SERIAL_NUMBER", string.format("%013d", n)))
end
"""
ASKONCE_CONFIG = '[[policy]]\nmodel = "uncached"\ncache = false\n'
serials = count(10**7, 10**7)
upstream_calls = multiprocessing.RawValue("q")


def event(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({**HEAD, 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()


EVENTS = [event({"role": "assistant", "content": word}) for word in re.findall(r"\S+ ?", ANSWER)] + [event({}, "stop")]


async def empty_app(scope, receive, send):
    await receive()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"2")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": b"{}"})


async def provider(scope, receive, send):
    """Streams a word a millisecond, so that a proxy cannot pass many on in one write."""
    streamed = b'"stream":true' in (await receive()).get("body", b"").replace(b" ", b"")
    upstream_calls.value += 1
    kind = b"text/event-stream" if streamed else b"application/json"
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})
    for chunk in EVENTS if streamed else ():
        await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await asyncio.sleep(0.001)
    await send({"type": "http.response.body", "body": b"data: [DONE]\n\n" if streamed else COMPLETION})


@dataclass
class Server:
    port: int
    pid: int
    connections: int = 64

    def request(self, method, path, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, HEADERS)
            response = connection.getresponse()
            response.read()
            return response

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def rest(self):
        """Returns once it has finished the requests that wrk left open, and any work that follows them."""
        before = -1
        while (now := self.cpu_seconds()) - before > 0.015:
            before = now
            time.sleep(0.3)


@contextmanager
def on_uvicorn(app):
    """uvicorn as it comes, with everything turned off that the proxy turns off."""
    off = dict.fromkeys(("access_log", "proxy_headers", "server_header", "date_header"), False)
    config = uvicorn.Config(app, lifespan="off", log_level="error", **off)
    with listen("127.0.0.1", 0) as listener:
        process = multiprocessing.get_context("fork").Process(target=uvicorn.Server(config).run, args=([listener],))
        process.start()
        try:
            yield Server(listener.getsockname()[1], process.pid)
        finally:
            process.kill()


@contextmanager
def program(command, health, folder, **env):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / f"{port}.log"
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=out, stderr=out) as run,
    ):
        server = Server(port, run.pid)
        try:
            while run.poll() is None:
                with suppress(ConnectionError):
                    if server.request("GET", health).status == 200:
                        break
                time.sleep(0.2)
            else:
                sys.exit(log.read_text())
            yield server
        finally:
            run.kill()


def askonce(upstream, folder):
    (folder / "askonce.toml").write_text(ASKONCE_CONFIG)
    return program(
        [sys.executable, "-m", "askonce", "serve", "--store", "c.db", "--openai", upstream], "/healthz", folder
    )


def litellm(path, upstream, folder, *, cache):
    """With its in-memory cache or with none, and with no database or request log."""
    model = {"model": "openai/gpt-4o-mini", "api_base": upstream, "api_key": "dummy"}
    config = {
        "model_list": [{"model_name": name, "litellm_params": model} for name in ("gpt-4o-mini", "uncached")],
        "litellm_settings": {"cache": True, "cache_params": {"type": "local", "ttl": 3600}} if cache else {},
        "general_settings": {"master_key": HEADERS["Authorization"].split()[1]},
    }
    (folder / "litellm.yaml").write_text(json.dumps(config))
    downloads = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    env = {f"LITELLM_LOCAL_{name}": "True" for name in downloads}
    env |= {"LITELLM_MODE": "PRODUCTION", "LITELLM_LOG": "ERROR", "AWS_EC2_METADATA_DISABLED": "true"}
    return program([path, "--config", "litellm.yaml"], "/health/liveliness", folder, **env)


def body(question, system="You are a bank's support assistant. Answer briefly.", **fields):
    """No two that wrk sends are alike. Neither askonce nor LiteLLM counts `metadata` in its key."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    request = {"model": "gpt-4o-mini", "messages": messages, "metadata": {"request": "SERIAL_NUMBER"}, **fields}
    return json.dumps(request, separators=(",", ":"))


def repeatable(server, data):
    """The first questions of Banking77 whose repeats are exact hits."""
    with (data / "banking77.log.jsonl").open() as log:
        for question in dict.fromkeys(json.loads(line)["question"] for line in log):
            server.request("POST", PATH, body(question))
            if re.search("hit.*exact", server.request("POST", PATH, body(question)).headers["cache-status"]):
                yield question


def load(server, bodies, seconds, folder):
    """Requests a second, CPU microseconds a request, and the share of requests that went upstream."""
    (folder / "bodies").write_text("\n".join(bodies))
    (folder / "script.lua").write_text(SCRIPT)
    headers = [word for name, value in HEADERS.items() for word in ("-H", f"{name}: {value}")]
    command = ["wrk", "-t1", f"-c{server.connections}", f"-d{seconds}s", "--timeout", "60s", "-s", "script.lua"]
    command += [*headers, f"http://127.0.0.1:{server.port}{PATH}", "--", "bodies", str(next(serials))]
    cpu, calls = server.cpu_seconds(), upstream_calls.value
    report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    server.rest()
    cpu, calls = server.cpu_seconds() - cpu, upstream_calls.value - calls
    if re.search(r"Non-2xx|Socket errors| 0 requests", report):
        sys.exit(report)
    requests = int(re.search(r"(\d+) requests in", report)[1])
    return float(re.search(r"Requests/sec: +(\S+)", report)[1]), cpu / requests * 1e6, min(calls / requests, 1)


def workloads(stack, arguments, folder):
    upstream = f"http://127.0.0.1:{stack.enter_context(on_uvicorn(provider)).port}/v1"
    empty, ours = stack.enter_context(on_uvicorn(empty_app)), stack.enter_context(askonce(upstream, folder))
    questions = list(islice(repeatable(ours, arguments.data), QUESTIONS))
    repeats = [body(question) for question in questions]
    passed = [body(question, model="uncached", stream=True) for question in questions]
    fresh = [body(question, "Case SERIAL_NUMBER.", stream=True) for question in questions]
    loads = {
        "empty app": (empty, repeats),
        "exact hits": (ours, repeats),
        "streams passed through": (ours, passed),
        "streams looked up and stored": (ours, fresh),
    }
    if arguments.litellm:
        caching = stack.enter_context(litellm(arguments.litellm, upstream, folder, cache=True))
        plain = stack.enter_context(litellm(arguments.litellm, upstream, folder, cache=False))
        # These keep it busy. With more, many of its requests would be cut off uncounted at a run's end.
        caching.connections = plain.connections = 8
        few = repeats[: QUESTIONS // 2]  # its in-memory cache holds 200
        for request in few:
            caching.request("POST", PATH, request)
        plain.request("POST", PATH, passed[0])
        loads |= {"LiteLLM, cached replies": (caching, few), "LiteLLM, streams": (plain, passed)}
    return {name: each for name, each in loads.items() if re.search(arguments.only, name)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds banking77.log.jsonl")
    parser.add_argument("--litellm", help="LiteLLM's program, in an environment of its own")
    parser.add_argument("--only", default="", help="a pattern for the names of the rows to measure")
    parser.add_argument("--seconds", type=int, default=5, help="of each run")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is their median")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        loads = workloads(stack, arguments, Path(folder))
        rounds = [
            [load(server, bodies, arguments.seconds, Path(folder)) for server, bodies in loads.values()]
            for _ in range(arguments.rounds)
        ]
    rates = {}
    print("| Work | Requests a second | CPU µs a request | Went upstream |\n| --- | ---: | ---: | ---: |")
    for name, *runs in zip(loads, *rounds, strict=True):
        rates[name], cpu, upstream = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {rates[name]:,.0f} | {cpu:,.0f} | {upstream:.1%} |")
    print()
    for name, peer in (
        ("exact hits", "empty app"),
        ("exact hits", "LiteLLM, cached replies"),
        ("streams passed through", "LiteLLM, streams"),
        ("streams looked up and stored", "LiteLLM, streams"),
    ):
        if name in rates and peer in rates:
            print(f"{name} / {peer}: {rates[name] / rates[peer]:.2f}")


if __name__ == "__main__":
    main()
