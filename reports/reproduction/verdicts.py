"""How paired differences become a verdict on a claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from suite.harness.statistics import LEVEL, paired_p_value

Verdict = Literal["supported", "not supported", "inconclusive"]


@dataclass(frozen=True)
class Finding:
    """A verdict, and the figures behind it."""

    verdict: Verdict
    evidence: str


NOT_RUN = Finding("inconclusive", "not run yet")


def below_zero(differences: Sequence[float], figures: str) -> Finding:
    """Supported if the paired test shows a mean below zero, and not supported if it shows one above."""
    if not len(differences):
        return NOT_RUN
    p_value = paired_p_value(differences)
    side: Verdict = "supported" if sum(differences) < 0 else "not supported"
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return Finding(
        side if p_value <= LEVEL else "inconclusive", f"{figures} (n = {len(differences)}, {chance})"
    )


def mostly(outcomes: Sequence[bool]) -> Finding:
    """Whether something holds on more than half of all instances. On ±1 the paired test is the sign test."""
    return below_zero([-1 if holds else 1 for holds in outcomes], f"on {sum(outcomes)} of {len(outcomes)}")


def at_least(needed: int, parts: dict[str, Finding]) -> Finding:
    """Supported if `needed` of the parts are, and not supported if too many are refuted for that."""
    verdicts = [part.verdict for part in parts.values()]
    if all(part is NOT_RUN for part in parts.values()):
        return NOT_RUN
    evidence = "; ".join(f"{name}: {part.evidence}" for name, part in parts.items())
    if verdicts.count("supported") >= needed:
        return Finding("supported", evidence)
    refuted = len(parts) - verdicts.count("not supported") < needed
    return Finding("not supported" if refuted else "inconclusive", evidence)


def all_of(parts: dict[str, Finding]) -> Finding:
    """Supported if every part is, and not supported if any is refuted."""
    return at_least(len(parts), parts)
