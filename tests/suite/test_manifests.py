import math
from dataclasses import replace

import pytest

import suite.manifests
import suite.reference_searches
from suite.instances import InputError, Recipe, Reference, build_instance, load_split, manifests
from suite.instances.generation.manifest import HIGHEST_START, Manifest
from suite.instances.generation.splits import HARD_SPLITS, SPLIT_RECIPES, find_manifest
from suite.manifests import (
    PLANS,
    RELEASED,
    Plan,
    build_manifest,
    proven_gap,
    tighten_manifests,
    write_manifests,
)
from suite.reference_searches import Searches, tighter
from suite.solvers import Engine


def test_every_split_and_sweep_has_its_manifest_and_every_reference_a_bound():
    sizes = {name: plan.size for name, plan in PLANS.items()} | {"size-sweep": 60, "power-sweep": 40}
    assert {manifest.name: len(manifest.entries) for manifest in manifests()} == sizes
    assert (len(sizes), len(RELEASED)) == (17, 17)
    for manifest in manifests():
        for entry in manifest.entries:
            widest = proven_gap(entry.recipe.nodes) if PLANS[manifest.name].proven else 100
            assert 0 <= entry.reference.upper_bound / entry.reference.objective - 1 <= widest
            assert manifest.sweep or entry.recipe == SPLIT_RECIPES[manifest.name]


@pytest.mark.parametrize("name", [name for name in PLANS if name not in ("power-sweep", *HARD_SPLITS)])
def test_instances_start_well_below_their_reference(name):
    for case in load_split(name, limit=3):
        assert Engine(case.instance).state.objective < HIGHEST_START * case.reference.objective


def test_a_rebuilt_manifest_has_the_released_instances_and_references():
    built, released = build_manifest("office"), find_manifest("office@1")
    assert (built.summary, built.share_kept) == (released.summary, released.share_kept)
    for new, old in zip(built.entries, released.entries, strict=True):
        assert (new.name, new.seed, new.content_hash) == (old.name, old.seed, old.content_hash)
        assert new.reference.objective == pytest.approx(old.reference.objective, rel=1e-6)


def test_which_side_of_a_level_the_optimum_is_on_is_proven():
    chain = build_instance("chain", "abc", [[0, 0], [20, 0], [40, 0]], [("a", "c")])
    optimum = chain.capacities[0] / 2  # The two hops take turns.
    assert [Searches().optimum_exceeds(chain, share * optimum) for share in (0.999, 1.001)] == [True, False]


@pytest.mark.parametrize("command", [write_manifests, tighten_manifests])
def test_a_released_manifest_is_never_written(command, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Every manifest is released"):
        command([], tmp_path)
    monkeypatch.setitem(PLANS, "tiny", Plan("", [Recipe("grid", 15)], 1))
    with pytest.raises(InputError, match="grid-huge@1 is released"):
        command(["tiny", "grid-huge"], tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The file of an unreleased manifest with three instances, whose references are proven."""
    plan = Plan("", [Recipe("grid", 15)], 3, proven=False)
    monkeypatch.setattr(suite.manifests, "PLANS", {"tiny": plan})
    write_manifests([], tmp_path)
    return tmp_path / "tiny@1.json"


def references_in(path):
    return [entry.reference for entry in Manifest.from_json(path.read_text()).entries]


def test_tightening_stores_each_gain_and_carries_on_after_an_interrupt(tiny, monkeypatch):
    manifest, optima = Manifest.from_json(tiny.read_text()), references_in(tiny)
    loose = [Reference(0.5 * known.objective, 2 * known.objective) for known in optima]
    entries = [replace(entry, reference=new) for entry, new in zip(manifest.entries, loose, strict=True)]
    tiny.write_text(replace(manifest, entries=entries).to_json())
    searched = []

    def search(instance, *limits, seed):
        searched.append(instance.name)
        if len(searched) == 2:
            raise KeyboardInterrupt
        optimum = optima[int(instance.name[-1])].objective
        return Reference(0.9 * optimum, math.inf) if len(searched) == 1 else Reference(0, 1.1 * optimum)

    monkeypatch.setattr(suite.reference_searches, "search", search)
    with pytest.raises(KeyboardInterrupt):
        tighten_manifests([], tiny.parent)
    first = Reference(0.9 * optima[0].objective, loose[0].upper_bound)
    assert references_in(tiny) == [first, *loose[1:]]
    tighten_manifests([], tiny.parent)
    assert searched == ["tiny-00", "tiny-01", "tiny-01", "tiny-02"]
    assert references_in(tiny)[::2] == [first, Reference(loose[2].objective, 1.1 * optima[2].objective)]
    assert list(tiny.parent.iterdir()) == [tiny]


def test_a_hasty_rebuild_has_the_same_instances_and_keeps_the_better_references(tiny):
    before = references_in(tiny)
    write_manifests([], tiny.parent, seconds=1e-9)
    for old, new in zip(before, references_in(tiny), strict=True):
        assert (new.objective, new.upper_bound) == pytest.approx((old.objective, old.upper_bound), rel=1e-6)


def test_a_schedule_above_a_stored_bound_is_an_error():
    with pytest.raises(RuntimeError, match="above the proven bound"):
        tighter("net", Reference(1, 2), Reference(2.1, 3))
