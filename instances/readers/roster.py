"""Finds the node that an id in a table or on the command line means."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from suite.instances.description import NodeId
from suite.instances.errors import InputError

MARKED = "marked"
"""In place of an id: any of the gateways that the file marks."""


class Roster:
    """Every node of a file, including those that are left out. 7 and "7" are one id."""

    def __init__(self, nodes: Sequence[NodeId]) -> None:
        self._named = {str(node): node for node in nodes}
        self.absent: dict[NodeId, str] = {}
        """For each node that is left out, why, as in `which has no position`."""

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in self._named}

    def __contains__(self, given: object) -> bool:
        return str(given) in self._named

    def get(self, given: object) -> NodeId | None:
        """The node of this id, if there is one."""
        return self._named.get(str(given))

    def resembles(self, given: str) -> bool:
        """Whether an id is a node's, but for its case."""
        return given.casefold() in self._folded

    def knows_end(self, given: object) -> bool:
        """Whether an id can be the end of a demand."""
        return given in self or given == MARKED

    def stranger(self, subject: str, given: object) -> InputError:
        """The error for an id that is no node's."""
        close = get_close_matches(str(given).casefold(), self._folded, n=1)
        hint = (
            f"Did you mean {self._folded[close[0]]!r}?"
            if close
            else f"Ids look like {next(iter(self._named))!r}."
        )
        return InputError(f"{subject} names {given!r:.60}, which is not a node. {hint}")
