"""A support bot for several customers, on the openai SDK. Set OPENAI_API_KEY."""

import os

import openai

import askonce

MODEL = os.environ.get("MODEL", "gpt-5-mini")
PROMPT = "You answer questions about Ledgerly, an invoicing app, in two sentences at most."


def answer(client: openai.OpenAI, tenant: str, question: str) -> str:
    """Prints the answer as it streams. Returns its id, for feedback."""
    stream = client.chat.completions.create(
        model=MODEL,
        messages=[{"role": "system", "content": PROMPT}, {"role": "user", "content": question}],
        stream=True,
        extra_headers={"Askonce-Tenant": tenant},
    )
    print(f"{tenant}: {question}\n  ", end="")
    for chunk in stream:
        print("".join(choice.delta.content or "" for choice in chunk.choices), end="", flush=True)
    headers = stream.response.headers
    print(f"\n  [{headers['cache-status']}]")
    return headers["askonce-id"]


def main() -> None:
    with askonce.Cache("support.db") as cache:
        client = cache.wrap(openai.OpenAI())

        answer(client, "acme", "How do I enable two-factor authentication?")
        reworded = answer(client, "acme", "What are the steps to enable two-factor authentication?")
        answer(client, "acme", "How do I disable two-factor authentication?")  # alike, but another question
        answer(client, "globex", "How do I enable two-factor authentication?")  # another customer
        answer(client, "acme", "Is the service down right now?")  # about this moment, so never cached

        cache.report_wrong(reworded)  # as a thumbs-down button would
        answer(client, "acme", "What are the steps to enable two-factor authentication?")


if __name__ == "__main__":
    main()
