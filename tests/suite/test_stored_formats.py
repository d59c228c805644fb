"""Files of the formats that release 0.2.0 added. Never regenerate them: every later one must open them."""

import csv
import gzip
import json
from collections import Counter
from pathlib import Path

import pytest

from suite.fresh import FreshDraw
from suite.harness import Results
from suite.instances import (
    load_split,
    read_instance,
    read_reference,
    read_solution,
    verify,
    verify_bound,
    write_instance,
    write_solution,
)
from suite.progress import Display
from suite.reports import write_report

FILES = Path(__file__).parents[1] / "fixtures" / "release-0.2.0"
OPTIMA = {
    "channels": 4.8,  # Node b's channel 6 carries z at 12 Mbit/s and 3z at 24.
    "sinr": 20,  # Both links at the lower rate beat each half of the time at 30.
    "hops": 3,  # Four links of 12 Mbit/s conflict with each other.
}


def stored(path):
    return json.loads(path.read_bytes())


def holds(whole, part):
    """Whether `whole` has all that `part` has. A later release may write more."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=True))
    return whole == (pytest.approx(part) if isinstance(part, float) else part)


@pytest.mark.parametrize("name", OPTIMA)
def test_an_instance_and_its_solution_open_whole(name, tmp_path):
    paths = FILES / f"{name}.json", FILES / f"{name}.solution.json"
    instance = read_instance(paths[0])
    solution = read_solution(paths[1], instance)
    assert verify(instance, solution) == pytest.approx(OPTIMA[name])
    assert verify_bound(instance, solution).confirmed == pytest.approx(OPTIMA[name])
    write_instance(tmp_path / "instance.json", instance, read_reference(paths[0]))
    write_solution(tmp_path / "solution.json", instance, solution)
    assert holds(stored(tmp_path / "instance.json"), stored(paths[0]))
    assert holds(stored(tmp_path / "solution.json"), stored(paths[1]))


@pytest.mark.parametrize("name", OPTIMA)
def test_a_frame_opens_and_agrees_with_its_tables(name):
    instance, path = read_instance(FILES / f"{name}.json"), FILES / f"{name}.solution.frame.json"
    frame = read_solution(path, instance)
    assert verify(instance, frame) == pytest.approx(OPTIMA[name])
    slots, hops = (
        list(csv.DictReader((FILES / f"{name}.solution.{table}.csv").read_text("utf-8").splitlines()))
        for table in ("frame", "routes")
    )
    airtime = Counter()
    for links, share in zip(frame.sets, frame.shares, strict=True):
        airtime.update({tuple(str(instance.nodes[end]) for end in instance.links[k]): share for k in links})
    length = int(slots[-1]["slot"]) + 1
    in_slots = Counter((row["source"], row["target"]) for row in slots)
    assert {link: count / length for link, count in in_slots.items()} == pytest.approx(airtime)
    assert sum(float(row["mbps"]) for row in hops) == pytest.approx(frame.flows.sum())


def test_a_results_folder_opens_whole(tmp_path):
    results = Results(FILES / "results")
    records = results.records()
    assert (len(records), results.damaged) == (8, [])
    for record in records:
        head = gzip.decompress(results.path(record.key).read_bytes()).split(b"\n")[0]
        assert holds(record.model_dump(mode="json"), json.loads(head))
        instance, reference = results.instance(record.instance.content_hash), record.instance.reference
        assert verify(instance, results.solution(record)) == pytest.approx(record.trace.objective[-1])
        checks = reference if instance.name == "channels" else None  # Only that file came with one.
        assert results.reference(instance, None, checks).objective == pytest.approx(reference.objective)
    report = write_report([results.folder], tmp_path)
    assert {(board.first.protocol.columns, *board.standings) for board in report.boards} == {
        (2, "greedy", "mine"),
        (1, "clique-cg", "greedy"),
    }
    assert len(report.warnings) == 1
    assert "no licence" in report.warnings[0]


def test_a_stored_seed_gives_the_same_fresh_instances():
    results = Results(FILES / "results")
    (case,) = FreshDraw.of(results).cases(load_split("random-small", 1), Display(quiet=True))
    ran = {(record.instance.split, record.instance.content_hash) for record in results.records()}
    assert (case.split, case.instance.content_hash) in ran
