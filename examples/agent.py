"""An agent that searches before it answers, on OpenAI's Responses API. Set OPENAI_API_KEY."""

import json
import os

import openai
from help_centre import ARTICLES, search

import askonce

MODEL = os.environ.get("MODEL", "gpt-5-mini")
PROMPT = "You work for an online shop. Search the help centre before you answer."
SEARCH = {
    "type": "function",
    "name": "search",
    "description": "Search the help centre.",
    "parameters": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
}


def answer(client: openai.OpenAI, question: str) -> None:
    items = [{"role": "user", "content": question}]
    while True:
        raw = client.responses.with_raw_response.create(model=MODEL, instructions=PROMPT, tools=[SEARCH], input=items)
        response = raw.parse()
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            break
        items += response.output
        for call in calls:
            found = search(**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": json.dumps(found)})
    print(f"{question}\n  {response.output_text}\n  [{raw.headers['cache-status']}]")


def main() -> None:
    with askonce.Cache("agent.db") as cache:
        client = cache.wrap(openai.OpenAI())

        answer(client, "How long do refunds take?")
        answer(client, "How long will refunds take?")  # the search still runs, and the answering call is a hit

        ARTICLES["refunds"] = "Refunds go back to the original card within 9 business days."
        answer(client, "Please tell me how long refunds take.")  # the source has changed, so the model is asked again


if __name__ == "__main__":
    main()
