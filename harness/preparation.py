"""Starts a solver's template process, and notes which files it reads while it loads and warms up."""

from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from suite.harness import template
from suite.harness.entrant import Entrant, SolverUnavailable, WarmUp, extras_digest
from suite.harness.jobs import Limits
from suite.harness.messages import Ended, Opened
from suite.harness.processes import Server
from suite.harness.watch import Died, Watch
from suite.instances.errors import InputError
from suite.solvers.plugins.borrowing import borrowed_digest
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.files import with_local_imports
from suite.solvers.plugins.fingerprint import digest, file_digest

_LOADING_SECONDS = 120.0
_LOADING_MEMORY = 8 * 2**30
_SECONDS_PER_POINT = 3.0


@dataclass
class Template:
    """The supervisor's handle on a solver's template process, with the files that it read and wrote."""

    choice: Choice
    warm_up: WarmUp
    watch: Watch = field(init=False)
    loaded: template.Loaded = field(init=False)
    read: dict[Path, str] = field(default_factory=dict)
    written: set[Path] = field(default_factory=set)
    in_memory: set[Path] = field(default_factory=set)
    """The files that it holds in memory, so that an edit to them no longer reaches its runs."""

    @property
    def server(self) -> Server:
        """Forks the runs."""
        return Server(self.watch.child.channel)

    def close(self) -> None:
        """Ends the process, and any run that it has started."""
        self.watch.server.reap(self.watch.child)
        self.watch.child.channel.close()

    def entrant(self) -> Entrant:
        """The solver, with hashes of all that it was seen to use."""
        entrant = replace(self.loaded.entrant, warm_up=self.warm_up)
        if self.choice.source.builtin:
            return entrant
        # A file that it writes is its log or cache, not its input.
        inputs = {path: found for path, found in self.read.items() if path not in self.written}
        inputs |= entrant.files
        own = with_local_imports([self.loaded.file] if self.loaded.file else [], entrant.roots)
        sources = with_local_imports(own | {path for path in inputs if path.suffix == ".py"}, entrant.roots)
        files = {path: file_digest(path) for path in sources} | inputs

        # All settings of a plugin share `code`, so that an edit outdates them all.
        source = entrant.choice.source
        own_hashes = sorted((path.name, files[path]) for path in own)
        code = digest(source.attribute, source.digest, own_hashes, borrowed_digest(own, source.uses))
        # Each setting may load further files, which go into `weights`.
        further = [found for path, found in files.items() if path not in own]
        if sources != own:
            further.append(borrowed_digest(sources))
        weights = extras_digest(entrant.choice, further)
        info = entrant.info.model_copy(update={"code": code, "weights": weights})
        return replace(entrant, info=info, files=files)


def prepared(
    zygote: Server, owner: Connection, choice: Choice, warm_up: WarmUp, limits: Limits, folder: Path
) -> Template:
    """A template that is ready.

    If the solver fails its warm-up, it gets a shorter one. The fault is then recorded in its runs.
    """
    starting = Template(choice, warm_up)
    while True:
        task = partial(template.prepare, choice, starting.warm_up, limits, folder)
        starting.watch = Watch(zygote, zygote.fork(task), max(limits.memory_bytes, _LOADING_MEMORY), owner)
        _await_loading(starting)
        next_try = _await_warm_up(starting, limits)
        if next_try is None:
            starting.watch.close_output()
            return starting
        starting.watch.end()
        starting.warm_up = next_try


def with_torch(zygote: Server, owner: Connection) -> Server:
    """A copy of the zygote that has imported torch.

    If that fails, it is the zygote itself. Each solver then tries the import, and says what went wrong.
    """
    watch = Watch(zygote, zygote.fork(template.serve_with_torch), _LOADING_MEMORY, owner)
    watch.allow(_LOADING_SECONDS)
    try:
        watch.receive()
    except Ended, Died:
        watch.end()
        return zygote
    watch.close_output()
    return Server(watch.child.channel)


def _await_loading(starting: Template) -> None:
    starting.watch.allow(_LOADING_SECONDS)
    try:
        message = _next_message(starting, loading=True)
    except (Ended, Died) as failure:
        code = starting.watch.end().code
        ending = failure if isinstance(failure, Ended) else starting.watch.cause_of_death(code)
        reason = ending.reason or f"It took over {_LOADING_SECONDS:.0f} s."
        problem = f"{starting.choice} could not be loaded: {reason}\n{starting.watch.output}"
        raise SolverUnavailable(problem.rstrip()) from None
    if isinstance(message, InputError):
        starting.watch.end()
        raise message
    assert isinstance(message, template.Loaded)
    starting.loaded = message


def _await_warm_up(starting: Template, limits: Limits) -> WarmUp | None:
    """None if the template is ready, or else the warm-up to try next."""
    warms_up_here = starting.warm_up.points > 0 and starting.warm_up.shared
    starting.watch.allow(limits.warm_up_seconds)
    passed = 0
    try:
        while not isinstance(message := _next_message(starting, loading=False), template.Ready):
            if isinstance(message, template.Warmed):
                passed += 1
                # After the last point, the solver is loaded once more.
                reloading = limits.warm_up_seconds if passed == starting.warm_up.points else 0.0
                starting.watch.allow(_SECONDS_PER_POINT + reloading)
    except Ended, Died:
        if not warms_up_here:
            starting.watch.end()
            raise SolverUnavailable(
                f"{starting.choice} died after loading:\n{starting.watch.output}"
            ) from None
        return WarmUp(min(passed, starting.warm_up.points - 1))
    if message.can_fork or not warms_up_here:
        return None
    return replace(starting.warm_up, shared=False)


def _next_message(starting: Template, loading: bool) -> object:
    """The next message that is not about an opened file. Those are noted in the template."""
    while isinstance(message := starting.watch.receive(), Opened):
        if message.writing:
            starting.written.add(message.path)
        elif message.path.is_file():
            starting.read[message.path] = file_digest(message.path)
            if loading:
                starting.in_memory.add(message.path)
            else:  # Each run may read it again.
                starting.in_memory.discard(message.path)
    return message
