"""A network and its answer in words, as the terminal and the pages both give them."""

from collections.abc import Iterable

import numpy as np

from suite.instances.errors import counted
from suite.instances.instance import Instance
from suite.instances.solution import TOLERANCE
lazy from suite.instances.readers.demand_tables import LOADS_NOTE


def sizes(instance: Instance) -> str:
    """A link that is not fixed to a channel counts once, however many channels and rates it can use."""
    wired = int(instance.wired.sum())
    edges = instance.edges
    fixed = edges.ends[(edges.channels >= 0) & (edges.capacities != 0)]
    on_further_channels = len(fixed) - len(np.unique(fixed, axis=0))
    radio_pairs = len(np.unique(instance.pairs[~instance.wired]))
    links = counted(radio_pairs + on_further_channels + wired, "directed link")
    if wired:
        links += f" ({wired:,} wired)"
    return f"{counted(len(instance.nodes), 'node')}, {links}, {counted(len(instance.demands), 'demand')}"


def radio_lines(instance: Instance) -> list[str]:
    """The ranges, the interference rule and the channels, each in a sentence."""
    rule = interference_rule(instance)
    if instance.radio.interference != "sinr" and not instance.radio.acks:
        rule += "; --acks is the one for Wi-Fi"
    return [*_ranges(instance), f"Interference: {rule}.", *_conflicts(instance), *_channels(instance)]


def interference_rule(instance: Instance) -> str:
    """The rule's name, and what it means with this network's settings."""
    radio = instance.radio
    if radio.interference == "sinr":
        return "sinr, so the signals of all other senders add to a link's noise"
    hops = counted(radio.interference_hops, "hop")
    within = hops if radio.interference == "hops" else f"{radio.jamming_radius:.6g} m"
    if radio.acks:
        return f"{radio.interference} with acks, as in Wi-Fi, so no two links have ends within {within}"
    return f"{radio.interference}, so no sender is within {within} of another link's receiver"


def weights_are_loads(notes: Iterable[str]) -> bool:
    """Whether the notes on reading a network say that its demands' weights are offered loads."""
    return any(note.startswith(LOADS_NOTE) for note in notes)


def whether_loads_fit(times: float, bound: float | None, are_loads: bool) -> str:
    """Only a schedule shows that they do, and only a bound that they do not."""
    loads = "The loads" if are_loads else "As loads, the weights"
    if times >= 1 - TOLERANCE:
        return f"{loads} fit {times:.4g} times over: they need {100 / times:.3g}% of the time"
    carried = f"{100 * times:.6g}%" if times > 0.999 else f"{100 * times:.3g}%"
    if bound is not None and bound < 1 - TOLERANCE:
        return f"{loads} do not fit: {carried} of each is carried"
    advice = "lower --gap or raise --time-limit"
    return f"{loads} may or may not fit: {carried} of each is carried so far; {advice}"


def _ranges(instance: Instance) -> list[str]:
    radio = instance.radio
    reach = f"The radios reach {radio.reach:.6g} m"
    if radio.interference == "protocol":
        return [f"{reach} and jam {radio.jamming_radius:.6g} m."]
    is_listed = not instance.edges.wired.all()
    return [] if radio.interference == "hops" and is_listed else [f"{reach}."]


def _conflicts(instance: Instance) -> list[str]:
    count = len(instance.listed_conflicts)
    return [f"Also in conflict, as listed: {counted(count, 'pair')} of links."] if count else []


def _channels(instance: Instance) -> list[str]:
    count, fewest, most = len(instance.radio.channel_labels), instance.radios.min(), instance.radios.max()
    if count == 1:
        return [] if most == 1 else ["There is 1 channel, so a second radio adds nothing (see --channels)."]
    radios = counted(int(most), "radio") if fewest == most else f"{fewest} to {most} radios"
    return [f"There are {count} channels, which do not disturb each other, and a node has {radios}."]


def gap_in_words(gap: float | None) -> str:
    """A gap as a percentage. One from an early bound can be in the thousands, which says nothing."""
    if gap is None or gap == float("inf"):
        return "not yet proven"
    if gap > 1:
        return "over 100%"
    return f"{gap:.2%}" if gap >= 0.001 else f"{100 * round(gap, 8):.2g}%"
