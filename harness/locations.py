"""The file and line at which a solver failed."""

import re
import traceback
from collections.abc import Sequence
from pathlib import Path

from suite.solvers.plugins.files import is_installed

_Frame = tuple[str, int | None]
_DUMP = re.compile(r"^Fatal Python error: .*?^Current thread [^\n]*\n((?:  [^\n]*\n)+)", re.M | re.S)
_DUMPED_FRAME = re.compile(r'File "(.+)", line (\d+)')


def where_raised(error: BaseException) -> str:
    """Such as ` (mine.py, line 12)`, to follow the error's message. A SyntaxError's says so itself."""
    if isinstance(error, SyntaxError) and error.filename:
        return ""
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    outside = [(f, line) for f, line in frames if not f.f_globals.get("__name__", "").startswith("suite.")]
    return _where([(frame.f_code.co_filename, line) for frame, line in outside or frames])


def where_died(output: str) -> str:
    """The same from the stack that `faulthandler` prints on a fatal signal; empty if there is none."""
    dump = _DUMP.search(output)
    return _where([(file, int(line)) for file, line in _DUMPED_FRAME.findall(dump[1] if dump else "")])


def _where(innermost_first: Sequence[_Frame]) -> str:
    """The user's own line says more than one deep in a library that it called."""
    frames = [frame for frame in innermost_first if not frame[0].startswith("<frozen")]
    own = [frame for frame in frames if not (is_installed(frame[0]) or frame[0] == "<string>")]
    if not frames:
        return ""
    file, line = (own or frames)[0]
    return f" ({Path(file).name}, line {line})"
