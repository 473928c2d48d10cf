"""Metrics as lines in CloudWatch's embedded metric format, which its log agents turn into metrics."""

import json
import sys
from typing import Any

from askonce._metrics.counters import Tally

MAX_VALUES = 100  # the format's limit for one metric


def emit(new: Tally, namespace: str, now: float) -> None:
    """Print what this process has counted since its last line."""
    counts = {
        "Requests": new.requests,
        "Hits": new.total("hit"),
        "SemanticHits": new["hit.semantic"],
        "Misses": new["misses"],
        "ShadowHits": new.total("miss.shadow"),
        "Audits": new.total("audit.semantic"),
        "AuditsWrong": new["audit.semantic.wrong"],
        "Errors": new.total("error"),
        "SavedInputTokens": new.total("tokens.hit.input"),
        "SavedOutputTokens": new.total("tokens.hit.output"),
    }
    values: dict[str, Any] = {name: round(count) for name, count in counts.items()}
    metrics = [{"Name": name, "Unit": "Count"} for name in counts]
    for outcome in ("hit", "miss"):
        if milliseconds := _milliseconds(new, outcome):
            values[f"{outcome.title()}Latency"] = milliseconds
            metrics.append({"Name": f"{outcome.title()}Latency", "Unit": "Milliseconds"})
    # No tenant or model: CloudWatch bills each value of a dimension as a metric of its own.
    directive = {"Namespace": "askonce", "Dimensions": [["Cache"]], "Metrics": metrics}
    line = {"_aws": {"Timestamp": int(now * 1000), "CloudWatchMetrics": [directive]}, "Cache": namespace, **values}
    sys.stdout.write(json.dumps(line) + "\n")  # in one write, so that workers' lines do not mix
    sys.stdout.flush()


def _milliseconds(new: Tally, outcome: str) -> list[float]:
    """Evenly spaced quantiles, which stand for any number of requests."""
    count = min(new.total(f"seconds.{outcome}"), MAX_VALUES)
    return [round(1000 * (new.quantile(outcome, (index + 0.5) / count) or 0), 3) for index in range(count)]
