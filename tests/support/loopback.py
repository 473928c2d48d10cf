"""What the stand-ins for hosted models share: the wire, and an environment that leads every client to them."""

import json
import os
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote


class JsonHandler(BaseHTTPRequestHandler):
    """Its server's `respond(path, headers, body)` gives a status and a body."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, answer = self.server.respond(unquote(self.path), headers, body)
        payload = json.dumps(answer).encode()
        self.send_response(status)
        if status != 200:
            self.send_header("x-amzn-ErrorType", "ThrottlingException" if status == 429 else "ValidationException")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *args):
        pass


def point_clients_at(url, monkeypatch):
    """Every default address leads there, and every credential is a dummy."""
    inherited = ("AWS_", "OPENAI_", "ANTHROPIC_", "ASKONCE_EMBEDDER", "ASKONCE_J")
    for name in [name for name in os.environ if name.startswith(inherited)]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ACCESS_KEY_ID": "dummy-access-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": url,
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": "dummy-openai-key",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy-anthropic-key",
    }.items():
        monkeypatch.setenv(name, value)
