"""What `solve` returns, and the files that it is written to."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from suite.instances import Instance, write_solution
from suite.instances.storage import write_atomically

if TYPE_CHECKING:
    from suite.solvers.clique_cg.solver import PricedSolution
    from suite.solvers.tdma import Frame


@dataclass(frozen=True, eq=False)
class Answer:
    """A network with its best verified solution."""

    instance: Instance
    solution: "PricedSolution"
    notes: tuple[str, ...] = ()
    """What was assumed, merged or left out when the network was read."""
    interrupted: bool = False
    frame: "Frame | None" = None

    @property
    def bottlenecks(self) -> list[tuple[int, float]]:
        """The links that hold the throughput back, worst first, each with its share of price times flow."""
        cost = self.solution.duals * self.solution.flows.sum(axis=0)
        order = np.argsort(-cost, kind="stable")
        return [(int(link), float(cost[link] / cost.sum())) for link in order[: np.count_nonzero(cost > 0)]]

    def write(self, out: str | Path) -> None:
        """Writes the solution to `out`, and its page beside it."""
        from suite.reports import solution_page

        solution, page = output_files(Path(out), frame=False)
        write_solution(solution, self.instance, self.solution)
        write_atomically(
            page, solution_page(self.instance, self.solution, self.bottlenecks, list(self.notes))
        )

    def write_frame(self, out: str | Path) -> None:
        """Writes the frame beside `out`: as a table, and with its routes as a solution file."""
        if self.frame is None:
            raise ValueError("This answer has no frame; pass `slots` to `solve`.")
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["slot", "source", "target"])
        for slot, links in enumerate(self.frame.slots):
            rows = [[slot, *map(_as_text, self.instance.ends(link))] for link in links]
            table.writerows(rows or [[slot, "", ""]])
        table_path, solution_path = output_files(Path(out), frame=True)[2:]
        write_atomically(table_path, text.getvalue())
        write_solution(solution_path, self.instance, self.frame.solution)


def output_files(out: Path, frame: bool) -> list[Path]:
    """The solution, its page, and with a frame its table and solution."""
    endings = (".html", ".frame.csv", ".frame.json") if frame else (".html",)
    return [out, *(out.parent / (out.stem + ending) for ending in endings)]


def _as_text(node: str | int) -> str | int:
    """An id that a spreadsheet would run as a formula gets an apostrophe."""
    return f"'{node}" if isinstance(node, str) and node.startswith(tuple("=+-@\t\r")) else node
