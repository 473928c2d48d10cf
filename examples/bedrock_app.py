"""Bedrock Converse behind both caches: askonce for repeated questions, and Bedrock's own for the long prompt.

Needs the `bedrock` extra, AWS credentials and a region.
"""

import os
from typing import Any

import boto3

import askonce

MODEL = os.environ.get("MODEL", "global.anthropic.claude-haiku-4-5-20251001-v1:0")
HANDBOOK = "Answer from this handbook. Expenses are claimed in the finance portal, with a receipt, within 30 days."
SYSTEM = [{"text": HANDBOOK}, {"cachePoint": {"type": "default"}}]


def answer(bedrock: Any, question: str) -> None:
    response = bedrock.converse_stream(
        modelId=MODEL, system=SYSTEM, messages=[{"role": "user", "content": [{"text": question}]}]
    )
    print(f"{question}\n  ", end="")
    for event in response["stream"]:
        print(event.get("contentBlockDelta", {}).get("delta", {}).get("text", ""), end="", flush=True)
    print(f"\n  [{response['ResponseMetadata']['HTTPHeaders']['cache-status']}]")


def main() -> None:
    with askonce.Cache("handbook.db") as cache:
        bedrock = cache.wrap(boto3.client("bedrock-runtime"), tags="handbook", ttl=3600)

        answer(bedrock, "How do I claim travel expenses?")
        answer(bedrock, "How can I claim travel expenses?")
        # Wrapping again is cheap, and narrows the scope for one call.
        answer(cache.wrap(bedrock, role="contractor"), "How do I claim travel expenses?")


if __name__ == "__main__":
    main()
