"""A solver's template process: it imports, loads and warms up once, and then forks a copy for each run."""

import gc
import os
import resource
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path

import numba
import psutil

from suite.harness.clock import Clock
from suite.harness.entrant import Entrant, WarmUp, describe
from suite.harness.messages import Ended, Line, Opened, Point, ending_of
from suite.harness.processes import adopt_orphans, serve
from suite.harness.solving import solve
from suite.instances import InputError, Instance, Recipe, generate
from suite.solvers.base import Method, Pricer
from suite.solvers.plugins.checker import check_solver
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.files import OpenedFiles, is_installed
from suite.solvers.plugins.sources import import_root

_WARM_ENOUGH = 1.0
_PROPOSALS = 3


@dataclass(frozen=True)
class Loaded:
    """The solver is imported and loaded."""

    entrant: Entrant
    siblings: tuple[str, ...]
    """The other solver classes that were asked for in the same file."""
    file: Path | None


@dataclass(frozen=True)
class Warmed:
    """The warm-up has passed one more point."""


@dataclass(frozen=True)
class Ready:
    """The template will now serve, unless the warm-up left something running that a fork would lose."""

    can_fork: bool


@dataclass(frozen=True)
class Stock:
    """What a run's process inherits."""

    make: Callable[[], Method]
    method: Method
    warm_up: WarmUp


def prepare(choice: Choice, warm_up: WarmUp, memory_limit: int, folder: Path, channel: Connection) -> None:
    """The template's life, in the working folder `folder`."""
    line = Line(channel)
    os.chdir(folder)
    opened = None if choice.source.builtin else OpenedFiles(lambda *event: line.tell(Opened(*event)))
    try:
        with Clock(line):
            stock = _load(choice, warm_up, line)
        before = _activity()
        if warm_up.shared:
            stock = _warmed(stock, line, memory_limit)
    except BaseException as error:
        line.tell(error if isinstance(error, Ended) else _refusal(error))
        return
    if opened:
        opened.stop()
    line.tell(Ready(can_fork=all(now <= then for now, then in zip(_activity(), before, strict=True))))
    with open(os.devnull, "wb") as nowhere:
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
    gc.freeze()  # Else the first collection in each run would copy every page.
    serve(channel, stock)


def run(instance: Instance, seed: int, memory_limit: int, channel: Connection, stock: Stock) -> None:
    """A run's life, in a copy of the template."""
    line = Line(channel)
    adopt_orphans()  # so that the clock sees their work
    try:
        if not stock.warm_up.shared:
            stock = _warmed(stock, line, memory_limit)
        _ = instance.conflicts  # It is not the solver's memory, nor its fault if the graph is too large.
        _limit_memory(memory_limit)
        line.tell(Ready(can_fork=False))
        line.tell(solve(stock.method, instance, seed, line, line.ask) or Ended("stalled"))
    except Ended as failure:
        line.tell(failure)
    except InputError as error:
        line.tell(InputError(f"{instance.name}: {error}"))


def check(memory_limit: int, channel: Connection, stock: Stock) -> None:
    """A check's life, in a copy of the template."""
    line = Line(channel)
    _limit_memory(memory_limit)
    with Clock(line):
        # It may be that the solver goes on for ever after the reports that its warm-up saw.
        line.tell([check_solver(stock.make, reports=min(max(stock.warm_up.points, 1), 3))])


def warm_up_instance() -> Instance:
    """A tiny network that is in no split."""
    return generate(Recipe("random", 20), 0, "warm-up")


def _load(choice: Choice, warm_up: WarmUp, line: Line) -> Stock:
    classes = choice.source.classes()
    (attribute, solver), *others = classes.items()
    in_group = choice.in_group or any(issubclass(found, Pricer) for found in classes.values())
    choice = replace(choice, source=replace(choice.source, attribute=attribute), in_group=in_group)

    def make() -> Method:
        method = choice.build(solver)
        method.load()
        return method

    method = make()
    file = None if choice.source.pickled else getattr(sys.modules[solver.__module__], "__file__", None)
    roots = [Path(folder).absolute() for folder in sys.path if not is_installed(folder)]
    roots += [import_root(Path(file), solver.__module__)] if file else []
    siblings = tuple(name for name, _ in others)
    entrant = replace(describe(choice, solver, method), roots=tuple(roots))
    line.tell(Loaded(entrant, siblings, Path(file) if file else None))
    return Stock(make, method, warm_up)


def _warmed(stock: Stock, line: Line, memory_limit: int) -> Stock:
    if not stock.warm_up.points:
        return stock
    pricing = isinstance(stock.method, Pricer)
    most = min(stock.warm_up.points, _PROPOSALS) if pricing else stock.warm_up.points
    passed = -1 if pricing else 0  # Iteration 0 comes before the first proposal.

    def ask(point: Point) -> bool:
        nonlocal passed
        passed += 1
        if passed:
            line.tell(Warmed())
        return not passed or (passed < most and point.seconds < _WARM_ENOUGH)

    unlimited = _limit_memory(memory_limit)
    ending = solve(stock.method, warm_up_instance(), 0, line, ask)
    resource.setrlimit(resource.RLIMIT_DATA, unlimited)
    if ending and ending.status != "stalled":
        raise ending
    with Clock(line):  # A new object, which has learned nothing from the warm-up.
        return replace(stock, method=stock.make())


def _refusal(error: BaseException) -> InputError | Ended:
    return InputError(str(error)) if isinstance(error, InputError) else ending_of(error)


def _limit_memory(allowance: int) -> tuple[int, int]:
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux":  # RLIMIT_AS would count the address space that libraries merely reserve.
        limit = psutil.Process().memory_info().data + allowance
        resource.setrlimit(resource.RLIMIT_DATA, (limit if soft < 0 else min(limit, soft), hard))
    return before


def _activity() -> tuple[int, int, int]:
    process = psutil.Process()
    native = process.num_threads()
    with suppress(ValueError):  # numba starts its pool afresh after a fork.
        native -= numba.get_num_threads() if numba.threading_layer() == "workqueue" else 0
    return threading.active_count(), native, len(process.children())
