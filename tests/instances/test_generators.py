from itertools import islice

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from suite.instances import InputError, Recipe, generate, load_split, manifests, stream, to_networkx
from suite.instances.generation import splits
from suite.instances.generation.layouts import OFFICE_ROOMS
from suite.instances.generation.manifest import FOLDER, Entry, Manifest
from suite.instances.generation.splits import HARD_SPLITS, PAPER_SPLITS, SPLIT_RECIPES
from suite.instances.solution import Reference


@pytest.mark.parametrize("split", PAPER_SPLITS)
def test_networks_are_connected_spaced_and_have_distinct_demands_three_hops_apart(split):
    for seed in range(4):
        instance = generate(SPLIT_RECIPES[split], seed)
        graph = to_networkx(instance)
        demands = {(demand["source"], demand["target"]) for demand in graph.graph["demands"]}
        assert len(graph) == SPLIT_RECIPES[split].nodes
        assert nx.is_strongly_connected(graph)
        assert pdist(instance.positions).min() >= 0.5
        assert len(demands) == 3
        assert min(nx.shortest_path_length(graph, *demand) for demand in demands) >= 3
        assert np.array_equal(instance.positions, instance.positions.round(3))


@pytest.mark.parametrize(
    ("recipe", "content_hash"),
    [
        (Recipe("random", 15), "926c50bae479195757ec"),
        (Recipe("random", 200), "73d41d071489f6eee533"),
        (Recipe("random", 50, 5, 2.0, (0.5, 1.0)), "91866c4784985600c0df"),
        (Recipe("grid", 50), "422c0017130535daf98b"),
        (Recipe("office", 23), "70124788d7930b4690f3"),
    ],
)
def test_generation_never_changes(recipe, content_hash):
    assert generate(recipe, 1).content_hash == content_hash


@pytest.mark.parametrize(
    ("nodes", "shape", "spacing"), [(15, (5, 3), 25), (50, (10, 5), 20), (200, (20, 10), 20)]
)
def test_grids_have_their_stated_shape(nodes, shape, spacing):
    positions = generate(Recipe("grid", nodes), 0).positions
    assert sorted(map(tuple, positions / spacing)) == list(np.ndindex(shape))


def test_a_large_random_network_has_a_mean_degree_near_seven():
    assert len(generate(Recipe("random", 2000), 0).links) / 2000 == pytest.approx(7, abs=0.3)


def test_a_degree_is_the_mean_number_of_neighbours_away_from_the_border():
    instance = generate(Recipe("random", 1000, degree=20), 0)
    inner = ((instance.positions > 30) & (instance.positions < instance.positions.max() - 30)).all(axis=1)
    assert np.bincount(instance.links[:, 0])[inner].mean() == pytest.approx(20, abs=0.7)


def test_the_radio_settings_change_neither_layout_nor_demands():
    plain = generate(Recipe("random", 50), 3)
    channels, sinr = (generate(SPLIT_RECIPES[f"{kind}-medium"], 3) for kind in ("channels", "sinr"))
    for other in channels, sinr:
        assert np.array_equal(other.positions, plain.positions)
        assert np.array_equal(other.demands, plain.demands)
    assert (len(channels.links), set(channels.radios)) == (3 * len(plain.links), {2})
    assert (set(sinr.capacities), sinr.radio.interference) == ({41}, "sinr")


@pytest.mark.parametrize("family", ["random", "grid"])
def test_every_other_node_sends_an_exact_load_to_any_gateway(family):
    demands = generate(Recipe(family, 400, gateways=5), 0).listed_demands()
    (gateways,) = {demand.target for demand in demands}
    assert sorted([*gateways, *(demand.source for demand in demands)]) == sorted(f"n{k}" for k in range(400))
    loads = np.array([demand.weight for demand in demands])
    assert (len(gateways), loads.min(), loads.max()) == (5, 1 / 16, 4)
    assert loads.mean() == pytest.approx(2.5**3 / 16, abs=0.1)
    assert not (16 * loads % 1).any()
    assert set(generate(Recipe(family, 40, gateways=2, equal_loads=True), 0).demand_weights) == {1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"degree": 1}, "between 2 and 500"),
        ({"degree": float("nan")}, "between 2 and 500"),
        ({"degree": 400, "demands": 1}, "change the size, degree or power"),
        ({"family": "grid", "degree": 9}, "Only the family random"),
        ({"nodes": 50_000, "degree": 100}, "lower the degree"),
        ({"gateways": 20}, "0 to 19 gateways"),
        ({"family": "grid", "gateways": 2, "power_mw": 0.01}, "raise the power"),
        ({"interference_hops": 2}, "only under --interference hops"),
        ({"equal_loads": True}, "give --gateways"),
        ({"interference": "sinr"}, "give --rates"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        generate(Recipe(**{"family": "random", "nodes": 20} | settings), 0)


def test_each_office_node_stands_in_its_own_room():
    instance = generate(SPLIT_RECIPES["office"], 0)
    rooms = np.array(OFFICE_ROOMS)
    offsets = instance.positions[:, None] - rooms[:, :2]
    assert np.array_equal(((offsets > 0) & (offsets < rooms[:, 2:])).all(axis=2), np.eye(23))
    assert (instance.radio.reach, instance.radio.jamming_radius) == (12, 20)


def test_a_power_sweep_changes_nothing_but_the_power():
    low, high = (generate(Recipe("random", 50, 3, power, (0.5, 1)), 0) for power in (0.5, 4))
    assert np.array_equal(low.positions, high.positions)
    assert np.array_equal(low.demands, high.demands)
    assert nx.is_strongly_connected(to_networkx(low))
    assert len(low.links) < len(high.links)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (("grdi", 50), "Did you mean 'grid'"),
        (("office", 50), "23 nodes"),
        (("random", 10**6), "4 to 50,000 nodes"),
        (("random", 50, 10**9), "limit is 100,000"),
        (("grid", 4), "3 hops apart"),
        (("grid", 50, 3, 0.01), "change the size or power"),
    ],
)
def test_an_impossible_recipe_is_refused(recipe, message):
    with pytest.raises(InputError, match=message):
        generate(Recipe(*recipe), 0)


@pytest.mark.parametrize("manifest", manifests(), ids=[manifest.label for manifest in manifests()])
def test_every_released_instance_is_generated_as_its_manifest_says(manifest):
    hashes = [entry.content_hash for entry in manifest.entries]
    sample = 2 if manifest.name in HARD_SPLITS else None
    assert [case.instance.content_hash for case in load_split(manifest.label, sample)] == hashes[:sample]
    assert len(set(hashes)) == len(hashes)


def hashes_of(name, count):
    return [instance.content_hash for instance in islice(stream(name), count)]


def release(monkeypatch, *hashes):
    """Makes the only splits `mine@1`, `mine@2`, ..., each of one small grid with the hash given."""
    entries = [Entry("mine-0", Recipe("grid", 15), 0, given, Reference(1, 1)) for given in hashes]
    released = [Manifest("mine", k + 1, "", None, 1, (entry,)) for k, entry in enumerate(entries)]
    monkeypatch.setattr(splits, "manifests", lambda: released)


def test_the_streams_share_no_instance_with_each_other_or_a_split(monkeypatch):
    train, val = hashes_of("grid-small-train", 40), hashes_of("grid-small-val", 15)
    assert not set(train) & set(val)
    release(monkeypatch, train[0], val[1])
    assert hashes_of("grid-small-train", 2) == train[1:3]
    assert hashes_of("grid-small-val", 2) == [val[0], val[2]]


def test_a_name_means_the_newest_version_and_a_wrong_hash_is_noticed(monkeypatch):
    release(monkeypatch, "0" * 20, generate(Recipe("grid", 15), 0).content_hash)
    assert [case.split for case in load_split("mine")] == ["mine@2"]
    with pytest.raises(RuntimeError, match="generated differently"):
        load_split("mine@1")
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        load_split("mien")


@pytest.mark.parametrize("manifest", manifests(), ids=[manifest.label for manifest in manifests()])
def test_a_manifest_is_written_as_it_is_stored(manifest):
    assert manifest.to_json() == (FOLDER / f"{manifest.label}.json").read_text()
