import re
import runpy
from contextlib import closing
from itertools import islice
from pathlib import Path

import gymnasium
import networkx as nx
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from suite.instances import InputError, Radio, Recipe, build_instance, generate
from suite.solvers import check_solver, iterate
from suite.solvers.learning.environment import ENVIRONMENT_ID, PricingEnv, ScoreActions
from suite.solvers.learning.features import LinkFeatures
from suite.solvers.learning.shortlist import FixedSize
from suite.solvers.pricers.random import Random
from suite.solvers.routes import Routes

SIZES = [generate(Recipe("random", nodes), 1) for nodes in (12, 25)]


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("wrap", [lambda env: env.unwrapped, ScoreActions, FixedSize])
@pytest.mark.parametrize("columns", [1, 3])
def test_it_passes_the_checker_of_gymnasium(wrap, columns):
    check_env(wrap(gymnasium.make(ENVIRONMENT_ID, instances="random-small-train", limit=3, columns=columns)))


@pytest.mark.parametrize("wrappers", [[], [ScoreActions]], ids=["sets", "scores"])
def test_a_sampled_action_fills_the_columns(wrappers):
    envs = gymnasium.make_vec(ENVIRONMENT_ID, 2, "sync", wrappers=wrappers, instances=SIZES[1:], columns=3)
    envs.reset(seed=0)
    envs.action_space.seed(0)  # Now and then a sample is a known set.
    before = len(envs.envs[0].unwrapped.state.sets)
    envs.step(envs.action_space.sample())
    assert [len(env.unwrapped.state.sets) for env in envs.envs] == [before + 3] * 2


@pytest.mark.parametrize("shift", [0, -5])
def test_scores_that_never_change_stall_unless_known_sets_are_avoided(shift):
    scores, repeats = np.linspace(0, 1, len(SIZES[1].links)) + shift, {}
    for avoid_known in (False, True):
        env = ScoreActions(PricingEnv(SIZES[1:]), avoid_known)
        env.reset(seed=0)
        first = len(env.unwrapped.state.sets)
        for _ in range(5):
            env.step(scores)
        assert set(env.unwrapped.state.sets[first]) == set(SIZES[1].conflicts.greedy(scores))
        repeats[avoid_known] = env.unwrapped.state.repeats
    assert repeats == {False: 4, True: 0}


def test_rewards_are_the_gains_of_a_benchmark_run():
    steps = list(islice(iterate(Random(), SIZES[1]), 9))
    env = PricingEnv(SIZES, max_iterations=8)
    env.reset(options={"instance": SIZES[1]})
    outcomes = [env.step(step.state.sets[-1]) for step in steps[1:]]
    gains = np.diff([step.state.objective for step in steps])
    assert gains.sum() > 0
    assert [outcome[1] for outcome in outcomes] == pytest.approx(gains)
    assert [outcome[3] for outcome in outcomes] == [False] * 7 + [True]


def test_the_edges_are_the_conflicts_and_can_be_left_out():
    instance = SIZES[1]
    whole, bare = (PricingEnv([instance], edges=edges) for edges in (True, False))
    (graph, _), (links, _) = whole.reset(), bare.reset()
    conflicts = instance.conflicts.to_networkx().to_directed().edges
    expected = {(a, b): instance.links[a, 1] == instance.links[b, 0] for a, b in conflicts}
    assert dict(zip(map(tuple, graph.edge_links), graph.edges, strict=True)) == expected
    assert np.array_equal(links.nodes, graph.nodes)
    assert links.edge_links is None
    check_env(bare, skip_render_check=True)

    envs = gymnasium.make_vec(ENVIRONMENT_ID, 2, "sync", instances=SIZES, edges=False)
    envs.reset(seed=0)
    with pytest.raises(InputError, match="edges=True"):
        envs.action_space.sample()


def test_a_network_too_dense_to_list_its_conflicts_plays_without_edges(monkeypatch):
    monkeypatch.setattr("suite.instances.limits.MOST_CONFLICTS", 100)
    dense = generate(Recipe("random", 25), 1)
    with pytest.raises(InputError, match="conflicts"):
        PricingEnv(dense).reset()
    shown = []
    for env in (FixedSize(PricingEnv(each, edges=False)) for each in (dense, SIZES[1])):
        env.reset(seed=0)
        shown.append(env.step(np.zeros(64))[0])
    assert np.array_equal(*shown)


def test_ten_known_sets_end_an_episode():
    env = PricingEnv(SIZES)
    env.reset(seed=0)
    assert [env.step(env.state.sets[0])[2] for _ in range(10)] == [False] * 9 + [True]


@pytest.mark.parametrize(
    ("wrap", "action"),
    [(None, [0, 1]), (None, [10**6]), (ScoreActions, [0.5]), (ScoreActions, SIZES[1].capacities * np.nan)],
)
def test_an_invalid_action_ends_the_episode_and_says_why(wrap, action):
    env = gymnasium.make(ENVIRONMENT_ID, instances=SIZES[1], render_mode=None)
    env = wrap(env) if wrap else env
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(action)
    assert (reward, terminated, info["iteration"]) == (0, True, 0)
    assert "link" in info["invalid"].lower()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"instances": "random-smal-train"}, "random-small-train"),
        ({"instances": ["mine.json"]}, "read_instance"),
        ({"instances": Path("mine.json")}, "read_instance"),
        ({"instances": []}, "at least one"),
        ({"limit": -1}, "limit must be"),
        ({"max_iterations": 0}, "max_iterations must be"),
    ],
)
def test_wrong_settings_are_refused_at_once(options, cause):
    with pytest.raises(InputError, match=cause):
        PricingEnv(**options)


def test_a_vector_environment_plays_networks_of_different_sizes():
    envs = gymnasium.vector.SyncVectorEnv([lambda each=each: PricingEnv([each], 1, 2) for each in SIZES])
    envs.reset(seed=0)
    for iteration in (1, 2, 0):  # the last step resets
        observations, *_, info = envs.step([env.action_space.sample() for env in envs.envs])
        assert [len(graph.nodes) for graph in observations] == [len(each.links) for each in SIZES]
        assert info["iteration"].tolist() == [iteration] * 2


@pytest.mark.filterwarnings("ignore:.*Casting input")
@pytest.mark.parametrize("wrappers", [[], [ScoreActions]], ids=["sets", "scores"])
@pytest.mark.parametrize(("mode", "settings"), [("sync", {}), ("async", {"shared_memory": False})])
def test_a_vector_environment_samples_actions_that_suit_each_network(mode, settings, wrappers):
    envs = gymnasium.make_vec(ENVIRONMENT_ID, 2, mode, settings, wrappers, instances=SIZES, max_iterations=2)
    with closing(envs):
        with pytest.raises(gymnasium.error.ResetNeeded):
            envs.action_space.sample()
        observations, _ = envs.reset(seed=0)
        played = set()
        for _ in range(12):
            actions = envs.action_space.sample()
            assert actions in envs.action_space
            for graph, action in zip(observations, actions, strict=True):
                conflicts = nx.Graph(graph.edge_links.tolist())
                if wrappers:
                    assert len(action) == len(graph.nodes)
                else:  # independent and dominating, so maximal
                    assert not conflicts.subgraph(action.tolist()).edges
                    assert nx.is_dominating_set(conflicts, action.tolist())
            played.add(tuple(len(graph.nodes) for graph in observations))
            observations, *_, info = envs.step(actions)
            assert "invalid" not in info
        assert any(first != second for first, second in played)
        assert len(played) > 1

        def sampled():
            envs.action_space.seed(5)
            return [action.tolist() for action in envs.action_space.sample()]

        assert sampled() == sampled()


def test_sampled_sets_keep_to_the_summed_interference_across_processes():
    base = generate(Recipe("random", 50), 1)
    radio = Radio.of(interference="sinr", rates=[(5, 12)])
    instance = build_instance("sinr", base.nodes, base.positions, base.listed_demands(), radio)
    assert instance.conflicts.budgets.bind
    envs = gymnasium.make_vec(ENVIRONMENT_ID, 2, "async", {"shared_memory": False}, instances=[instance])
    with closing(envs):
        envs.reset(seed=0)
        for _ in range(5):
            actions = envs.action_space.sample()
            assert min(map(len, actions)) > 1
            assert "invalid" not in envs.step(actions)[-1]


def test_detours_agree_with_networkx():
    instance = SIZES[1]
    lengths = np.random.default_rng(0).uniform(0.1, 1, len(instance.links))
    graph = nx.DiGraph((a, b, {"weight": w}) for (a, b), w in zip(instance.links, lengths, strict=True))
    far = dict(nx.all_pairs_dijkstra_path_length(graph))
    expected = [
        [far[s][a] + w + far[b][t] - far[s][t] for a, b, w in zip(*instance.links.T, lengths, strict=True)]
        for s, t in instance.demands
    ]
    np.testing.assert_allclose(Routes(instance).detours(lengths)[0], expected, atol=1e-12)


def test_features_do_not_depend_on_the_unit_of_capacity():
    base = SIZES[0]
    demands = [(base.nodes[a], base.nodes[b]) for a, b in base.demands]
    wide = build_instance("wide", base.nodes, base.positions, demands, Radio.of(bandwidth_mhz=20_000))
    narrow, scaled = (
        LinkFeatures(each).update(next(iterate(Random(), each)).state).matrix() for each in (base, wide)
    )
    np.testing.assert_allclose(narrow, scaled, atol=1e-3)


def test_the_examples_of_the_manual_train_an_agent_that_keeps_the_contract(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "environment.md").read_text()
    names = {}
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)):
        (script := tmp_path / f"{number}.py").write_text(code)
        names |= runpy.run_path(str(script), run_name="__main__")

    def loaded(name, **parameters):
        (pricer := names[name](**parameters)).load()
        return pricer

    assert np.load("linear.npy").any()
    assert check_solver(lambda: loaded("Linear")) is None

    # PPO has moved the agent, and the plugin plays what the agent would in the environment.
    pricer, env = loaded("Ppo", training_seed=1), FixedSize(PricingEnv(SIZES[1:], columns=3))
    assert pricer.agent.policy.log_std.any()
    observation, _ = env.reset(seed=0)
    observation, *_ = env.step(pricer.agent.predict(observation, deterministic=True)[0])
    _, step = islice(iterate(pricer, SIZES[1], columns=3), 2)
    assert list(map(list, step.state.sets)) == list(map(list, env.unwrapped.state.sets))


@pytest.mark.parametrize("size", [4, 500])
def test_a_fixed_size_action_moves_the_link_of_its_row(size):
    env = FixedSize(PricingEnv(SIZES[1:]), size)
    observation, _ = env.reset(seed=0)
    links, features = env.shortlist.links, env.unwrapped.features.matrix()
    assert observation in env.observation_space
    assert np.array_equal(observation[: len(links)], features[links])
    assert not observation[len(features) :].any()
    assert env.unwrapped.state.weights[links[0]] == env.unwrapped.state.weights.max()
    played = []
    for sign in (1, -1):
        env.reset(seed=0)
        env.step(sign * (2 * np.eye(size)[1] - 1))
        played.append(links[1] in env.unwrapped.state.sets[-1])
    assert played == [True, False]
    assert f"{size} rows" in env.step([0.5])[-1]["invalid"]
