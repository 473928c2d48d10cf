"""A provider under a test's control down to the byte, for faults that a well-behaved fake cannot show."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def chat(question, **fields):
    return {"model": "m", "messages": [{"role": "user", "content": question}], **fields}


def completion(text):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def events(*words):
    deltas = [({"content": word}, None) for word in words] + [({}, "stop")]
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    chunks = [{**head, "choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in deltas]
    return [f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks] + [b"data: [DONE]\n\n"]


class Exchange(BaseHTTPRequestHandler):
    """One request, with `path`, `headers` and `body`, and ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.close_connection = False
        with suppress(ConnectionError):
            while not self.close_connection and (line := self.rfile.readline()):
                exchange = object.__new__(Exchange)  # one each, so that a test can keep it
                exchange.__dict__.update(self.__dict__, raw_requestline=line, hung_up=self.server.hung_up)
                exchange.parse_request()
                exchange.path = line.split()[1].decode()
                self.server.on_head(exchange)
                exchange.body = b"".join(exchange._read())
                self.server.seen.append(exchange)
                self.server.handler(exchange)
                self.close_connection = exchange.close_connection

    def _read(self):
        if self.headers["transfer-encoding"] == "chunked":
            while size := int(self.rfile.readline() or b"-1", 16):
                yield self._exactly(size + 2)[:-2]
            self.rfile.readline()
        else:
            yield self._exactly(int(self.headers["content-length"] or 0))

    def _exactly(self, size):
        data = self.rfile.read(size)
        if len(data) != size:
            raise ConnectionError
        return data

    def reply(self, body=b"", status=200, headers=()):
        if isinstance(body, dict):
            body, headers = json.dumps(body).encode(), [("content-type", "application/json"), *headers]
        self._start(status, [*headers, ("content-length", len(body))])
        if self.command != "HEAD":
            self.wfile.write(body)

    def start_stream(self):
        self._start(200, [("content-type", "text/event-stream"), ("transfer-encoding", "chunked")])

    def chunks(self, *chunks):
        """An empty one ends the stream."""
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def wait_for_hang_up(self):
        with suppress(ConnectionError):
            self.rfile.read(1)
        self.close_connection = True
        self.hung_up.set()  # not the server's, which may be a later test's by now

    def _start(self, status, headers):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()


class Upstream(ThreadingHTTPServer):
    """Set `handler` to a function of an `Exchange`. By default each chat gets an answer of its own."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls is not None:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.seen, self.hung_up = [], threading.Event()
        self.handler, self.on_head = self.answer, lambda exchange: None

    def answer(self, exchange):
        words = ["This is ", f"answer {len(self.seen)}."]
        if b'"stream": true' in exchange.body:
            exchange.start_stream()
            exchange.chunks(*events(*words), b"")
        else:
            exchange.reply(completion("".join(words)))


@contextmanager
def running_upstream(tls=None):
    with Upstream(tls) as upstream:
        threading.Thread(target=upstream.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield upstream
        finally:
            upstream.shutdown()
