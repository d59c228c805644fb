from copy import deepcopy

import gymnasium
import numpy as np
import pytest

from suite.instances import Recipe, generate, verify
from suite.solvers import Engine
from suite.solvers.learning import ENVIRONMENT_ID, FixedSize, quick_copy

NETWORK = generate(Recipe("grid", 40), 2)


def play(engine, seed, steps=8):
    """Steps that follow the duals, with now and then a set that needs no solve. Gives all that they show."""
    rng, shown = np.random.default_rng(seed), []
    for step in range(steps):
        noisy = engine.state.weights * rng.random((engine.columns, len(NETWORK.links)))
        state = engine.step([step] if step % 4 == 3 else list(map(NETWORK.conflicts.greedy, noisy)))
        shown.append((state.iteration, state.objective, state.duals.tobytes(), state.flows.tobytes()))
    return shown


@pytest.mark.parametrize(("columns", "quick"), [(1, False), (3, False), (1, True)])
def test_a_deep_copy_goes_on_bit_for_bit_and_no_copy_disturbs_the_original(columns, quick):
    def started():
        engine = Engine(NETWORK, columns)
        play(engine, 0)
        return engine.quick_copy() if quick else engine

    expected, original = play(started(), 1), started()
    play(deepcopy(original), 2)
    play(original.quick_copy(), 2)
    twin = deepcopy(original)
    assert play(original, 1) == expected
    assert play(twin, 1) == expected


def test_a_quick_copy_reaches_the_optimum_over_its_own_sets(oracle):
    engine = Engine(NETWORK)
    play(engine, 0)
    twin = engine.quick_copy()
    play(engine, 1)
    play(twin, 2)
    assert verify(NETWORK, twin.solution()) == pytest.approx(oracle.over_sets(NETWORK, twin.state.sets))


def test_a_copy_of_a_wrapped_environment_plays_on_as_the_original_does():
    def episode(env):
        outcomes = [env.step(env.action_space.sample()) for _ in range(5)] + [env.reset()]
        return [(observation.tobytes(), *rest) for observation, *rest in outcomes]

    env = FixedSize(gymnasium.make(ENVIRONMENT_ID, instances=[NETWORK, generate(Recipe("grid", 30), 2)]))
    deepcopy(env).reset()
    quick_copy(env).reset()
    env.reset(seed=0)
    env.step(env.action_space.sample())
    twin, quick = deepcopy(env), quick_copy(env)
    assert twin.unwrapped.instance is env.unwrapped.instance
    ahead, roughly = episode(twin), episode(quick)
    assert episode(env) == ahead
    assert roughly[0][-1]["objective"] == pytest.approx(ahead[0][-1]["objective"])
