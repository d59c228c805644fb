"""The shapes of the instance and solution files, formats 1 and 2."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, StrictStr, ValidationError

from suite.instances.errors import InputError

Id = StrictStr | StrictInt


class Document(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Ends(Document):
    source: Id | list[Id]
    target: Id | list[Id]


class ListedDemand(Ends):
    model_config = ConfigDict(extra="allow")

    weight: StrictFloat = 1.0


class Interval(Document):
    model_config = ConfigDict(extra="allow")

    objective: float = Field(gt=0, allow_inf_nan=False)
    upper_bound: float = Field(gt=0, allow_inf_nan=False)


class Header(Document):
    model_config = ConfigDict(extra="allow")

    format: Literal[1, 2] | None = None
    name: str | None = None
    radio: dict[str, Any] = {}
    demands: list[ListedDemand] = []
    conflicts: list[tuple[tuple[Id, Id], tuple[Id, Id]]] = []
    reference: Interval | None = None


class GraphDocument(Document):
    """Node-link JSON. An instance file is one whose header has a format."""

    model_config = ConfigDict(extra="allow")

    directed: bool | None = None
    graph: Header = Field(default_factory=Header)
    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]] | None = None
    links: list[dict[str, Any]] | None = None


class Slot(Document):
    share: float
    links: list[Annotated[list[Id], Field(min_length=2, max_length=3)]]
    """Source, target, and the channel if there are several."""


class Flow(Ends):
    links: list[tuple[Id, Id, float]]


class Proof(Document):
    prices: list[tuple[Id, Id, Annotated[float, Field(ge=0, allow_inf_nan=False)]]]


class SolutionDocument(Document):
    format: Literal[1, 2] = 1
    objective: float
    upper_bound: float | None = None
    schedule: list[Slot]
    flows: list[Flow]
    proof: Proof | None = None


_Shape = TypeVar("_Shape", bound=Document)


def parsed(shape: type[_Shape], data: Any) -> _Shape:
    """Decoded JSON as a document, or an InputError that says where it departs from the shape."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"][-1:] == ("format",) and isinstance(fault["input"], int) and fault["input"] > 2:
            raise InputError(
                f"This file has format {fault['input']}; upgrade linksched to read it."
            ) from None
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])
        found = "" if fault["type"] == "missing" else f", but found {fault['input']!r:.60}"
        message = "Expected a JSON object" if fault["type"] == "model_type" else fault["msg"]
        if place.endswith(".str"):
            place, message = place.removesuffix(".str"), "An id is text or a whole number with no point"
        raise InputError(f"At {place.lstrip('.') or 'the top level'}: {message}{found}.") from None
