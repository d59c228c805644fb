"""The searches behind a manifest, remembered so that an interrupted command carries on."""

import json
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from suite.instances import TOLERANCE, Instance, Reference
from suite.instances.storage import write_atomically
from suite.references import search

PATIENCE = 3600.0
"""Seconds for a search whose answer must not depend on the clock. Running out of them is an error."""


@dataclass(frozen=True)
class Searches:
    """Runs `clique-cg` with this seed, and keeps each result in the file `checkpoint`, if there is one."""

    checkpoint: Path | None = None
    seed: int = 0

    def reference(self, instance: Instance, gap: float, seconds: float) -> Reference:
        """A verified objective and a proven bound, which are within `gap` unless the time ran out."""
        return self._remembered(
            f"{instance.content_hash}, gap {gap:g}, {seconds:g} s, seed {self.seed}",
            lambda: search(instance, gap, seconds, seed=self.seed),
        )

    def optimum_exceeds(self, instance: Instance, level: float) -> bool:
        """Whether a schedule gives more than `level`. Either answer is proven, so any solver would agree."""

        def decided(found: Reference) -> bool:
            return not found.objective <= level < found.upper_bound

        found = self._remembered(
            f"{instance.content_hash}, above {level:.9g}", lambda: search(instance, 0.0, PATIENCE, decided)
        )
        if not decided(found) and found.gap > TOLERANCE:
            raise RuntimeError(f"In {PATIENCE:g} s, {instance.name} was proven on neither side of {level:g}.")
        return found.objective > level

    def forget(self) -> None:
        """Removes the checkpoint."""
        if self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)

    def _remembered(self, key: str, compute: Callable[[], Reference]) -> Reference:
        stored = {}
        if self.checkpoint and self.checkpoint.exists():
            stored = json.loads(self.checkpoint.read_text(encoding="utf-8"))
        if key not in stored:
            stored[key] = astuple(compute())
            if self.checkpoint:
                write_atomically(self.checkpoint, json.dumps(stored))
        return Reference(*stored[key])


def tighter(name: str, one: Reference, other: Reference) -> Reference:
    """The higher objective and the lower bound of two references of the instance with this name."""
    objective, bound = max(one.objective, other.objective), min(one.upper_bound, other.upper_bound)
    if objective > bound * (1 + TOLERANCE):
        raise RuntimeError(f"{name} has a schedule of {objective:.9g}, above the proven bound {bound:.9g}.")
    return Reference(objective, max(bound, objective))
