"""`suite generate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from suite.cli.network import Acks, Channels, Interference, InterferenceHops, Radios, Rates, parse_channels
from suite.instances.errors import InputError, counted
lazy from suite.export import export_family, export_split


def generate(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    split: Annotated[str | None, Option(metavar="NAME", help="A split, sweep or stream.")] = None,
    family: Annotated[str | None, Option(metavar="NAME", help="random, grid or office.")] = None,
    nodes: Annotated[int | None, Option(help="Nodes per network.  [default: 50; office: 23]")] = None,
    demands: Annotated[int | None, Option(help="Demands per network.  [default: 3]")] = None,
    power: Annotated[float | None, Option(help="Transmit power in mW.  [default: 1]")] = None,
    degree: Annotated[
        float | None, Option(metavar="F", help="Mean neighbours of a random node at 1 mW.  [default: 7]")
    ] = None,
    gateways: Annotated[
        int | None, Option(min=1, help="In place of --demands: all other nodes send to any of so many.")
    ] = None,
    equal_loads: Annotated[
        bool | None, Option("--equal-loads", help="Every node sends as much to the gateways.")
    ] = None,
    interference: Interference = None,
    interference_hops: InterferenceHops = None,
    acks: Acks = None,
    channels: Channels = None,
    radios: Radios = None,
    rates: Rates = None,
    seed: Annotated[int | None, Option(help="The first network's seed.  [default: 0]")] = None,
    count: Annotated[int | None, Option(min=1, help="How many.  [default: 1, or a whole split]")] = None,
) -> None:
    """Write the instance files of a split, or of new networks of a family."""
    given = {
        "nodes": nodes,
        "demands": demands,
        "power_mw": power,
        "degree": degree,
        "gateways": gateways,
        "equal_loads": equal_loads,
        "interference": interference,
        "interference_hops": interference_hops,
        "acks": acks,
        "channels": None if channels is None else parse_channels(channels),
        "radios": radios,
        "rates": rates,
        "seed": seed,
    }
    settings: dict = {key: value for key, value in given.items() if value is not None}
    if gateways and demands is not None:
        raise InputError("With --gateways every other node has a demand; leave --demands out.")
    if family and not split:
        paths = export_family(family, out, count=count or 1, **settings)
    elif split and not family and not settings:
        paths = export_split(split, out, count)
    else:
        raise InputError("Give either --split, or --family with any settings, such as --nodes and --seed.")
    print(f"Wrote {counted(len(paths), 'instance file')} to {out}")
