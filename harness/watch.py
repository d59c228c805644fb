"""Watches a solver's process from outside: its deadline, its memory and its output."""

import os
import select
from contextlib import suppress
from multiprocessing.connection import Connection
from time import perf_counter
from typing import Any

import psutil

from suite.harness.locations import where_died
from suite.harness.messages import Compiling, Ended, out_of_memory
from suite.harness.processes import Child, Exit, Server, how_it_ended

KEPT = 32 * 1024
"""Of a long output, this many bytes are kept from the start, and as many from the end."""
MOST_COMPILING = 900.0
_CHECK_EVERY = 0.25


class Died(Exception):
    """The process ended without sending a last message."""


class Watch:
    """Listens to one child.

    The `owner` sends nothing while it waits for an answer. If its connection is readable it has hung up, and
    this process exits.
    """

    def __init__(self, server: Server, child: Child, memory_limit: int, owner: Connection) -> None:
        self.server, self.child = server, child
        self._memory_limit, self._owner = memory_limit, owner
        self._head, self._tail, self._printed = b"", b"", 0
        self._compiling_since: float | None = None
        self._compiled = self._deadline = 0.0
        self._checks = 0
        self._next_check = perf_counter() + _CHECK_EVERY
        self._inherited = self._resident(child.pid)
        self._handles = select.poll()
        for handle in (child.channel.fileno(), child.output, owner.fileno()):
            self._handles.register(handle, select.POLLIN)
        os.set_blocking(child.output, False)

    def allow(self, seconds: float) -> None:
        """Sets the deadline. Time spent compiling postpones it."""
        self._deadline = perf_counter() + seconds

    @property
    def seconds_left(self) -> float:
        """Until the deadline."""
        return self._deadline - (self._compiling_since or perf_counter())

    def receive(self) -> Any:
        """The next message. Raises Ended if the run is over or past a limit, and Died if it dies."""
        while True:
            if perf_counter() >= self._next_check:
                self._check_limits()
            wait = _CHECK_EVERY if self._compiling_since else min(max(self.seconds_left, 0), _CHECK_EVERY)
            ready = dict(self._handles.poll(1000 * wait))
            if self._owner.fileno() in ready:
                raise SystemExit
            if self.child.output in ready and not self._read_output():
                self._handles.unregister(self.child.output)
            if self.child.channel.fileno() in ready:
                message = self._message()
                if not isinstance(message, Compiling):
                    return message
                self._note_compiling(message)
            elif self.seconds_left <= 0:
                raise Ended("time-limit")

    def end(self) -> Exit:
        """Kills the child and all that it started, and reads the last of their output."""
        try:
            return self.server.reap(self.child)
        finally:
            self.child.channel.close()
            self.close_output()

    def close_output(self) -> None:
        """Reads what the pipe holds, and closes it."""
        for _ in range(32):  # Bounded, in case something still writes.
            if not self._read_output():
                break
        os.close(self.child.output)

    @property
    def output(self) -> str:
        """What it printed."""
        missing = self._printed - len(self._head) - len(self._tail)
        gap = f"\n[... {missing:,} bytes left out ...]\n".encode() if missing else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def cause_of_death(self, code: int) -> Ended:
        """What to say of a child that Died with this exit code."""
        if out_of_memory(self.output[-4000:]):
            return Ended("memory-limit", "Native code could not allocate memory.")
        return Ended("crashed", f"Its process {how_it_ended(code)}{where_died(self.output)}.")

    def _message(self) -> Any:
        try:
            message = self.child.channel.recv()
        except EOFError, OSError:
            raise Died from None
        if isinstance(message, Ended):
            raise message
        return message

    def _note_compiling(self, message: Compiling) -> None:
        if self._compiling_since is not None:
            self._compiled += perf_counter() - self._compiling_since
            self._deadline += perf_counter() - self._compiling_since
        self._compiling_since = perf_counter() if message.busy else None

    def _check_limits(self) -> None:
        now = perf_counter()
        self._next_check = now + _CHECK_EVERY
        if self._compiled + now - (self._compiling_since or now) > MOST_COMPILING:
            raise Ended("time-limit", f"It spent over {MOST_COMPILING:.0f} s compiling.")
        try:
            process = psutil.Process(self.child.pid)
            # A process that it forked may hold the channel open after its death.
            if process.status() == psutil.STATUS_ZOMBIE and not self.child.channel.poll():
                raise Died
            self._checks += 1  # Finding its children takes a walk through all the machine's processes.
            family = [process, *(process.children(recursive=True) if self._checks % 4 == 0 else ())]
        except psutil.Error:
            return
        # The limit on allocations misses shared mappings and child processes, and macOS ignores it.
        grown = sum(max(self._resident(member.pid) - self._inherited, 0) for member in family)
        if grown > self._memory_limit:
            raise Ended("memory-limit", f"It used over {self._memory_limit / 2**30:g} GB.")

    def _read_output(self) -> bool:
        try:
            chunk = os.read(self.child.output, 65536)
        except BlockingIOError:
            return False
        room = KEPT - len(self._head)
        self._head, self._tail = self._head + chunk[:room], (self._tail + chunk[room:])[-KEPT:]
        self._printed += len(chunk)
        return bool(chunk)

    @staticmethod
    def _resident(pid: int) -> int:
        with suppress(psutil.Error):
            return psutil.Process(pid).memory_info().rss
        return 0
