"""The protocol on one link of capacity 10, where a share s of the time delivers 10 s."""

import numpy as np
import pytest

from suite.harness.machine import cores_allowed, host_digest, used_many_cores
from suite.harness.messages import Ended, Point
from suite.harness.protocol import Protocol
from suite.harness.referee import Referee
from suite.harness.solving import _claim
from suite.instances import Reference, Solution, build_instance

LINK = build_instance("link", ["a", "b"], [[0, 0], [10, 0]], [("a", "b")], links=[("a", "b", 10.0)])
OPTIMUM = Reference(10, 10)


def point(objective, seconds=0.0, bound=None, repeats=0):
    claim = _claim(
        LINK, Solution(objective, [[0]], np.array([objective / 10]), np.array([[objective]], float))
    )
    return Point(seconds, claim, bound, repeats=repeats)


def judged(points, track="pricing", reference=OPTIMUM, **protocol):
    referee = Referee(LINK, reference, Protocol(**protocol), track)
    try:
        for each in points:
            referee.judge(each)
        raise Ended("stalled")
    except Ended as ending:
        return referee.status(ending), len(referee.trace.objective) - 1, referee


@pytest.mark.parametrize(
    ("points", "protocol", "expected"),
    [
        ([point(9)] * 100, {}, ("reached", 60)),
        ([point(5)] * 75 + [point(9)] * 9, {}, ("reached", 75)),
        ([point(8.9999)] * 500, {}, ("iteration-limit", 400)),
        ([point(9 - 1e-6)] * 500, {}, ("reached", 60)),
        ([point(9)] * 100, {"max_iterations": 20}, ("reached", 20)),
        ([point(5)] * 100, {"target": 0.5}, ("reached", 60)),
        ([point(5, repeats=k) for k in range(30)], {}, ("stalled", 10)),
        ([point(9, repeats=k) for k in range(30)], {}, ("reached", 10)),
        ([point(5, 1), point(6, 2), point(10, 2.01)], {"time_limit": 2}, ("time-limit", 1)),
        ([point(9), point(10.1)], {}, ("invalid", 0)),
    ],
)
def test_a_pricing_run_ends_as_the_protocol_says(points, protocol, expected):
    assert judged(points, **protocol)[:2] == expected


@pytest.mark.parametrize(
    ("objectives", "target", "expected"),
    [
        ([5, 9, 9.8, 9.9, 10], 0.9, ("reached", 3)),
        ([9.9, 9.95, 10], 1, ("reached", 2)),
        ([5, 9], 0.9, ("reached", 1)),
        ([5, 8, 7, 8], 0.9, ("stalled", 1)),
        ([], 0.9, ("stalled", -1)),
    ],
)
def test_an_open_run_goes_on_to_the_target_and_within_one_percent(objectives, target, expected):
    assert judged(map(point, objectives), "open", target=target)[:2] == expected


@pytest.mark.parametrize(
    ("sets", "reason"), [([[0], [0, 0]], "repeated"), ([[0], [1]], "out of range"), ([[], []], "more than")]
)
def test_a_claim_gains_nothing_from_the_sets_that_passed_before_it(sets, reason):
    referee = Referee(LINK, OPTIMUM, Protocol(), "open")
    referee.judge(point(5))
    solution = Solution(6, [np.array(links, np.int32) for links in sets], np.full(2, 0.3), np.array([[6.0]]))
    with pytest.raises(Ended, match=reason):
        referee.judge(Point(0.0, _claim(LINK, solution), None))


@pytest.mark.parametrize(
    ("starts", "link"), [([0, 1], 1), ([0, 1], -1), ([0, 1], 2**32), ([0, 2], 0), ([0], 0)]
)
def test_sparse_flows_that_point_outside_their_arrays_are_invalid(starts, link):
    sound = point(5).claim
    flows = np.array(starts).tobytes(), np.array([link]).tobytes(), *sound.flows[2:]
    assert judged([Point(0.0, sound._replace(flows=flows), None)])[0] == "invalid"


def test_the_trace_holds_the_best_objective_and_bound_so_far():
    referee = judged([point(5), point(7, bound=12), point(6, bound=13), point(6, bound=11)])[2]
    assert referee.trace.objective == [5, 7, 7, 7]
    assert referee.trace.bound == [None, 12, 12, 11]
    assert (referee.solution.objective, referee.solution.upper_bound) == (7, 11)


def test_a_bound_that_a_later_solution_beats_is_invalid():
    assert judged([point(5, bound=8.5), point(9)], reference=Reference(8, 10))[0] == "invalid"


@pytest.mark.parametrize(
    ("reference", "flags"),
    [(Reference(9, 10), []), (Reference(8, 9), ["new-best"]), (Reference(8, 8.5), ["above-bound"])],
)
def test_a_solution_above_the_reference_is_flagged_and_not_refused(reference, flags):
    status, _, referee = judged([point(9)], reference=reference)
    assert (status, referee.flags) == ("reached", flags)


def test_only_more_cpu_time_than_one_core_gives_is_flagged():
    assert used_many_cores(cpu_seconds=1.5, wall_seconds=1)
    assert not used_many_cores(cpu_seconds=1.01, wall_seconds=1)
    assert not used_many_cores(cpu_seconds=0.02, wall_seconds=0.01)


def test_the_default_is_a_worker_per_physical_core_within_the_quota(tmp_path):
    for cpu in range(8):
        topology = tmp_path / f"devices/system/cpu/cpu{cpu}/topology"
        topology.mkdir(parents=True)
        (topology / "thread_siblings_list").write_text(f"{cpu % 4},{cpu % 4 + 4}\n")
    assert cores_allowed(set(range(8)), tmp_path) == 4
    assert cores_allowed({0, 1, 4}, tmp_path) == 2
    (tmp_path / "fs/cgroup").mkdir(parents=True)
    for quota, cores in (("max", 4), ("300000", 3), ("50000", 1)):
        (tmp_path / "fs/cgroup/cpu.max").write_text(f"{quota} 100000\n")
        assert cores_allowed(set(range(8)), tmp_path) == cores


def test_a_host_whose_unnumbered_cpu_changes_generation_is_another_machine():
    def digest(name, family, model, cores=2):
        return host_digest(
            "abc", f"cpu family\t: {family}\nmodel\t\t: {model}\nmodel name\t: {name}\n" * cores
        )

    assert len({digest("AMD EPYC", *generation) for generation in [(23, 49), (25, 1), (25, 17)]}) == 3
    assert digest("AMD EPYC", 23, 49) == digest("AMD EPYC", 23, 49, cores=8)
    assert digest("AMD EPYC 7763", 25, 1) == host_digest("abc", "") == "ba7816"  # SHA-256's test vector
