from itertools import islice, pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from safetensors.numpy import load_file

from suite.instances import Demand, Edge, InputError, Radio, Recipe, build_instance, generate, stream
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers import Channels, Engine, iterate
from suite.solvers.learning import Hindsight, LinkGraph
from suite.solvers.learning.models import read_origin, write_model
from suite.solvers.learning.validation import goals, mean_iterations
from suite.solvers.pricers.gnn.crowding import Crowding, full_cliques
from suite.solvers.pricers.gnn.features import Draft, first_features
from suite.solvers.pricers.gnn.outlook import Outlook
from suite.solvers.pricers.gnn.pricer import Gnn
from suite.solvers.pricers.gnn.traffic import Traffic

FIRST_MODEL = Path(__file__).parents[1] / "fixtures" / "gnn-0.1.0.safetensors"


def loaded(**parameters):
    pricer = Gnn(**parameters)
    pricer.load()
    return pricer


def chain(nodes, demands, radio=None, edges=()):
    """Nodes 25 m apart on a line. Links conflict if a transmitter is within two hops of a receiver."""
    positions = np.array([(25.0 * k, 0) for k in range(len(nodes))])
    return build_instance("chain", nodes, positions, demands, radio or Radio(), edges)


def on_links(network, values):
    """An array with the given values on links such as "ab", and 0 elsewhere."""
    return np.array([values.get(network.nodes[a] + network.nodes[b], 0.0) for a, b in network.links])


@pytest.mark.parametrize("seed", range(20))
def test_the_cliques_are_maximal_and_nearly_the_fullest(seed):
    rng = np.random.default_rng(seed)
    graph = nx.random_geometric_graph(int(rng.integers(1, 40)), rng.uniform(0.1, 0.6), seed=seed)
    conflicts = ConflictGraph.from_pairs(len(graph), list(graph.edges))
    loads = rng.lognormal(0, 1, len(graph))
    starts, members, totals = full_cliques(conflicts.indptr, conflicts.indices, loads, np.argsort(-loads))
    load_of = {frozenset(clique): loads[clique].sum() for clique in nx.find_cliques(graph)}
    assert totals == pytest.approx([load_of[frozenset(members[a:b])] for a, b in pairwise(starts)])
    assert totals.max() > 0.9 * max(load_of.values())


def test_crowding_marks_all_links_at_the_bottleneck_and_none_far_from_it():
    network = chain("abcdefghijkl", [("a", "l")])
    _, broad, sharp = Crowding(Channels(network))(on_links(network, {"ab": 1, "bc": 1, "kl": 1}))
    for row in broad, sharp:
        assert row @ on_links(network, {"ab": 1, "bc": 1, "ba": 1, "cd": 1}) == pytest.approx(4)
        assert row @ on_links(network, {"fg": 1, "kl": 1}) == 0


def test_with_many_channels_a_relay_with_one_radio_is_the_bottleneck():
    channels = Channels(chain("abcde", [("a", "e")], Radio(channels=8)))
    sharp = Crowding(channels)(on_links(channels.network, {"ab": 1, "bc": 1, "de": 1}))[-1]
    at_relay = on_links(channels.network, dict.fromkeys(["ab", "ba", "bc", "cb"], 1)) > 0
    assert sharp[at_relay] == pytest.approx(1, abs=1e-3)
    assert sharp[~at_relay].max() < 1e-3


def test_the_traffic_follows_the_demands_weights():
    network = chain("abc", [Demand("a", "c", 3.0), Demand("c", "b", 1.0)])
    traffic = Traffic(Channels(network))
    flows = traffic.on_shortest_paths(traffic.airtime, 0.2, 3, np.random.default_rng(0))
    assert flows == pytest.approx(on_links(network, {"ab": 1.5, "bc": 1.5, "cb": 0.5}))


@pytest.mark.parametrize("count", [1, 3])
def test_an_optimal_set_is_expected_to_weigh_the_optimum(count):
    """Both hops share a node, so each channel carries one of them at a time."""
    channels = Channels(chain("abc", [Demand("a", "c", 7.0)], Radio(channels=count, radios=count)))
    traffic, state = Traffic(channels), Engine(channels.instance).state
    traffic.mix_in(on_links(channels.network, {"ab": 1, "bc": 1}), 1.0)
    outlook = Outlook(channels, np.ones((2, 4)), traffic)
    outlook.update(state)
    weight = outlook.weights()[channels.original][state.sets[0]].sum() * state.objective
    assert weight == pytest.approx(count * channels.network.capacities[0] / 2 / 7)


@pytest.mark.parametrize("name", ["grid-medium-val", "channels-medium-val", "sinr-medium-val"])
def test_the_shipped_network_forecasts_better_than_any_constant(name):
    rng, network, pairs = np.random.default_rng(0), loaded().network, []
    for instance in islice(stream(name), 40, 44):
        channels, teacher = Channels(instance), Hindsight.of(instance, rng)
        draft = Draft(channels, first_features(channels, Engine(instance).state))
        forecast = network.forecast(draft, LinkGraph.of([channels.network]), rng)[:, channels.original]
        pairs.append([forecast, [teacher.prices, teacher.loads**0.25]])
    forecasts, answers = np.concatenate(pairs, axis=2)
    assert (((forecasts - answers) ** 2).mean(axis=1) < 0.8 * answers.var(axis=1)).all()


def test_a_network_of_cables_alone_is_priced():
    cables = [Edge("a", "b", 5.0, wired=True), Edge("b", "c", 3.0, wired=True)]
    positions = np.array([(0, 0), (500, 0), (1000, 0)], float)
    instance = build_instance("cables", "abc", positions, [("a", "c")], Radio(channels=2), cables)
    *_, step = islice(iterate(loaded(), instance, columns=3), 3)
    assert step.state.objective == pytest.approx(3)


def test_further_sets_save_iterations():
    instance = generate(Recipe("grid", 50), 1)
    one, ten = (next(islice(iterate(loaded(), instance, columns=k), 3, None)).state for k in (1, 10))
    assert len(ten.sets) >= len(one.sets) + 20
    assert ten.objective > 1.1 * one.objective


def test_a_model_of_the_first_release_keeps_its_weights_and_beats_the_duals():
    pricer, stored = loaded(model=str(FIRST_MODEL)), load_file(FIRST_MODEL)
    for key, tensor in pricer.network.state_dict().items():
        known = stored[key].shape[-1]
        assert np.array_equal(tensor[..., :known], stored[key])
        assert not tensor[..., known:].any()
    unseen = list(islice((goal for goal in goals(stream("random-45-val")) if goal.hard), 4))
    assert mean_iterations(unseen, pricer) < 0.6 * mean_iterations(unseen, loaded(scores="duals"))


def test_a_model_with_other_inputs_is_refused(tmp_path):
    tensors = load_file(FIRST_MODEL)
    tensors["embed.1.0.weight"] = tensors["embed.1.0.weight"][:, :4].copy()
    write_model(tmp_path / "odd.safetensors", tensors, read_origin(FIRST_MODEL))
    with pytest.raises(InputError, match="do not fit"):
        loaded(model=str(tmp_path / "odd.safetensors"))
