"""FT.* in front of a real Valkey, which lacks it. Everything else, scripts included, is the real server's.

It accepts only what the documents of Redis, valkey-search and MemoryDB all allow, and answers in the least convenient
way that any of them may: ten results by default, in no order, from at most ten indexes.
"""

import re
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import numpy as np

_CREATE = re.compile(
    r"(?P<index>\w+) ON HASH PREFIX 1 (?P<prefix>[^ {]+) SCHEMA (?P<tag>\w+) TAG (?P<number>\w+) NUMERIC "
    r"(?P<vector>\w+) VECTOR (?P<kind>HNSW|FLAT) 6 TYPE FLOAT32 DIM (?P<width>\d+) DISTANCE_METRIC COSINE"
)
_QUERY = re.compile(
    r"\(@(?P<tag>\w+):\{(?P<value>[a-z]\w*)\} @(?P<number>\w+):\[\((?P<above>[\d.]+) \+inf\]\)"
    r"=>\[KNN (?P<k>\d+) @(?P<vector>\w+) \$(?P<parameter>\w+)( EF_RUNTIME (?P<breadth>\d+))? AS (?P<alias>\w+)\]"
)
_CLAUSES = {b"PARAMS": 3, b"RETURN": 2, b"LIMIT": 2, b"DIALECT": 1}


class Refusal(Exception):
    pass


def _require(condition, message):
    if not condition:
        raise Refusal(message)


def _encode(value):
    if isinstance(value, list):
        return b"*%d\r\n%s" % (len(value), b"".join(map(_encode, value)))
    return b":%d\r\n" % value if isinstance(value, int) else b"$%d\r\n%s\r\n" % (len(value), value)


def _read(stream):
    """One RESP2 value, and its bytes."""
    line = stream.readline()
    if not line:
        raise ConnectionError
    if line[:1] == b"*":
        items = [_read(stream) for _ in range(int(line[1:]))]
        return [value for value, _ in items], line + b"".join(raw for _, raw in items)
    if line[:1] == b"$" and int(line[1:]) >= 0:
        data = stream.read(int(line[1:]) + 2)
        return data[:-2], line + data
    return None, line


class _Client(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with (
            suppress(ConnectionError),
            socket.create_connection(("127.0.0.1", self.server.backend)) as self.backend,
            self.backend.makefile("rb") as self.replies,
        ):
            while True:
                command, raw = _read(self.rfile)
                commands = {b"INFO": self.info, b"CREATE": self.create, b"DROPINDEX": self.drop, b"SEARCH": self.search}
                own = commands.get(command[0][3:]) if command[0].startswith(b"FT.") else None
                try:
                    self.wfile.write(own(*command[1:]) if own else self.forward(raw)[1])
                except Refusal as refusal:
                    self.wfile.write(f"-{refusal}\r\n".encode())

    def forward(self, raw):
        self.backend.sendall(raw)
        return _read(self.replies)

    def info(self, name):
        _require(name in self.server.indexes, "Unknown index name")
        return _encode([b"index_name", name])

    def create(self, *words):
        index = _CREATE.fullmatch(b" ".join(words).decode())
        _require(index and int(index["width"]) <= 32_768, "ERR not in the common subset of FT.CREATE")
        _require(len(self.server.indexes) < 10, "ERR Maximum number of indexes reached")
        _require(self.server.indexes.setdefault(words[0], index) is index, f"Index {index['index']} already exists.")
        return b"+OK\r\n"

    def drop(self, name):
        _require(self.server.indexes.pop(name, None), f"Index with name '{name.decode()}' not found")
        return b"+OK\r\n"

    def search(self, name, text, *words):
        index, query, clauses = self.server.indexes.get(name), _QUERY.fullmatch(text.decode()), {}
        _require(index, f"Index with name '{name.decode()}' not found")
        _require(query and int(query["breadth"] or 0) <= 4096, "ERR not in the common subset of the query language")
        _require(bool(query["breadth"]) == (index["kind"] == "HNSW"), "ERR EF_RUNTIME is for HNSW, which needs it")
        _require(all(query[field] == index[field] for field in ("tag", "number", "vector")), "ERR unknown field")
        while words:
            _require(words[0] in _CLAUSES, "ERR not in the common subset of FT.SEARCH")
            end = 1 + _CLAUSES[words[0]]
            clauses[words[0]], words = words[1:end], words[end:]
        alias, (*names, blob) = query["alias"].encode(), clauses[b"PARAMS"]
        _require(names == [b"2", query["parameter"].encode()], "ERR no such parameter")
        _require(len(blob) == 4 * int(index["width"]), "ERR query vector blob size does not match")
        _require(clauses.get(b"DIALECT") == (b"2",), "ERR vector queries need DIALECT 2")
        _require(clauses.get(b"RETURN") == (b"1", alias), "ERR only declared fields can be returned")
        offset, limit = map(int, clauses.get(b"LIMIT", (0, 10)))
        self.forward(_encode([b"CLIENT", b"NO-TOUCH", b"ON"]))  # an index is read without using its keys
        nearest = sorted(self.distances(index, query, np.frombuffer(blob, "<f4")))[: int(query["k"])]
        self.forward(_encode([b"CLIENT", b"NO-TOUCH", b"OFF"]))
        page = sorted(nearest, key=lambda found: found[1])[offset : offset + limit]
        return _encode([len(nearest), *(part for far, key in page for part in (key, [alias, b"%g" % far]))])

    def distances(self, index, query, vector):
        fields = [index[field].encode() for field in ("tag", "number", "vector")]
        for key in self.forward(_encode([b"KEYS", f"{index['prefix']}*".encode()]))[0]:
            tags, number, blob = self.forward(_encode([b"HMGET", key, *fields]))[0]
            indexed = tags and number and blob and len(blob) == vector.nbytes
            if indexed and query["value"] in tags.decode().lower().split(",") and float(number) > float(query["above"]):
                stored = np.frombuffer(blob, "<f4")
                yield 1 - stored @ vector / np.linalg.norm(stored) / np.linalg.norm(vector), key


@contextmanager
def running_ft_double(backend):
    with ThreadingTCPServer(("127.0.0.1", 0), _Client) as double:
        double.daemon_threads, double.backend, double.indexes = True, backend, {}
        double.url = f"valkey://127.0.0.1:{double.server_address[1]}"
        threading.Thread(target=double.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield double
        finally:
            double.shutdown()
