"""Fills a cache from the bank log and photographs its dashboard: `python -m benchmarks.dashboard DATA`.

The decisions are real, with default settings. The calendar, the model's time and its token counts are simulated.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from askonce import Answer
from askonce._engine.engine import Engine
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._tools.rehearsal import stepwise
from tests.support.browser import launch
from tests.support.fakes import Clock

DAY = 86400
DAYS = 4
MODEL = "gpt-4o"
PROMPT_TOKENS = 3_000
TOPICS = ("transfer", "top", "pin", "exchange", "refund", "card")


def fill(store, rows):
    chance, now = random.Random(0), time.time()
    start = (now // DAY - DAYS) * DAY
    days = [day for day in range(DAYS) for _ in range(3 if time.gmtime(start + day * DAY).tm_wday > 4 else 5)]
    times = sorted(start + (chance.choice(days) + chance.random()) * DAY for _ in rows)
    clock = Clock(start)
    with closing(Engine(store, Settings(deadline=60), clock=clock)) as engine:
        engine.load()
        with stepwise(engine):
            for index, (row, clock.now) in enumerate(zip(rows, times, strict=True)):
                topic = next((topic for topic in TOPICS if topic in row["intent"]), "account")
                query = Query(row["question"], tenant="retail", model=MODEL, tags=(f"help/{topic}",), transparent=True)
                reply = engine.begin(query, coalesce=False)
                if not reply.hit:
                    ticket, seconds = reply._origin, chance.lognormvariate(0.5, 0.35)  # in place of waiting for a model
                    ticket.attempt = replace(ticket.attempt, started=ticket.attempt.started - seconds)
                    usage = {"input_tokens": PROMPT_TOKENS, "output_tokens": len(row["answer"]) // 4}
                    engine.finish(reply, Answer(row["answer"], model=MODEL, usage=usage))
                engine.learning.drain()
                if index % 50 == 0:
                    engine.housekeeping.upkeep.run()
        engine.flush()


def photograph(store, picture):
    command = [sys.executable, "-m", "askonce", "dashboard", "--store", str(store), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, launch() as browser:
        try:
            page = browser.new_page(viewport={"width": 1240, "height": 800})
            page.goto(server.stdout.readline().split()[-1])
            box = page.locator("#reasons").bounding_box()
            page.screenshot(path=picture, clip={"x": 0, "y": 0, "width": 1240, "height": box["y"] + box["height"] + 13})
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, help="use only the first so many")
    parser.add_argument("--picture", type=Path, default=Path("docs/dashboard.png"))
    parser.add_argument("--store", type=Path, help="keep the cache in this new file, to look around in it")
    arguments = parser.parse_args()
    with (arguments.data / "assistant" / "bank.log.jsonl").open(encoding="utf-8") as log:
        rows = [json.loads(line) for line in islice(log, arguments.rows)]
    with tempfile.TemporaryDirectory() as folder:
        store = arguments.store or Path(folder, "cache.db")
        fill(store, rows)
        photograph(store, arguments.picture)


if __name__ == "__main__":
    main()
