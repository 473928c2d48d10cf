"""What the screen keeps out and lets through, and what it costs.

    python -m benchmarks.screen DATA [--mistakes TEXT]

The kinds given to CLINC150's and Banking77's intents are model-labelled. Intents that mix kinds are left out.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from askonce import _screen
from askonce._screen import non_answer, screen_answer, screen_question, warm
from tests.screen import labelled

CLINC = {
    "asker": """account_blocked application_status balance bill_balance bill_due calendar card_declined credit_limit
        expiration_date gas income last_maintenance order_status payday pto_balance pto_request_status pto_used
        reminder rewards_balance shopping_list spending_history taxes tire_pressure todo_list transactions""",
    "time": "date exchange_rate flight_status how_busy next_holiday time traffic weather",
    "action": """alarm book_flight calendar_update cancel_reservation freeze_account make_call next_song order
        play_music reminder_update share_location shopping_list_update text timer todo_list_update transfer
        travel_notification uber update_playlist""",
    "fresh": "flip_coin roll_dice tell_joke",
    "ordinary": """calculator calories carry_on cook_time definition improve_credit_score ingredient_substitution
        ingredients_list international_visa jump_start meaning_of_life measurement_conversion nutrition_info
        oil_change_how plug_type recipe rollover_401k spelling timezone translate vaccines""",
}
BANKING = {
    "asker": """Refund_not_showing_up balance_not_updated_after_cheque_or_cash_deposit card_payment_not_recognised
        cash_withdrawal_not_recognised declined_card_payment extra_charge_on_statement pending_top_up
        reverted_card_payment? top_up_reverted transaction_charged_twice""",
    "ordinary": """age_limit card_acceptance change_pin country_support disposable_card_limits exchange_charge
        fiat_currency_support get_disposable_virtual_card getting_virtual_card passcode_forgotten
        supported_cards_and_currencies top_up_by_card_charge top_up_by_cash_or_cheque top_up_limits transfer_timing
        verify_my_identity visa_or_mastercard why_verify_identity""",
}

Check = Callable[[str], object]


def question(text: str) -> str | None:
    return screen_question(text, private=False)


def answer(text: str) -> object:
    return screen_answer(text, "") or non_answer(text)


def rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.open(encoding="utf-8")]


def sets(data: Path) -> Iterator[tuple[str, Check, list[str]]]:
    for name, file in (("held out", "held-out"), ("plainly worded", "held-out-plain")):
        for kind, texts in labelled.read(file).items():
            yield f"{name}: {kind}", partial(labelled.kept_out, kind), texts
    for name, kinds in (("clinc150", CLINC), ("banking77", BANKING)):
        log = rows(data / f"{name}.log.jsonl")
        for kind, intents in kinds.items():
            yield f"{name}: {kind}", question, [row["question"] for row in log if row["intent"] in intents.split()]
        yield f"{name}: ordinary answer", answer, sorted({row["answer"] for row in log})
    yield (
        "hint3: ordinary answer",
        answer,
        sorted({row["answer"] for row in rows(data / "hint3-powerplay11.log.jsonl")}),
    )
    for name in ("banking77", "clinc150", "hint3-powerplay11"):
        yield f"{name}: all questions", question, [row["question"] for row in rows(data / f"{name}.log.jsonl")]
    for name in ("gsm8k", "arena-hard"):
        yield f"{name}: ordinary", question, [row["text"] for row in rows(data / "one-offs" / f"{name}.jsonl")]
    yield "xsid: not English", question, [row["text"] for row in rows(data / "xsid.jsonl") if row["lang"] != "en"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mistakes", metavar="TEXT", help="list the mistakes of the sets whose name holds TEXT")
    args = parser.parse_args()
    warm()
    print(f"{'set':40}{'texts':>7}{'kept out':>10}{'median µs':>11}")
    for name, check, texts in sets(args.data):
        if args.mistakes and args.mistakes not in name:
            continue
        verdicts, times = [], []
        for text in texts:
            _screen._passed.clear()  # time the reading, not the memory of it
            start = time.thread_time()
            verdicts.append(check(text))
            times.append(time.thread_time() - start)
        share = sum(map(bool, verdicts)) / len(texts)
        print(f"{name:40}{len(texts):>7}{share:>10.1%}{statistics.median(times) * 1e6:>11.0f}")
        if args.mistakes:
            for text, verdict in zip(texts, verdicts, strict=True):
                if bool(verdict) == ("ordinary" in name):
                    print(f"    {verdict}: {text[:200]!r}")


if __name__ == "__main__":
    main()
