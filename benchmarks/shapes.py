"""Hits for a log's questions in the shapes that chat, RAG and agent applications send, against the plain shape's.

python benchmarks/shapes.py LOG ARTICLES [--rows N] [--only SHAPE ...] [--hits FILE]

The requests go through a wrapped OpenAI client, with default settings and from an empty cache. The model gives the
log's answer. The retriever takes the three articles nearest to the question, by the default embedder.
"""

import argparse
import json
import random
from collections import Counter
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from unittest.mock import patch

import httpx
import numpy as np
import openai

import askonce
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.verifier import Verifier
from askonce._tools.rehearsal import stepwise

PROMPT = "You are the support assistant of Lumen Bank. Keep your answers short."
GREETINGS = ("hi", "Hello!", "hey there", "Good morning", "Hi, how are you?", "hello, anyone there?", "Hiya 👋")
WELCOMES = (
    "Hello! How can I help you today?",
    "Hi there! Welcome to Lumen Bank. What can I do for you?",
    "Good morning! How may I assist you with your banking today?",
    "Hey! I'm doing well, thanks for asking. What do you need help with?",
    "Hi! I can help with cards, transfers and payments. What would you like to know?",
)
GIVEN = "Maria Tom Aiko Priya Jonas Fatima Luca Grace Omar Ingrid Wei Noah Chloe Mateo Zara Will".split()
FAMILY = "Lopez Baker Tanaka Nair Weber Haddad Rossi Okafor Larsen Chen Green Dubois".split()
VARIABLES = [r"Customer: (.*)", r"Current time: (.*)"]
SEARCH = {"type": "function", "function": {"name": "search", "parameters": {"type": "object"}}}


def remember_readings():
    """Every shape has the models read the same texts, so each is read once."""
    embedder, verifier = OnnxEmbedder(), Verifier()
    embedder.load()
    verifier.load()
    embed, verify = embedder.embed, cache(verifier.logits)
    vector = cache(lambda text: embed([text])[0])
    patch.object(OnnxEmbedder, "embed", lambda _, texts: np.array([vector(text) for text in texts])).start()
    patch.object(Verifier, "logits", lambda _, *pair: verify(*pair)).start()
    return embedder


class Site:
    """Each shape gives the messages for a row, and the model's answer."""

    def __init__(self, rows, articles, embedder):
        self.rows, self.articles, self.embedder = rows, articles, embedder
        self.vectors = embedder.embed([article["text"] for article in articles])
        self.random, self.now = random.Random(1), datetime(2026, 3, 2, 8)

    def retrieve(self, query):
        found = [self.articles[at] for at in np.argsort(-self.vectors @ self.embedder.embed([query])[0])[:3]]
        return self.random.sample(found, len(found))

    def plain(self, row):
        return chat(PROMPT, row["question"]), row["answer"]

    def greetings(self, row):
        opening = self.random.choice(GREETINGS), self.random.choice(WELCOMES)
        return chat(PROMPT, *opening, row["question"]), row["answer"]

    def variables(self, row):
        given, family = self.random.choice(GIVEN), self.random.choice(FAMILY)
        self.now += timedelta(seconds=self.random.randrange(1, 90))
        prompt = f"{PROMPT}\nCustomer: {given} {family}\nCurrent time: {self.now:%Y-%m-%d %H:%M:%S}"
        greeting = f"Hi {given}! " if self.random.random() < 0.3 else ""
        return chat(prompt, row["question"]), greeting + row["answer"]

    def passages(self, row):
        context = "\n\n".join(article["text"] for article in self.retrieve(row["question"]))
        return chat(PROMPT, f"Context:\n{context}\n\nQuestion: {row['question']}"), row["answer"]

    def agent(self, row):
        id, query = f"call_{self.random.getrandbits(64):x}", row["question"].lower().rstrip("?.")
        call = {"id": id, "type": "function", "function": {"name": "search", "arguments": json.dumps({"query": query})}}
        found = [article | {"score": round(self.random.random(), 3)} for article in self.retrieve(query)]
        steps = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": id, "content": json.dumps(found)},
        ]
        return chat(PROMPT, row["question"]) + steps, row["answer"]

    def later(self, row):
        if self.random.random() < 0.5:
            return self.plain(row)
        other = self.random.choice([each for each in self.rows if each["intent"] != row["intent"]])
        return chat(PROMPT, other["question"], other["answer"], row["question"]), row["answer"]


SHAPES = {
    "plain": {},
    "greetings": {},
    "variables": {"prompt_variables": VARIABLES},
    "passages": {},
    "agent": {},
    "later": {"later_turns": True},
}


def chat(prompt, *turns):
    said = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
    return [{"role": "system", "content": prompt}, *said]


def play(shape, site, hits):
    tally, said = Counter(), {}

    def model(_):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": said["answer"]}}
        return httpx.Response(200, json={"id": "1", "model": "small", "choices": [choice]})

    origins = {row["answer"]: row for row in site.rows}
    http = httpx.Client(transport=httpx.MockTransport(model))
    with (
        askonce.Cache("memory://", deadline=120, **SHAPES[shape]) as cached,
        stepwise(cached._engine),
    ):
        client = cached.wrap(openai.OpenAI(api_key="none", base_url="http://127.0.0.1/v1", http_client=http))
        for at, row in enumerate(site.rows):
            messages, said["answer"] = getattr(site, shape)(row)
            tools = {"tools": [SEARCH]} if shape == "agent" else {}
            response = client.chat.completions.with_raw_response.create(model="small", messages=messages, **tools)
            cached._engine.learning.drain()
            if at % 200 == 0:
                cached._engine.flush()
            if "askonce; hit" not in response.headers["cache-status"]:
                tally[response.headers["cache-status"].rpartition("=")[2]] += 1
                continue
            origin = origins.get(response.parse().choices[0].message.content)
            tally.update(hits=1, named=origin is None, other=bool(origin and origin["intent"] != row["intent"]))
            hits.append({"shape": shape, "question": row["question"], "served": origin})
        tally["estimate"] = cached.stats().wrong.rate or 0
    return tally


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--rows", type=int, help="play only the first so many")
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--hits", type=Path, help="write the hits here, to be labelled")
    args = parser.parse_args()

    embedder, rows, hits, plain = remember_readings(), read(args.log)[: args.rows], [], None
    print("| Shape | Hits | Of the plain shape's | From another intent | Wrong, by the audits | Another's name |")
    print("| --- " + "| ---: " * 5 + "|")
    for shape in args.only:
        tally = play(shape, Site(rows, read(args.articles), embedder), hits)
        plain = tally["hits"] if shape == "plain" else plain
        share = f"{tally['hits'] / plain:.0%}" if plain else ""
        other = tally["other"] / max(tally["hits"], 1)
        print(
            f"| {shape} | {tally['hits'] / len(rows):.1%} | {share} | {other:.1%} | {tally['estimate']:.1%} "
            f"| {tally['named']} |",
            flush=True,
        )
    if args.hits:
        args.hits.write_text("".join(json.dumps(hit) + "\n" for hit in hits))


if __name__ == "__main__":
    main()
