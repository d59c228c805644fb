"""How long the published runs took. This index spares a command the seconds that reading them all takes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from suite.instances.storage import reading, write_atomically

FOLDER = Path(__file__).with_name("published_results")
_NAME = "costs.json"


@dataclass(frozen=True)
class Cost:
    """One solver's runs on one split."""

    seconds: float
    """The mean wall time of the runs that ended before their time limit, verification included."""
    points: int
    """Their mean number of iterations, or in the open track of improvements."""
    cut_short: float
    """The share of the runs that the time limit ended."""


def read_costs(folder: Path = FOLDER) -> dict[str, dict[str, Cost]]:
    """The costs by split and solver. There may be none."""
    path = folder / _NAME
    if not path.exists():
        return {}
    with reading(path):
        splits = json.loads(path.read_text(encoding="utf-8"))
    return {split: {label: Cost(**cost) for label, cost in own.items()} for split, own in splits.items()}


def write_costs(costs: Mapping[str, Mapping[str, Cost]], folder: Path) -> None:
    """Writes the index, with a split to a line."""
    lines = [f"{json.dumps(split)}: {json.dumps(own, default=asdict)}" for split, own in costs.items()]
    write_atomically(folder / _NAME, "{\n" + ",\n".join(lines) + "\n}\n")
