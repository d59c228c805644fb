"""What `suite solve` and `suite convert` print of the network that they read."""

from collections.abc import Iterable

from suite.cli.network import say
lazy from suite.instances import Instance
lazy from suite.instances.wording import radio_lines, sizes


def describe(instance: Instance, notes: Iterable[str]) -> None:
    """Prints what was read."""
    say(f"{instance.name}: {sizes(instance)}")
    for line in (*radio_lines(instance), *notes):
        say(f"  {line}")
