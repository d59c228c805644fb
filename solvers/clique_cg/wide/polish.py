"""A timetable whose penalty parameter is raised steeply, so that the shortages end everywhere at once.

A wide schedule is only as good as its worst place, since that decides how much time the colouring has to add.
"""

import numpy as np

from suite.solvers.clique_cg.timetable import Start, Timetable
from suite.solvers.toolkit.channels import Channels

_AFTER_SLOTS, _ALONE = (0.5, 60.0, 1.0), (0.015, 15.0, 1.5)
"""The first and last penalty parameters, over the timetable's largest, and the power that delays the rise."""
_KICKS_ALONE = 15


class Polish(Timetable):
    """It finishes what equal slots have begun. If it works `alone`, it starts lower and searches more."""

    def __init__(self, channels: Channels, start: Start, rng: np.random.Generator, alone: bool) -> None:
        super().__init__(channels, start, rng)
        self._course = _ALONE if alone else _AFTER_SLOTS
        if alone:
            self._kicks = _KICKS_ALONE

    def tighten(self, progress: float) -> None:
        """One round, at this share of the way from the first to the last."""
        first, last, power = self._course
        self._penalty = self._most_penalty * first * (last / first) ** (progress**power)
        self.improve(all_priced=False)

    def start(self) -> Start:
        """Where another timetable can go on."""
        return Start(self._unit, self.routing, self.prices(), (self._sets, self._durations))
