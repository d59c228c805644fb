"""The `suite` command. Each command is a thin call into a Python function, imported when it runs."""

import errno
import gc
import sys
import warnings
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer

from suite.caches import kernel_cache
from suite.cli import check, convert, generate, new, report, reproduce, run, solve, train, verify
from suite.cli.guards import Commands, escape_what_cannot_be_printed, termination_as_interrupt
from suite.cli.list import list_
from suite.cli.network import NetworkCommand
from suite.instances.errors import InputError, InputWarning
from suite.solvers.interrupts import clean_interrupts

_RARE_FULL_COLLECTIONS = 2000, 10, 100
"""The garbage collector's thresholds. A full collection takes 0.1 s once the libraries are imported."""
_usual_warning_text = warnings.formatwarning

app = typer.Typer(
    cls=Commands,
    help="linksched: the benchmark for link scheduling in multi-hop wireless networks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"linksched {version('linksched')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(run.run)
app.command("list")(list_)
app.command()(new.new)
app.command()(check.check)
app.command()(train.train)
app.command(cls=NetworkCommand)(solve.solve)
app.command(cls=NetworkCommand)(convert.convert)
app.command()(verify.verify)
app.command()(report.report)
app.command()(reproduce.reproduce)
app.command()(generate.generate)
app.command()(report.publish)


def main() -> None:
    """Runs the command line; bad input gives one message and exit status 2."""
    gc.set_threshold(*_RARE_FULL_COLLECTIONS)
    escape_what_cannot_be_printed()
    warnings.formatwarning = _warning_text  # type: ignore[assignment]
    try:
        with termination_as_interrupt(), clean_interrupts():
            app(prog_name="suite")
    except (InputError, OSError) as error:
        print(f"Error: {_explained(error)}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Else Python would search the libraries' objects several more times as it exits.


def _warning_text(message: Warning | str, category: type[Warning], *place: Any) -> str:
    """A warning about the user's input needs no line of our source."""
    if issubclass(category, InputWarning):
        return f"Warning: {message}\n"
    return _usual_warning_text(message, category, *place)


def _explained(error: InputError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        # Our own files are always named, which leaves the writes that libraries make.
        return f"{error.strerror}, for standard output or for the compiled code in {kernel_cache()}."
    return str(error)
