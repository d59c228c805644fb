"""Shortens long names of nodes and solvers, and keeps the part that tells them apart."""

from collections.abc import Sequence
from itertools import takewhile

_WIDTHS = (12, 18, 26)
_LABEL_WIDTHS = (22, 28)
_GAP = "\N{HORIZONTAL ELLIPSIS}"


def short_names(names: Sequence[str]) -> list[str]:
    """A label for each name. Names that differ get labels that differ."""
    long = [name for name in names if len(name) > _WIDTHS[0]]
    start = _shared_words(long)
    trimmed = {name: _GAP + name[len(start) :] if len(start) > 3 else name for name in long}
    cuts = [(head, width) for width in _WIDTHS for head in (width - 1, 0, width // 2)]
    return _cut_apart([trimmed.get(name, name) for name in names], cuts) or list(names)


def short_labels(labels: Sequence[str]) -> list[str]:
    """The same for solvers. A long label first loses the parameters that all settings of its solver share."""
    parts = [label.split(":") for label in labels]
    trimmed = []
    for label, (name, *parameters) in zip(labels, parts, strict=True):
        others = [other[1:] for other in parts if other[0] == name]
        telling = [each for each in parameters if not all(each in other for other in others)]
        is_kept = len(label) <= _LABEL_WIDTHS[0] or len(others) == 1 or telling == parameters
        trimmed.append(label if is_kept else f"{name}:{_GAP}{':'.join(telling)}")
    cuts = [(head, width) for width in _LABEL_WIDTHS for head in (width // 2, width - 1, 0)]
    return _cut_apart(trimmed, cuts) or list(labels)


def _cut_apart(names: Sequence[str], cuts: Sequence[tuple[int, int]]) -> list[str] | None:
    """The names after the first cut, of a head and a width, that leaves them all different."""
    for head, width in cuts:
        labels = [_cut(name, head, width) for name in names]
        if len(set(labels)) == len(names):
            return labels
    return None


def _shared_words(names: Sequence[str]) -> str:
    """What all the names begin with, up to the last separator in it."""
    if len(names) < 2:
        return ""
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    shared = "".join(letters[0] for letters in columns)
    return shared[: max(shared.rfind(separator) for separator in " -_.:/") + 1]


def _cut(name: str, head: int, width: int) -> str:
    """The first `head` letters, and as many of the last as fit."""
    return name if len(name) <= width else name[:head] + _GAP + name[len(name) - (width - head - 1) :]
