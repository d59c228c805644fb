"""What `solve` returns, and the files that it is written to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from suite.instances import InputError, Instance, write_solution
from suite.instances.garbage import no_garbage_collection
from suite.instances.storage import write_atomically
from suite.outputs import old_frame_files, output_files, require_room_for_answer
lazy from suite.frame_tables import routes_csv, slots_csv
lazy from suite.reports import solution_page

if TYPE_CHECKING:  # A dataclass's fields would set off a lazy import.
    from suite.solvers.clique_cg.solver import PricedSolution
    from suite.solvers.frames.tdma import Frame


@dataclass(frozen=True, eq=False)
class Answer:
    """A network with its best verified solution."""

    instance: Instance
    solution: PricedSolution
    notes: tuple[str, ...] = ()
    """What was assumed, merged or left out when the network was read."""
    interrupted: bool = False
    frame: Frame | None = None
    asked_gap: float | None = None
    """The gap at which the search was to end."""

    @property
    def bottlenecks(self) -> list[tuple[int, float]]:
        """The links that hold the throughput back, worst first, each with its share of price times flow."""
        cost = self.solution.duals * self.solution.flows.sum(axis=0)
        order = np.argsort(-cost, kind="stable")
        return [(int(link), float(cost[link] / cost.sum())) for link in order[: np.count_nonzero(cost > 0)]]

    @no_garbage_collection()
    def write(self, out: str | Path) -> None:
        """Writes the solution to `out` and its page beside it, and removes an earlier solution's frame.

        Raises InputError if that would replace a file that is not our own output of the same kind.
        """
        out = Path(out)
        require_room_for_answer(out, frame=False)
        old_frame = old_frame_files(out)
        write_solution(out, self.instance, self.solution)
        for path in old_frame:
            path.unlink(missing_ok=True)
        self._write_page(out)

    @no_garbage_collection()
    def write_frame(self, out: str | Path) -> None:
        """Writes the frame beside `out`: as tables of slots and routes, as a solution file, and in the page.

        Raises InputError for a frame that starves a demand.
        """
        if self.frame is None:
            raise ValueError("This answer has no frame; pass `slots` to `solve`.")
        if self.frame.starved:
            raise InputError(self.frame.starvation(self.instance))
        require_room_for_answer(Path(out), frame=True)
        table_path, routes_path, solution_path = output_files(Path(out), frame=True)[2:]
        write_atomically(table_path, slots_csv(self.instance, self.frame))
        write_atomically(routes_path, routes_csv(self.instance, self.frame))
        # The frame states the ideal schedule's bound, so it carries that one's proof.
        proven = replace(self.frame.solution, duals=self.solution.duals, parts=self.solution.parts)
        write_solution(solution_path, self.instance, proven)
        self._write_page(Path(out))

    def _write_page(self, out: Path) -> None:
        page = solution_page(
            self.instance,
            self.solution,
            self.bottlenecks,
            self.notes,
            frame=self.frame,
            asked_gap=self.asked_gap,
            interrupted=self.interrupted,
        )
        write_atomically(output_files(out, frame=False)[1], page)
