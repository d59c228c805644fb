import pytest

from suite.instances import load_split, manifests
from suite.instances.generation.manifest import HIGHEST_START
from suite.instances.generation.splits import find_manifest
from suite.manifests import PLANS, build_manifest, proven_gap
from suite.solvers import Engine


def test_the_seven_splits_and_two_sweeps_are_released_with_proven_references():
    sizes = dict.fromkeys(PLANS, 20) | {"size-sweep": 60, "power-sweep": 40}
    assert {manifest.name: len(manifest.entries) for manifest in manifests()} == sizes
    assert len(sizes) == 9
    for entry in (entry for manifest in manifests() for entry in manifest.entries):
        assert (
            0 <= entry.reference.upper_bound / entry.reference.objective - 1 <= proven_gap(entry.recipe.nodes)
        )


@pytest.mark.parametrize("name", [name for name in PLANS if name != "power-sweep"])
def test_instances_start_well_below_their_reference(name):
    for case in load_split(name, limit=3):
        assert Engine(case.instance).state.objective < HIGHEST_START * case.reference.objective


def test_a_rebuilt_manifest_has_the_released_instances_and_references():
    built, released = build_manifest("office"), find_manifest("office@1")
    assert built.share_kept == released.share_kept
    for new, old in zip(built.entries, released.entries, strict=True):
        assert (new.name, new.seed, new.content_hash) == (old.name, old.seed, old.content_hash)
        assert new.reference.objective == pytest.approx(old.reference.objective, rel=1e-6)
