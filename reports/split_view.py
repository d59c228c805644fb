"""What a report says of a split: its group, its name and the size of its networks."""

from collections.abc import Iterable
from dataclasses import dataclass

from suite.instances.errors import counted
from suite.instances.generation.manifest import Manifest, manifests
from suite.instances.generation.splits import GENERAL_SPLITS, HARD_SPLITS, PAPER_SPLITS, base_name, is_fresh
from suite.reports.boards import Board


@dataclass(frozen=True)
class Group:
    """Splits that are listed, and summed up, together."""

    title: str
    note: str = ""


_RELEASED = {
    Group("The paper's scenarios", "One channel, the protocol rule and 3 demands."): PAPER_SPLITS,
    Group("Channels and SINR", "Limits that are not pairwise: scarce radios, or summed interference."): (
        GENERAL_SPLITS
    ),
    Group("Hard networks", "So large that a run may well take its whole budget."): HARD_SPLITS,
}
_FRESH = Group("Fresh instances", "Drawn anew by the splits' recipes, so no solver could know them.")
_OWN = Group("Other networks")
_SWEEPS = Group("Sweeps", "Each figure pools a sweep's levels, which its charts set apart.")
GROUPS = (*_RELEASED, _FRESH, _OWN, _SWEEPS)


def group_of(board: Board) -> Group:
    """A stream is in the group of its split."""
    split = board.first.instance.split
    if board.first.instance.level:
        return _SWEEPS
    if is_fresh(split):
        return _FRESH
    is_generated = split != base_name(split)  # A user's folder may be called `office`, too.
    return next((g for g, names in _RELEASED.items() if is_generated and base_name(split) in names), _OWN)


def split_titles(splits: Iterable[str]) -> dict[str, str]:
    """Each split's name, without its version unless that tells it from another."""
    short = {split: split.partition("@")[0] if _manifest(split) else split for split in splits}
    names = list(short.values())
    return {split: name if names.count(name) == 1 else split for split, name in short.items()}


def nodes_of(board: Board) -> str:
    """Such as `200 nodes` or `15 to 400 nodes`; empty if nothing says."""
    return _span(_sizes(board)[0], "node")


def about_split(board: Board) -> str:
    """The networks in a sentence, and what the version means."""
    split, (nodes, demands) = board.first.instance.split, _sizes(board)
    if manifest := _manifest(split):
        summary, recipe = manifest.summary, manifest.entries[0].recipe
        if not recipe.gateways and "demands" not in summary:
            summary += f", {counted(recipe.demands, 'demand')}"
        if is_fresh(split):
            return f"{summary}. These instances were drawn anew by the recipe of {manifest.label}."
        return f"{summary}. This is version {manifest.version} of the split, written {split}."
    return f"Networks of {_span(nodes, 'node')}, with {_span(demands, 'demand')}." if nodes else ""


def _manifest(split: str) -> Manifest | None:
    """That of a released split, or of the one whose recipe a fresh draw follows."""
    if is_fresh(split):
        split = f"{base_name(split)}@{split.partition('@')[2].partition('.')[0]}"
    return next((manifest for manifest in manifests() if manifest.label == split), None)


def _sizes(board: Board) -> tuple[list[int], list[int]]:
    """The instances' nodes and demands. Runs of 0.1.0 have neither, but a manifest has the nodes."""
    infos = [run.record.instance for run in board.runs]
    nodes, demands = [i.nodes for i in infos if i.nodes], [i.demands for i in infos if i.demands]
    if manifest := _manifest(board.first.instance.split):
        nodes = [entry.recipe.nodes for entry in manifest.entries]
    return nodes, demands


def _span(counts: list[int], noun: str) -> str:
    if not counts:
        return ""
    most = counted(max(counts), noun)
    return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"
