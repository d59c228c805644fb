"""`suite solve`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Exit, Option
lazy from rich.console import Console
lazy from rich.progress import Progress, TimeElapsedColumn

from suite.cli.network import NetworkFile, say, with_network_options
from suite.cli.summary import describe
from suite.instances.errors import InputError, counted
from suite.instances.readers.options import NetworkOptions
lazy import suite
lazy from suite.answer import Answer
lazy from suite.instances import TOLERANCE, Instance, Solution
lazy from suite.instances.wording import gap_in_words, weights_are_loads, whether_loads_fit
lazy from suite.outputs import output_files
lazy from suite.reports.drawing import worst_pairs
lazy from suite.solvers.clock import perf_counter
lazy from suite.solvers.compiling import before_compiling
lazy from suite.solvers.frames.tdma import Frame, Slots

_BOTTLENECKS_SHOWN = 5
_SECONDS_BETWEEN_LINES = 5
_COMPILING = (
    "Compiling parts of the solver, once. That can take a minute, and --time-limit does not count it."
)


@with_network_options
def solve(
    options: NetworkOptions,
    file: NetworkFile,
    gap: Annotated[float, Option(metavar="F", help="Stop at this proven gap; 0.01 is 1%.")] = 0.01,
    time_limit: Annotated[float, Option(metavar="S", help="Stop after this many seconds.")] = 60.0,
    slots: Annotated[
        str | None,
        Option(
            metavar="N|auto", help="Also write a TDMA frame of N slots, or a short one that delivers 95%."
        ),
    ] = None,
    single_path: Annotated[
        bool, Option("--single-path", help="Give each demand one route in the frame.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(
            metavar="SOLUTION.json", help="The page and frame go beside it.  [default: NAME.solution.json]"
        ),
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Cores; it can use two.  [default: all]")] = None,
) -> None:
    """Find routes and a schedule for one network, with a proven bound on the optimum."""
    out = out or Path(f"{file.stem}.solution.json")
    with _progress_line() as show:
        answer = suite.solve(
            file,
            options,
            gap=gap,
            time_limit=time_limit,
            slots=_length(slots),
            single_path=single_path,
            out=out,
            on_progress=show,
            jobs=jobs,
        )
    describe(answer.instance, answer.notes)
    _summarise(answer, gap)
    frame = answer.frame
    say(f"Wrote {', '.join(map(str, output_files(out, bool(frame and not frame.starved))))}")
    if frame and frame.starved:
        say(frame.starvation(answer.instance))
    if answer.interrupted:
        raise Exit(130)
    if frame and frame.starved:
        raise Exit(1)


def _length(slots: str | None) -> Slots | None:
    if slots is None:
        return None
    try:
        return "auto" if slots == "auto" else int(slots)
    except ValueError:
        raise InputError(f"--slots takes a whole number or 'auto', not {slots!r}.") from None


@contextmanager
def _progress_line() -> Iterator[Callable[[Solution], None]]:
    """One live line on a terminal, and a line now and then in a log. Compiling is announced once."""
    announce = cache(lambda: print(_COMPILING, file=sys.stderr))
    if not sys.stderr.isatty():
        start = shown = perf_counter()

        def log(found: Solution) -> None:
            nonlocal shown
            if perf_counter() - shown >= _SECONDS_BETWEEN_LINES:
                shown = perf_counter()
                print(f"{shown - start:.0f} s: {_state(found)}", file=sys.stderr)

        with before_compiling(announce):
            yield log
        return
    console = Console(stderr=True)
    with Progress(TimeElapsedColumn(), "{task.description}", console=console, transient=True) as progress:
        line = progress.add_task("Starting", total=None)
        with before_compiling(announce):
            yield lambda found: progress.update(
                line, description=f"{_state(found)} Ctrl-C stops and keeps it."
            )


def _state(solution: Solution) -> str:
    return f"Throughput {solution.objective:.6g}, gap {gap_in_words(solution.gap)}."


def _frame(frame: Frame, solution: Solution, unit: str) -> str:
    rate, size = frame.solution.objective, len(frame.slots)
    if frame.starved:
        return f"not written: {counted(len(frame.starved), 'demand')} starved with --slots {size}"
    remark = ""
    if frame.optimal:
        remark = "; no frame of that length gives more"
    elif frame.timed_out:
        remark = "; a longer --time-limit may give more"
    return f"{rate:.7g} {unit} with --slots {size} ({rate / solution.objective:.1%} of the above{remark})"


def _pair(instance: Instance, link: int) -> str:
    """A link's channel or cable is named only if it is all that joins its nodes."""
    is_alone = (instance.pairs == instance.pairs[link]).sum() == 1
    return instance.describe(link) if is_alone else "{} -> {}".format(*instance.ends(link))


def _summarise(answer: Answer, asked: float) -> None:
    solution, gap = answer.solution, answer.solution.gap
    are_loads = weights_are_loads(answer.notes)
    is_weighted = are_loads or bool((answer.instance.demand_weights != 1).any())
    unit, of_what = "Mbit/s", "for each demand"
    if is_weighted:
        unit, of_what = "times", "each demand's load" if are_loads else "each demand's weight, in Mbit/s"
    say("")
    say(f"Throughput   {solution.objective:.7g} {unit} {of_what}")
    if solution.upper_bound is not None:
        say(f"Upper bound  {solution.upper_bound:.7g} {unit}")
    why = ""
    if answer.interrupted:
        why = " (interrupted)"
    elif gap is None or gap > max(asked, TOLERANCE):
        why = " (more than asked; raise --time-limit)"
    say(f"Proven gap   {gap_in_words(gap)}{why}")
    if is_weighted:
        say(f"Loads        {whether_loads_fit(solution.objective, solution.upper_bound, are_loads)}")
    say(f"Schedule     {counted(len(solution.sets), 'set')} of links")
    if answer.frame:
        say(f"Frame        {_frame(answer.frame, solution, unit)}")
    worst = worst_pairs(answer.instance, answer.bottlenecks)[:_BOTTLENECKS_SHOWN]
    for place, (link, share_of_price) in enumerate(worst):
        say(f"{'' if place else 'Bottlenecks':13}{share_of_price:5.1%}  {_pair(answer.instance, link)}")
    say("")
