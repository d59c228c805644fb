"""The runs that a reproduction reads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from suite.harness.record import Record
from suite.reports.boards import Board, grouped, problem, relabelled
from suite.reports.reproduction.readings import LITERAL


@dataclass(frozen=True)
class Experiments:
    """A board for each split that has runs, by name without its version."""

    standard: dict[str, Board]
    """The seven splits and the two sweeps, under the default protocol."""
    converged: dict[str, Board]
    """The seven splits, with runs that went on past the usual target."""

    def boards(self, *splits: str) -> list[Board]:
        """Those of these splits that have runs under the default protocol."""
        return [self.standard[split] for split in splits if split in self.standard]


def under_todays_label(record: Record) -> Record:
    """Version 1 of `rl` always searched greedily, so its runs must not pass for those of local search."""
    is_greedy = (record.solver.name, record.solver.version) == ("rl", 1)
    return relabelled(record, record.solver.label + LITERAL.setting) if is_greedy else record


def complete(boards: Sequence[Board], solvers: Collection[str]) -> dict[str, Board]:
    """The runs of those of the solvers that ran, on the instances that they all did.

    Of several machines, the busiest is taken.
    """
    kept = []
    for board in (board for board in boards if board.timed):
        runs = [run for run in board.runs if run.record.solver.label in solvers]
        instances, present = grouped(runs, lambda run: problem(run.record)), Board(runs).standings.keys()
        runs = [run for own in instances.values() if Board(own).standings.keys() == present for run in own]
        kept += [Board(runs)] if runs else []
    splits = grouped(kept, lambda board: board.first.instance.split.partition("@")[0])
    return {split: max(own, key=lambda board: len(board.runs)) for split, own in splits.items()}
