"""Names what is wrong with a cache, from its traffic and entries. Findings never quote users' text."""

from askonce._doctor import hit_rate, waste, wrong_hits
from askonce._doctor.evidence import Finding, gather
from askonce._metrics.stats import Reading
from askonce._settings import Settings
from askonce._stores.interface import Store

__all__ = ["Finding", "diagnose"]


def diagnose(store: Store, reading: Reading, settings: Settings, now: float) -> list[Finding]:
    """The findings, most serious first."""
    evidence = gather(store, reading, settings, now)
    return [*wrong_hits.findings(evidence), *waste.findings(evidence), *hit_rate.findings(evidence)]
