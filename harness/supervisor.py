"""A worker's main process. It holds the references, verifies solutions, and runs no solver's code.

    supervisor - zygote (libraries and engine) - a template for each solver - one run at a time

The zygote is forked before the first request arrives, so nothing below it has ever seen a reference. The
templates of the built-in solvers that need torch come from a copy of the zygote, which imports it once.
"""

import faulthandler
import gc
import os
import resource
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from suite.harness.entrant import Entrant, SolverUnavailable, WarmUp
from suite.harness.isolation import check_isolated, run_isolated
from suite.harness.jobs import Check, Finished, Inspect, Job, Limits, parts_digest
from suite.harness.machine import provenance
from suite.harness.preparation import Template, prepared, with_torch
from suite.harness.processes import Server, run_and_exit, serve
from suite.harness.template import warm_up_instance
from suite.instances import InputError, verify
from suite.instances.garbage import no_garbage_collection
from suite.solvers.engine.loop import iterate
from suite.solvers.plugins.builtin import BUILTINS
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.fingerprint import file_digest
from suite.solvers.pricers.random import Random


class Supervisor:
    """Answers requests, one at a time, and keeps a template for each solver that it has met."""

    def __init__(self, zygote: Server, owner: Connection) -> None:
        self._zygote, self._owner = zygote, owner
        self._templates: dict[Choice, Template] = {}

    def answer(self, request: Job | Inspect | Check) -> object:
        """The answer that the request describes. A problem with the solver is returned, not raised."""
        try:
            if isinstance(request, Inspect):
                return self._inspect(request)
            if isinstance(request, Check):
                return check_isolated(self._template(request).server, self._owner, request)
            return self._run(request)
        except (SolverUnavailable, InputError) as problem:
            return problem

    def _inspect(self, request: Inspect) -> list[Entrant]:
        template = self._prepare(request.choice, WarmUp(), request.limits, request.folder)
        entrants = [template.entrant()]
        for attribute in template.loaded.siblings:
            source = replace(request.choice.source, attribute=attribute)
            choice = replace(request.choice, source=source, in_group=entrants[0].choice.in_group)
            entrants += self._inspect(replace(request, choice=choice))
        return entrants

    def _run(self, job: Job) -> Finished:
        if job.parts != parts_digest(job.instance):
            raise SolverUnavailable(
                "A worker has another version of the engine or a solver than this command."
            )
        template = self._template(job)
        finished = run_isolated(template.server, self._owner, job)
        if finished.killed:  # The signal may have come from a batch system, so the run gets a second try.
            template = self._template(job)
            finished = run_isolated(template.server, self._owner, job)
        # A record must never carry the hash of other code than ran.
        for path, expected in job.entrant.files.items():
            used = template.read[path] if path in template.in_memory else file_digest(path)
            if used != expected:
                raise SolverUnavailable(f"{path} has changed since {job.entrant.info.label} was loaded.")
        if not _is_alive(template):  # The zygote then kills whatever the template left behind.
            self._templates.pop(job.entrant.choice).close()
        return finished

    def _template(self, request: Job | Check) -> Template:
        entrant = request.entrant
        template = self._templates.get(entrant.choice)
        if template is None or not _is_alive(template):
            template = self._prepare(entrant.choice, entrant.warm_up, request.limits, request.folder)
        return template

    def _prepare(self, choice: Choice, warm_up: WarmUp, limits: Limits, folder: Path) -> Template:
        needs_torch = choice.source.builtin and BUILTINS[choice.source.name].needs_torch
        zygote = self._zygote_with_torch if needs_torch else self._zygote
        template = prepared(zygote, self._owner, choice, warm_up, limits, folder)
        if former := self._templates.get(template.loaded.entrant.choice):
            former.close()
        self._templates[template.loaded.entrant.choice] = template
        return template

    @cached_property
    def _zygote_with_torch(self) -> Server:
        return with_torch(self._zygote, self._owner)


def _is_alive(template: Template) -> bool:
    return not template.watch.child.channel.poll()  # An idle server is readable only if it has hung up.


def main(owner: Connection) -> None:
    """Serves the process at the other end until it hangs up."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable()
    with no_garbage_collection():
        _warm_up()
        gc.freeze()
    ours, theirs = Pipe()
    zygote = os.fork()
    if zygote == 0:
        owner.close()
        ours.close()
        run_and_exit(partial(serve, theirs))
    theirs.close()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # We end when the owner hangs up, after cleaning up.
    supervisor = Supervisor(Server(ours), owner)
    try:
        with suppress(EOFError, ConnectionError, SystemExit):
            while True:
                owner.send(supervisor.answer(owner.recv()))
    finally:
        ours.close()
        os.waitpid(zygote, 0)


def _warm_up() -> None:
    instance = warm_up_instance()
    for step in islice(iterate(Random(), instance), 3):
        verify(instance, step.solution)
    provenance(1, 0.0, 0.0, 0.0)


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)
    run_and_exit(partial(main, Connection(int(sys.argv[1]))))
