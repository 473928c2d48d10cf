"""An application that uses the cache, and the ways in which its operator looks at it."""

import json
import threading
import time
from contextlib import ExitStack
from unittest import mock

import uvicorn
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette

import askonce
from askonce._dashboard.web import routes
from askonce._proxy.server import address, listen
from tests.support import cli
from tests.support.fakes import Clock, ScriptedEmbedder, backdate
from tests.support.internals import flush
from tests.support.proxy import Proxy
from tests.support.waiting import until

PRICES = {"m": {"input": 1000, "output": 2000}}  # so that an answer of USAGE costs 20 cents
USAGE = {"input_tokens": 100, "output_tokens": 50}


class Site(ExitStack):
    def __init__(self, store):
        super().__init__()
        self.store, self.clock, self.embedder = store, Clock(time.time()), ScriptedEmbedder()
        self.cache, self.namespace = None, "default"

    def open(self, **settings):
        """A threshold cache over the scripted embedder, unless `settings` say otherwise."""
        plain = {"threshold": 0.9, "guard": False, "verifier": False, "screen": False, "embedder": self.embedder}
        plain["namespace"] = self.namespace
        self.namespace = settings.get("namespace", self.namespace)
        cache = askonce.Cache(self.store, **plain | {"deadline": 30, "clock": self.clock, "prices": PRICES} | settings)
        self.cache = self.enter_context(cache)
        return cache

    def ask(self, question, answer=None, *, model="m", seconds=60, cache=None, **options):
        """On a miss the model seems to take `seconds`, which nobody waits for."""
        cache = cache or self.cache
        reply = cache.lookup(question, **{"context": {"model": model}} | options)
        if reply.hit:
            return reply
        backdate(reply, seconds)
        return cache.save(reply, askonce.Answer(answer or f"About {question}.", model=model, usage=USAGE))

    def reword(self, stored, asked, similarity=0.95, **options):
        """Store one question, and ask another that is this similar."""
        self.embedder.relate(stored, asked, similarity)
        self.ask(stored, **options)
        return self.ask(asked, **options)

    def serve(self, cache=None):
        """The dashboard and /metrics of one process."""
        app = Starlette(routes=routes((cache or self.cache)._engine))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        listener = self.enter_context(listen("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
        until(lambda: server.started)
        return Proxy(address(listener))

    def run(self, command, *arguments):
        if self.cache is not None:
            flush(self.cache)
        return cli.invoke(command, "--store", self.store, *arguments)

    def json(self, command, *arguments):
        return json.loads(self.run(command, "--json", *arguments).stdout)

    def findings(self):
        """What `askonce doctor` finds, at the time that this site's clock shows."""
        with mock.patch("time.time", self.clock):
            return self.json("doctor", "--namespace", self.namespace)["findings"]


class Metrics:
    def __init__(self, server):
        response = server.request("GET", "/metrics")
        assert response.status == 200
        families = text_string_to_metric_families(response.body.decode())
        self.samples = [sample for family in families for sample in family.samples]

    def named(self, name, **labels):
        return [
            each for each in self.samples if each.name == f"askonce_{name}" and labels.items() <= each.labels.items()
        ]

    def sum(self, name, **labels):
        return sum(each.value for each in self.named(name, **labels))
