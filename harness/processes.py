"""Fork servers: a prepared process hands out copies of itself, and clears up after each.

Copies take milliseconds and share nothing. A server whose owner goes away, even by `kill -9`, sees its
connection close and kills all that it started.
"""

import ctypes
import os
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any, NoReturn

import psutil

_SECONDS_TO_REPLY = 60.0
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Child:
    """A forked copy, in a session of its own."""

    pid: int
    channel: Connection
    output: int
    """The pipe that is its standard output and error."""


@dataclass(frozen=True)
class Exit:
    """How a child ended."""

    code: int
    """Its exit status, or minus the signal that ended it."""
    cpu_seconds: float
    """With that of the processes that it started."""


class Server:
    """The owner's end of a fork server. Its methods raise EOFError or OSError if the server is gone."""

    def __init__(self, control: Connection) -> None:
        self._control = control

    def fork(self, task: Callable[..., None]) -> Child:
        """Starts `task(channel, *context)` in a copy of the server."""
        ours, theirs = Pipe()
        output, their_output = os.pipe()
        try:
            self._control.send(pickle.dumps(task))
            for handle in (theirs.fileno(), their_output):
                send_handle(self._control, handle, None)
            return Child(self._reply(), ours, output)
        except BaseException:
            os.close(output)
            raise
        finally:
            theirs.close()
            os.close(their_output)

    def reap(self, child: Child) -> Exit:
        """Ends a child, if it has not ended, and every process that it started."""
        self._control.send(child.pid)
        return self._reply()

    def _reply(self) -> Any:
        if not self._control.poll(_SECONDS_TO_REPLY):
            raise EOFError("The fork server does not answer.")
        return self._control.recv()


def serve(control: Connection, *context: object) -> None:
    """Makes this process a fork server until its owner hangs up."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    adopt_orphans()
    spared = {child.pid for child in psutil.Process().children()}
    try:
        with suppress(EOFError, OSError):
            while True:
                request = control.recv()
                if isinstance(request, int):
                    spared.discard(request)
                    control.send(_reap(request, spared))
                else:
                    spared.add(pid := _fork(control, request, context))
                    control.send(pid)
    finally:
        for pid in spared:
            _kill(pid)
        _kill_strays(set())


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent ends then becomes our child, even if it left the session."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def how_it_ended(code: int) -> str:
    """An exit code in words, to follow "The process"."""
    if code >= 0:
        return f"exited with status {code}"
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    hint = "; the machine may have run out of memory" if -code == signal.SIGKILL else ""
    return f"was ended by {name} ({signal.strsignal(-code)}){hint}"


def run_and_exit(task: Callable[[], None]) -> NoReturn:
    """Runs the task of a forked process, which must never return into its parent's code."""
    code = 1
    try:
        task()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _fork(control: Connection, task: bytes, context: tuple[object, ...]) -> int:
    channel, output = recv_handle(control), recv_handle(control)

    def run_child() -> None:
        os.setsid()
        control.close()
        for stream in (1, 2):
            os.dup2(output, stream)
        os.close(output)
        os.set_inheritable(channel, False)
        pickle.loads(task)(Connection(channel), *context)

    pid = os.fork()
    if pid == 0:
        run_and_exit(run_child)
    os.close(channel)
    os.close(output)
    return pid


def _reap(pid: int, spared: set[int]) -> Exit:
    before = _cpu_of_children()
    _kill(pid)
    status = os.waitpid(pid, 0)[1]
    _kill_strays(spared)
    return Exit(os.waitstatus_to_exitcode(status), _cpu_of_children() - before)


def _kill(pid: int) -> None:
    family: list[int] = []
    if sys.platform != "linux":  # Orphans would go to init, out of reach.
        with suppress(psutil.Error):
            family = [child.pid for child in psutil.Process(pid).children(recursive=True)]
    for target in (pid, -pid, *family):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _kill_strays(spared: set[int]) -> None:
    """Kills every child of this process but the spared ones, with the orphans that it has adopted."""
    if not spared:
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:  # The usual case, which needs no walk through the process table.
            return
    while strays := {child.pid for child in psutil.Process().children()} - spared:
        for pid in strays:
            _kill(pid)
            os.waitpid(pid, 0)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
