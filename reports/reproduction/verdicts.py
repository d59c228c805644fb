"""How paired differences become a verdict on a claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from suite.harness.metrics import Metric
from suite.harness.statistics import LEVEL, instances_needed, paired_p_value
from suite.instances.errors import counted

Verdict = Literal["supported", "not supported", "inconclusive", "not run"]


@dataclass(frozen=True)
class Finding:
    """A verdict, and the figures behind it in a sentence for each part of the claim."""

    verdict: Verdict
    evidence: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    """The splits or levels whose runs it needs, and does not have."""

    @property
    def sentences(self) -> list[str]:
        """The evidence, and what would complete it."""
        where = " and ".join(filter(None, (", ".join(self.lacking[:-1]), *self.lacking[-1:])))
        needs = f"It needs runs on {where}. To make them, run “suite reproduce” without --quick."
        return [*self.evidence, needs] if self.lacking else list(self.evidence)


def below_zero(differences: Sequence[float], figures: str) -> Finding:
    """Supported if the paired test shows a mean below zero, and not supported if it shows one above."""
    p_value = paired_p_value(differences)
    side: Verdict = "supported" if sum(differences) < 0 else "not supported"
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    if len(differences) < (needed := instances_needed(2)):
        chance = f"a verdict takes {needed}"
    evidence = f"{figures} ({counted(len(differences), 'instance')}; {chance})."
    return Finding(side if p_value <= LEVEL else "inconclusive", (evidence,))


def mostly(outcomes: Sequence[bool], figures: str) -> Finding:
    """Whether something holds on more than half of all instances. On ±1 the paired test is the sign test."""
    return below_zero([-1 if holds else 1 for holds in outcomes], figures)


def however_charged(test: Callable[[Metric], Finding], metric: Metric) -> Finding:
    """As on the leaderboard, a verdict must also hold when stopped runs are charged what they used."""
    full, used = test(metric), test(metric.as_used)
    if full.verdict == used.verdict:
        return full
    otherwise = (f"With stopped runs charged only what they used: {sentence}" for sentence in used.evidence)
    return Finding("inconclusive", (*full.evidence, *otherwise))


def at_least(needed: int, parts: Sequence[Finding]) -> Finding:
    """Supported if `needed` of the parts are, and not supported if too many are refuted for that."""
    verdicts = [part.verdict for part in parts]
    verdict: Verdict = "inconclusive"
    if verdicts.count("supported") >= needed:
        verdict = "supported"
    elif len(parts) - verdicts.count("not supported") < needed:
        verdict = "not supported"
    elif set(verdicts) == {"not run"}:
        verdict = "not run"
    evidence = tuple(sentence for part in parts for sentence in part.evidence)
    return Finding(verdict, evidence, tuple(dict.fromkeys(name for part in parts for name in part.lacking)))


def all_of(parts: Sequence[Finding]) -> Finding:
    """Supported if every part is, and not supported if any is refuted."""
    return at_least(len(parts), parts)
