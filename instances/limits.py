"""How large a network may be. Each limit is checked before the memory that it guards is taken."""

from pathlib import Path

from suite.instances.errors import InputError

MOST_BYTES = 100_000_000
MOST_NODES = 50_000
MOST_LINKS = 500_000
MOST_CHANNELS = 256
MOST_SINR_NODES = 3_000
"""Under SINR every node hears every other, which takes a table with a number for each pair."""
MOST_DEMANDS = 100_000
MOST_FLOWS = 30_000_000
"""Commodities times links: the master has a place for each."""
MOST_LISTED_CONFLICTS = 2_000_000
MOST_CONFLICTS = 75_000_000
"""Pairs of conflicting links that are held as a list, at 8 bytes each. More are held as bits."""
MOST_CONFLICT_BITS = 4_000_000_000
"""Links times groups of links, which are two for each node and channel."""
MOST_NEIGHBOURS = 5_000_000
"""Ordered pairs of nodes within the jamming radius."""


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuses a network that has more than `limit` of `what`."""
    if count > limit:
        raise InputError(f"The network has {count:,} {what}, and the limit is {limit:,}; {remedy}.")


def require_few_demands(count: int) -> None:
    """Refuses more demands than the limit."""
    require_at_most(count, MOST_DEMANDS, "demands", "choose fewer")


def require_small_file(path: Path) -> None:
    """Refuses a file too large to hold a network within the limits."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The file is over the limit of {MOST_BYTES // 10**6} MB; export a part of it.")
