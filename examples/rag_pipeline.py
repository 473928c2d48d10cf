"""Retrieves passages and answers from them, on the anthropic SDK. Set ANTHROPIC_API_KEY."""

import os

import anthropic
from help_centre import ARTICLES, search

import askonce

MODEL = os.environ.get("MODEL", "claude-haiku-4-5")


def answer(client: anthropic.Anthropic, question: str) -> None:
    documents = "\n".join(f"<document>{text}</document>" for text in search(question))
    raw = client.messages.with_raw_response.create(
        model=MODEL,
        max_tokens=300,
        system="Answer from the documents, in one sentence.",
        messages=[{"role": "user", "content": f"{documents}\n\n{question}"}],
    )
    print(f"{question}\n  {raw.parse().content[0].text}\n  [{raw.headers['cache-status']}]")


def main() -> None:
    with askonce.Cache("rag.db") as cache:
        client = cache.wrap(anthropic.Anthropic())

        answer(client, "How long do refunds take?")
        answer(client, "How long will refunds take?")  # finds other passages, but the answer's source is among them

        ARTICLES["refunds"] = "Refunds go back to the original card within 9 business days."
        answer(client, "How long do refunds take?")  # the source has changed, so the model is asked again


if __name__ == "__main__":
    main()
