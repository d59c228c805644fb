"""What a report says of its solvers: what each does, which are the reader's, and whom charts open on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from suite.harness.record import SolverInfo
from suite.reports.boards import PUBLISHED, Board
from suite.reports.ranking import rankings
from suite.solvers.plugins.builtin import BUILTINS

_FEW = 6
"""So many curves can be followed on a phone."""
_LEADERS = 3
_MOST_OWN = 3


@dataclass(frozen=True)
class Description:
    """A solver's entry in the page's list of them."""

    track: str
    summary: str
    own: bool


def descriptions(boards: Sequence[Board]) -> dict[str, Description]:
    """An entry for each label. The reader's own come first."""
    own = own_solvers(boards)
    solvers = {name: standing.solver for board in boards for name, standing in board.standings.items()}
    return {
        name: Description(solvers[name].track, _summary(solvers[name]), name in own)
        for name in sorted(solvers, key=lambda name: (name not in own, name))
    }


def own_solvers(boards: Sequence[Board]) -> set[str]:
    """The plugins, and the built-in solvers with settings or weights of the reader's.

    Where there are none, a few built-in ones that the reader ran among many published ones are the reader's.
    """
    local: dict[str, SolverInfo] = {}
    published = set()
    for record in (run.record for board in boards for run in board.runs):
        if PUBLISHED in record.flags:
            published.add(record.solver.label)
        else:
            local[record.solver.label] = record.solver
    custom = {name for name, solver in local.items() if solver.version is None or solver.parameters}
    return custom or (set(local) if len(local) < len(published) else set())


def opening_solvers(board: Board, own: Collection[str]) -> set[str]:
    """The leaders, the baseline and the best of the reader's own; all, if there are few."""
    if len(board.standings) <= _FEW:
        return set(board.standings)
    tracks = [[standing.solver.label for standing in ranking.standings] for ranking in rankings(board)]
    leaders = [*tracks[0][:_LEADERS], *(track[0] for track in tracks[1:])]
    best_own = [name for track in tracks for name in [each for each in track if each in own][:_MOST_OWN]]
    return {*leaders, *best_own, *([board.baseline.solver.label] if board.baseline else [])}


def _summary(solver: SolverInfo) -> str:
    if solver.version is not None:
        summary = BUILTINS[solver.name].summary
    else:
        summary = solver.summary or "A plugin. The first line of its class's docstring would stand here."
    if solver.label.startswith(f"{solver.name}+exact"):
        return f"{summary} If its set cannot improve the schedule, the heaviest set is found exactly."
    return summary
