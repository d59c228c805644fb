"""A solver's template process: it imports, loads and warms up once, and then forks a copy for each run."""

import gc
import os
import resource
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import numba
import psutil

from suite.harness.clock import Clock
from suite.harness.entrant import Entrant, WarmUp, describe
from suite.harness.jobs import Limits
from suite.harness.messages import Ended, Line, Opened, Point, ending_of
from suite.harness.processes import adopt_orphans, serve
from suite.harness.solving import solve
from suite.instances import InputError, Instance, Recipe, generate
from suite.instances.garbage import no_garbage_collection
from suite.solvers.base import Method, Pricer
from suite.solvers.plugins.checker import check_solver
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.files import OpenedFiles, is_installed
from suite.solvers.plugins.sources import import_root

_WARM_UP_SECONDS = 1.0
"""A warm-up ends at the first point after this."""
_WARM_UP_PROPOSALS = 3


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
class Prepared:
    """The loaded solver, which each run's process inherits from the template."""

    make: Callable[[], Method]
    method: Method
    warm_up: WarmUp


def prepare(choice: Choice, warm_up: WarmUp, limits: Limits, folder: Path, channel: Connection) -> None:
    """The main function of a template process, which works in `folder`."""
    line = Line(channel)
    os.chdir(folder)
    opened = None if choice.source.builtin else OpenedFiles(lambda *event: line.tell(Opened(*event)))
    try:
        with Clock(line):
            prepared = _load(choice, warm_up, line)
        before = _threads_and_children()
        if warm_up.shared:
            prepared = _warmed(prepared, line, limits)
    except BaseException as error:
        line.tell(error if isinstance(error, Ended) else _load_failure(error))
        return
    if opened:
        opened.stop()
    line.tell(
        Ready(can_fork=all(now <= then for now, then in zip(_threads_and_children(), before, strict=True)))
    )
    _discard_output()
    gc.freeze()  # Else the first collection in each run would copy every page.
    serve(channel, prepared)


def serve_with_torch(channel: Connection) -> None:
    """The main function of a process that imports torch, which takes seconds, and then forks templates."""
    _discard_output()
    with no_garbage_collection():
        import_module("torch")
        gc.freeze()
    channel.send(Ready(can_fork=True))
    serve(channel)


def run(instance: Instance, seed: int, limits: Limits, channel: Connection, prepared: Prepared) -> None:
    """The main function of a run's process, which is a copy of the template."""
    line = Line(channel)
    adopt_orphans()  # so that the clock sees their work
    try:
        if not prepared.warm_up.shared:
            prepared = _warmed(prepared, line, limits)
        _ = instance.conflicts  # Built before the limit is set, as it is not the solver's memory.
        _limit_memory(limits.memory_bytes)
        line.tell(Ready(can_fork=False))
        ending = solve(prepared.method, instance, seed, line, line.ask, limits.protocol.columns)
        line.tell(ending or Ended("stalled"))
    except Ended as failure:
        line.tell(failure)
    except InputError as error:
        line.tell(InputError(f"{instance.name}: {error}"))


def check(limits: Limits, channel: Connection, prepared: Prepared) -> None:
    """The main function of a check's process, which is a copy of the template."""
    line = Line(channel)
    _limit_memory(limits.memory_bytes)
    with Clock(line):
        # Only so many reports came in its warm-up, and the solver may never make another.
        reports = min(max(prepared.warm_up.points, 1), 3)
        line.tell([check_solver(prepared.make, reports, limits.protocol.columns)])


def warm_up_instance() -> Instance:
    """A tiny network that is in no split."""
    return generate(Recipe("random", 20), 0, "warm-up")


def _load(choice: Choice, warm_up: WarmUp, line: Line) -> Prepared:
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
    return Prepared(make, method, warm_up)


def _warmed(prepared: Prepared, line: Line, limits: Limits) -> Prepared:
    if not prepared.warm_up.points:
        return prepared
    pricing = isinstance(prepared.method, Pricer)
    most = min(prepared.warm_up.points, _WARM_UP_PROPOSALS) if pricing else prepared.warm_up.points
    passed = -1 if pricing else 0  # Iteration 0 comes before the first proposal.

    def ask(point: Point) -> bool:
        nonlocal passed
        passed += 1
        if passed == 0:
            return True
        line.tell(Warmed())
        return passed < most and point.seconds < _WARM_UP_SECONDS

    unlimited = _limit_memory(limits.memory_bytes)
    ending = solve(prepared.method, warm_up_instance(), 0, line, ask, limits.protocol.columns)
    resource.setrlimit(resource.RLIMIT_DATA, unlimited)
    if ending and ending.status != "stalled":
        raise ending
    with Clock(line):  # A new object, which has learned nothing from the warm-up.
        return replace(prepared, method=prepared.make())


def _discard_output() -> None:
    with open(os.devnull, "wb") as nowhere:
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)


def _load_failure(error: BaseException) -> InputError | Ended:
    return InputError(str(error)) if isinstance(error, InputError) else ending_of(error)


def _limit_memory(allowance: int) -> tuple[int, int]:
    """Lets this process allocate so many more bytes, and gives the former limits."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux":  # RLIMIT_AS would count the address space that libraries merely reserve.
        limit = psutil.Process().memory_info().data + allowance
        resource.setrlimit(resource.RLIMIT_DATA, (limit if soft < 0 else min(limit, soft), hard))
    return before


def _threads_and_children() -> tuple[int, int, int]:
    """The numbers of Python threads, native threads and child processes, none of which survive a fork."""
    process = psutil.Process()
    native = process.num_threads()
    with suppress(ValueError):  # numba starts its pool afresh after a fork.
        native -= numba.get_num_threads() if numba.threading_layer() == "workqueue" else 0
    return threading.active_count(), native, len(process.children())
