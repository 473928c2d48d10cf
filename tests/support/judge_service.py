"""A loopback server that answers as OpenAI's Chat Completions, Anthropic's Messages and Bedrock's Converse are
documented to. No model is behind it: `label` gives each reply."""

import json
import threading
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from importlib.resources import files

from tests.support.loopback import JsonHandler

_CASES = map(json.loads, files("askonce._judge").joinpath("quiz.jsonl").read_bytes().splitlines())
QUIZ = {(case["question"], case["answer"]): case["fit"] for case in _CASES}
INPUT_TOKENS, OUTPUT_TOKENS = 400, 2

STORED = "How do I close my account?"
ANSWER = "To close your account, move out any remaining balance, then choose Close account in Settings. It is free."
REWORDINGS = (
    "How can I close my account?",
    "What are the steps for closing my account?",
    "What do I need to do to close the account?",
    "How do I shut down my account?",
    "Is there a way to terminate my account?",
    "How do I cancel my account?",
    "I'd like to get rid of my account",
    "How would one go about ending an account?",
    "How long does closing my account take?",
    "How do I close my account properly?",
    "How are accounts closed?",
    "How do I fully close my account?",
    "Please explain account closure",
    "How do I close my account for good?",
    "How do I permanently close my account?",
    "Where do I close my account?",
    "How do I get my account closed?",
    "How do I close my account myself?",
    "How do I close my account completely?",
)


@dataclass
class JudgeCall:
    path: str
    headers: dict
    body: dict

    @property
    def message(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]

    @property
    def case(self):
        data = json.loads(self.message)
        return data["question"], data["answer"]


class JudgeService(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, label=lambda question, answer: "good"):
        super().__init__(("127.0.0.1", 0), JsonHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spec = f"openai:gpt-4.1-nano?url={self.url}/v1"
        self.label, self.quiz, self.calls = label, dict(QUIZ), []
        self.status = 200
        self.open = threading.Event()  # clear it to hold every reply back
        self.open.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.open.set()
        self.shutdown()
        self.server_close()

    @property
    def cases(self):
        """What it was asked, apart from the quiz."""
        return [call.case for call in self.calls if call.case not in QUIZ]

    def respond(self, *request):
        call = JudgeCall(*request)
        self.calls.append(call)
        self.open.wait()
        # Real errors quote the request, and some quote the key.
        status, refusal = self.status, {"message": f"Refused: {call}"}
        try:
            return status, self.answer(call) if status == 200 else refusal
        except AssertionError:
            return 400, refusal

    def answer(self, call):
        """Asserts what the real service validates."""
        body, text = call.body, self.quiz.get(call.case) or self.label(*call.case)
        if call.path == "/v1/chat/completions":
            assert body.keys() <= {"model", "messages", "max_completion_tokens", "temperature", "reasoning_effort"}
            assert ("temperature" if body["model"].startswith("gpt-5") else "reasoning_effort") not in body
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            return {"choices": [choice], "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}}
        assert [message["role"] for message in body["messages"]] == ["user"]
        if call.path == "/v1/messages":
            assert "anthropic-version" in call.headers
            assert body.keys() == {"model", "system", "messages", "max_tokens"}
            usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
            return {"type": "message", "content": [{"type": "text", "text": text}], "usage": usage}
        assert call.path.endswith("/converse")
        assert call.headers["authorization"].startswith("AWS4-HMAC-SHA256")
        usage = {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": 0}
        return {"output": {"message": {"role": "assistant", "content": [{"text": text}]}}, "usage": usage}
