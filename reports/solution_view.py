"""A standalone page for one solved network."""

from collections.abc import Sequence

from suite.instances.errors import counted
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.reports.drawing import draw
from suite.reports.html import render
from suite.reports.tables import Cell, Column, Row, Table, number_cell


def solution_page(
    instance: Instance,
    solution: Solution,
    bottlenecks: Sequence[tuple[int, float]] = (),
    notes: Sequence[str] = (),
) -> str:
    """HTML with the network, its routes and a schedule to step through. It needs no network connection.

    `bottlenecks` are pairs of a link index and its share of the total price.
    """
    sizes = {"node": instance.nodes, "link": instance.links, "demand": instance.demands}
    facts = [("Throughput", f"{solution.objective:.6g} Mbit/s for every demand")]
    if solution.upper_bound is not None and solution.gap is not None:
        facts.append(("Proven bound", f"{solution.upper_bound:.6g} Mbit/s (gap {solution.gap:.2%})"))
    facts.append(("Network", ", ".join(counted(len(items), noun) for noun, items in sizes.items())))
    rows = [
        Row([Cell(instance.describe(link)), number_cell(100 * share), number_cell(instance.capacities[link])])
        for link, share in bottlenecks
    ]
    columns = [
        Column("Link", numeric=False),
        Column("Price share", "%", more_is_better=True),
        Column("Capacity", "Mbit/s", more_is_better=True),
    ]
    note = "The links on which more capacity would raise the throughput most."
    return render(
        "solution.html",
        title=instance.name,
        facts=facts,
        notes=notes,
        drawing=draw(instance, solution, bottlenecks=bottlenecks),
        bottlenecks=Table("bottlenecks", "Bottlenecks", columns, rows, note),
        styles={},
    )
