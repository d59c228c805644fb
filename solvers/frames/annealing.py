"""Fits routes and slots to each other by the method of multipliers. This is a heuristic.

Rounding a schedule wastes the unfilled part of each link's last slot. Here each pair has a *shortage*: the
slots that its load needs at a target throughput, less those that it has, plus its multiplier. In each round
the slots and then the routes are chosen again so that the squared shortages fall, and the target follows
what fits. The mean multiplier is the *temperature*. While it is high, the slots follow the prices as a
schedule would; as it falls, they freeze, and the routes fill them exactly.
"""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution
from suite.solvers.frames.packing import Packing
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan
from suite.solvers.frames.shifting import WHOLE, Graph, change_next_hops, shift_flows

_HOT, _HOT_PER_SLOT, _COLD = 3.0, 0.3, 0.03
"""The first temperature, at least and per slot of the typical load, and the last."""
_TREES_HOT, _TREES_COLD = 2.0, 0.3
_TOLL, _TREES_TOLL = 0.003, 0.05
"""What load costs where nothing is short, as a share of the temperature. It keeps paths from wandering."""
_DAMPING, _TARGET_GAIN, _MOST_STEP = 0.3, 0.3, 0.05
_FORGETTING = 0.01
"""The multiplier of a pair with no load falls by this share in a round, so that it is tried again."""
_RAISE = 0.01
"""Trees that reach the target get one that is higher by this share."""
_COMMODITIES_PER_ROUND, _MOVES_PER_ROUND = 20, 40
_PINNING_FROM, _PINNING_EVERY = 0.6, 10
_TRICKLE = 1e-100
_NEGLIGIBLE = 0.05
"""A slot of which a load fills less than this share does not count as in use."""


class Annealing:
    """It starts from a solution's schedule, flows and prices. Call one kind of round again and again."""

    def __init__(self, pairs: Pairs, solution: Solution, size: int, rng: np.random.Generator) -> None:
        self._pairs, self._size, self._rng = pairs, size, rng
        self._packing, self._target = Packing(pairs, _sampled(solution, size)), solution.objective
        self._flows = pairs.flows_like(solution)
        # Conflicts that are too many to list are listed among the links in use, so those have to stay few.
        self._candidates = (self._load() > 0) | pairs.instance.conflicts.listed
        self._graph = Graph.of(pairs, self._candidates)
        self._multipliers = np.ones(len(pairs))
        if solution.duals is not None:
            prices = np.minimum.reduceat(solution.duals, pairs.starts[:-1]) * pairs.unit
            self._multipliers += prices / (np.average(prices, weights=self._load()) or 1.0)
        self._hottest = max(_HOT, _HOT_PER_SLOT * float(np.average(self._load(), weights=self._load())))
        self._pinned, self._rounds = np.zeros(len(pairs), bool), 0

    def plan(self) -> Plan:
        """The slots and routes as they are now."""
        return Plan.of(self._pairs, self._packing.slots(), self._flows.copy())

    def throughput(self) -> float:
        """That of `plan`, but quicker."""
        load = self._load()
        return self._target * float((self._packing.supply()[load > 0] / load[load > 0]).min())

    def slots_in_use(self) -> Floats:
        """How many of its slots each pair needs for its load."""
        cables = self._size * self._pairs.wired / self._pairs.unit
        return np.minimum(
            self._packing.supply() - cables, np.ceil(np.maximum(self._load() - cables - _NEGLIGIBLE, 0))
        )

    def split_round(self, progress: float) -> None:
        """A round in which flows may split. `progress` goes from 0 to 1 over the rounds."""
        temperature = self._hottest * (_COLD / self._hottest) ** progress
        shortage = self._repack(self._needs(), temperature)
        commodities = self._rng.permutation(len(self._flows))[:_COMMODITIES_PER_ROUND]
        shift_flows(
            self._graph, commodities, self._flows, self._airtime(), shortage, _TOLL * temperature, self._rng
        )
        self._rounds += 1
        if progress > _PINNING_FROM and self._rounds % _PINNING_EVERY == 0:
            self._pin_starved()
        self._adapt(self._needs())

    def keep_to_trees(self) -> None:
        """Gives each node one next hop for each commodity, along its heaviest flows."""
        # The trickle leaves a path to a demand so light that rounding has lost its flow.
        trees = self._pairs.heaviest_trees(self._flows + _TRICKLE * self._candidates)
        assert trees is not None
        self._flows = trees

    def tree_round(self, progress: float) -> None:
        """A round after `keep_to_trees`. Loads count in whole slots, so it also suits a very short frame."""
        temperature, rng = _TREES_HOT * (_TREES_COLD / _TREES_HOT) ** progress, self._rng
        moves = rng.choice(np.argwhere(self._flows > 0), _MOVES_PER_ROUND)
        spare = self._packing.supply() - self._multipliers
        change_next_hops(
            self._graph, moves, self._flows, self._airtime(), self._load(), spare, _TREES_TOLL * temperature
        )
        load = self._load()
        needs = np.where(self._pairs.wired > 0, load, np.ceil(load * (1 - WHOLE)))
        self._repack(needs, temperature)
        self._adapt(needs)
        if (fitting := self.throughput()) >= self._target:
            self._target = fitting * (1 + _RAISE)

    def _airtime(self) -> Floats:
        return self._target * self._size / self._pairs.unit

    def _load(self) -> Floats:
        return self._flows.sum(axis=0) * self._airtime()

    def _needs(self) -> Floats:
        """The loads in slots, and at least one for each pinned pair."""
        return np.maximum(self._load(), self._pinned)

    def _pin_starved(self) -> None:
        """A demand too light to earn slots gets a path of pairs that need a whole one from now on."""
        pairs, supply, load = self._pairs, self._packing.supply() + self._pinned, self._load()
        if len(starved := pairs.starved(supply)):
            lengths = np.where(load > 0, 2 - np.minimum(load, 1), np.inf)
            paths = Ragged(*pairs.routes.packed_shortest(np.where(supply > 0, 1e-3, lengths))[1:])
            used = paths.taken(starved).members
            self._pinned[used[supply[used] == 0]] = True

    def _repack(self, needs: Floats, temperature: float) -> Floats:
        """Sets the temperature and chooses slots again. Gives the shortages."""
        self._multipliers *= temperature / (np.average(self._multipliers, weights=needs) or temperature)
        self._packing.repack(np.where(needs > 0, needs + self._multipliers, 0), self._rng)
        return needs + self._multipliers - self._packing.supply()

    def _adapt(self, needs: Floats) -> None:
        """Moves the multipliers and the target by what the pairs lack."""
        lacking, multipliers = needs - self._packing.supply(), self._multipliers
        multipliers += _DAMPING * np.maximum(lacking, -multipliers)
        multipliers[needs == 0] *= 1 - _FORGETTING
        if worth := float(multipliers @ needs):
            self._target *= 1 - float(
                np.clip(_TARGET_GAIN * (multipliers @ lacking) / worth, -_MOST_STEP, _MOST_STEP)
            )


def _sampled(solution: Solution, size: int) -> list[Ints]:
    """The sets that the schedule has on at the middle of each slot."""
    places = np.searchsorted(np.cumsum(solution.shares), (np.arange(size) + 0.5) / size)
    sets = [*solution.sets, np.empty(0, np.int32)]
    return [np.asarray(sets[place], np.int32) for place in places]
