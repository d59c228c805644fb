"""Shortens long node ids for a drawing, and keeps the part that tells them apart."""

from collections.abc import Sequence
from os.path import commonprefix

_WIDTHS = (12, 18, 26)
_GAP = "\N{HORIZONTAL ELLIPSIS}"


def short_names(names: Sequence[str]) -> list[str]:
    """A label for each name. Names that differ get labels that differ."""
    long = [name for name in names if len(name) > _WIDTHS[0]]
    start = _shared_words(long)
    trimmed = {name: _GAP + name[len(start) :] if len(start) > 3 else name for name in long}
    for width in _WIDTHS:
        for head in (width - 1, 0, width // 2):
            labels = [_cut(trimmed.get(name, name), head, width) for name in names]
            if len(set(labels)) == len(set(names)):
                return labels
    return list(names)


def _shared_words(names: Sequence[str]) -> str:
    """What all the names begin with, up to the last separator in it."""
    if len(names) < 2:
        return ""
    shared = commonprefix(names)  # noqa: RUF071 (these are not paths)
    return shared[: max(shared.rfind(separator) for separator in " -_.:/") + 1]


def _cut(name: str, head: int, width: int) -> str:
    """The first `head` letters, and as many of the last as fit."""
    return name if len(name) <= width else name[:head] + _GAP + name[len(name) - (width - head - 1) :]
