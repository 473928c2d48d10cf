"""A network between a store and its server, which a test can cut or freeze."""

import re
import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Pipe(BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError), socket.create_connection(relay.backend) as backend:
            ends, cuts = {self.request: backend, backend: self.request}, relay.cuts
            for end in ends:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                ready = select.select(list(ends), [], [], 0.05)[0]
                relay.flowing.wait()
                if relay.down or relay.cuts != cuts:
                    return
                for end in ready:
                    if not (data := end.recv(65536)):
                        return
                    ends[end].sendall(data)


class Relay(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Pipe)
        address = re.search(r"(?:@|//)(([\w.-]+):(\d+))(?:[/?]|$)", url)
        self.backend = address[2], int(address[3])
        self.url = url.replace(address[1], f"127.0.0.1:{self.server_address[1]}")
        self.flowing, self.down, self.cuts = threading.Event(), False, 0
        self.flowing.set()

    def kill(self):
        self.down = True
        self.cuts += 1

    def start(self):
        self.down = False


@contextmanager
def running_relay(url):
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.kill()
            relay.flowing.set()
            relay.shutdown()
