"""What `suite solve` and `suite convert` print of the network that they read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from suite.cli.network import say
from suite.instances.errors import counted

if TYPE_CHECKING:
    from suite.instances import Instance


def describe(instance: "Instance", notes: Iterable[str]) -> None:
    """Prints what was read."""
    say(f"{instance.name}: {_sizes(instance)}")
    for line in (*_rule(instance), *_conflicts(instance), *_channels(instance), *notes):
        say(f"  {line}")


def _sizes(instance: "Instance") -> str:
    """A link that is not fixed to a channel counts once, however many channels and rates it can use."""
    import numpy as np

    wired = int(instance.wired.sum())
    edges = instance.edges
    fixed = edges.ends[(edges.channels >= 0) & (edges.capacities != 0)]
    on_further_channels = len(fixed) - len(np.unique(fixed, axis=0))
    radio_pairs = len(np.unique(instance.pairs[~instance.wired]))
    links = counted(radio_pairs + on_further_channels + wired, "directed link")
    if wired:
        links += f" ({wired:,} wired)"
    return f"{counted(len(instance.nodes), 'node')}, {links}, {counted(len(instance.demands), 'demand')}"


def _rule(instance: "Instance") -> list[str]:
    radio = instance.radio
    reach, hops = f"The radios reach {radio.reach:.6g} m", counted(radio.interference_hops, "hop")
    if radio.interference == "sinr":
        return [f"{reach}.", "Interference: sinr, so the signals of all other senders add to a link's noise."]
    if radio.interference == "protocol":
        lines, within = [f"{reach} and jam {radio.jamming_radius:.6g} m."], f"{radio.jamming_radius:.6g} m"
    else:
        is_listed = not instance.edges.wired.all()
        lines, within = [] if is_listed else [f"{reach}."], hops
    if radio.acks:
        rule = f"{radio.interference} with acks, as in Wi-Fi, so no two links have ends within {within}."
    else:
        rule = (
            f"{radio.interference}, so no sender is within {within} of another link's receiver; "
            "--acks is the one for Wi-Fi."
        )
    return [*lines, f"Interference: {rule}"]


def _conflicts(instance: "Instance") -> list[str]:
    count = len(instance.listed_conflicts)
    return [f"Also in conflict, as listed: {counted(count, 'pair')} of links."] if count else []


def _channels(instance: "Instance") -> list[str]:
    count, fewest, most = len(instance.radio.channel_labels), instance.radios.min(), instance.radios.max()
    if count == 1:
        return [] if most == 1 else ["There is 1 channel, so a second radio adds nothing (see --channels)."]
    radios = counted(int(most), "radio") if fewest == most else f"{fewest} to {most} radios"
    return [f"There are {count} channels, which do not disturb each other, and a node has {radios}."]
