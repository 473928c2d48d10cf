"""Model-written, model-labelled questions, as pairs. The risk model is not trained on them."""

import json
import random
import re
import uuid
from pathlib import Path

DATA = Path(__file__).parent / "data"

LOOK_ALIKES = [
    ("What does == do?", "What does === do?"),
    ("What is C++?", "What is C#?"),
    ("What is C?", "What is C#?"),
    ("What does grep -r do?", "What does grep -R do?"),
    ("Is 1.5 mg safe?", "Is 15 mg safe?"),
    ("Is .5 mg safe?", "Is 5 mg safe?"),
    ("What is -5 squared?", "What is 5 squared?"),
    ("What is 5!", "What is 5"),
    ("What is 10²?", "What is 102?"),
    ("What is x²?", "What is x2?"),
    ("How long for 5 Mb?", "How long for 5 MB?"),
    ("What is 5 mW?", "What is 5 MW?"),
    ("What is Polish?", "What is polish?"),
    ("Who is WHO?", "Who is who?"),
    ("Do you ship to US?", "Do you ship to us?"),
    ("What is Co?", "What is CO?"),
    ("What does git add . do", "What does git add do"),
    ("Explain git add .", "Explain git add"),
    ("Explain cd ..", "Explain cd ."),
    ("What is $?", "What is $"),
    ("In JavaScript, what is ??", "In JavaScript, what is ?"),
    ("In Rust, what is println!", "In Rust, what is println"),
    ("In Java, what is a Long?", "In Java, what is a long?"),
    ("What does gg do in vim?", "What does GG do in vim?"),
    ("What does a do in vim?", "What does A do in vim?"),
    ("What does i do in vim?", "What does I do in vim?"),
    ("Translate to French: hello, how are you?", "Translate to French: how are you?"),
    ("How do you say thank you", "How do you say"),
    ("What is the French for please", "What is the French for"),
    ("Hello world in Rust", "World in Rust"),
    ("Hello Kitty prices", "Kitty prices"),
    ("What does lol mean?", "What does btw mean?"),
    ("Fix the punctuation in we are here!", "Fix the punctuation in we are here."),
    ('Is "Abc" equal to "abc"?', 'Is "abc" equal to "abc"?'),
    ('How long is "a  b"?', 'How long is "a b"?'),
    ("if x:\n    a()\n    b()", "if x:\n    a()\nb()"),
    ("?", "!"),
    ("👍", "👎"),
]
"""Questions that differ in little but form, and in meaning too."""


def held_out_pairs():
    """A question with each rewording, and each of those three with each near miss."""
    pairs = []
    for line in (DATA / "held-out.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        pairs += [{"a": row["question"], "b": b, "same": True, "kind": row["kind"]} for b in row["same"]]
        pairs += [
            {"a": a, "b": b, "same": False, "kind": row["kind"]}
            for a in (row["question"], *row["same"])
            for b in row["different"]
        ]
    return pairs


def careless(pairs, seed=0):
    """The same pairs in lower case without punctuation, with a typo in half of the second questions."""
    chance = random.Random(seed)

    def retype(text, slip):
        words = re.sub(r"[?,'!]|\.$", "", text.lower()).split()
        long = [index for index, word in enumerate(words) if len(word) > 4 and word.isalpha()]
        if slip and long:
            index = chance.choice(long)
            word = words[index]
            at = chance.randrange(1, len(word) - 1)
            middle = chance.choice([word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]])
            words[index] = word[:at] + middle + word[at + 2 :]
        return " ".join(words)

    return [{**pair, "a": retype(pair["a"], False), "b": retype(pair["b"], chance.random() < 0.5)} for pair in pairs]


def outcome(cache, pair):
    """The reply to the second question, in a scope that holds only the first."""
    context = uuid.uuid4().hex
    cache.save(cache.lookup(pair["a"], context=context), "The answer to the first question.")
    return cache.lookup(pair["b"], context=context)
