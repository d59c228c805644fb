"""Trains a learned pricer: rounds of its trainer, of which the validation instances choose the best."""

import math
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

import torch
from threadpoolctl import threadpool_limits

from suite.cases import Given
from suite.harness.machine import usable_cores
from suite.instances.errors import InputError, unknown
from suite.outputs import LEARNING_CURVE, require_writable
from suite.progress import Display
from suite.solvers.learning.models import Origin, read_origin, write_model
from suite.solvers.learning.trainer import TRAINERS, Trainer
from suite.solvers.learning.workers import Workers
from suite.solvers.plugins.fingerprint import digest
from suite.solvers.plugins.notation import parse
from suite.solvers.plugins.parameters import Value, label, settings
from suite.training.curve import write_curve
from suite.training.data import Lessons
from suite.training.state import Checkpoint, Training


@dataclass(frozen=True)
class Model:
    """A finished training. `suite.run(model.path, ...)` runs it."""

    path: Path
    curve: Path
    origin: Origin


def train(
    solver: str,
    split: str | Iterable[str] | None = None,
    *,
    instances: Given | Iterable[Given] | None = None,
    seed: int = 0,
    rounds: int | None = None,
    validation: int | None = None,
    out: str | Path | None = None,
    device: str | None = None,
    jobs: int | None = None,
    quiet: bool = False,
) -> Model:
    """Trains `NAME` or `NAME:key=value`, and writes the model and its learning curve.

    The other arguments are the options of `suite train`. An interrupted training carries on when it is
    called for again, and a finished one is not repeated. Another model at `out` is never replaced.
    """
    name, kind, changed = _trainer(solver)
    rounds = kind.rounds if rounds is None else rounds
    counts = ("seed", seed, 0), ("rounds", rounds, 0), ("validation", validation, 1), ("jobs", jobs, 1)
    for option, value, least in counts:
        if value is not None and value < least:
            raise InputError(f"--{option} must be at least {least}, not {value}.")
    lessons = Lessons.of(kind.splits if split is None and instances is None else split, instances, seed)
    own = [each.content_hash for each in (*lessons.own, *lessons.held_out)]
    # The model is passed on to others, so it names the user's instances by a hash and not by their path.
    data = ["--instances", digest(own)] if own else ["--split", ",".join(lessons.streams)]
    options = ["--seed", str(seed), "--rounds", str(rounds)]
    if validation:
        options += ["--validation", str(validation)]
    command = shlex.join(["suite", "train", label(name, changed), *data, *options])

    path = Path(out or f"{name}.safetensors").expanduser()
    if path.suffix != ".safetensors":
        raise InputError(f"--out names the model, which ends in .safetensors; {path} does not.")
    curve, checkpoint = path.with_suffix(".curve.svg"), Checkpoint(path.with_suffix(".checkpoint"), command)
    require_writable([path, curve, checkpoint.path], [])
    LEARNING_CURVE.require_replaceable(curve)
    if path.exists() and (earlier := read_origin(path).command) != command:
        raise InputError(f"{path} was made by `{earlier}`. Choose another --out, or delete it.")
    if not path.exists():
        workers = Workers(jobs or usable_cores(), ["torch", kind.__module__])
        with Display(quiet) as display, _own_torch(), workers:
            display.doing("Finding the targets of the validation instances")
            chosen = _device(device)
            if training := checkpoint.read(chosen):
                display.say(f"Carrying on after round {training.curve[-1].round} of {rounds}.")
            else:
                training = Training.start(kind, changed, lessons, validation, chosen, workers)
            training.trainer.workers = workers
            while len(training.curve) <= rounds:
                training.advance(rounds)
                checkpoint.write(training)
                display.doing(training.summary(rounds))
        versions = {package: version(package) for package in ("linksched", "torch", "numpy", "highspy")}
        seen = tuple(sorted(training.lessons.seen))
        origin = Origin(name, command, seed, training.best.round, tuple(training.curve), seen, versions)
        write_model(path, training.best_weights, origin)
        checkpoint.path.unlink(missing_ok=True)
    model = Model(path, curve, read_origin(path))
    write_curve(model.origin, curve)
    return model


def _trainer(text: str) -> tuple[str, type[Trainer], dict[str, Value]]:
    items = parse(text)
    if len(items) != 1 or items[0].exact:
        raise InputError(f"Name one solver to train, as in NAME or NAME:key=value:key=value, not {text!r}.")
    name = items[0].head
    if name not in TRAINERS:
        raise unknown("trainable solver", name, TRAINERS)
    changed = settings(kind := resolve_name(TRAINERS[name]), items[0].parameters)
    for key, value in changed.items():
        is_count = type(value) is int and getattr(kind, key) > 0
        least = 1 if is_count else 0
        if isinstance(value, int | float) and not least <= value < math.inf:
            raise InputError(f"The setting {key} must be a number of at least {least}, not {value}.")
    return name, kind, changed


def _device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except RuntimeError, AssertionError, ImportError:
        raise InputError(f"torch cannot use the device {name!r} here; try --device cpu.") from None
    return device


@contextmanager
def _own_torch() -> Iterator[None]:
    """One thread, as in a worker, so that a seed gives one result. The caller's settings come back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(threads)
