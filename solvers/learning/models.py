"""Model files: safetensors, whose metadata says what the weights are for and how they were made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from suite.instances.errors import InputError
from suite.instances.storage import write_atomically

FORMAT = 1
SHIPPED = Path(__file__).resolve().parent.parent / "weights"

Tensors = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Point:
    """A point of the learning curve."""

    round: int
    cpu_seconds: float
    loss: float | None
    iterations: float | None
    """The mean iterations to target on the validation instances, if this round was validated."""


@dataclass(frozen=True)
class Origin:
    """How a model was made."""

    solver: str
    command: str
    seed: int
    chosen_round: int
    curve: tuple[Point, ...]
    instances: tuple[str, ...]
    """The content hashes of the instances that it was trained on or selected by."""
    versions: dict[str, str]


_ORIGIN = TypeAdapter(Origin)


def write_model(path: Path, tensors: Tensors, origin: Origin) -> None:
    """Writes the file whole, or not at all."""
    metadata = {"format": str(FORMAT), "solver": origin.solver, "origin": _ORIGIN.dump_json(origin).decode()}
    write_atomically(path, save(dict(tensors), metadata))


def read_origin(path: str | Path) -> Origin:
    """How the model in this file was made."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        if int(metadata["format"]) <= FORMAT:
            return _ORIGIN.validate_json(metadata["origin"])
    except SafetensorError, KeyError, ValueError:
        raise InputError(f"{path} is damaged, or is not a model that `suite train` wrote.") from None
    raise InputError(f"{path} has the model format {metadata['format']}; upgrade linksched to use it.")


def read_tensors(path: Path) -> Tensors:
    """The weights in a file whose origin has been read."""
    return load_file(path)
