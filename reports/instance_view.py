"""One instance of a board: what each solver did on it."""

from collections.abc import Sequence

from suite.harness.metrics import Score
from suite.harness.protocol import WIDE_GAP
from suite.harness.record import UNCONFIRMED, Record
from suite.instances.errors import counted
from suite.instances.generation.splits import SPLIT_RECIPES, base_name
from suite.reports.drawing import Drawing
from suite.reports.facts import Facts
from suite.reports.machine_names import short_name
from suite.reports.reference_view import best_run, is_new_best, share_of_reference
from suite.reports.tables import MISSING, Cell, Column, Row, Table, number_cell


def objective_unit(drawing: Drawing | None, split: str = "") -> str:
    """Where demands have weights, the objective is a multiple of them. Without a drawing, the split tells."""
    recipe = SPLIT_RECIPES.get(base_name(split))
    is_weighted = drawing.weights if drawing else recipe and recipe.gateways
    return "times the weights" if is_weighted else "Mbit/s"


def bound_name(record: Record) -> str:
    """What to call the bound of a run's reference, which an instance file may have supplied."""
    return "Unconfirmed bound" if UNCONFIRMED in record.flags else "Proven bound"


def instance_facts(runs: Sequence[Score], unit: str) -> Facts:
    """The reference and its bound, and any run that beat it."""
    info = runs[0].record.instance
    reference = info.reference
    found = [
        ("Reference", f"{reference.objective:.6g} {unit}"),
        (bound_name(runs[0].record), f"{reference.upper_bound:.6g} {unit} (gap {reference.gap:.2%})"),
    ]
    if info.nodes and info.demands:
        found.insert(0, ("Network", f"{counted(info.nodes, 'node')}, {counted(info.demands, 'demand')}"))
    if reference.gap > WIDE_GAP:
        found.append(("Optimum", "Open: the reference is the best known"))
    if is_new_best(best := best_run(runs)):
        gain, solver = share_of_reference(best) - 1, best.record.solver.label
        found.append(("New best", f"{best.objective:.6g} {unit} by {solver}, {gain:.2%} above the reference"))
    return found


def runs_table(runs: Sequence[Score], timed: bool, unit: str) -> Table:
    """A row per run. The quickest is first, or across machines the one with the fewest iterations."""

    def order(run: Score) -> tuple:
        return not run.reached, run.time_to_target if timed else run.iterations_to_target, run.record.seed

    rows = []
    for run in sorted(runs, key=order):
        record, iterations = run.record, run.iterations_to_target
        trained = record.solver.training_seed
        cells = [
            Cell(record.solver.label, detail="" if timed else short_name(record.provenance.machine)),
            Cell(str(record.seed), record.seed, detail="" if trained is None else f"training seed {trained}"),
            Cell(run.status, detail=record.reason),
            number_cell(run.time_to_target),
            MISSING if iterations is None else Cell(str(iterations), iterations),
            number_cell(run.objective_at_60),
            number_cell(run.objective),
            number_cell(record.trace.bound[-1] if record.trace.bound else None),
        ]
        rows.append(Row(cells, record.solver.label))
    return Table("runs", "Runs", _columns(unit), rows)


def _columns(unit: str) -> list[Column]:
    return [
        Column("Solver", numeric=False),
        Column("Seed"),
        Column("Status", numeric=False),
        Column("Time to target", "s"),
        Column("Iterations to target"),
        Column("Objective at 60", unit, more_is_better=True),
        Column("Last objective", unit, more_is_better=True),
        Column("Claimed bound", unit),
    ]
