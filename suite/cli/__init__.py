"""The `suite` command. Each command is a thin call into a Python function, imported when it runs."""

import sys

import typer

from suite.cli import check, convert, generate, new, report, reproduce, run, solve, train, verify
from suite.cli.list import list_
from suite.cli.network import NetworkCommand
from suite.instances.errors import InputError
from suite.solvers.interrupts import clean_interrupts

app = typer.Typer(
    help="linksched: the benchmark for link scheduling in multi-hop wireless networks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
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
    try:
        with clean_interrupts():
            app(prog_name="suite")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
