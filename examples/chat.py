"""A streaming chat for several customers, on the openai SDK. Set OPENAI_API_KEY."""

import os

import openai

import askonce

MODEL = os.environ.get("MODEL", "gpt-5-mini")
PROMPT = "You answer questions about Ledgerly, an invoicing app, in two sentences at most."


def chat(client: openai.OpenAI, *said: str) -> str:
    """Prints each answer as it streams. Returns the last one's id, for feedback."""
    messages = [{"role": "system", "content": PROMPT}]
    for text in said:
        messages.append({"role": "user", "content": text})
        stream = client.chat.completions.create(model=MODEL, messages=messages, stream=True)
        print(f"{text}\n  ", end="")
        answer = ""
        for chunk in stream:
            piece = "".join(choice.delta.content or "" for choice in chunk.choices)
            print(piece, end="", flush=True)
            answer += piece
        print(f"\n  [{stream.response.headers['cache-status']}]")
        messages.append({"role": "assistant", "content": answer})
    return stream.response.headers["askonce-id"]


def main() -> None:
    with askonce.Cache("chat.db") as cache:
        client = openai.OpenAI()
        acme, globex = cache.wrap(client, tenant="acme"), cache.wrap(client, tenant="globex")

        chat(acme, "hi", "How do I enable two-factor authentication?")
        reworded = chat(acme, "Good morning!", "How can I enable two-factor authentication?")
        chat(acme, "How do I disable two-factor authentication?")  # alike, but another question
        chat(globex, "How do I enable two-factor authentication?")  # another customer

        cache.report_wrong(reworded)  # as a thumbs-down button would
        chat(acme, "How can I enable two-factor authentication?")


if __name__ == "__main__":
    main()
