"""A solver's typed parameters: its annotated class attributes whose defaults are plain values."""

import sys
from annotationlib import Format, get_annotations
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from suite.instances.errors import InputError, unknown
from suite.solvers.base import Method

Value = bool | int | float | str | Path | None


def parameter_types(solver: type[Method]) -> dict[str, Any]:
    """The type of each parameter."""
    types = {}
    for owner in reversed(solver.__mro__):
        for key, annotation in annotations_of(owner).items():
            default = getattr(solver, key, ...)
            if key.startswith("_") or key in Method.__annotations__ or not isinstance(default, Value):
                continue
            kind = type(default) if isinstance(annotation, str) else annotation
            if ClassVar not in (kind, get_origin(kind)):
                types[key] = kind
    return types


def parameter_values(solver: Method | type[Method]) -> dict[str, Value]:
    """The value of each parameter; for a class, its default."""
    keys = parameter_types(solver if isinstance(solver, type) else type(solver))
    return {key: getattr(solver, key) for key in keys}


def settings(solver: type[Method], given: Mapping[str, Value]) -> dict[str, Value]:
    """The given values that are not the defaults, converted to their types; text is parsed."""
    types, changed = parameter_types(solver), {}
    for key, value in sorted(given.items()):
        if key not in types:
            if not types:
                raise InputError(f"{solver.__name__} has no parameters, so {key}={value} cannot be set.")
            raise unknown(f"{solver.__name__} parameter", key, types)
        typed = value if value == getattr(solver, key) else _converted(solver, key, types[key], value)
        if typed != getattr(solver, key):
            changed[key] = typed
    return changed


def label(name: str, changed: Mapping[str, Value], exact: bool = False) -> str:
    """A setting's row in the leaderboard, written as `--solvers` takes it."""
    words = {
        key: str(value).lower() if isinstance(value, bool | None) else value for key, value in changed.items()
    }
    head = f"{name}+exact" if exact else name
    return head + "".join(f":{key}={word}" for key, word in words.items())


def annotations_of(owner: type) -> dict[str, Any]:
    """The class's own annotations. One stays text if it names something that only a type checker imports."""
    try:
        written = get_annotations(owner)
    except NameError:
        written = get_annotations(owner, format=Format.STRING)
    return {key: _evaluated(annotation, owner) for key, annotation in written.items()}


def _evaluated(annotation: object, owner: type) -> object:
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, vars(sys.modules[owner.__module__]))
    except Exception:  # An annotation may be any text.
        return annotation


def _converted(solver: type[Method], key: str, kind: Any, value: Value) -> Value:
    if isinstance(value, str) and value.lower() == "none" and type(None) in get_args(kind):
        return None
    if get_origin(kind) is Literal:
        value = {str(choice): choice for choice in get_args(kind)}.get(str(value), value)
    try:
        return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True)).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]["msg"]
        raise InputError(f"The parameter {key} of {solver.__name__} cannot be {value!r}. {fault}.") from None
