"""The runs that a reproduction reads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from suite.reports.boards import Board, grouped, problem

MODELS = {size: f"rl:model={size}" for size in ("small", "medium", "large")}
"""The solvers of Figure 4a, by the size of the random networks that they were trained on."""


@dataclass(frozen=True)
class Experiments:
    """A board for each split that has runs, by name without its version."""

    standard: dict[str, Board]
    """The seven splits and the two sweeps, under the default protocol."""
    converged: dict[str, Board]
    """The seven splits, with runs that went on past the usual target."""

    def boards(self, *splits: str) -> list[Board]:
        """These splits under the default protocol; none if any is missing, so no part speaks for all."""
        return [self.standard[split] for split in splits] if self.standard.keys() >= set(splits) else []


def complete(boards: Sequence[Board], solvers: Collection[str]) -> dict[str, Board]:
    """The runs of these solvers, on the instances that all of them ran. Of several machines, the busiest."""
    kept = []
    for board in (board for board in boards if board.timed):
        runs = [run for run in board.runs if run.record.solver.label in solvers]
        instances = grouped(runs, lambda run: problem(run.record)).values()
        runs = [run for own in instances if len(Board(own).standings) == len(solvers) for run in own]
        kept += [Board(runs)] if runs else []
    splits = grouped(kept, lambda board: board.first.instance.split.partition("@")[0])
    return {split: max(own, key=lambda board: len(board.runs)) for split, own in splits.items()}
