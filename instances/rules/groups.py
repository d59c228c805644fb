"""Conflicts between groups of links, from which those between single links follow.

Links that leave one node disturb the same receivers, so a rule takes far less room to state for groups.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Ints, Offsets
from suite.instances.ragged import Ragged


class Groups(NamedTuple):
    """Two links conflict if they are on one channel, and are in groups that are rivals."""

    of_link: Ragged
    rivals: Ragged
    """For each group, its rivals. The relation is symmetric, and a group may be its own rival."""
    channels: Ints
    """Each link's channel. A wired link is in no group."""

    def among(self, links: Ints) -> Groups:
        """The same rule for some of the links, which are numbered by their place in that list."""
        return Groups(self.of_link.taken(links), self.rivals, self.channels[links])

    def members(self) -> Ragged:
        """The links of each group on each channel. The row is `channel * number of groups + group`."""
        count, links = len(self.rivals.starts) - 1, self.of_link.owners()
        rows = self.channels[links].astype(np.int64) * count + self.of_link.members
        return Ragged.grouped(rows, links, count * (int(self.channels.max(initial=0)) + 1))

    def conflicts(self, most_pairs: int) -> Ragged | None:
        """Each link's conflicting links, or None if there are more than `most_pairs` pairs."""
        channels = self.channels.copy()  # If it were read-only, numba would compile the kernel again.
        arrays = *self.of_link, *self.rivals, *self.members(), channels, 2 * most_pairs
        # Counting first costs a second pass, and spares a second copy of the largest array there is.
        starts = _list_conflicts(*arrays, np.empty(0, np.int32))
        if starts[-1] > 2 * most_pairs:
            return None
        members = np.empty(starts[-1], np.int32)
        _list_conflicts(*arrays, members)
        return Ragged(starts, members)


@njit(cache=True)
def _list_conflicts(
    group_starts: Offsets,
    groups: Ints,
    rival_starts: Offsets,
    rivals: Ints,
    member_starts: Offsets,
    members: Ints,
    channels: Ints,
    most: int,
    out: Ints,
) -> Offsets:
    """Each link's offset among all conflicts, which are written to `out` unless it is empty.

    Counting stops past `most`, and only the last offset is meaningful then.
    """
    starts = np.zeros(len(channels) + 1, np.int64)
    seen = np.full(len(channels), -1, np.int32)
    count = 0
    for link in range(len(channels)):
        seen[link], first_row = link, channels[link] * (len(rival_starts) - 1)
        for group in groups[group_starts[link] : group_starts[link + 1]]:
            for k in range(rival_starts[group], rival_starts[group + 1]):
                row = first_row + rivals[k]
                for j in range(member_starts[row], member_starts[row + 1]):
                    other = members[j]
                    if seen[other] != link:
                        seen[other] = link
                        if len(out):
                            out[count] = other
                        count += 1
        starts[link + 1] = count
        if count > most:
            starts[-1] = count
            break
    return starts
