"""What every view states: the split version, target, budget, machine and engine."""

from collections.abc import Sequence

from suite.instances.errors import counted
from suite.reports.boards import PUBLISHED, Board, grouped

Facts = list[tuple[str, str]]
_MOST_MACHINES = 4


def short_name(machine: str) -> str:
    """What stands in brackets after a machine's CPU: the hash of its host, or the name it was given."""
    return machine.rpartition("(")[2].removesuffix(")")


def facts(boards: Sequence[Board]) -> Facts:
    """The conditions of boards that differ at most in their split."""
    records = [run.record for board in boards for run in board.runs]
    first, target = records[0], boards[0].runs[0].target
    protocol = first.protocol
    rescored = f" (scored again; the runs aimed at {protocol.target * 100:g}%)" * (target != protocol.target)
    instances = counted(sum(len(board.problems) for board in boards), "instance")
    machines = []
    for machine, own in grouped(records, lambda record: record.provenance.machine).items():
        workers = counted(max(record.provenance.workers for record in own), "worker")
        machines.append(f"{short_name(machine)} ({own[0].provenance.cpu}, {workers})")
    if len(machines) > _MOST_MACHINES:
        machines[_MOST_MACHINES - 1 :] = [f"and {len(machines) - _MOST_MACHINES + 1} more"]
    return [
        ("Split", ", ".join(board.first.instance.split for board in boards)),
        ("Runs", f"{len(records):,} on {instances}, {_seeds(boards)}"),
        ("Target", f"{target * 100:g}% of the reference{rescored}"),
        ("Budget", f"{protocol.time_limit:g} s, {counted(protocol.max_iterations, 'iteration')}"),
        ("Machine", "; ".join(machines)),
        ("Engine", first.engine),
    ]


def _seeds(boards: Sequence[Board]) -> str:
    """How many seeds a solver has on an instance: a range, if that varies."""
    standings = [standing for board in boards for standing in board.standings.values()]
    counts = {len({run.record.seed for run in runs}) for own in standings for runs in own.by_problem.values()}
    return f"{min(counts)} to " * (len(counts) > 1) + counted(max(counts), "seed")


def cautions(board: Board) -> list[str]:
    """What a reader could otherwise get wrong about this board."""
    cut = sum(run.status == "time-limit" for run in board.runs)
    applies = {
        "These runs come from different machines, so iterations decide the rank. Times stand beside them, "
        "and compare only within one machine.": not board.timed,
        f"The time limit cut {counted(cut, 'run')} short, and how far those got depends on the machine.": (
            cut and not board.timed
        ),
        "Some instances were run with different references, and so different targets. Each counts once per "
        "reference.": len({content for content, _ in board.problems}) < len(board.problems),
    }
    return [caution for caution, true in applies.items() if true]


def variant(board: Board, siblings: Sequence[Board]) -> str:
    """What sets a board apart from the others of its split."""
    parts = [_description(sibling) for sibling in siblings]
    return ", ".join(own for k, own in enumerate(_description(board)) if len({part[k] for part in parts}) > 1)


def _description(board: Board) -> tuple[str, ...]:
    protocol, names = board.first.protocol, [short_name(machine) for machine in board.machines]
    across = "With the published results" if PUBLISHED in names else "All machines"
    return (
        f"Machine {names[0]}" if board.timed else across,
        f"target {protocol.target * 100:g}%",
        f"{protocol.time_limit:g} s",
        counted(protocol.max_iterations, "iteration"),
        f"engine {board.first.engine}",
    )
