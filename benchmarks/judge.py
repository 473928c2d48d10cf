"""Hits, wrong hits and cost on the bank log with a simulated model judge. docs/benchmarks.md says how.

python -m benchmarks.judge DATA --held-out FOLDER [--seeds 2] [--only NAME ...] [--cases FILE]

FOLDER and `--cases` are as for `benchmarks.traffic`.
"""

import argparse
import json
import random
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np

from askonce._decide.budget import chance
from askonce._decide.decide import objection
from askonce._decide.outcome import Assessment
from askonce._engine.ticket import attempt_of
from askonce._judge.clients import Completion, estimated_usage
from askonce._match.normalize import normalize
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.verifier import Verifier
from askonce._request.query import Query
from askonce._request.usage import estimate_tokens
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal, catch_up, require_health
from askonce._tools.rehearsed_judge import RehearsedJudge
from askonce._types.reply import Answer
from benchmarks.traffic import Run, package_with, read_hit_labels, using, write_cases
from training.risk.data import read_labels, read_rows

FITS = ("good", "off", "wrong")
ANSWERER, JUDGE = "gpt-4.1", "gpt-4.1-nano"
PROMPT_TOKENS = 1_000  # of instructions and passages in each request
# For each true label, how often a judge says good, off and wrong.
RECORDED = {"good": (239, 1, 0), "off": (8, 24, 0), "wrong": (1, 1, 26)}  # a model's blind replies to the prompt
RANDOM = {"good": (90, 5, 5), "off": (5, 90, 5), "wrong": (10, 0, 90)}  # every slip on a wrong answer passes it
RUNS = {  # the judge, whether it is asked about borderline requests, and what is added to the log odds of a wrong hit
    "none": (None, False, 0),
    "background": (RANDOM, False, 0),
    "random": (RANDOM, True, 0),
    "recorded": (RECORDED, True, 0),
    "none-risky": (None, False, 1.4),
    "random-risky": (RANDOM, True, 1.4),
}


class Truth:
    """A pair's label if it has one, and otherwise one drawn by a fit to the labelled pairs that the cache meets."""

    def __init__(self, rows, labels, met, seed, shift):
        self.rows, self.labels, self.seed, self.shift = rows, labels, seed, shift
        inputs = np.array([self._inputs(pair, assessment) for pair, assessment in met.items()])
        self.weights = [
            _logistic(inputs, np.array([labels[pair] in bad for pair in met])) for bad in (FITS[2:], FITS[1:])
        ]

    def chances(self, pair, assessment):
        """That it is wrong, and that it is wrong or off."""
        wrong, flawed = (chance(self._inputs(pair, assessment) @ weights + self.shift) for weights in self.weights)
        if pair in self.labels and not self.shift:
            return float(self.labels[pair] == "wrong"), float(self.labels[pair] != "good")
        return wrong, max(wrong, flawed)

    def label(self, pair, assessment):
        lot, (wrong, flawed) = random.Random(f"{self.seed} {pair}").random(), self.chances(pair, assessment)
        return "wrong" if lot < wrong else "off" if lot < flawed else "good"

    def _inputs(self, pair, assessment):
        other_intent = self.rows[pair[0]]["intent"] != self.rows[pair[1]]["intent"]
        return np.array([1, assessment.wrong, assessment.flawed, other_intent])


def _logistic(inputs, outcomes):
    """Newton's method, with a light ridge."""
    weights, ridge = np.zeros(inputs.shape[1]), 0.01 * np.eye(inputs.shape[1])
    for _ in range(30):
        fitted = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * (fitted * (1 - fitted))) @ inputs + ridge
        weights += np.linalg.solve(curvature, inputs.T @ (outcomes - fitted) - ridge @ weights)
    return weights


class SimulatedJudge:
    """Gets the real prompt, knows the true label, and errs at random. It passes the quiz."""

    model = billed_as = label = identity = JUDGE
    max_tokens = 16

    def __init__(self):
        cases = map(json.loads, files("askonce._judge").joinpath("quiz.jsonl").read_bytes().splitlines())
        self.quiz = {case["question"]: case["fit"] for case in cases}
        self.start(None, 0)

    def start(self, errors, seed):
        self.errors, self.seed, self.truths, self.calls = errors, seed, {}, 0

    def complete(self, system, user):
        self.calls += 1
        question, answer = json.loads(user).values()
        weights = self.errors[self.truths.get(answer, "good")]  # any other answer is the question's own
        fit = self.quiz.get(question) or random.Random(f"{self.seed} {user}").choices(FITS, weights)[0]
        return Completion(fit, estimated_usage(system + user))


def play(engine, rows, seed, see):
    """Requests as the proxy makes them, from an empty cache. `see` is shown each decision before the judge is."""
    origins, hits, matcher = {}, [], engine.models.matcher
    decide = matcher.decide

    def watched(*arguments, **keywords):
        decision = decide(*arguments, **keywords)
        if decision.assessment:
            see((at, origins[decision.candidate.id]), decision)
        return decision

    matcher.decide = watched
    for turn, at in enumerate(random.Random(seed).sample(range(len(rows)), len(rows))):
        row = rows[at]
        reply = engine.begin(Query(row["question"], model=ANSWERER, transparent=True), coalesce=False)
        catch_up(engine)
        if reply.hit:
            attempt = attempt_of(reply)
            hits.append(((at, origins[attempt.entry.id]), attempt.decision, reply.detail))
        else:
            usage = {"input_tokens": PROMPT_TOKENS, "output_tokens": estimate_tokens(row["answer"])}
            origins[engine.finish(reply, Answer(row["answer"], model=ANSWERER, usage=usage)).id] = at
        catch_up(engine)
        if turn % 25 == 0:
            engine.flush()
    require_health(engine)
    return hits


def measure(engine, judge, truth, seed):
    def see(pair, decision):
        judge.truths = {truth.rows[pair[1]]["answer"]: truth.label(pair, decision.assessment)}

    hits, tally = play(engine, truth.rows, seed, see), Counter(requests=len(truth.rows))
    for pair, decision, detail in hits:
        tally["hits"] += 1
        if decision is not None:
            tally.update(["semantic", truth.label(pair, decision.assessment)])
            tally.update(labelled=pair in truth.labels, borderline=detail == "judged")
    stats = engine.stats()
    tally.update(calls=judge.calls, saved=stats.savings.hits.dollars, paid=stats.savings.judge.dollars)
    tally.update(reported=stats.wrong.rate, runs=1)
    return tally, [pair for pair, decision, _ in hits if decision is not None]


def labelled_candidates(engines, rows, labels):
    """The risk model's view of every labelled pair that passes the vetoes, in runs without a judge."""
    met, row_of = {}, {}

    def see(pair, decision):
        around = decision.around
        for place, stored in enumerate(around.stored):
            for other in row_of.get(stored.question.text, ()):
                if (pair[0], other) in labels and not objection(around, place):
                    chosen = place == decision.assessment.place
                    met[pair[0], other] = (
                        decision.assessment if chosen else Assessment(decision.assessment.network, around, place)
                    )

    for at, row in enumerate(rows):
        row_of.setdefault(normalize(row["question"]), []).append(at)
    row_of = {question: found for question, found in row_of.items() if len(found) == 1}
    for seed, engine in enumerate(engines, 1):
        play(engine, rows, -seed, see)
    return met


def remember_model_work():
    """Every run reads the same texts."""
    vectors, readings, embed, logits = {}, {}, OnnxEmbedder.embed, Verifier.logits

    def embed_once(self, texts):
        vectors.update({text: embed(self, [text])[0] for text in texts if text not in vectors})
        return np.array([vectors[text] for text in texts])

    OnnxEmbedder.embed = embed_once
    Verifier.logits = lambda self, *pair: readings.get(pair) or readings.setdefault(pair, logits(self, *pair))


def show(name, tallies):
    total = Counter()
    for tally in tallies:
        total.update(tally)
    each = ", ".join(f"{tally['wrong'] / tally['semantic']:.2%}" for tally in tallies)
    wrong, off, labelled, borderline = (
        total[key] / total["semantic"] for key in ("wrong", "off", "labelled", "borderline")
    )
    print(
        f"| {name} | {total['hits'] / total['requests']:.1%} | {wrong:.2%} ({each}) | {off:.1%} "
        f"| {total['reported'] / total['runs']:.2%} | {total['calls'] / total['hits']:.2f} "
        f"| {total['paid'] / total['saved']:.1%} | {borderline:.0%} | {labelled:.0%} |",
        flush=True,
    )


def simulate(options):
    rows = read_rows(options.data / "assistant" / "bank.log.jsonl")
    labels = read_labels(options.data)["bank"] | read_hit_labels()["bank"]
    seeds, judge, runs = range(1, options.seeds + 1), SimulatedJudge(), []
    remember_model_work()
    with Rehearsal(Settings(ttl=None)) as rehearsal:
        met = labelled_candidates([rehearsal.engine(lambda: 0) for _ in range(2)], rows, labels)
        print(f"Fitted to {len(met)} labelled pairs: {dict(Counter(labels[pair] for pair in met))}")
        print("| Judge | Hits | Wrong | Off | Rate reported | Calls a hit | Cost | Borderline | Labelled |")
        print("| --- " * 9 + "|")
        for name in options.only:
            errors, borderline, shift = RUNS[name]
            tallies = []
            for seed in seeds:
                judge.start(errors, seed)
                rehearsal.judge = RehearsedJudge(judge, Settings()) if errors else None
                engine = rehearsal.engine(lambda: 0, judge_borderline=borderline)
                tally, served = measure(engine, judge, Truth(rows, labels, met, seed, shift), seed)
                tallies.append(tally)
                runs.append(Run("bank", "askonce", 0.01, tally["hits"] / len(rows), served))
            show(name, tallies)
    if options.cases:
        write_cases(options.cases, runs, {"bank": rows}, {"bank": labels})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--cases", type=Path)
    options = parser.parse_args()
    with package_with(options.held_out / "bank") as source:
        using(source, simulate, options)


if __name__ == "__main__":
    main()
