"""Shows on standard error how far a benchmark has come, and how long it may yet take."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from suite.harness.jobs import Job

_LINE_EVERY = 15.0
"""Seconds between lines where there is no terminal to redraw."""


class Forecast:
    """The time left. Solvers differ a hundredfold, so each one's runs are costed at its own mean."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._left = Counter(map(_kind, jobs))
        self._done: Counter[tuple[str, str]] = Counter()
        self._seconds: dict[tuple[str, str], float] = {}

    def note(self, job: Job, seconds: float | None) -> None:
        """A run has ended after so many seconds, or was not made after all."""
        kind = _kind(job)
        self._left[kind] -= 1
        if seconds is not None:
            self._done[kind] += 1
            self._seconds[kind] = self._seconds.get(kind, 0.0) + seconds

    def seconds_left(self, at_once: float) -> float | None:
        """With so many runs going on at once; None until a run has ended."""
        if not self._done:
            return None
        usual = sum(self._seconds.values()) / self._done.total()
        means = {kind: seconds / self._done[kind] for kind, seconds in self._seconds.items()}
        return sum(count * means.get(kind, usual) for kind, count in self._left.items()) / at_once


class Display:
    """A progress bar on a terminal, and a line now and then elsewhere. Warnings show even when quiet."""

    def __init__(self, quiet: bool) -> None:
        self._console, self._quiet = Console(stderr=True, highlight=False), quiet
        self._live = self._console.is_terminal and not quiet
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._live,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("", total=None)
        self._next_line = self._began = self._busy = 0.0
        self._forecast, self._total, self._done = Forecast(()), 0, 0

    def __enter__(self) -> Display:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *details: object) -> None:
        if self._live:
            self._bar.stop()

    def warn(self, text: str) -> None:
        """Says something that stays on the screen."""
        self._console.print(Text(text), soft_wrap=True)

    def say(self, text: str) -> None:
        """As `warn`, unless quiet."""
        if not self._quiet:
            self.warn(text)

    def doing(self, text: str) -> None:
        """Says what is going on now."""
        self._bar.update(self._task, description=text)
        if not self._live and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _LINE_EVERY
            self.say(text)

    def begin(self, jobs: Sequence[Job], text: str) -> None:
        """The runs are about to start."""
        self._forecast, self._total, self._began = Forecast(jobs), len(jobs), time.monotonic()
        self._next_line = 0.0
        self.doing(text)
        self._next_line = 0.0

    def advance(self, job: Job, seconds: float | None, workers: int | None) -> None:
        """One more run has ended. On a cluster the number of workers is judged from the pace."""
        self._forecast.note(job, seconds)
        self._done, self._busy = self._done + 1, self._busy + (seconds or 0.0)
        left = self._forecast.seconds_left(workers or self._busy / (time.monotonic() - self._began) or 1)
        estimate = "" if left is None else f", about {timedelta(seconds=round(left))} left"
        self._bar.update(self._task, total=self._total, completed=self._done)
        self.doing(f"{self._done:,} of {self._total:,} runs{estimate}")


def _kind(job: Job) -> tuple[str, str]:
    return job.entrant.info.label, f"{job.about.split} {job.about.level}"
