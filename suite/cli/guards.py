"""What holds for every command: no option is silently dropped, and a signal or an odd id loses nothing."""

import io
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer.core import TyperGroup, TyperOption

from suite.instances.errors import InputError


class Commands(TyperGroup):
    """Refuses an option that takes one value and is given twice, of which the parser would keep the last."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        if command is not None:
            # Other mistakes are left for the real parse to report.
            trial = command.context_class(command, parent=ctx, resilient_parsing=True)
            _, _, given = command.make_parser(trial).parse_args(list(arguments))
            for option, count in Counter(given).items():
                if count > 1 and isinstance(option, TyperOption) and not _may_repeat(option):
                    spelled = " or ".join([*option.opts, *option.secondary_opts])
                    raise InputError(f"{spelled} is given {count} times, but takes one value; give it once.")
        return name, command, arguments


def _may_repeat(option: TyperOption) -> bool:
    """Repeats add up in a list, and cannot contradict each other in a flag that has no --no- form."""
    return option.multiple or (option.is_flag and not option.secondary_opts)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Within it, SIGTERM (from a batch system) and SIGHUP (from a closed terminal) act as Ctrl-C does.

    Only the first one counts: they often come in pairs, and the second would cut short the saving.
    """
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    # A signal that is ignored, as under nohup, stays so.
    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def escape_what_cannot_be_printed() -> None:
    """Characters that the terminal's encoding lacks are printed as escapes, as they are on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
