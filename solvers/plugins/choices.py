"""What `--solvers` and `run(solvers=...)` ask for, resolved without running any plugin's code."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

lazy from safetensors import SafetensorError, safe_open

from suite.instances.errors import InputError
from suite.solvers.base import TRAINING_SEED, Method, Pricer
from suite.solvers.plugins import registry
from suite.solvers.plugins.builtin import PAPER
from suite.solvers.plugins.notation import FILE_SUFFIXES, Item, parse
from suite.solvers.plugins.parameters import Value, label, parameter_values, settings
from suite.solvers.plugins.sources import Source, import_root, solver_class
from suite.solvers.toolkit.fallback import ExactFallback
lazy from suite.solvers.plugins.live_classes import live_source

Wish = str | Path | type[Method] | Method
_MOST_TRAINING_SEEDS = 100


@dataclass(frozen=True)
class Choice:
    """A solver with a setting of its parameters."""

    source: Source
    parameters: tuple[tuple[str, Value], ...] = ()
    exact: bool = False
    """Whether it has the exact fallback."""
    in_group: bool = field(default=False, compare=False)
    """Whether it is one of several that were chosen at once. `+exact` then applies only to the pricers."""

    def __str__(self) -> str:
        return label(self.source.name or str(self.source), dict(self.parameters), self.exact)

    def build(self, solver: type[Method]) -> Method:
        """An object of the source's class, set up as chosen and not yet loaded."""
        method = solver(**settings(solver, dict(self.parameters)))
        if not self.exact or (self.in_group and not isinstance(method, Pricer)):
            return method
        if not isinstance(method, Pricer):
            raise InputError(f"Only a pricer takes +exact, and {self.source} is an open-track solver.")
        return ExactFallback(method)


def choose(wishes: Wish | Iterable[Wish]) -> list[Choice]:
    """The choices for names, files, classes and solver objects. Text may list several, between commas."""
    listed = [wishes] if isinstance(wishes, str | Path | type | Method) else list(wishes)
    choices = []
    for wish in listed:
        if isinstance(wish, Path):
            choices.append(_from_file(wish))
        elif isinstance(wish, str):
            choices += [choice for item in parse(wish) for choice in _from_item(item)]
        else:
            choices.append(_from_object(wish))
    if not choices:
        raise InputError("Name at least one solver; `suite list solvers` shows them.")
    return list(dict.fromkeys(choices))


def _from_item(item: Item) -> list[Choice]:
    if item.head in ("all", "paper"):
        names = registry.names() if item.head == "all" else PAPER
        found = [replace(_from_name(name), in_group=True) for name in names]
    elif "/" in item.head or item.head.endswith(FILE_SUFFIXES):
        found = [_from_file(Path(item.head))]
    else:
        found = [_from_name(item.head)]
    if item.attribute:
        found = [Choice(replace(found[0].source, attribute=item.attribute))]
    return [
        replace(choice, parameters=(*choice.parameters, *given.items()), exact=item.exact)
        for choice in found
        for given in _each_training_seed(item.parameters)
    ]


def _each_training_seed(given: dict[str, str]) -> list[dict[str, str]]:
    """The parameters, once for each seed of a range such as `training_seed=0..4`."""
    span = re.fullmatch(r"(\d+)\.\.(\d+)", given.get(TRAINING_SEED, ""))
    if not span:
        return [given]
    first, last = int(span[1]), int(span[2])
    if not first <= last < first + _MOST_TRAINING_SEEDS:
        raise InputError(
            f"{TRAINING_SEED}={span[0]} must count up, over at most {_MOST_TRAINING_SEEDS} seeds."
        )
    return [given | {TRAINING_SEED: str(seed)} for seed in range(first, last + 1)]


def _from_name(name: str) -> Choice:
    if name not in registry.names() and Path(f"{name}.py").is_file():
        raise InputError(f"Unknown solver {name!r}. Did you mean the file ./{name}.py?")
    point = registry.find(name)
    return Choice(Source(point.module, attribute=point.attr or "", name=name))


def _from_file(path: Path) -> Choice:
    path = path.expanduser()
    if not path.is_file() or path.suffix not in FILE_SUFFIXES:
        raise InputError(f"{path}: there is no such plugin (.py) or model (.safetensors) file.")
    if path.suffix == ".py":
        return Choice(Source(file=path.resolve()))
    try:
        with safe_open(path, "numpy") as model:
            name = (model.metadata() or {})["solver"]
    except SafetensorError, KeyError:
        raise InputError(
            f"{path} does not say which solver it is for; `suite train` writes models."
        ) from None
    return replace(_from_name(name), parameters=(("model", str(path)),))


def _from_object(wish: type[Method] | Method) -> Choice:
    exact = isinstance(wish, ExactFallback)
    wish = wish.pricer if isinstance(wish, ExactFallback) else wish
    solver = solver_class(type(wish) if isinstance(wish, Method) else wish)
    values = parameter_values(wish)
    if not isinstance(wish, type):
        # Only parameters reach the worker, so any other attribute that the object overrides would be lost.
        lost = [key for key in vars(wish) if hasattr(solver, key) and key not in values]
        if lost:
            raise InputError(
                f"{lost[0]} is not a parameter of {solver.__name__}: annotate it, with a plain default."
            )
    return Choice(_source_of(solver), tuple(values.items()), exact)


def _source_of(solver: type[Method]) -> Source:
    module, attribute = solver.__module__, solver.__qualname__
    if module.startswith("suite.solvers."):
        return Source(module, attribute=attribute, name=solver.name)
    search_path = tuple(str(Path(folder).resolve()) for folder in sys.path)
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and module != "__main__" and "<locals>" not in attribute:
        root = str(import_root(Path(file), module))
        return Source(module, attribute=attribute, search_path=(*search_path, root))
    return replace(live_source(solver), search_path=search_path)
