"""OpenAI, Azure, Anthropic and Bedrock in one loopback server.

`python -m tests.support.providers COMMAND ...` runs a command with every SDK pointed at it.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import provider_wire as wire

AWS_KEY_ID, AWS_SECRET, REGION = "AKIDFAKE", "fake-secret-access-key", "eu-west-1"

_SPELLINGS = {"completions": wire.chat, "responses": wire.responses, "messages": wire.messages}
_AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\S+, SignedHeaders=(\S+), Signature=(\w+)")


@dataclass
class Say:
    """What the model does next."""

    text: str = ""
    thinking: str = ""
    calls: tuple = ()  # of (name, arguments)
    extra: dict = field(default_factory=dict)  # fields that no SDK knows
    end: str = "complete"  # or "cut_off", "refusal"
    # "401", "403", "503"; "error": in a body or an event, under status 200;
    # "broken": the connection; "early": a clean, short body
    fault: str | None = None
    hold: threading.Event | None = None  # keeps back all but the start of the body
    gzip: bool = False
    headers: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)  # further figures


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        received = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        operation, bedrock = self.path.partition("?")[0].rpartition("/")[2], self.path.startswith("/model/")
        if bedrock and not self._is_signed(body):
            return self._error(403, "AccessDeniedException", "the signature does not match")
        number, say = self.server.next(received)
        try:
            request = received.json()
        except (ValueError, RecursionError):
            return self._error(400, "ValidationException", "not JSON")
        if bedrock:
            spell = wire.messages if "anthropic_version" in request else wire.converse
            spell = wire.chat if "openai." in self.path else spell
        elif (spell := _SPELLINGS.get(operation)) is None:
            return self._error(404, "NotFound", "no such path")
        if spell is wire.responses and (unknown := self.server.unknown_ids(request)):
            return self._error(404, "NotFound", f"{unknown[0][:64]} not found")
        if say.fault == "503":
            return self._error(503, "ServiceUnavailableException", "try later")
        if say.fault in ("401", "403"):
            return self._error(int(say.fault), "UnrecognizedClientException", "this key was revoked")
        whole, events = spell(say, request, number)
        whole["usage"] |= say.usage
        if spell is wire.responses:
            self.server.issued.update([whole["id"], *(item["id"] for item in whole["output"])])
        if operation.endswith("-stream") or request.get("stream"):
            kind = "application/vnd.amazon.eventstream" if bedrock else "text/event-stream; charset=utf-8"
            return self._send(kind, self._spoilt(wire.stream(operation, events), say, bedrock), say, number)
        data = json.dumps({"type": "error", "error": {"message": "failed"}} if say.fault == "error" else whole).encode()
        data = gzip.compress(data) if say.gzip else data
        return self._send(
            "application/json", [data[:9], data[9:20], *([data[20:]] * (say.fault != "early"))], say, number
        )

    def _spoilt(self, chunks, say, bedrock):
        if say.fault == "error":
            error = {"type": "error", "error": {"type": "overloaded_error", "message": "failed"}}
            last = wire.frame("throttlingException", {"message": "failed"}, "exception") if bedrock else wire.sse(error)
            return [*chunks[:2], last]
        return chunks[:-2] if say.fault == "early" else chunks

    def _send(self, kind, chunks, say, number):
        headers = {"content-type": kind, "transfer-encoding": "chunked", "x-request-id": f"request-{number}"}
        self._start(200, headers | say.headers | ({"content-encoding": "gzip"} if say.gzip else {}))
        framed = [b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""]]
        self.wfile.write(b"".join(framed[:2]))
        if say.hold is not None:
            say.hold.wait(60)
        self.close_connection = say.fault == "broken"
        if not self.close_connection:
            self.wfile.write(b"".join(framed[2:]))

    def _error(self, status, kind, message):
        body = json.dumps({"message": message, "type": "error", "error": {"type": kind, "message": message}}).encode()
        headers = {"content-type": "application/json", "content-length": len(body), "x-amzn-errortype": kind}
        self._start(status, headers | {"retry-after": 7})
        self.wfile.write(body)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _is_signed(self, body):
        """By botocore's own arithmetic, over the request as it arrived."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        claim = _AUTHORIZATION.fullmatch(self.headers["authorization"] or "")
        if claim is None or claim[1] not in self.server.aws_keys or "host" not in claim[2].split(";"):
            return False
        signed = {name: self.headers[name] or "" for name in claim[2].split(";")}
        request = AWSRequest("POST", self.server.url + self.path, signed, body)
        request.context["timestamp"] = self.headers["x-amz-date"]
        signer = SigV4Auth(Credentials(claim[1], self.server.aws_keys[claim[1]]), "bedrock", REGION)
        return claim[3] == signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


class Provider(ThreadingHTTPServer):
    """Says what is in `script`, and then gives each request an answer of its own. `requests` holds those let in."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.aws_keys = {AWS_KEY_ID: AWS_SECRET}
        self.env = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "fake-key",
            "AZURE_OPENAI_ENDPOINT": self.url,
            "AZURE_OPENAI_API_KEY": "fake-key",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "fake-key",
            "ANTHROPIC_BEDROCK_BASE_URL": self.url,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": AWS_KEY_ID,
            "AWS_SECRET_ACCESS_KEY": AWS_SECRET,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self._lock = threading.Lock()
        self.reset()

    def reset(self):
        self.script, self.requests, self.issued = deque(), [], set()

    def next(self, received):
        with self._lock:
            self.requests.append(received)
            number = len(self.requests)
            return number, self.script.popleft() if self.script else Say(f"This is answer {number}.")

    def unknown_ids(self, request):
        items = request["input"] if isinstance(request.get("input"), list) else []
        named = [request.get("previous_response_id"), *(item.get("id") for item in items)]
        return [id for id in named if id and id not in self.issued]


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


if __name__ == "__main__":
    with running_provider() as fake:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | fake.env))
