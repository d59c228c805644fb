import json
import os
import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import suite
from suite.fresh import SEED_FILE, FreshDraw
from suite.harness import Results
from suite.instances import Case, InputError, Recipe, generate, load_split, manifests, stream
from suite.instances.generation.manifest import HIGHEST_START
from suite.instances.generation.splits import base_name, is_fresh, stream_of
from suite.progress import Display
from suite.solvers import Engine


def drawn(folder, split, limit, seed="1"):
    (folder / SEED_FILE).write_text(json.dumps({"format": 1, "seed": seed}))
    return FreshDraw.of(Results(folder)).cases(load_split(split, limit), Display(quiet=True))


def hashes(cases):
    return [case.instance.content_hash for case in cases]


@pytest.fixture
def every_seed_kept(monkeypatch):
    monkeypatch.setattr("suite.fresh.Searches.optimum_exceeds", lambda *arguments: True)


def test_a_folder_keeps_its_seed_and_another_has_another(tmp_path):
    first, again, other = (FreshDraw.of(Results(tmp_path / name)) for name in "aab")
    assert first._seed == again._seed != other._seed
    assert [path.name for path in (tmp_path / "a").iterdir()] == [SEED_FILE]


def test_fresh_instances_pass_the_rule_that_most_small_networks_fail(tmp_path):
    cases = drawn(tmp_path, "random-small", 2)
    FreshDraw.of(results := Results(tmp_path)).find_references(cases, Display(quiet=True))
    for case in cases:
        reference = results.stored_reference(case.instance)
        assert Engine(case.instance).state.objective < HIGHEST_START * reference.objective
        assert reference.gap <= 1e-7
    assert [case.instance.name for case in cases] == ["random-small-fresh-00", "random-small-fresh-01"]


def test_a_seed_decides_the_instances_and_the_board_whatever_the_limit(tmp_path, every_seed_kept):
    two, one, other = (drawn(tmp_path, "office", *rest) for rest in ((2, "1"), (1, "1"), (2, "2")))
    assert (hashes(one), one[0].split) == (hashes(two)[:1], two[0].split)
    assert len({*hashes(two), *hashes(other)}) == 4
    assert other[0].split != two[0].split


@pytest.mark.parametrize("manifest", manifests(), ids=lambda manifest: manifest.name)
def test_every_split_and_sweep_is_drawn_by_its_own_recipes(manifest, tmp_path, monkeypatch):
    """Without generating them, which the other tests do."""
    monkeypatch.setattr(
        "suite.fresh.kept_seeds", lambda recipe, first, *rules: iter(range(first, first + 99))
    )
    monkeypatch.setattr("suite.fresh.generate", lambda *arguments: arguments)
    monkeypatch.setattr("suite.fresh._VALIDATION", 0)
    some = generate(Recipe("grid", 15), 0)
    released = [Case(replace(some, name=entry.name), manifest.label) for entry in manifest.entries]
    cases = FreshDraw.of(Results(tmp_path)).cases(released, Display(quiet=True))
    recipes, seeds, names = zip(*(case.instance for case in cases), strict=True)
    assert list(recipes) == [entry.recipe for entry in manifest.entries]
    assert len(set(names)) == len(set(zip(recipes, seeds, strict=True))) == len(manifest.entries)
    assert all(is_fresh(case.split) and base_name(case.split) == manifest.name for case in cases)


def test_the_power_sweep_repeats_its_layouts(tmp_path, every_seed_kept):
    cases = drawn(tmp_path, "power-sweep", 2)
    assert [case.level[1] for case in cases] == [0.5, 0.5, 1, 1, 2, 2, 4, 4]
    same = [np.array_equal(case.instance.positions, cases[0].instance.positions) for case in cases]
    assert same == [True, False] * 4


def test_a_small_grid_avoids_the_split_and_the_streams_by_content(tmp_path, monkeypatch, every_seed_kept):
    released = load_split("grid-small")
    known = [case.instance for case in released if stream_of(case.instance) == "val"][:1]
    known += [next(stream("grid-small-train")), *islice(stream("grid-small-val"), 3)]
    unlucky = iter(known)  # The secret seeds give these, of which only the last may be kept.
    monkeypatch.setattr("suite.manifests.generate", lambda recipe, seed: next(unlucky))
    monkeypatch.setattr("suite.fresh._VALIDATION", 2)
    drawn(tmp_path, "grid-small", 1)
    assert (len(known), list(unlucky)) == (5, [])


def test_nothing_that_is_sent_to_a_worker_holds_a_seed(tmp_path, monkeypatch, every_seed_kept):
    seeds, sent = [], []
    monkeypatch.setattr("suite.fresh.generate", lambda *given: seeds.append(given[1]) or generate(*given))
    monkeypatch.setattr("suite.benchmark.make_runs", lambda jobs, *rest: sent.extend(jobs) or [])
    suite.run("greedy", "office", fresh=True, limit=1, out=tmp_path, quiet=True)
    (job,), (seed,) = sent, seeds
    secret = json.loads((tmp_path / SEED_FILE).read_text())["seed"]
    given = pickle.dumps(job) + repr(dict(os.environ)).encode()
    forms = [secret.encode(), str(seed).encode(), seed.to_bytes(33, "little")]
    assert job.seed == 0
    assert not [form for form in forms if form in given]


def test_only_splits_and_sweeps_can_be_fresh(tmp_path):
    own = generate(Recipe("grid", 15), 0)
    for options, expected in (({"split": "office-val"}, "a stream"), ({"instances": own}, "--split")):
        with pytest.raises(InputError, match=expected):
            suite.run("greedy", fresh=True, limit=1, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"format": 2, "seed": "1"}', b'{"format": 1}'])
def test_a_damaged_seed_is_neither_used_nor_replaced(tmp_path, content):
    (tmp_path / SEED_FILE).write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        suite.run("greedy", "office", fresh=True, limit=1, out=tmp_path)
    assert (tmp_path / SEED_FILE).read_bytes() == content
