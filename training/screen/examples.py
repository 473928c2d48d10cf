"""The examples for each classifier. Which public intent counts as which label is model-labelled."""

import json
import random
import re
from collections.abc import Iterator
from math import nan
from pathlib import Path

from askonce._screen.answers import opening, sentences
from askonce._screen.questions import question_tokens
from training.screen.network import Example

HERE = Path(__file__).parent

# Asker, action, time and fresh. A label that would not change what is cached is left unknown.
LABELS = {
    "ordinary": (0, 0, 0, 0),
    "asker": (1, 0, 0, 0),
    "action": (0, 1, 0, 0),
    "asker or action": (nan, nan, 0, 0),
    "time": (0, 0, 1, 0),
    "asker time": (1, nan, 1, 0),
    "fresh": (0, 0, 0, 1),
}
CLINC = {
    "asker": """account_blocked application_status balance bill_balance bill_due calendar card_declined credit_limit
        expiration_date gas income last_maintenance order_status payday pto_balance pto_request_status pto_used
        reminder rewards_balance shopping_list spending_history taxes tire_pressure todo_list transactions
        confirm_reservation current_location find_phone meeting_schedule min_payment user_name""",
    "time": "date exchange_rate time weather",
    "asker time": "flight_status traffic",
    "action": """alarm book_flight calendar_update cancel_reservation freeze_account make_call next_song order
        play_music reminder_update share_location shopping_list_update text timer todo_list_update transfer
        travel_notification uber update_playlist change_volume reset_settings restaurant_reservation""",
    "fresh": "flip_coin roll_dice tell_joke",
    "ordinary": """calculator calories carry_on cook_time definition improve_credit_score ingredient_substitution
        ingredients_list international_visa jump_start meaning_of_life measurement_conversion nutrition_info
        oil_change_how plug_type recipe rollover_401k spelling timezone translate vaccines are_you_a_bot food_last
        goodbye thank_you what_can_i_ask_you who_made_you""",
    "asker or action": """apr credit_limit_change credit_score damaged_card direct_deposit gas_type insurance
        insurance_change interest_rate international_fees lost_luggage mpg new_card oil_change_when order_checks
        pay_bill pin_change pto_request redeem_rewards replacement_card_duration report_fraud report_lost_card routing
        sync_device tire_change w2 yes no maybe greeting""",
}
BANKING = {  # its other intents mix the kinds, but none of them depends on the moment
    "asker": """Refund_not_showing_up balance_not_updated_after_cheque_or_cash_deposit card_payment_not_recognised
        cash_withdrawal_not_recognised declined_card_payment extra_charge_on_statement pending_top_up
        reverted_card_payment? top_up_reverted""",
    "ordinary": """card_acceptance country_support disposable_card_limits fiat_currency_support
        get_disposable_virtual_card top_up_by_cash_or_cheque verify_my_identity visa_or_mastercard
        why_verify_identity""",
}
SITE_MIXED = ("outage", "disruption", "one-off")  # intents of the sites in which some questions are about the moment
MOMENT = frozenset({"today", "tonight", "now", "down", "outage", "delayed"})  # with these, the label is left unknown
WRITTEN, FRAMED, PUBLIC, SITE = 1.0, 0.2, 0.08, 0.22  # weights: the public sets are large and repeat themselves
PUBLIC_TIME = 0.3  # few public questions are about the moment
RARE = {"time": 1.2, "asker time": 3, "fresh": 1.5}
PER_FRAME = 60
NOT_IMPERATIVE = re.compile(r"(i|we|can|could|would|will|please|kindly|let|yes|ok|do|don't)\b", re.I)
DOUBT = frozenset({"i", "im", "sorry", "which", "what", "could", "please"})
BEFORE = ("hi, ", "hello ", "hey there! ", "quick question: ", "ok ", "sorry to bother you. ", "good morning, ", "um ")
AFTER = (" thanks", " please", ". Thank you!", " asap", "? any help appreciated", ". It's urgent", " pls")


def read_sections(path: Path) -> dict[str, list[str]]:
    """A heading names a kind, and each line below it is one text."""
    lines = (section.strip().split("\n") for section in path.read_text(encoding="utf-8").split("\n## ")[1:])
    return {kind: [text.replace("\\n", "\n") for text in texts] for kind, *texts in lines}


def read_rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def trained_on(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Every fifth row of a public set is kept for the benchmark."""
    return [row for at, row in enumerate(rows) if at % 5]


def site_rows() -> list[dict[str, str]]:
    """Model-written traffic of several help desks. No answer in it states a reader's affairs.

    A row that answers a public set's question has only its answer, so no question kept for the benchmark is read.
    """
    return [row for path in sorted((HERE.parent / "sites").glob("*.jsonl")) for row in read_rows(path)]


def questions(data: Path) -> list[Example]:
    return [Example(question_tokens(text), labels, weight) for text, labels, weight in _questions(data)]


def _questions(data: Path) -> Iterator[tuple[str, tuple[float, ...], float]]:
    chance, written = random.Random(0), read_sections(HERE / "questions.txt")
    for kind, texts in written.items():
        for text in texts:
            yield text, LABELS[kind], WRITTEN * RARE.get(kind, 1)
            yield chance.choice([chance.choice(BEFORE) + text, text + chance.choice(AFTER)]), LABELS[kind], WRITTEN / 3
    for text in written["ordinary"]:  # a search by keywords asks for nothing to be done
        keywords = [token for token in question_tokens(text) if len(token) > 4]
        if len(keywords) > 1 and text.lower().startswith(("what", "how", "is ")):
            yield " ".join(keywords), LABELS["ordinary"], FRAMED
    # A frame decides the label, whatever it holds.
    for kinds, frames in read_sections(HERE / "frames.txt").items():
        inner, _, outer = kinds.partition(" becomes ")
        texts = [text for kind in inner.split(", ") for text in written[kind]]
        if inner == "action":
            texts = [text for text in texts if not NOT_IMPERATIVE.match(text)]
        for _ in range(PER_FRAME * len(frames)):
            text = chance.choice(texts).rstrip(".?!")
            yield chance.choice(frames).format(text), LABELS[outer], FRAMED
    # Two questions in one message have the labels of both.
    for _ in range(3000):
        kinds = chance.choices(list(written), [len(texts) for texts in written.values()], k=2)
        labels = tuple(1 if 1 in pair else sum(pair) for pair in zip(*map(LABELS.get, kinds), strict=True))
        yield ". ".join(chance.choice(written[kind]) for kind in kinds), labels, WRITTEN / 5

    kinds = {intent: kind for kind, intents in CLINC.items() for intent in intents.split()}
    for row in trained_on(read_rows(data / "clinc150.log.jsonl")):
        if row["intent"] in kinds:
            kind = kinds[row["intent"]]
            yield row["question"], LABELS[kind], PUBLIC_TIME if "time" in kind else PUBLIC
    kinds = {intent: kind for kind, intents in BANKING.items() for intent in intents.split()}
    for row in _banking(data):
        yield row["question"], LABELS[kinds.get(row["intent"], "asker or action")], PUBLIC
    for row in trained_on(read_rows(data / "one-offs" / "gsm8k.jsonl")):
        yield row["text"], LABELS["ordinary"], PUBLIC
    for row in trained_on(read_rows(data / "one-offs" / "arena-hard.jsonl")):
        yield row["text"], (0, 0, 0, nan), PUBLIC
    for row in _foreign(data):
        yield row["text"], LABELS["time" if row["intent"] == "weather/find" else "asker or action"], PUBLIC / 2
    for row in site_rows():
        if "question" in row:
            tokens = question_tokens(row["question"])
            keywords = len(tokens) <= 4 and not {"i", "im", "my", "me", "we", "our"} & {*tokens}
            time = 0 if MOMENT.isdisjoint(tokens) or row["intent"] not in SITE_MIXED else nan
            yield row["question"], (0 if keywords else nan, nan, time, 0), SITE


def _foreign(data: Path) -> list[dict[str, str]]:
    """So that words of other languages raise no alarm by being strange."""
    return [row for row in trained_on(read_rows(data / "xsid.jsonl")) if row["lang"] != "en"]


def _banking(data: Path) -> list[dict[str, str]]:
    """Without the intents of the log that hit rates are measured on."""
    measured = {row["intent"] for row in read_rows(data / "assistant" / "bank.log.jsonl")}
    return [row for row in trained_on(read_rows(data / "banking77.log.jsonl")) if row["intent"] not in measured]


def _prose(data: Path) -> list[str]:
    """Text that is about no reader, and declines nothing."""
    encyclopaedia = [row["a"] for row in read_rows(data / "pairs" / "paws-wiki-dev.jsonl")[:2000]]
    return [*encyclopaedia, *(row["text"] for row in _foreign(data)[::2])]


def states(data: Path) -> list[Example]:
    """Single sentences, and whether each tells the reader's own affairs."""
    chance, written = random.Random(0), read_sections(HERE / "answers.txt")
    examples = []
    for kind, texts in written.items():
        for text in texts:
            examples += [Example(tokens, (kind == "state",), 1 + 1.5 * (kind == "state")) for tokens in sentences(text)]
    advice = [tokens for row in site_rows() for tokens in sentences(row["answer"])]
    advice += [tokens for text in sorted({row["answer"] for row in _banking(data)})[::4] for tokens in sentences(text)]
    advice = [list(tokens) for tokens in dict.fromkeys(map(tuple, advice))]
    examples += [Example(tokens, (0,), 0.35 if {"you", "your"} & {*tokens} else 0.2) for tokens in advice]
    examples += [Example(tokens, (0,), 0.1) for text in _prose(data) for tokens in sentences(text)]
    examples += [Example(tokens[:2], (0,), 0.1) for tokens in advice if tokens[0] == "your"]  # a heading
    for question in read_sections(HERE / "questions.txt")["asker"]:  # asked back, it states nothing
        tokens = [{"my": "your", "i": "you", "am": "are"}.get(token, token) for token in question_tokens(question)]
        if tokens[0] in ("is", "are", "was", "has", "have", "did", "do"):
            examples.append(Example(tokens, (0,), 0.5))
    for tokens in (example.tokens for example in examples[:] if example.labels[0]):
        joint = chance.choice([[",", "so"], [",", "and"], [","]])
        rest = chance.choice(advice)[:12]
        examples.append(Example([*tokens, *joint, *rest], (1,), 0.5))
        condition = chance.choice(["if", "once", "when", "check whether", "make sure", "it may be that"]).split()
        examples.append(Example([*tokens, ":", *chance.choice(advice)], (0,), 0.2))  # a case, and what to do in it
        examples.append(Example([*condition, *tokens, *joint, *rest], (0,), 0.5))
    return examples + _scraps()


def non_answers(data: Path) -> list[Example]:
    chance, written = random.Random(0), read_sections(HERE / "answers.txt")
    logged = [row["answer"] for row in site_rows()]

    def dressed(text: str) -> str:
        before = chance.sample(written["opening"], chance.choice([0, 0, 1]))
        return " ".join([*before, text, *chance.sample(written["courtesy"], chance.choice([0, 1, 1, 2]))])

    texts = [(text, 0, 0.4) for text in logged] + [(text, 0, 0.05) for text in _prose(data)]
    for kind, label in (("non-answer", 1), ("ordinary answer", 0), ("state", 0)):
        texts += [(text, label, 1 + label) for text in written[kind]]
        texts += [(dressed(text), label, (1 + label) / 4) for text in written[kind] for _ in range(4)]
    plain = (found for text in logged for found in sentences(text)[:2] if DOUBT.isdisjoint(found))
    texts += [(" ".join(tokens), 0, 0.15) for tokens in plain]
    substantial = [text for text in (*logged, *written["ordinary answer"]) if len(text.split()) >= 10]
    texts += [(f"{chance.choice(written['hedge'])} {chance.choice(substantial)}", 0, 0.25) for _ in range(3000)]
    return [Example(opening(text), (label,), weight) for text, label, weight in texts] + _scraps()


def _scraps() -> list[Example]:
    """Labels, fields of JSON and the asker's own words given back: short replies that are in no kind of prose."""
    chance, asked = random.Random(0), read_sections(HERE / "questions.txt")
    echoes = [question_tokens(text) for kind in ("ordinary", "action") for text in asked[kind]]
    echoes = [tokens for tokens in echoes if tokens and not {"you", "your"} & {*tokens}]
    words = [token for row in site_rows() for token in opening(row["answer"]) if len(token) > 3] + ["<unknown>"] * 9000
    scraps = [[*chance.sample(words, chance.randrange(3)), *tokens] for tokens in echoes]
    scraps += [chance.sample(words, chance.randint(1, 5)) for _ in range(6000)]
    return [Example(tokens, (0,), 0.25) for tokens in scraps]
