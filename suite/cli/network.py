"""The options that describe a network, which `suite solve` and `suite convert` share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo
from typer.core import TyperCommand

from suite.instances.errors import counted, printable
from suite.instances.readers.options import NetworkOptions

if TYPE_CHECKING:
    from suite.instances import Instance

NetworkFile = Annotated[
    Path,
    Argument(
        metavar="FILE", help="A table of positions, GraphML, or instance, node-link or meshviewer JSON."
    ),
]


def _option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


def _options(
    demand: Annotated[
        list[str] | None,
        Option(metavar="A B", help="A demand from A to B; may be repeated.", parser=lambda given: given),
    ] = None,
    demands: Annotated[Path | None, _option("FILE", "A table of demands: source, target.")] = None,
    to_gateway: Annotated[str | None, _option("ID", "A demand from every node to this one.")] = None,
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
    links: Annotated[
        Path | None, _option("FILE", "A table of links: source, target, rate in Mbit/s.")
    ] = None,
    link_direction: Annotated[
        str | None, _option("one-way|both-ways", "What a row of --links means.")
    ] = None,
    drop_long_links: Annotated[
        bool, Option("--drop-long-links", help="Leave out links beyond reach.")
    ] = False,
    ignore_links: Annotated[bool, Option("--ignore-links", help="Link by range, not as listed.")] = False,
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
    }
    return NetworkOptions(
        demands=[(pair[0], pair[1]) for pair in demand or []],
        demands_file=demands,
        to_gateway=to_gateway,
        random_demands=random_demands,
        seed=seed,
        drop_unroutable=drop_unroutable,
        radio={name: value for name, value in radio.items() if value is not None},
        links_file=links,
        link_direction=link_direction,  # type: ignore[arg-type]
        ignore_links=ignore_links,
        drop_long_links=drop_long_links,
        coordinates=coordinates,  # type: ignore[arg-type]
        default_z=default_z,
    )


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


def describe(instance: "Instance", notes: Iterable[str]) -> None:
    """Prints what was read."""
    sizes = {"node": instance.nodes, "directed link": instance.links, "demand": instance.demands}
    say(f"{instance.name}: {', '.join(counted(len(items), noun) for noun, items in sizes.items())}")
    say(f"  The radios reach {instance.radio.reach:.6g} m and jam {instance.radio.jamming_radius:.6g} m.")
    for note in notes:
        say(f"  {note}")


def say(line: str) -> None:
    """Prints a line; control characters from a user's file are shown, not obeyed."""
    echo(printable(line))
