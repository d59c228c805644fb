from itertools import islice

import numpy as np
import pytest

from suite.instances import InputError, InvalidSolution, Recipe, generate, verify
from suite.solvers import Engine, ExactFallback, Pricer, Proposal, iterate, several_sets
from suite.solvers.plugins.builtin import SEVERAL_SETS
from suite.solvers.plugins.choices import choose
from suite.solvers.pricers.exact import Exact

NETWORK = generate(Recipe("grid", 40), 1)


def random_sets(instance, count, rng):
    return [instance.conflicts.greedy(rng.random(len(instance.links))) for _ in range(count)]


def test_a_step_of_several_sets_gives_the_optimum_over_all_of_them(enumerated, oracle):
    rng = np.random.default_rng(0)
    for instance, _ in enumerated[::2]:
        engine = Engine(instance, columns=4)
        known = {frozenset(links.tolist()) for links in engine.state.sets}
        for iteration, count in enumerate((4, 1, 3), 1):
            sets = random_sets(instance, count, rng)
            known |= set(map(frozenset, sets))
            state = engine.step(sets)
            assert (state.iteration, len(state.sets), len(state.shares)) == (
                iteration,
                len(known),
                len(known),
            )
            assert verify(instance, engine.solution()) == pytest.approx(oracle.over_sets(instance, known))


def test_only_an_iteration_that_adds_nothing_is_a_repeat():
    engine = Engine(NETWORK, columns=3)
    known = engine.state.sets
    assert engine.step(known[:3]).repeats == 1
    state = engine.step([known[0], [0], [0]])
    assert (state.repeats, len(state.sets), len(state.shares)) == (0, len(known) + 1, len(known) + 1)


@pytest.mark.parametrize(
    ("columns", "proposal", "message"),
    [
        (1, [[4], [5]], "allows 1.*--columns 2"),
        (1, Proposal(np.array([[4], [5]]), 1e9), "--columns 2"),
        (2, ({4}, {5}, {6}), "allows 2.*--columns 3"),
        (2, [[4], [0, 1]], "conflict"),
        (2, [[4], 5], "not an integer"),
    ],
)
def test_a_wrong_proposal_is_refused_whole(columns, proposal, message):
    engine = Engine(NETWORK, columns)
    known = len(engine.state.sets)
    with pytest.raises(InvalidSolution, match=message):
        engine.step(proposal)
    assert len(engine.step([[4]]).sets) == known + 1


@pytest.mark.parametrize("columns", [0, -1, 2.5, "3"])
def test_the_columns_are_a_whole_number_from_one(columns):
    with pytest.raises(InputError, match="columns"):
        Engine(NETWORK, columns)


@pytest.mark.parametrize("name", SEVERAL_SETS)
def test_a_built_in_pricer_gains_from_the_room(name):
    (choice,) = choose(name)
    pricer = choice.build(*choice.source.classes().values())
    pricer.load()
    (start, *_, narrow), (*_, wide) = (list(islice(iterate(pricer, NETWORK, 0, k), 4)) for k in (1, 5))
    assert len(wide.state.sets) == len(start.state.sets) + 15
    assert verify(NETWORK, wide.solution) > narrow.state.objective


def test_exact_still_proves_the_optimum(enumerated):
    for instance, optimum in enumerated:
        steps = islice(iterate(Exact(), instance, columns=5), 1, 100)
        last = next(step.solution for step in steps if step.solution.gap < 1e-7)
        assert (last.objective, last.upper_bound) == pytest.approx((optimum, optimum))


def test_the_fallback_makes_room_for_the_heaviest_set(enumerated):
    class Useless(Pricer):
        def propose(self, state):
            return [[link] for link in np.argsort(state.weights)[: state.columns]]

    instance, optimum = enumerated[0]
    start, first, *later = islice(iterate(ExactFallback(Useless()), instance, columns=3), 30)
    assert [len(links) for links in first.state.sets[-2:]] == [1, 1]
    assert start.state.objective < 0.99 * optimum
    assert later[-1].state.objective == pytest.approx(optimum)


def test_several_sets_leaves_room_unused_rather_than_repeat_a_set():
    state = Engine(NETWORK, columns=5).state
    assert several_sets([0], lambda scores: [1], state.weights, state) == [[0], [1]]
    assert several_sets([0], lambda scores: state.sets[0].tolist(), state.weights, state) == [[0]]
