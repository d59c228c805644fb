"""Keys that node-link JSON has and the instance format lacks. Each is named, and a likely slip is refused."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from suite.instances.errors import InputError
from suite.instances.files.documents import GraphDocument, Header
from suite.instances.readers.network import unread_note
from suite.instances.rules.radio import Radio

_OF_NETWORKX = ("node_default", "edge_default", "multigraph")


def unknown_key_notes(document: GraphDocument) -> list[str]:
    """Notes on the unknown keys outside the nodes and edges, whose attributes have notes of their own."""
    header = document.graph
    in_header = [key for key in header.model_extra or {} if key not in _OF_NETWORKX]
    at_the_top = [key for key in document.model_extra or {} if key not in _OF_NETWORKX]
    for key in in_header:
        if get_close_matches(key.lower(), ["radio"], cutoff=0.9) or key in Radio.__dataclass_fields__:
            raise InputError(f"The graph has {key!r}. Did you mean 'radio', an object of settings?")
    edges = document.edges or document.links or []
    if header.format == 1:
        _refuse_slips("An edge", _keys(edges), ["capacity"])
    elif header.format == 2:
        _refuse_slips("An edge", _keys(edges), ["capacity", "wired", "channel"])
        _refuse_slips("A node", _keys(document.nodes), ["radios"])
        _refuse_slips("The graph", in_header, Header.model_fields)
        _refuse_slips("The file", at_the_top, GraphDocument.model_fields)
    return [
        *unread_note(at_the_top, "file"),
        *unread_note(in_header, "graph"),
        *unread_note(_demand_labels(header), "demands"),
        *unread_note(list(header.reference.model_extra or {}) if header.reference else [], "reference"),
    ]


def _keys(items: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for item in items for key in item))


def _refuse_slips(subject: str, keys: Iterable[str], known: Iterable[str]) -> None:
    for key in keys:
        close = get_close_matches(key.lower(), list(known), n=1, cutoff=0.8)
        if close and key.lower() != close[0] and not key.lower().startswith(f"{close[0]}_"):
            raise InputError(f"{subject} has the unknown key {key!r}. Did you mean {close[0]!r}?")


def _demand_labels(header: Header) -> list[str]:
    """The demands' unknown keys that hold text. Any other value may have been meant to change the answer."""
    labels: dict[str, None] = {}
    for place, demand in enumerate(header.demands):
        for key, value in (demand.model_extra or {}).items():
            is_label = key == "id" or (isinstance(value, str) and not value[:1].isdigit())
            if not is_label:
                raise InputError(
                    f"At graph.demands[{place}]: {key!r} is an unknown key. A demand has source, target and "
                    "weight, which may be a load in Mbit/s; rename the key, or remove it."
                )
            labels[key] = None
    return list(labels)
