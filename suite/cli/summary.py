"""What `suite solve` and `suite convert` print of the network that they read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from suite.cli.network import say

if TYPE_CHECKING:
    from suite.instances import Instance


def describe(instance: "Instance", notes: Iterable[str]) -> None:
    """Prints what was read."""
    from suite.instances.wording import radio_lines, sizes

    say(f"{instance.name}: {sizes(instance)}")
    for line in (*radio_lines(instance), *notes):
        say(f"  {line}")
