"""The protocol, applied to one run: what counts, when it ends, and with which status."""

import math

import numpy as np

from suite.harness.messages import Claim, Ended, Point
from suite.harness.protocol import CHECKPOINT, CLOSE, Protocol
from suite.harness.record import Status, Trace
from suite.instances import TOLERANCE, Instance, InvalidSolution, Reference, Solution
from suite.instances.set_verifier import valid_sets
from suite.instances.verifier import check_claims, delivered
from suite.solvers.base import MOST_REPEATS
from suite.solvers.plugins.builtin import Track

_DIGITS = 6
"""Times are kept to the microsecond. More digits are noise, and would double the size of a record."""


class Referee:
    """Verifies each point, keeps the trace, and raises Ended when the run is over."""

    def __init__(
        self,
        instance: Instance,
        reference: Reference,
        protocol: Protocol,
        track: Track,
        confirmed: bool = True,
    ) -> None:
        """A reference that is not `confirmed` may be out of reach, so it is no evidence against a bound."""
        self._confirmed = confirmed
        self.trace = Trace()
        self.exact_calls = 0
        self._instance, self._reference, self._protocol, self._track = instance, reference, protocol, track
        self._best: Claim | None = None
        self._valid_sets: set[bytes] = set()
        self._objective, self._bound = -math.inf, math.inf

    def judge(self, point: Point) -> None:
        """Takes the next iteration or report."""
        if point.seconds > self._protocol.time_limit:
            raise Ended("time-limit")
        self.exact_calls = point.exact_calls
        try:
            improved = self._accept(point)
        except InvalidSolution as error:
            raise Ended("invalid", str(error), point.seconds) from None
        if improved or self._track == "pricing":
            self.trace.seconds.append(min(round(point.seconds, _DIGITS), self._protocol.time_limit))
            self.trace.objective.append(self._objective)
            self.trace.bound.append(self._claimed_bound)
        if self._track == "pricing":
            self.trace.master_seconds.append(round(point.master_seconds, _DIGITS))
            self.trace.pricing_seconds.append(round(point.pricing_seconds, _DIGITS))
            self.trace.sets_added.append(point.sets_added)
        if status := self._ending_due(point):
            raise Ended(status, seconds=point.seconds)

    def status(self, ending: Ended) -> Status:
        """A run that met its target has reached it, whichever limit then ended it. A fault stays one."""
        limited = ending.status in ("stalled", "iteration-limit", "time-limit")
        return "reached" if limited and self._has_share(self._protocol.target) else ending.status

    @property
    def solution(self) -> Solution | None:
        """The best verified solution."""
        return self._best.solution(self._claimed_bound) if self._best else None

    @property
    def flags(self) -> list[str]:
        """How the best solution stands to the reference and its bound."""
        if self._objective > self._reference.upper_bound * (1 + TOLERANCE):
            return ["above-bound"]
        return ["new-best"] if self._objective > self._reference.objective * (1 + TOLERANCE) else []

    @property
    def _claimed_bound(self) -> float | None:
        return self._bound if self._bound < math.inf else None

    def _accept(self, point: Point) -> bool:
        objective = self._verified(point.claim) if point.claim else self._objective
        bound = min(self._bound, math.inf if point.bound is None else point.bound)
        feasible = {
            "the reference": self._reference.objective if self._confirmed else -math.inf,
            "its own best": max(objective, self._objective),
        }
        for name, known in feasible.items():
            if bound < known * (1 - TOLERANCE):
                raise InvalidSolution(
                    f"The claimed upper bound {bound:.9g} is below {name}, {known:.9g}, which is feasible."
                )
        improved = objective > self._objective or bound < self._bound
        self._bound = bound
        if objective > self._objective:
            self._best, self._objective = point.claim, objective
        return improved

    def _verified(self, claim: Claim) -> float:
        """As `verify`. A set that is byte for byte one of the last claim's has passed already."""
        fresh = [np.frombuffer(links, np.int32) for links in claim.sets if links not in self._valid_sets]
        valid_sets(self._instance, fresh)
        self._valid_sets = set(claim.sets)
        objective = delivered(self._instance, *claim.unpacked())
        check_claims(objective, claim.objective)
        return objective

    def _ending_due(self, point: Point) -> Status | None:
        reached = self._has_share(self._protocol.target)
        if self._track == "open":
            return "reached" if reached and self._has_share(CLOSE) else None
        iteration = len(self.trace.seconds) - 1
        if reached and iteration >= CHECKPOINT:
            return "reached"
        if point.repeats >= MOST_REPEATS:
            return "stalled"
        return "iteration-limit" if iteration >= self._protocol.max_iterations else None

    def _has_share(self, share: float) -> bool:
        return self._objective >= share * self._reference.objective * (1 - TOLERANCE)
