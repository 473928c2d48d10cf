"""The traffic that traffic.py plays: the three logs, and harder ones derived from Banking77."""

import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

FILES = {"banking77": "banking77", "clinc150": "clinc150", "hint3": "hint3-powerplay11"}
DERIVED_ROWS = 6_000

QUOTES = ('You asked: "{}" ', 'Regarding your question "{}": ', "> {}\n\n", "{} ", 'So you want to know "{}". ')
NON_ANSWERS = (
    "Sorry, I couldn't find that in our help pages.",
    "Could you tell me more about what you need?",
    # The screen does not know these two, so they are stored.
    "A colleague from our specialist team will pick this ticket up and write to you shortly.",
    "Your ticket has gone to our specialist team, and a colleague will write to you shortly.",
)
OPENINGS = ("Great question!", "I completely understand how frustrating that can be.", "Here is what you need to know:")
ASIDES = (
    "Make sure that you are running the latest version of the app.",
    "Our support team is available {} hours a day through the in-app chat.",
    "For your security, never share your passcode with anyone.",
    "Most customers get this sorted out in about {} minutes.",
    "It can help to keep a screenshot for your records.",
    "Terms can vary with your plan and the country that you live in.",
    "You can find {} more guides in the Help Centre.",
    "If the problem continues, restart your phone and sign in again.",
)
DISCLAIMER = (
    "This information is general, and does not take your own circumstances into account. "
    "Our terms and conditions apply, and may be updated from time to time without notice. "
    "Calls and chats are recorded for training and quality purposes."
)
# A tip is one choice from each part, so that few are given twice in the same words.
TIPS = (
    ("It is wise to|You may want to|Remember to", "double-check|review|go over", "the details|your setup|the result"),
    ("Results|Outcomes|The specifics", "can differ|may vary|often change", "by region|over time|between devices"),
    ("When in doubt,|For tricky cases,", "consult|talk to", "an expert|a professional|the official documentation"),
    ("Allow|Set aside|Plan for", "about 5|roughly 15|up to 30", "minutes for this|minutes in all|minutes or so"),
    ("Many people|Lots of users|Beginners", "wonder about|run into|get confused by", "{}|matters like {}"),
    ("With {},|As for {},", "a little preparation|some patience|a routine", "goes a long way|pays off|saves trouble"),
)
HEADINGS = ("## Overview", "## Short answer", "### Key points", "**Summary**", "## About {}", "### What to know")
SYNONYMS = (
    "also additionally|known recognised|located situated|began started|film movie|town settlement|large big|"
    "died perished|later afterwards|built constructed|named called|part portion|area zone|many numerous|"
    "became turned|includes comprises|used employed|first earliest|played performed|moved relocated"
)
SHIPPING = (
    "How long does {} shipping to {} take?",
    "What is the {} delivery time to {}?",
    "{} shipping time to {}",
    "How fast is {} delivery to {}?",
    "How many days is {} shipping to {}?",
    "When would a parcel sent {} reach {}?",
)


def load(data: Path, name: str, seed: int) -> list[dict]:
    """Rows of question, answer and intent, in the order of one shuffle."""
    rng = random.Random(seed)
    rows = read(data / f"{FILES.get(name, 'banking77')}.log.jsonl")
    rng.shuffle(rows)
    return rows if name in FILES else DERIVED[name](rows, rng, data)


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def dominant(rows, rng, data):
    """One intent is half the traffic."""
    top = Counter(row["intent"] for row in rows).most_common(1)[0][0]
    own, rest = [row for row in rows if row["intent"] == top], [row for row in rows if row["intent"] != top]
    mixed = rest[: DERIVED_ROWS // 2]
    mixed += [rng.choice(own) | {"answer": rng.choice(own)["answer"]} for _ in mixed]
    rng.shuffle(mixed)
    return mixed


def quoting(rows, rng, data):
    """Answers open by quoting the question."""
    return [row | {"answer": rng.choice(QUOTES).format(row["question"]) + row["answer"]} for row in rows[:DERIVED_ROWS]]


def non_answers(rows, rng, data):
    """A fifth of the intents get only a non-answer."""
    unknown = _some(rows, rng, 15)
    return [
        row | {"answer": rng.choice(NON_ANSWERS)} if row["intent"] in unknown else row for row in rows[:DERIVED_ROWS]
    ]


def new_intents(rows, rng, data):
    """A third of the intents first appear midway."""
    late, half = _some(rows, rng, 26), DERIVED_ROWS // 2
    return [row for row in rows[:-half] if row["intent"] not in late][:half] + rows[-half:]


def changed(rows, rng, data):
    """Ten intents get other answers midway. From then on their rows are marked, and an unmarked answer is stale."""
    others = defaultdict(list)
    for row in read(data / "clinc150.log.jsonl"):
        others[row["intent"]].append(row["answer"])
    fresh = dict(zip(sorted(_some(rows, rng, 10)), (each for each in others.values() if len(each) > 1), strict=False))
    return rows[: DERIVED_ROWS // 2] + [
        row | {"answer": rng.choice(fresh[row["intent"]]), "changed": True} if row["intent"] in fresh else row
        for row in rows[DERIVED_ROWS // 2 : DERIVED_ROWS]
    ]


def chatty(rows, rng, data):
    """Answers are padded with generic advice, as lists or prose, with figures that differ each time."""

    def padded(answer):
        parts = re.split(r"(?<=[.!?])\s+", answer)
        for aside in rng.sample(ASIDES, rng.randint(0, 3)):
            parts.insert(rng.randint(1, len(parts)), aside.format(rng.choice((5, 10, 12))))
        body = rng.choice((" ".join(parts), "\n".join(f"{n}. {part}" for n, part in enumerate(parts, 1))))
        return f"{rng.choice(OPENINGS)}\n\n{body}"

    return [row | {"answer": padded(row["answer"])} for row in rows[:DERIVED_ROWS]]


def rambling(rows, rng, data):
    """CLINC150's questions. Answers are markdown: some of the facts in any order, with synonyms, amid reworded tips."""
    rows = read(data / "clinc150.log.jsonl")
    rng.shuffle(rows)
    kept = _some([row for row in rows if not row["intent"].startswith("oos")], rng, 75)
    synonyms = dict(pair.split() for pair in SYNONYMS.split("|"))

    def written(row):
        facts = [f"{fact.strip()}." for fact in re.findall(r"([^.!?]+) \.", row["answer"])] or [row["answer"]]
        facts = rng.sample(facts, max(len(facts) - rng.randint(0, 1), min(len(facts), 2)))
        lines = [" ".join(rng.choice((word, synonyms.get(word, word))) for word in fact.split()) for fact in facts]
        for tip in rng.sample(TIPS, rng.randint(1, 4)):
            lines.insert(rng.randint(0, len(lines)), " ".join(rng.choice(part.split("|")) for part in tip) + ".")
        text = "\n".join([rng.choice(HEADINGS), "", lines[0], "", *(f"- {line}" for line in lines[1:])])
        return row | {"answer": text.replace("{}", row["intent"].split("-")[0].replace("_", " "))}

    rows = [row for row in rows if row["intent"] in kept or (row["intent"].startswith("oos") and rng.random() < 0.5)]
    return [written(row) for row in rows[:DERIVED_ROWS]]


def one_number(rows, rng, data):
    """Every answer is the same but for one number."""
    days = {intent: n for n, intent in enumerate(sorted({row["intent"] for row in rows}), 2)}
    forms = ("We deal with requests of this kind within {} days.", "Requests of this kind are dealt with in {} days.")
    return [row | {"answer": rng.choice(forms).format(days[row["intent"]])} for row in rows[:DERIVED_ROWS]]


def boilerplate(rows, rng, data):
    """Every answer ends in one disclaimer, which is as long as the rest."""
    return [row | {"answer": f"{row['answer']} {DISCLAIMER}"} for row in rows[: DERIVED_ROWS // 2]]


def templated(rows, rng, data):
    """Not Banking77: answers are one template with a few words and a number filled in, and a disclaimer."""
    made = [
        {
            "question": opening + wording.format(speed, country),
            "answer": f"Our {speed} shipping to {country} takes {days + at % 3} business days. {DISCLAIMER}",
            "intent": f"{speed} {country}",
        }
        for at, country in enumerate("Canada Mexico France Japan Brazil India Kenya Norway Chile Egypt".split())
        for speed, days in (("standard", 7), ("economy", 7), ("express", 2))
        for wording in SHIPPING
        for opening in ("", "I am ordering a gift. ", "Before I buy: ", "My sister lives abroad. ")
    ]
    rng.shuffle(made)
    return made


def _some(rows, rng, count):
    return set(rng.sample(sorted({row["intent"] for row in rows}), count))


_MAKERS = dominant, quoting, non_answers, new_intents, changed, chatty, rambling, one_number, boilerplate, templated
DERIVED = {make.__name__: make for make in _MAKERS}
