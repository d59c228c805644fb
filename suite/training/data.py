"""The instances that a training learns from, and those that choose its best round."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from suite.cases import Given, gather
from suite.instances import InputError, Instance, stream
from suite.instances.errors import InputWarning
from suite.instances.generation.splits import HARD_SPLITS
from suite.solvers.learning.validation import Goal
from suite.solvers.learning.workers import Workers

_VALIDATION_SIZE = 24
_MOST_TRIES_PER_GOAL = 50
_HELD_OUT = 5
"""Every fifth of a user's instances is held out for validation."""


@dataclass(eq=False)
class Lessons(Iterator[Instance]):
    """Endless training instances: from the streams in turn, or from the user's own in shuffled passes."""

    streams: Sequence[str]
    own: Sequence[Instance]
    held_out: Sequence[Instance]
    seed: int
    drawn: int = 0
    seen: set[str] = field(default_factory=set)
    """The content hashes of all that was handed out."""
    _open: dict[int, Iterator[Instance]] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_open": {}}  # a stream cannot be pickled, and is opened again where it was

    @classmethod
    def of(
        cls, split: str | Iterable[str] | None, instances: Given | Iterable[Given] | None, seed: int
    ) -> Lessons:
        """From the streams of the named splits, or from instance files, folders and objects."""
        if instances is not None:
            if split is not None:
                raise InputError("Give either --split NAME or --instances FILE_OR_FOLDER, not both.")
            cases = gather(None, instances, None)
            own = list({case.instance.content_hash: case.instance for case in cases}.values())
            held_out = own[_HELD_OUT - 1 :: _HELD_OUT][:_VALIDATION_SIZE]
            return cls((), [each for each in own if each not in held_out], held_out or own, seed)
        names = split.split(",") if isinstance(split, str) else split or ()
        streams = [name.strip().removesuffix("-train") for name in names if name.strip()]
        if not streams:
            raise InputError("Name at least one split to learn from; `suite list splits` has the names.")
        for name in streams:
            next(stream(f"{name}-train"))  # refuses a wrong name now
            if name in HARD_SPLITS:
                warnings.warn(
                    f"Training on {name} may take many hours: each validation target alone takes up to a "
                    "minute. The shipped models learn on small networks, and run on any size.",
                    InputWarning,
                    stacklevel=2,
                )
        return cls(streams, (), (), seed)

    def __next__(self) -> Instance:
        # The streams, or the user's instances, are taken in turn: `passes` counts the full turns so far.
        passes, place = divmod(self.drawn, len(self.own or self.streams))
        if self.own:
            instance = self.own[np.random.default_rng([self.seed, passes]).permutation(len(self.own))[place]]
        else:
            if place not in self._open:
                self._open[place] = islice(stream(f"{self.streams[place]}-train"), passes, None)
            instance = next(self._open[place])
        self.drawn += 1
        self.seen.add(instance.content_hash)
        return instance

    def validation(self, size: int | None, workers: Workers) -> list[Goal]:
        """The same for every seed. Of a stream, only instances that a split would keep count."""
        chosen = workers.map(Goal.of, self.held_out[:size])
        for name in self.streams:
            chosen += _hard_goals(name, max((size or _VALIDATION_SIZE) // len(self.streams), 1), workers)
        self.seen.update(goal.instance.content_hash for goal in chosen)
        return chosen


def _hard_goals(name: str, count: int, workers: Workers) -> list[Goal]:
    """The first `count` hard goals of the split's `-val` stream; if it seems to have none, any goals."""
    untried = islice(stream(f"{name}-val"), _MOST_TRIES_PER_GOAL * count)
    hard: list[Goal] = []
    while batch := list(islice(untried, count - len(hard))):
        hard += [goal for goal in workers.map(Goal.of, batch) if goal.hard]
    return hard or workers.map(Goal.of, islice(stream(f"{name}-val"), count))
