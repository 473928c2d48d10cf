"""Starts a proxy on loopback: in this process, with any embedder and clock, or as the real command."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from urllib.parse import urlsplit

import uvicorn

from askonce._engine.engine import Engine
from askonce._proxy.app import App
from askonce._proxy.server import address, configure, listen
from askonce._proxy.settings import ProxySettings, RequestPolicy
from askonce._settings import Settings
from tests.support.proxy_upstream import chat
from tests.support.waiting import until

CHAT = "/v1/chat/completions"
_UPSTREAMS = ("openai", "anthropic", "bedrock")


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.json()["choices"][0]["message"]["content"]

    @property
    def hit(self):
        return "askonce; hit" in self.outcome

    @property
    def outcome(self):
        return ", ".join(self.headers.get_all("cache-status"))


@dataclass
class Proxy:
    url: str
    # These four in this process.
    engine: Engine | None = None
    app: App | None = None
    settings: ProxySettings | None = None
    state: uvicorn.server.ServerState | None = None
    process: subprocess.Popen | None = None  # as the command
    log: object = None
    credential: str = "sk-test"

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)

    def request(self, method, path, body=None, headers=None):
        """Sends the path as it is given. A dict goes as JSON."""
        connection = self.connect()
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        return finish(connection)

    def begin(self, question, headers=None, path=CHAT, **fields):
        """Sends a chat request, and returns its connection."""
        connection = self.connect()
        headers = {"authorization": f"Bearer {self.credential}", **(headers or {})}
        connection.request("POST", path, json.dumps(chat(question, **fields)), headers)
        return connection

    def ask(self, *arguments, **fields):
        return finish(self.begin(*arguments, **fields))

    def settle(self):
        """Wait for the requests so far to end, which is after their responses, and for their writes."""
        until(lambda: not self.state.tasks)
        self.engine.flush()

    def hang_up(self):
        """End whatever requests an earlier test has left open."""
        for connection in list(self.state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)
        self.settle()

    def wait_until_loaded(self):
        until(lambda: self.request("GET", "/healthz").status == 200, seconds=150)

    def output(self):
        """All that the command has printed."""
        return os.pread(self.log.fileno(), 2**20, 0).decode()


def finish(connection):
    with closing(connection):
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())


def read_response(caller):
    """From a bare socket."""
    with http.client.HTTPResponse(caller) as response:
        response.begin()
        return Response(response.status, response.headers, response.read())


@contextmanager
def running_proxy(store="memory://", *, embedder=None, clock=None, wait=True, **settings):
    """Takes any setting of the cache or the proxy. One upstream at least, so that no test meets a public endpoint."""
    assert any(settings.get(name) for name in _UPSTREAMS)
    if "policy" in settings:  # as tables, like a configuration file's
        settings["policy"] = [RequestPolicy(**table) for table in settings["policy"]]
    own = ProxySettings(
        **{each.name: settings.pop(each.name) for each in fields(ProxySettings) if each.name in settings}
    )
    engine = Engine(store, Settings(**{"deadline": 30, **settings}), embedder, clock=clock)
    app = App(engine, own)
    server = uvicorn.Server(configure(lambda: app, own))
    with listen("127.0.0.1", 0) as listener:
        proxy = Proxy(address(listener), engine, app, own, server.server_state)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            if wait:
                proxy.wait_until_loaded()
            yield proxy
        finally:
            server.should_exit = True
            thread.join(60)
            assert not thread.is_alive()


@contextmanager
def served_proxy(*arguments, env=None, cwd=None, wait=True, program=(sys.executable, "-m", "askonce")):
    """Runs `askonce serve` on a free port, with its store in a temporary folder unless the arguments name one."""
    assert any(f"--{name}" in arguments for name in _UPSTREAMS)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("a+b") as log:
        defaults = {"ASKONCE_PORT": "0", "ASKONCE_STORE": f"{folder}/cache.db", "ASKONCE_DEADLINE": "30"}
        command = [*program, "serve", *map(str, arguments)]
        environment = {**os.environ, **defaults, **(env or {})}
        with subprocess.Popen(command, env=environment, cwd=cwd or folder, stdout=log, stderr=log) as process:
            proxy = Proxy("", process=process, log=log)
            try:
                until(lambda: "listening on" in proxy.output() or process.poll() is not None)
                assert process.poll() is None, proxy.output()
                proxy.url = re.search(r"listening on (\S+)", proxy.output())[1]
                if wait:
                    proxy.wait_until_loaded()
                yield proxy
            finally:
                process.terminate()
                try:
                    process.wait(60)
                finally:
                    process.kill()
