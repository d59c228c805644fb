"""The options that describe a network, which `suite solve` and `suite convert` share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo
from typer.core import TyperCommand

from suite.instances.errors import InputError, printable
from suite.instances.readers.options import NetworkOptions

NetworkFile = Annotated[
    Path,
    Argument(
        metavar="FILE",
        help="A table of nodes or of links (text or .xlsx), GraphML, GeoJSON, NetJSON, a mesh map, "
        "node-link JSON or an instance.",
    ),
]


def _option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


# `suite generate` takes these as well.
Interference = Annotated[
    str | None, _option("protocol|hops|sinr", "Which links disturb each other.  [default: protocol]")
]
InterferenceHops = Annotated[
    int | None, _option("K", "Under the rule hops, how many links away a sender jams.  [default: 1]")
]
Acks = Annotated[
    bool | None,
    Option("--acks/--no-acks", help="Both ends of a link send and listen, as in Wi-Fi.", show_default=False),
]
Channels = Annotated[
    str | None, _option("N", "How many channels there are, or their labels, as in 1,6,11.  [default: 1]")
]
Radios = Annotated[int | None, _option("N", "How many channels a node uses at once.  [default: 1]")]
Rates = Annotated[
    str | None, _option("NAME_OR_FILE", "Rates by SINR: 802.11a, 802.15.4, or a table (sinr_db, mbps).")
]


def _options(
    demand: Annotated[
        list[str] | None,
        Option(metavar="A B", help="A demand from A to B; may be repeated.", parser=lambda given: given),
    ] = None,
    demands: Annotated[
        list[Path] | None, _option("FILE", "A table (source, target, load) or a matrix; may be repeated.")
    ] = None,
    to_gateway: Annotated[
        list[str] | None,
        _option("ID", "Every other node sends to any gateway; may be repeated. `marked` is the file's own."),
    ] = None,
    from_gateway: Annotated[
        list[str] | None, _option("ID", "Every other node receives from any gateway; may be repeated.")
    ] = None,
    random_demands: Annotated[int, _option("N", "This many demands among pairs that can be routed.")] = 0,
    seed: Annotated[int, _option("N", "The seed of the random demands.  [default: 0]")] = 0,
    drop_unroutable: Annotated[
        bool, Option("--drop-unroutable", help="Leave out demands with no route.")
    ] = False,
    power: Annotated[float | None, _option("MW", "Transmit power.  [default: 1]")] = None,
    comm_range: Annotated[float | None, _option("M", "The longest link at 1 mW.  [default: 30]")] = None,
    interference_range: Annotated[
        float | None, _option("M", "How far a transmitter jams at 1 mW.  [default: 5/3 of --comm-range]")
    ] = None,
    bandwidth: Annotated[float | None, _option("MHZ", "Channel width.  [default: 20]")] = None,
    path_loss_exponent: Annotated[float | None, _option("F", "How fast signals fade.  [default: 3]")] = None,
    edge_snr: Annotated[
        float | None, _option("DB", "The SNR at the end of the range.  [default: 10]")
    ] = None,
    interference: Interference = None,
    interference_hops: InterferenceHops = None,
    acks: Acks = None,
    channels: Channels = None,
    radios: Radios = None,
    rates: Rates = None,
    rate: Annotated[
        str | None, _option("MBPS", "The rate of radio links that state none, or `model` for the radio's.")
    ] = None,
    wired_rate: Annotated[float | None, _option("MBPS", "The rate of wired links that state none.")] = None,
    conflicts: Annotated[
        list[Path] | None, _option("FILE", "A table of pairs of links that conflict; may be repeated.")
    ] = None,
    links: Annotated[
        list[Path] | None, _option("FILE", "A table of links (source, target, rate); may be repeated.")
    ] = None,
    link_direction: Annotated[
        str | None, _option("one-way|both-ways", "What a listed link stands for.")
    ] = None,
    drop_long_links: Annotated[
        bool, Option("--drop-long-links", help="Leave out links beyond reach.")
    ] = False,
    ignore_links: Annotated[bool, Option("--ignore-links", help="Link by range, not as listed.")] = False,
    ignore_wired: Annotated[bool, Option("--ignore-wired", help="Leave out cables and tunnels.")] = False,
    ignore_column: Annotated[
        list[str] | None, _option("NAME", "Do not read this column or attribute; may be repeated.")
    ] = None,
    coordinates: Annotated[str | None, _option("metres|degrees", "What x and y are, if unclear.")] = None,
    default_z: Annotated[float | None, _option("M", "The height of nodes that have none.")] = None,
) -> NetworkOptions:
    radio = {
        "power_mw": power,
        "comm_range_m": comm_range,
        "interference_range_m": interference_range,
        "bandwidth_mhz": bandwidth,
        "path_loss_exponent": path_loss_exponent,
        "edge_snr_db": edge_snr,
        "interference": interference,
        "interference_hops": interference_hops,
        "acks": acks,
        "channels": None if channels is None else parse_channels(channels),
        "radios": radios,
        "rates": rates,
    }
    return NetworkOptions(
        demands=[(pair[0], pair[1]) for pair in demand or []],
        demands_file=demands,
        to_gateway=to_gateway or None,
        from_gateway=from_gateway or None,
        random_demands=random_demands,
        seed=seed,
        drop_unroutable=drop_unroutable,
        radio={name: value for name, value in radio.items() if value is not None},
        links_file=links,
        link_direction=link_direction,  # type: ignore[arg-type]
        rate=_rate(rate),
        wired_rate=wired_rate,
        conflicts_file=conflicts,
        ignore_links=ignore_links,
        ignore_wired=ignore_wired,
        ignore_columns=ignore_column or (),
        drop_long_links=drop_long_links,
        coordinates=coordinates,  # type: ignore[arg-type]
        default_z=default_z,
    )


def parse_channels(given: str) -> int | list[str | int]:
    """A count, or labels with commas between them."""
    labels = [int(part) if part.isdecimal() else part for part in map(str.strip, given.split(","))]
    if len(labels) == 1 and isinstance(labels[0], int):
        return labels[0]
    if len(labels) == 1 or "" in labels:
        raise InputError(f"--channels is a count, such as 3, or labels, such as 1,6,11; not {given!r}.")
    return labels


def _rate(given: str | None) -> Any:
    """A number if the text is one. `NetworkOptions` refuses any other word than `model`."""
    try:
        return None if given is None else float(given)
    except ValueError:
        return given


class NetworkCommand(TyperCommand):
    """A command whose `--demand` takes two values each time, which typer's annotations cannot say."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        next(option for option in self.params if option.name == "demand").nargs = 2


def with_network_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the shared options, which reach it as its first parameter."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(_options).parameters

    @functools.wraps(command)
    def run(**values: Any) -> None:
        options = _options(**{name: values.pop(name) for name in shared})
        command(options, **values)

    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run


def say(line: str) -> None:
    """Prints a line; control characters from a user's file are shown, not obeyed."""
    echo(printable(line))
