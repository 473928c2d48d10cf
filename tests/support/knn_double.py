"""The k-NN plugin and AWS's front door, before a real OpenSearch that has neither.

It accepts only the documented shapes of `knn_vector` and `knn`, and hands the real server an exact query in their
place. As a managed domain it checks every signature. As a Serverless collection it also refuses what those lack.
"""

import hashlib
import hmac
import http.client
import json
import re
import ssl
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

ACCESS_KEY, SECRET_KEY, REGION = "AKIDTEST", "not-a-real-secret", "eu-west-1"

_COSINE = """
    def v = params._source[params.field]; double dot = 0, a = 0, b = 0;
    for (int i = 0; i < v.size(); i++) { dot += v[i] * params.q[i]; a += v[i] * v[i]; b += params.q[i] * params.q[i]; }
    return Math.max(0, (1 + dot / Math.sqrt(a * b)) / 2);
"""
_AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)")
_SERVERLESS_PATH = re.compile(r"/[\w-]+(/_mapping|/_mget|/_bulk|/_search|/_doc/\w+)?")


class Refusal(Exception):
    pass


def _require(condition, reason, status=400):
    if not condition:
        raise Refusal(status, reason)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body, url = self.rfile.read(int(self.headers["content-length"] or 0)), urlsplit(self.path)
        try:
            if self.server.service:
                self.check_signature(url, body)
            if self.server.service == "aoss":
                self.check_serverless(url, body)
            status, reply = self.lagging(url.path, *self.forward(self.translate(url.path, body)))
        except Refusal as refusal:
            status, cause = refusal.args[0], {"type": "illegal_argument_exception", "reason": refusal.args[1]}
            reply = json.dumps({"error": {"root_cause": [cause], **cause}, "status": status}).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_PUT = do_POST = do_GET

    def forward(self, body):
        with closing(http.client.HTTPConnection(self.server.backend, timeout=90)) as connection:
            connection.request(self.command, self.path, body, {"content-type": self.headers["content-type"]})
            response = connection.getresponse()
            return response.status, response.read()

    def lagging(self, path, status, reply):
        """Serverless shows a new index only after `creation_lag` looks, and while `frozen` repeats earlier reads."""
        index, _, operation = path[1:].partition("/")
        if self.command == "PUT" and not operation:
            self.server.hidden[index] = self.server.creation_lag
        if operation == "_mapping" and self.server.hidden.get(index):
            self.server.hidden[index] -= 1
            raise Refusal(404, "no such index")
        if operation == "_mget" and status == 200:
            docs = json.loads(reply)["docs"]
            if self.server.frozen:
                docs = [self.server.read.get(doc["_id"], {"_id": doc["_id"], "found": False}) for doc in docs]
            self.server.read.update({doc["_id"]: doc for doc in docs})
            reply = json.dumps({"docs": docs}).encode()
        return status, reply

    def check_signature(self, url, body):
        parts = _AUTHORIZATION.fullmatch(self.headers["authorization"] or "")
        _require(parts and parts[1] == ACCESS_KEY, "unsigned, or by an unknown key", 403)
        stamp, payload, names = self.headers["x-amz-date"], hashlib.sha256(body).hexdigest(), parts[3].split(";")
        scope = (stamp[:8], REGION, self.server.service, "aws4_request")
        _require({"host", "x-amz-content-sha256"} <= set(names), "a required header is not signed", 403)
        query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(parse_qsl(url.query)))
        headers = "".join(f"{name}:{self.headers[name]}\n" for name in names)
        request = "\n".join((self.command, quote(url.path), query, headers, parts[3], payload))
        text = "\n".join(("AWS4-HMAC-SHA256", stamp, "/".join(scope), hashlib.sha256(request.encode()).hexdigest()))
        key = f"AWS4{SECRET_KEY}".encode()
        for message in (*scope, text):
            key = hmac.digest(key, message.encode(), "sha256")
        _require(key.hex() == parts[4], "the signature does not match", 403)

    def check_serverless(self, url, body):
        _require(_SERVERLESS_PATH.fullmatch(url.path), "no such operation", 404)
        _require("refresh" not in url.query, "the refresh policy is not supported")
        _require(b'"script"' not in body, "scripts are not supported")
        _require(not (self.server.classic and "/_doc/" in url.path), "Document ID is not supported")

    def translate(self, path, body):
        index, _, operation = path[1:].partition("/")
        if operation == "_bulk":
            for line in map(json.loads, body.splitlines()):
                for field, value in line.items():
                    if isinstance(value, list) and value and isinstance(value[0], float):
                        self.check_vector(index, field, value)
        if not body or operation not in ("", "_mapping", "_search"):
            return body
        request = json.loads(body)
        if operation == "_search":
            return json.dumps({**request, "query": self.exact(index, request["query"])})
        if operation == "_mapping":
            for field, mapping in request["properties"].items():
                self.map(index, field, mapping)
            return json.dumps({"properties": {}})
        if request["settings"].pop("index.knn", False):
            self.server.fields.update({name: {} for name in (index, *request.get("aliases", ()))})
        request["settings"]["index.refresh_interval"] = self.server.refresh_interval
        return json.dumps(request)

    def map(self, index, field, mapping):
        _require(index in self.server.fields, "index.knn is not set")
        width = mapping.pop("dimension")
        _require(mapping.pop("type") == "knn_vector" and 0 < width <= 16_000, "not a valid knn_vector")
        if self.server.service == "aoss":
            _require(mapping == {"space_type": "cosinesimil", "compression_level": "1x"}, "engine is not supported")
        else:
            methods = [{"name": "hnsw", "engine": name, "space_type": "cosinesimil"} for name in ("lucene", "faiss")]
            _require(mapping.pop("method") in methods and not mapping, "this method cannot filter by cosine")
        _require(self.server.fields[index].setdefault(field, width) == width, "the dimension cannot be changed")

    def check_vector(self, index, field, vector):
        _require(field in self.server.fields.get(index, ()), f"field '{field}' is not knn_vector type")
        _require(len(vector) == self.server.fields[index][field], "vector dimension mismatch")
        _require(any(vector), "zero vector is not supported")

    def exact(self, index, query):
        if "knn" not in query:
            _require('"knn"' not in json.dumps(query), "a filter outside the knn clause loses matches")
            return query
        ((field, clause),) = query["knn"].items()
        _require(clause.keys() == {"vector", "k", "filter"} and 0 < clause["k"] <= 10_000, "not a valid knn clause")
        self.check_vector(index, field, clause["vector"])
        _require(clause["k"] >= 100, "Lucene's beam is only k wide, and would miss neighbours")
        self.server.searches += 1
        script = {"source": _COSINE, "params": {"field": field, "q": clause["vector"]}}
        return {"script_score": {"query": clause["filter"], "script": script}}


@contextmanager
def running_knn_double(backend, *, service=None, classic=False, refresh_interval="1s", tls=None, creation_lag=0):
    """`backend` is the real server's host and port; `tls` is a certificate and its key."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Exchange) as double:
        double.backend, double.service, double.classic = backend, service, classic
        double.refresh_interval, double.fields, double.searches = refresh_interval, {}, 0
        double.creation_lag, double.hidden, double.frozen, double.read = creation_lag, {}, False, {}
        double.url = f"opensearch{'s' if tls else ''}://127.0.0.1:{double.server_port}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            double.socket = context.wrap_socket(double.socket, server_side=True)
        threading.Thread(target=double.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield double
        finally:
            double.shutdown()
