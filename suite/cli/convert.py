"""`suite convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from suite.cli.network import NetworkFile, say, with_network_options
from suite.cli.summary import describe
from suite.instances.readers.options import NetworkOptions
lazy import suite


@with_network_options
def convert(
    options: NetworkOptions,
    file: NetworkFile,
    out: Annotated[
        Path | None, Option(metavar="INSTANCE.json", help="Where to write.  [default: NAME.instance.json]")
    ] = None,
) -> None:
    """Write your own network as an instance file, for `run --instances` and `verify`."""
    out = out or Path(f"{file.stem}.instance.json")
    imported = suite.convert(file, out, options)
    describe(imported.instance, imported.notes)
    say(f"Wrote {out}")
