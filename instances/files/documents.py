"""The shapes of the instance and solution files, formats 1 and 2."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
    ValidationError,
)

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


Rows = list[Annotated[int, Field(strict=True, gt=-(2**31), lt=2**31)]]


class CliquePart(Document):
    clique: Rows
    weight: float


class RegionPart(Document):
    region: Rows
    weights: list[float]
    bound: float
    order: Rows = []


def _kind_of_part(part: Any) -> str:
    return "as_region" if isinstance(part, dict) and "region" in part else "as_clique"


Part = Annotated[CliquePart, Tag("as_clique")] | Annotated[RegionPart, Tag("as_region")]


class Proof(Document):
    """Whether its numbers make sense is for the verifier to say."""

    prices: list[tuple[Id, Id, float]]
    links: list[tuple[Id | StrictFloat, ...]] = []
    parts: list[Annotated[Part, Discriminator(_kind_of_part)]] = []


class SolutionDocument(Document):
    format: Literal[1, 2] = 1
    objective: float
    upper_bound: float | None = None
    schedule: list[Slot]
    flows: list[Flow]
    proof: Proof | None = None


def parsed[Shape: Document](shape: type[Shape], data: Any) -> Shape:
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
        place = place.replace(".as_clique", "").replace(".as_region", "")
        found = "" if fault["type"] == "missing" else f", but found {fault['input']!r:.60}"
        message = "Expected a JSON object" if fault["type"] == "model_type" else fault["msg"]
        if place.endswith(".str"):
            place, message = place.removesuffix(".str"), "An id is text or a whole number with no point"
        raise InputError(f"At {place.lstrip('.') or 'the top level'}: {message}{found}.") from None
