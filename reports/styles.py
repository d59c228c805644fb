"""A solver's colour, dashes and marker. Any two solvers differ in more than colour."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from zlib import crc32

# After the colour-blind-safe palettes of Okabe and Ito, and of Tol: on light paper, and on a dark screen.
_COLOURS = {
    "ink": ("#1c2430", "#e9edf2"),
    "grey": ("#858c96", "#98a0ab"),
    "blue": ("#0072b2", "#4aa3e0"),
    "sky": ("#3fa9e0", "#9bd7f7"),
    "green": ("#009e73", "#2fc49b"),
    "orange": ("#dd9500", "#f2b134"),
    "vermilion": ("#d55e00", "#f5803c"),
    "pink": ("#cc79a7", "#e59cc5"),
    "indigo": ("#4b36a8", "#a394f5"),
    "wine": ("#882255", "#d9608f"),
    "olive": ("#8c8c22", "#c9c94f"),
    "brown": ("#7a4a21", "#c49a6c"),
    "magenta": ("#c020c8", "#e96df0"),
    "teal": ("#0f6f78", "#46c6d2"),
    "red": ("#d01c3a", "#ff6b7f"),
    "navy": ("#223a70", "#7f9fe8"),
    "lime": ("#5fa814", "#9be04f"),
    "violet": ("#8f55d6", "#c9a3ff"),
}
_DASHES = {
    "solid": (),
    "dashed": (6, 3),
    "dotted": (1.5, 2.5),
    "dash-dot": (7, 2.5, 1.5, 2.5),
    "long": (13, 3),
}
MARKERS = {
    "circle": ("o", "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"),
    "square": ("s", "M-3-3h6v6h-6z"),
    "triangle": ("^", "M0-4.5 4 2.5h-8z"),
    "diamond": ("d", "M0-5 3 0 0 5-3 0z"),
    "cross": ("P", "M-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z"),
    "star": ("*", "M0-5 1.2-1.6 4.8-1.5 1.9.6 2.9 4 0 2-2.9 4-1.9.6-4.8-1.5-1.2-1.6z"),
}
"""Plot's name for each marker, then matplotlib's, and its SVG path for the legend."""

_BUILT_IN = {
    "mwis": ("ink", "solid", "circle"),
    "random": ("grey", "dotted", "cross"),
    "greedy": ("orange", "solid", "square"),
    "mrc": ("pink", "dashed", "diamond"),
    "rl": ("vermilion", "solid", "triangle"),
    "smoothed": ("sky", "dashed", "square"),
    "guided": ("blue", "solid", "diamond"),
    "clique-cg": ("green", "solid", "star"),
    "gnn": ("indigo", "dash-dot", "triangle"),
    "q-table": ("olive", "dotted", "square"),
    "dqn": ("wine", "dash-dot", "circle"),
    "graph-q": ("teal", "dashed", "cross"),
    "ant-q": ("brown", "dotted", "star"),
    "exact": ("lime", "long", "circle"),
    "textbook": ("navy", "long", "square"),
    "mwu": ("red", "dash-dot", "diamond"),
    "backpressure": ("violet", "dashed", "circle"),
    "route-colour": ("magenta", "dotted", "triangle"),
    "rl:model=small": ("magenta", "dotted", "circle"),
    "rl:model=medium": ("red", "dashed", "triangle"),
    "rl:model=large": ("sky", "solid", "cross"),
}
_SPARE = [
    look
    for look in product(("magenta", "red", "teal", "orange", "olive", "brown"), _DASHES, MARKERS)
    if look[1:] not in {taken[1:] for taken in _BUILT_IN.values()}
]


@dataclass(frozen=True)
class Style:
    """How one solver is drawn throughout a report. `index` names it in a page."""

    index: int
    light: str
    dark: str
    dashes: tuple[float, ...]
    marker: str


def styles(labels: Iterable[str]) -> dict[str, Style]:
    """Built-in solvers always look the same. Another's look comes from its name, unless that one is taken."""
    labels = sorted(set(labels))
    looks = {label: _BUILT_IN[label] for label in labels if label in _BUILT_IN}
    for label in (label for label in labels if label not in _BUILT_IN):
        start = crc32(label.encode()) % len(_SPARE)
        colours, dashes, _ = zip(*looks.values(), strict=True) if looks else ((), (), ())
        lines = [look[1:] for look in looks.values()]
        choices = _SPARE[start:] + _SPARE[:start]
        looks[label] = min(
            choices, key=lambda own: (lines.count(own[1:]), colours.count(own[0]), dashes.count(own[1]))
        )
    return {
        label: Style(index, *_COLOURS[colour], _DASHES[line], marker)
        for index, (label, (colour, line, marker)) in enumerate(looks.items())
    }
