"""One isolated run, from the supervisor's side."""

import os
import signal
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from time import perf_counter

from suite.harness import template
from suite.harness.jobs import Check, Finished, Job
from suite.harness.machine import provenance, used_many_cores
from suite.harness.messages import GO, STOP, Ended, Point, Started
from suite.harness.processes import Exit, Server
from suite.harness.record import UNCONFIRMED, Record
from suite.harness.referee import Referee
from suite.harness.watch import Died, Watch
from suite.instances.errors import InputError
from suite.solvers.plugins.checker import RUNS, Fault

_GRACE = 0.05
"""Lets a point that was made just in time arrive."""
_SECONDS_TO_START = 600.0
"""For what comes before the clock starts: building the conflict graph, and any warm-up."""
_SECONDS_TO_CLEAN_UP = 0.5
_ABOVE_BOUND = (
    "A verified solution is above the proven upper bound. The solver is not at fault: the error is "
    "linksched's, unless the bound came with your instance file. Please report it."
)


def run_isolated(server: Server, owner: Connection, job: Job) -> Finished:
    """Makes a run in a copy of the solver's template, and verifies what it claims."""
    began, protocol, memory = perf_counter(), job.limits.protocol, job.limits.memory_bytes
    referee = Referee(
        job.instance, job.about.reference, protocol, job.entrant.info.track, UNCONFIRMED not in job.flags
    )
    watch = Watch(
        server, server.fork(partial(template.run, job.instance, job.seed, job.limits)), memory, owner
    )
    try:
        ending, seconds = _follow(watch, referee, protocol.time_limit)
    finally:
        end = _ended(watch)
    killed = ending is None and -end.code in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
    ending = ending or watch.cause_of_death(end.code)
    wall = perf_counter() - began
    flags = [*job.flags, *referee.flags]
    if used_many_cores(end.cpu_seconds, wall):
        flags.append("multi-core")
    record = Record(
        key=job.key,
        solver=job.entrant.info,
        instance=job.about,
        seed=job.seed,
        protocol=protocol,
        engine=job.engine,
        status=referee.status(ending),
        reason=ending.reason or (_ABOVE_BOUND if "above-bound" in flags else ""),
        flags=flags,
        seconds=min(seconds, protocol.time_limit),
        exact_calls=referee.exact_calls,
        trace=referee.trace,
        provenance=provenance(job.workers, wall, end.cpu_seconds, job.limits.memory_gb),
    )
    return Finished(record, referee.solution, watch.output, killed)


def check_isolated(server: Server, owner: Connection, request: Check) -> Fault | None:
    """Checks a solver in a copy of its template."""
    memory, seconds = request.limits.memory_bytes, request.limits.protocol.time_limit
    watch = Watch(server, server.fork(partial(template.check, request.limits)), memory, owner)
    watch.allow(seconds)
    try:
        (fault,) = watch.receive()
    except (Ended, Died) as failure:
        code = _ended(watch).code
        ending = failure if isinstance(failure, Ended) else watch.cause_of_death(code)
        reason = ending.reason or f"It did not get through three small networks in {seconds:g} s."
        return Fault(RUNS, f"{watch.output[-2000:]}\n{reason}".strip())
    _ended(watch)
    return fault


def _follow(watch: Watch, referee: Referee, time_limit: float) -> tuple[Ended | None, float]:
    """How the run ended, or None if its process died, and the clock at that moment."""
    started, waiting = False, False
    try:
        watch.allow(_SECONDS_TO_START)
        for kind in (template.Ready, Started):
            while not isinstance(message := watch.receive(), kind):
                if isinstance(message, InputError):
                    raise message
        started = True
        watch.allow(time_limit + _GRACE)
        while True:
            point: Point = watch.receive()
            waiting, heard = True, perf_counter()
            referee.judge(point)
            waiting = False
            verifying = perf_counter() - heard if point.on_the_clock else 0.0
            watch.allow(time_limit + _GRACE - point.seconds - verifying)
            _answer(watch, GO)
    except (Ended, Died) as failure:
        seconds = max(time_limit + _GRACE - watch.seconds_left, 0.0) if started else 0.0
        if waiting:  # Lets the solver's `finally` blocks run.
            _answer(watch, STOP)
            watch.allow(_SECONDS_TO_CLEAN_UP)
            with suppress(Ended, Died):
                watch.receive()
        if isinstance(failure, Died):
            return None, seconds
        if failure.status == "stalled" and (failure.seconds or 0) > time_limit:
            return Ended("time-limit"), time_limit
        return failure, seconds if failure.seconds is None else failure.seconds


def _answer(watch: Watch, word: bytes) -> None:
    with suppress(OSError):  # If it has died, the next `receive` says so.
        os.write(watch.child.channel.fileno(), word)


def _ended(watch: Watch) -> Exit:
    try:
        return watch.end()
    except EOFError, OSError:  # The template is gone too; the supervisor clears up and starts another.
        return Exit(-signal.SIGKILL, 0.0)
