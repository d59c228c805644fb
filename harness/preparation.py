"""Brings up a solver's template from outside, and learns on the way which files it is made of."""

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
_BETWEEN_POINTS = 3.0


@dataclass
class Template:
    """A solver's warm process, and what was seen while it got there."""

    choice: Choice
    warm_up: WarmUp
    watch: Watch = field(init=False)
    loaded: template.Loaded = field(init=False)
    read: dict[Path, str] = field(default_factory=dict)
    written: set[Path] = field(default_factory=set)
    settled: set[Path] = field(default_factory=set)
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
    """A template that is ready. A solver that fails its warm-up gets a shorter one, so its runs can fail."""
    made = Template(choice, warm_up)
    while True:
        task = partial(template.prepare, choice, made.warm_up, limits.memory_bytes, folder)
        made.watch = Watch(zygote, zygote.fork(task), max(limits.memory_bytes, _LOADING_MEMORY), owner)
        _await_loading(made)
        next_try = _await_warm_up(made, limits)
        if next_try is None:
            made.watch.close_output()
            return made
        made.watch.end()
        made.warm_up = next_try


def _await_loading(made: Template) -> None:
    made.watch.allow(_LOADING_SECONDS)
    try:
        message = _next(made, loading=True)
    except (Ended, Died) as failure:
        code = made.watch.end().code
        ending = failure if isinstance(failure, Ended) else made.watch.cause_of_death(code)
        output, reason = (
            made.watch.output.rstrip(),
            ending.reason or f"It took over {_LOADING_SECONDS:.0f} s.",
        )
        details = output if reason in output else f"{output}\n{reason}".lstrip()
        raise SolverUnavailable(f"{made.choice.source} could not be loaded:\n{details}") from None
    if isinstance(message, InputError):
        made.watch.end()
        raise message
    assert isinstance(message, template.Loaded)
    made.loaded = message


def _await_warm_up(made: Template, limits: Limits) -> WarmUp | None:
    made.watch.allow(limits.warm_up_seconds)
    passed = 0
    try:
        while not isinstance(message := _next(made, loading=False), template.Ready):
            if isinstance(message, template.Warmed):
                passed += 1
                made.watch.allow(_BETWEEN_POINTS + limits.warm_up_seconds * (passed == made.warm_up.points))
    except (Ended, Died):
        if not (made.warm_up.points and made.warm_up.shared):
            made.watch.end()
            raise SolverUnavailable(
                f"{made.choice.source} died after loading:\n{made.watch.output}"
            ) from None
        return WarmUp(min(passed, made.warm_up.points - 1))
    if message.can_fork or not (made.warm_up.points and made.warm_up.shared):
        return None
    return replace(made.warm_up, shared=False)


def _next(made: Template, loading: bool) -> object:
    while isinstance(message := made.watch.receive(), Opened):
        if message.writing:
            made.written.add(message.path)
        elif message.path.is_file():
            made.read[message.path] = file_digest(message.path)
            (made.settled.add if loading else made.settled.discard)(message.path)
    return message
