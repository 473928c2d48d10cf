"""A loopback server that answers as the embeddings endpoints of OpenAI and Bedrock are documented to."""

import base64
import threading
import zlib
from dataclasses import dataclass
from http.server import ThreadingHTTPServer

import numpy as np

from tests.support.loopback import JsonHandler

INPUT_TYPES = {"search_document", "search_query", "classification", "clustering"}


def word_vector(text, width=64, seed=0):
    """Texts that share words are similar. Another seed is another model."""
    words = text.lower().strip(" ?.!").split() or [""]
    return sum(np.random.default_rng([seed, zlib.crc32(word.encode())]).standard_normal(width) for word in words)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def texts(self):
        return self.body.get("input") or self.body.get("texts") or [self.body["inputText"]]


class EmbeddingService(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), JsonHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.seed = 0
        self.plain = False  # lists of floats, whatever form was asked for
        self.failure = None  # a status and a body to answer with
        self.open = threading.Event()  # clear it to hold every answer back
        self.open.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.open.set()
        self.shutdown()
        self.server_close()

    def respond(self, *request):
        call = Call(*request)
        self.calls.append(call)
        self.open.wait()
        try:
            return self.failure or (200, self.answer(call))
        except AssertionError:
            return 400, {"message": "Malformed input request"}

    def answer(self, call):
        """Asserts what the real service validates."""
        body = call.body
        assert all(text.strip() for text in call.texts)
        if call.path == "/v1/embeddings":
            assert body.keys() <= {"model", "input", "dimensions", "encoding_format"}
            rows = self._rows(call, body.get("dimensions", 64))
            if not self.plain:
                rows = [base64.b64encode(np.array(row, "<f4").tobytes()).decode() for row in rows]
            return {"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)][::-1]}
        assert call.headers["authorization"].startswith("AWS4-HMAC-SHA256")
        if "titan" in call.path:
            assert body.keys() <= {"inputText", "dimensions", "normalize"}
            assert body["dimensions"] in (256, 512, 1024)
            assert len(body["inputText"]) <= 50_000
            return {"embedding": self._rows(call, body["dimensions"])[0], "inputTextTokenCount": 1}
        assert body["input_type"] in INPUT_TYPES
        assert len(call.texts) <= 96
        if "v3" in call.path:
            assert "output_dimension" not in body
            assert max(map(len, call.texts)) <= 2048
        rows = self._rows(call, 1024 if "v3" in call.path else body.get("output_dimension", 1536))
        return {"id": "1", "texts": call.texts, "embeddings": rows if self.plain else {"float": rows}}

    def _rows(self, call, width):
        return [word_vector(text, width, self.seed).tolist() for text in call.texts]
