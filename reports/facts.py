"""What every view states: the split version, target, budget, machine and engine."""

from collections.abc import Sequence

from suite.harness.protocol import WIDE_GAP
from suite.harness.record import UNCONFIRMED
from suite.instances.errors import counted
from suite.instances.generation.manifest import manifests
from suite.instances.generation.splits import is_fresh
from suite.reports.boards import PUBLISHED, Board, grouped, problem, setting
from suite.reports.machine_names import short_name

Facts = list[tuple[str, str]]
REFERENCES = "References"
"""The fact that is stated only if some references may be far from their optima."""
_MOST_MACHINES = 4


def facts(boards: Sequence[Board]) -> Facts:
    """The conditions of boards that differ at most in their split."""
    records = [run.record for board in boards for run in board.runs]
    first, target = records[0], boards[0].runs[0].target
    protocol = first.protocol
    rescored = (
        "" if target == protocol.target else f" (scored again; the runs aimed at {protocol.target * 100:g}%)"
    )
    room = f" of up to {protocol.columns} sets" if protocol.columns > 1 else ""
    instances = counted(sum(len(board.problems) for board in boards), "instance")
    machines = []
    for machine, own in grouped(records, lambda record: record.provenance.machine).items():
        workers = counted(max(record.provenance.workers for record in own), "worker")
        machines.append(f"{short_name(machine)} ({own[0].provenance.cpu}, {workers})")
    if len(machines) > _MOST_MACHINES:
        machines[_MOST_MACHINES - 1 :] = [f"and {len(machines) - _MOST_MACHINES + 1} more"]
    found = [
        ("Split", ", ".join(board.first.instance.split for board in boards)),
        ("Runs", f"{len(records):,} on {instances}, {_seeds(boards)}"),
        *_exposure(boards),
        ("Target", f"{target * 100:g}% of the reference{rescored}"),
        ("Budget", f"{protocol.time_limit:g} s, {counted(protocol.max_iterations, 'iteration')}{room}"),
        ("Machine", "; ".join(machines)),
        ("Engine", ", ".join(sorted({board.first.engine for board in boards}))),
    ]
    if doubts := _doubts(boards):
        found.append((REFERENCES, doubts))
    return found


def _exposure(boards: Sequence[Board]) -> Facts:
    """Whether solvers could know the instances beforehand. Of a user's own, that is not known."""
    splits = {board.first.instance.split for board in boards}
    fresh = set(filter(is_fresh, splits))
    released = {manifest.label for manifest in manifests()}
    if fresh == splits:
        return [("Instances", "fresh, from a seed that solvers were not given")]
    if fresh:
        return [("Instances", "fresh only where the split's name says so")]
    return [("Instances", "public, not fresh")] if splits <= released else []


def _doubts(boards: Sequence[Board]) -> str:
    """Where the references may be far from the optima; empty if nowhere."""
    gaps = [info.reference.gap for board in boards for info in board.problems.values()]
    wide = [gap for gap in gaps if gap > WIDE_GAP]
    runs = [run.record for board in boards for run in board.runs]
    unconfirmed = {problem(record) for record in runs if UNCONFIRMED in record.flags}
    doubts = []
    if wide:
        doubts.append(
            f"open on {len(wide):,} of {counted(len(gaps), 'instance')}, with a gap of up to {max(wide):.1%} "
            "to the proven bound"
        )
    if unconfirmed:
        doubts.append(f"unconfirmed on {counted(len(unconfirmed), 'instance')}")
    return "; ".join(doubts)


def _seeds(boards: Sequence[Board]) -> str:
    """How many seeds a solver has on an instance: a range, if that varies."""
    standings = [standing for board in boards for standing in board.standings.values()]
    counts = {len({run.record.seed for run in runs}) for own in standings for runs in own.by_problem.values()}
    most = counted(max(counts), "seed")
    return most if len(counts) == 1 else f"{min(counts)} to {most}"


def cautions(board: Board, others: Sequence[Board] = ()) -> list[str]:
    """What a reader could otherwise get wrong about this board, which is shown with the others."""
    found = []
    if not board.timed:
        found.append(
            "These runs come from different machines, so iterations decide the rank. Times stand beside "
            "them, and compare only within one machine."
        )
        if cut := sum(run.status == "time-limit" for run in board.runs):
            found.append(
                f"The time limit cut {counted(cut, 'run')} short, and how far those got depends on the "
                "machine."
            )
    if len({content for content, _ in board.problems}) < len(board.problems):
        found.append(
            "Some instances were run with different references, and so different targets. Each counts once "
            "per reference."
        )
    if doubts := _doubts([board]):
        found.append(f"The scores are measured against references that may not be the optima: {doubts}.")
    if (wanted := board.selection.baseline) and not board.baseline:
        found.append(
            f"The baseline {board.selection.shown(wanted)} has no runs here, so there are no ratios."
        )
    if _published_apart(board, others):
        found.append(
            "The pricing track and the open track were published from different machines, so each has its "
            "own table, and their times do not compare."
        )
    return found


def _published_track(board: Board) -> str:
    """The track, if the board holds nothing but the published runs of one."""
    tracks = {standing.solver.track for standing in board.standings.values()}
    only_published = all(PUBLISHED in run.record.flags for run in board.runs)
    return tracks.pop() if only_published and len(tracks) == 1 else ""


def _published_apart(board: Board, others: Sequence[Board]) -> bool:
    """Whether it is one of two boards that differ only in their published track."""
    same_setting = [other for other in others if setting(other.first) == setting(board.first)]
    return bool(_published_track(board)) and sum(bool(_published_track(o)) for o in same_setting) > 1


def variant(board: Board, siblings: Sequence[Board]) -> str:
    """What sets a board apart from the others of its split."""
    own, *parts = (_description(each, siblings) for each in (board, *siblings))
    return ", ".join(text for k, text in enumerate(own) if len({part[k] for part in parts}) > 1)


def _description(board: Board, siblings: Sequence[Board]) -> tuple[str, ...]:
    protocol, names = board.first.protocol, [short_name(machine) for machine in board.machines]
    if _published_apart(board, siblings):
        place = f"{_published_track(board).capitalize()} track"
    elif board.timed:
        place = f"Machine {names[0]}"
    elif any(PUBLISHED in run.record.flags for run in board.runs):
        place = "With the published results"
    else:
        place = "All machines"
    return (
        place,
        f"target {protocol.target * 100:g}%",
        f"{protocol.time_limit:g} s",
        counted(protocol.max_iterations, "iteration"),
        counted(protocol.columns, "column"),
        f"engine {board.first.engine}",
    )
