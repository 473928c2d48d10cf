"""Hits and wrong hits on logs of a chat model's answers: the real openai SDK, `askonce serve`, default settings.

python -m benchmarks.traffic DATA --held-out FOLDER [--gptcache PYTHON] [--chart PICTURE] [--cases FILE] [--only LOG...]

FOLDER is what `python -m training.risk --held-out` wrote, so that no log meets a model that was trained on it. Hits are
scored by the labels in `training` and by benchmarks/labels/traffic, which no model is trained on. `--cases` writes
those without a label, shuffled, and does not say who served them.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import openai

import askonce
from benchmarks import traffic_peers
from benchmarks.chat_provider import provider
from benchmarks.traffic_chart import chart
from training.risk.data import HITS, SHARED, read_label_files, read_log
from training.risk.multilingual import FOLDER as LANGUAGES

HERE = Path(__file__).parent
PROMPT = "You are this site's support assistant. Answer from the help centre."
NOT_ENGLISH = ("bank-de", "utility-it", "wallet-es")  # which the peers' embedder cannot read
THRESHOLDS = (0.85, 0.9, 0.95)
PEER_SAMPLE = 250  # of a peer's hits on one log are labelled; all of askonce's are


class Run(NamedTuple):
    log: str
    cache: str
    setting: float
    hits: float
    served: list  # semantic hits, as the rows of the asked question and of the served answer
    reported: float | None = None


def read_logs(data):
    public = [data / "assistant" / f"{name}.log.jsonl" for name in (*SHARED, "bank-de")]
    return {path.name.partition(".")[0]: read_log(path, data) for path in (*public, *sorted(HERE.glob("sites/*")))}


def read_hit_labels():
    labels = read_label_files(HITS) | read_label_files(LANGUAGES / "labels")
    for name, untrained in read_label_files(HERE / "labels" / "traffic").items():
        labels.setdefault(name, {}).update(untrained)
    return labels


def converse(client, upstream, log, before=lambda: None):
    """The share of hits, and the semantic ones."""
    origins, hits, served = {}, 0, []
    for number, row in enumerate(log):
        before()
        upstream.answers[row["question"]] = row["answer"]
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": row["question"]}]
        raw = client.chat.completions.with_raw_response.create(model="gpt-5-mini", messages=messages)
        answer, status = raw.parse().choices[0].message.content, raw.headers["cache-status"]
        if "; hit" not in status:
            origins[answer] = number
        elif "semantic" in status:
            served.append((number, origins[answer]))
        hits += "; hit" in status
    return hits / len(log), served


def through_proxy(name, log, budget, source, flags):
    with tempfile.TemporaryDirectory() as folder, provider() as upstream:
        command, store = [sys.executable, "-m", "askonce"], ["--store", f"{folder}/cache.db"]
        serve = [*command, "serve", *store, "--port", "0", "--openai", upstream.url, f"--max-wrong={budget}", *flags]
        environment = os.environ | {"PYTHONPATH": str(source)}
        with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as proxy:
            try:
                url = next(
                    word
                    for line in proxy.stdout
                    for word in line.replace("=", " ").split()
                    if word.endswith("/v1") and word != upstream.url
                )
                # A whole log could pass in the seconds that the models take to load, while /healthz says 503.
                client = openai.OpenAI(base_url=url, api_key="dummy", max_retries=0)
                client.with_options(max_retries=10).get(url.removesuffix("v1") + "healthz", cast_to=object)
                hits, served = converse(client, upstream, log)
            finally:
                proxy.terminate()
        stats = json.loads(subprocess.check_output([*command, "stats", *store, "--json"], env=environment))
    return Run(name, "askonce", budget, hits, served, stats["wrong"] and stats["wrong"]["rate"])


def at_a_rate(name, log, per_day):
    """Through `wrap`, which takes a clock, so that entries expire after the default day."""
    now = [1_800_000_000.0]

    def tick():
        now[0] += 86_400 / per_day

    with provider() as upstream, askonce.Cache("memory://", clock=lambda: now[0]) as cache:
        client = cache.wrap(openai.OpenAI(base_url=upstream.url, api_key="dummy", max_retries=0))
        return Run(name, "askonce, requests a day", per_day, *converse(client, upstream, log, tick))


def using(source, function, *arguments):
    """Calls it in a process that imports askonce from that folder."""
    with mock.patch("sys.path", [source, *sys.path]), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


@contextmanager
def package_with(weights):
    """A copy of the package, with the weights in this folder, if there is one, in place of the shipped ones."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(askonce.__file__).parent, f"{folder}/askonce")
        if weights.exists():
            shutil.copytree(weights, f"{folder}/askonce/_decide/weights", dirs_exist_ok=True)
        yield folder


def sample(run):
    if run.cache.startswith("askonce"):
        return run.served
    # By a fixed order of rows, so that peers with the same hits share their labels.
    return sorted(run.served, key=lambda hit: random.Random(hit[0]).random())[:PEER_SAMPLE]


def scored(run, labels):
    return Counter(labels.get(run.log, {}).get(hit) for hit in sample(run))


def report(runs, labels):
    print("| Log | Cache | Hits | Labelled | Wrong | Off | Reported wrong |\n| --- | --- |" + " ---: |" * 5)
    for run in runs:
        counts = scored(run, labels)
        known = counts.total() - counts[None]
        shares = [f"{counts[label] / known:.1%} ({counts[label]})" if known else "" for label in ("wrong", "off")]
        reported = "" if run.reported is None else f"{run.reported:.1%}"
        cells = [run.log, f"{run.cache}, {run.setting:g}", f"{run.hits:.1%}", f"{known} of {len(run.served)}"]
        print("| " + " | ".join([*cells, *shares, reported]) + " |")


def write_cases(path, runs, logs, labels):
    hits = sorted({(run.log, *hit) for run in runs for hit in sample(run) if hit not in labels.get(run.log, {})})
    random.Random(0).shuffle(hits)
    with path.open("w", encoding="utf-8") as file:
        for name, asked, served in hits:
            texts = {key: logs[name][asked][key] for key in ("question", "answer")}
            print(
                json.dumps(
                    {"log": name, "asked": asked, "served": served, **texts, "got": logs[name][served]["answer"]}
                ),
                file=file,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, required=True)
    parser.add_argument("--budgets", type=float, nargs="*", default=[0.01, 0.02])
    parser.add_argument("--only", nargs="*")
    parser.add_argument("--serve", default="", help="further flags for askonce serve, such as another embedder")
    parser.add_argument("--per-day", type=int, help="play at this rate instead, so that entries expire")
    parser.add_argument("--gptcache", metavar="PYTHON", help="of an environment that has GPTCache")
    parser.add_argument("--keep", type=Path, help="a folder in which runs are kept, and from which they are reused")
    parser.add_argument("--chart", type=Path)
    parser.add_argument("--cases", type=Path)
    options = parser.parse_args()
    logs = read_logs(options.data)

    def kept(key, play):
        path = options.keep and options.keep / f"{key}.json"
        if not (path and path.exists()):
            run = play()
            if path:
                path.write_text(json.dumps(run))
            return run
        run = Run(*json.loads(path.read_text()))
        return run._replace(served=[tuple(hit) for hit in run.served])

    runs = []
    for name in options.only or logs:
        log = logs[name]
        with package_with(options.held_out / name) as source:
            if options.per_day:
                runs.append(kept(f"{name}-daily", partial(using, source, at_a_rate, name, log, options.per_day)))
                continue
            for budget in options.budgets:
                runs.append(
                    kept(f"{name}-{budget}", partial(through_proxy, name, log, budget, source, options.serve.split()))
                )
        if not options.serve and name not in NOT_ENGLISH:
            peers = [("threshold", cosine, None) for cosine in THRESHOLDS]
            for peer, cosine, python in peers + [("GPTCache", 0.85, options.gptcache)] * bool(options.gptcache):
                served = traffic_peers.play(log, cosine, python)
                runs.append(Run(name, peer, cosine, len(served) / len(log), served))
    labels = read_hit_labels()
    report(runs, labels)
    if options.cases:
        write_cases(options.cases, runs, logs, labels)
    if options.chart:
        chart([(run, scored(run, labels)) for run in runs if run.log in SHARED], options.chart)


if __name__ == "__main__":
    main()
