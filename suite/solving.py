"""Solves one network, and checks a solution file."""

import math
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

lazy import networkx as nx

from suite.answer import Answer
from suite.harness.machine import usable_cores
from suite.instances import (
    Imported,
    InputError,
    InputWarning,
    Instance,
    NetworkOptions,
    Solution,
    load_network,
    read_instance,
    read_solution,
    verify,
)
from suite.outputs import input_files, require_room_for_answer
from suite.solvers.clock import perf_counter
from suite.solvers.compiling import interpreting
from suite.solvers.interrupts import clean_interrupts
lazy from suite.instances import CheckedBound, verify_bound
lazy from suite.solvers.frames.tdma import Slots, require_slots, tdma_frame

# The search ends early enough to leave time for the frame, and for writing, which grows with the network.
_FRAME_SHARE = 0.2
_LEAST_FRAME_SHARE = 0.1
"""A frame that got no time is next to useless, so it gets this share even if the search has overrun."""
_FRAME_WRITING = 1.5
"""The frame's files take about so many times as long to write as the solution's."""
_WRITING_SHARE = 0.15
_WRITING_SECONDS_PER_LINK = 1e-4
_SECONDS_AFTER_INTERRUPT = 2.0
_FAULTS_OF_PYTHON = ArithmeticError, IndexError, TypeError
"""Python's integers are not quite numba's. If a kernel fails as Python, the compiled solver starts afresh."""


def solve(
    source: str | Path | nx.Graph | Instance,
    options: NetworkOptions | None = None,
    *,
    gap: float = 0.01,
    time_limit: float = 60.0,
    slots: Slots | None = None,
    single_path: bool = False,
    out: str | Path | None = None,
    on_progress: Callable[[Solution], None] | None = None,
    jobs: int | None = None,
) -> Answer:
    """The best routes and schedule for a network, with a proven bound on the optimum.

    The search ends when the bound is within `gap` of the throughput, `time_limit` seconds after the call, or
    at Ctrl-C, and gives the best verified solution so far. `slots`, a number or "auto", adds a TDMA frame,
    in which `single_path` gives each demand one route. With `out`, the solution is written there, and beside
    it the page and the frame, unless that starves a demand. Only earlier outputs of the same kinds are
    replaced. Time that a first run spends compiling does not count against the limit. A wide network uses
    two cores, unless `jobs` is 1.
    """
    deadline = perf_counter() + time_limit
    from suite.solvers.clique_cg.cold_start import ColdStart
    from suite.solvers.clique_cg.shortening import shortened
    from suite.solvers.clique_cg.solver import PricedSolution, best_solution

    if not 0 <= gap < math.inf:
        raise InputError(f"The gap is a share of the throughput, such as 0.01 for 1%, and cannot be {gap}.")
    if not time_limit > 0:
        raise InputError(f"The time limit must be a positive number of seconds, not {time_limit}.")
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be at least 1, not {jobs}.")
    if slots is not None:
        require_slots(slots)
    elif single_path:
        raise InputError("--single-path applies to the routes of a frame; add --slots N or --slots auto.")
    if out is not None:
        require_room_for_answer(Path(out), slots is not None, input_files(source, options))
    if isinstance(source, Instance) and options is not None:
        raise InputError("Options apply to files and graphs; pass `to_networkx(instance)` to change one.")
    imported = Imported(source) if isinstance(source, Instance) else load_network(source, options)
    instance = imported.instance
    latest = None

    def keep(solution: PricedSolution) -> None:
        nonlocal latest
        latest = solution
        if on_progress:
            on_progress(solution)

    writing = (
        0.0
        if out is None
        else min(_WRITING_SHARE * time_limit, _WRITING_SECONDS_PER_LINK * len(instance.links))
    )
    search_share = 1 if slots is None else 1 - _FRAME_SHARE
    is_cold = False

    def finished(solution: PricedSolution, interrupted: bool = False) -> Answer:
        answer = Answer(instance, solution, imported.notes, interrupted, asked_gap=gap)
        least = _LEAST_FRAME_SHARE * time_limit
        if interrupted:
            least = min(least, _SECONDS_AFTER_INTERRUPT)
        return _finished(answer, slots, single_path, out, deadline, least)

    try:
        with clean_interrupts():
            if is_cold := ColdStart.suits(instance):
                with interpreting(), suppress(*_FAULTS_OF_PYTHON):
                    if found := ColdStart.solution(instance, gap, keep):
                        return finished(found)
            _ = instance.conflicts  # built now, so that the search is given only the time that remains
            seconds = max(deadline - writing - perf_counter(), 0.0) * search_share
            return finished(best_solution(instance, gap, seconds, keep, jobs=jobs or usable_cores()))
    except KeyboardInterrupt:  # during the search, or while its result was being written
        if latest is None:
            raise
        deadline = min(deadline, perf_counter() + _SECONDS_AFTER_INTERRUPT)
        with interpreting() if is_cold else nullcontext():
            latest = shortened(instance, latest)
            verify(instance, latest)
            return finished(latest, interrupted=True)


def _finished(
    answer: Answer,
    slots: Slots | None,
    single_path: bool,
    out: str | Path | None,
    deadline: float,
    least_seconds: float,
) -> Answer:
    """The answer with its frame, if one is asked for, and written to `out`, if that is given."""
    began = perf_counter()
    if out is not None:
        answer.write(out)  # before the frame is made, so that a failure there does not lose the solution
    if slots is not None:
        now = perf_counter()
        seconds = max(deadline - now - _FRAME_WRITING * (now - began), least_seconds)
        frame = tdma_frame(answer.instance, answer.solution, slots, seconds, single_path)
        answer = replace(answer, frame=frame, interrupted=answer.interrupted or frame.interrupted)
        if out is not None and not frame.starved:
            answer.write_frame(out)
    return answer


def verify_files(instance: str | Path, solution: str | Path, *, time_limit: float = 60.0) -> float:
    """The throughput that a solution file delivers.

    Raises InvalidSolution if it breaks a rule, or if its proof does not support its upper bound. A bound that
    has no proof, or is not confirmed within `time_limit` seconds, gives an InputWarning.
    """
    throughput, bound = checked_files(instance, solution, time_limit)
    if bound.claimed is not None and not bound.proven:
        warnings.warn(str(bound), InputWarning, stacklevel=2)
    return throughput


def checked_files(
    instance: str | Path, solution: str | Path, time_limit: float
) -> tuple[float, CheckedBound]:
    """The throughput that a solution file delivers, and what became of its upper bound."""
    network = read_instance(instance)
    found = read_solution(solution, network)
    with clean_interrupts():
        return verify(network, found), verify_bound(network, found, time_limit)
