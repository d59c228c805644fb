"""What a reader wants of a report: which solvers and splits, under which names, against which baseline."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from suite.instances.errors import InputError, suggestion
from suite.reports.privacy import labels_without_folders

BASELINE = "mwis"
BASELINE_WITH_COLUMNS = "exact"
"""Exact pricing that uses the room for several sets per iteration, which `mwis` does not."""

Listed = str | Iterable[str]
# An = that follows a parameter's name belongs to the label, as in `rl:model=small=Small model`.
_RENAMING = re.compile(r"((?::\w+=|[^=])++)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Selection:
    """Solvers are given by the labels of their rows, before any is renamed. Empty means all."""

    solvers: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    baseline: str | None = None
    shortened: Mapping[str, str] = field(default_factory=dict)
    """The names of the solvers whose labels hold the user's folders, unless `names` has others."""

    def keeps(self, label: str, split: str) -> bool:
        """Whether the runs of this solver on this split are wanted."""
        return label in (self.solvers or [label]) and split in (self.splits or [split])

    def shown(self, label: str) -> str:
        """What the report calls a solver."""
        return self.names.get(label, self.shortened.get(label, label))

    def original(self, name: str) -> str:
        """The label of the solver that the report calls so."""
        return next((label for label in (*self.names, *self.shortened) if self.shown(label) == name), name)

    def baselines(self, columns: int) -> list[str]:
        """The labels of those that may be the baseline of a board, the first choice first."""
        if self.baseline:
            return [self.baseline]
        return [BASELINE_WITH_COLUMNS, BASELINE] if columns > 1 else [BASELINE]


EVERYTHING = Selection()


def select(
    labels: Collection[str],
    splits: Collection[str],
    *,
    solvers: Listed | None,
    split: Listed | None,
    rename: Mapping[str, str] | None,
    baseline: str | None,
) -> Selection:
    """What the options of `suite report` ask for, among the solvers and splits that have runs."""
    shortened = labels_without_folders(labels)
    by_row = {name: label for label, name in shortened.items()} | {label: label for label in labels}
    names = {by_row[_known("solver", row, by_row)]: name.strip() for row, name in (rename or {}).items()}
    by_name = {name: label for label, name in names.items()} | by_row
    chosen = [by_name[_known("solver", name, by_name)] for name in _items(solvers, by_name)]
    if baseline is not None:
        baseline = by_name[_known("baseline", baseline, by_name)]
        if chosen and baseline not in chosen:
            raise InputError(f"The baseline {baseline} is not among the chosen solvers; add it to --solvers.")
    versions = [own for name in _items(split, splits) for own in _versions(name, splits)]
    names = {label: name for label, name in names.items() if label in (chosen or labels)}
    selection = Selection(
        tuple(dict.fromkeys(chosen)), tuple(dict.fromkeys(versions)), names, baseline, shortened
    )
    _require_own_names(selection, selection.solvers or labels)
    return selection


def renamings(options: Iterable[str]) -> dict[str, str]:
    """The new name for each label, from options of the form `LABEL=NAME`."""
    names = {}
    for option in options:
        if not (found := _RENAMING.fullmatch(option)):
            raise InputError(f"--rename takes SOLVER=NAME, such as mine:kicks=5=Ours, not {option!r}.")
        names[found[1].strip()] = found[2]
    return names


def _items(listed: Listed | None, known: Collection[str]) -> list[str]:
    """The names between the commas. A known name may hold commas, if it is given by itself."""
    texts = [listed] if isinstance(listed, str) else listed or ()
    parts = [part for text in texts for part in ([text] if text in known else text.split(","))]
    return [part.strip() for part in parts if part.strip()]


def _known(kind: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        hint = suggestion(name, sorted(known))
        raise InputError(f"These results have no runs of the {kind} {name!r}. {hint}")
    return name


def _versions(name: str, splits: Collection[str]) -> list[str]:
    """A split's name without a version stands for all that have runs."""
    meanings = {own: {own, own.partition("@")[0]} for own in sorted(splits)}
    _known("split", name, {each for names in meanings.values() for each in names})
    return [own for own, names in meanings.items() if name in names]


def _require_own_names(selection: Selection, labels: Iterable[str]) -> None:
    taken: dict[str, str] = {}
    for label in sorted(labels):
        name = selection.shown(label)
        if not name:
            raise InputError(f"The new name of {label} is empty.")
        if name in taken:
            raise InputError(
                f"{taken[name]} and {label} would both be called {name!r}; give each its own name."
            )
        taken[name] = label
