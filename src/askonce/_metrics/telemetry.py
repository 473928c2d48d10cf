"""Tells the application's own logs and traces about each decision."""

import json
import logging
import sys
import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from askonce._request.attempt import Attempt
from askonce._settings import Settings
from askonce._types.reasons import Reason
from askonce._types.reply import Reply

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

log = logging.getLogger("askonce.decisions")


class Telemetry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tracer: Tracer | None = None
        self.find_tracer()
        self._stderr = logging.StreamHandler()  # not the root's handler, which would put a prefix before the JSON

    def find_tracer(self) -> None:
        """Trace once the application has set OpenTelemetry up. Until then it is not even imported."""
        if self._tracer is None and "opentelemetry.trace" in sys.modules:
            from opentelemetry import trace

            if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider):
                self._tracer = trace.get_tracer("askonce")

    def decided(self, attempt: Attempt, reply: Reply, seconds: float, now: float) -> None:
        if self._tracer is not None:
            _span(self._tracer, self._facts(attempt, reply), seconds)
        if self._logs():
            facts = self._facts(attempt, reply) | {"ms": round(seconds * 1000, 3)}
            if self._settings.log_text:
                # Empty for a question that the screen kept out.
                facts |= {"question": attempt.request.question or None, "matched": reply.matched}
            self._line(facts, now)

    def bypassed(self, detail: str, now: float) -> None:
        if self._logs():
            facts = {"namespace": self._settings.namespace, "hit": False, "reason": Reason.BYPASS, "detail": detail}
            self._line(facts, now)

    def _logs(self) -> bool:
        return self._settings.log_decisions or log.isEnabledFor(logging.INFO)

    def _line(self, facts: dict[str, Any], now: float) -> None:
        """The logger belongs to the application and its other caches, so its level and handlers are left alone."""
        line = json.dumps({"time": datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds"), **facts})
        record = log.makeRecord(log.name, logging.INFO, __file__, 0, line, (), None)
        (self._stderr if self._settings.log_decisions and not log.handlers else log).handle(record)

    def _facts(self, attempt: Attempt, reply: Reply) -> dict[str, Any]:
        request = attempt.request
        return {
            "namespace": self._settings.namespace,
            "hit": reply.hit,
            "reason": reply.reason,
            "detail": reply.detail,
            "similarity": reply.similarity,
            "risk": attempt.decision and attempt.decision.risk,
            "id": reply.id,
            "scope": request.scope,
            "tenant": request.query.tenant,
            "model": request.query.model,
        }


def _span(tracer: "Tracer", facts: dict[str, Any], seconds: float) -> None:
    from opentelemetry.trace import StatusCode

    attributes = {
        "gen_ai.request.model" if name == "model" else f"askonce.{name}": value
        for name, value in facts.items()
        if value is not None
    }
    end = time.time_ns()
    span = tracer.start_span("askonce.lookup", attributes=attributes, start_time=end - int(seconds * 1e9))
    if facts["reason"] in (Reason.ERROR, Reason.TIMEOUT, Reason.OVERLOADED):
        span.set_status(StatusCode.ERROR, str(facts["reason"]))
    span.end(end)
