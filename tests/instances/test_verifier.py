from dataclasses import replace

import numpy as np
import pytest

from suite.instances import InvalidSolution, Solution, build_instance, verify


def chain(rates, spacing=25):
    """Nodes 0, 1, ... on a line, linked forwards, with a demand from end to end."""
    nodes = list(range(len(rates) + 1))
    links = [(k, k + 1, rate) for k, rate in enumerate(rates)]
    return build_instance("chain", nodes, [(spacing * k, 0) for k in nodes], [(0, len(rates))], links=links)


def in_turn(shares, rate):
    """Each link of a chain transmits alone, and carries `rate`."""
    return Solution(
        rate, [[k] for k in range(len(shares))], np.array(shares), np.full((1, len(shares)), rate)
    )


TWO_HOPS = chain([12.0, 12.0])
OPTIMUM = in_turn([0.5, 0.5], 6.0)


def test_a_right_solution_gives_what_its_flows_deliver_not_what_it_claims():
    assert verify(TWO_HOPS, replace(OPTIMUM, objective=5.0, upper_bound=6.0)) == 6


def test_rounding_errors_are_tolerated():
    assert verify(TWO_HOPS, in_turn([0.5, 0.5 + 1e-9], 6 + 1e-8)) == pytest.approx(6)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"sets": [[0, 1], [1]]}, "conflict"),
        ({"sets": [[0, 0], [1]]}, "repeated"),
        ({"sets": [[0], [2]]}, "out of range"),
        ({"sets": [[0], np.array([-1], np.int32)]}, "out of range"),
        ({"sets": [[0], [2**32 + 1]]}, "out of range"),
        ({"sets": [[0], [1.0]]}, "not an integer"),
        ({"sets": [[0], [True]]}, "not an integer"),
        ({"sets": [[0], None]}, "list of link indices"),
        ({"sets": None}, "list of sets"),
        ({"sets": [[0], [0]]}, "more than the schedule gives"),
        ({"shares": [0.5, 0.50001]}, "add up to"),
        ({"shares": [1.5, -0.5]}, "not negative"),
        ({"shares": [0.5, np.nan]}, "finite"),
        ({"shares": [0.5]}, "shape"),
        ({"shares": [0.6, 0.4]}, "most of it on 1 -> 2"),
        ({"flows": [[6.0, 5.9]]}, "not conserved.*node 1"),
        ({"flows": [[5.9, 6.0]], "objective": 5.9}, "not conserved"),
        ({"flows": [[-6.0, -6.0]]}, "not negative"),
        ({"flows": [[np.inf, np.inf]]}, "finite"),
        ({"flows": [6.0, 6.0]}, "shape"),
        ({"flows": "six"}, "not an array"),
        ({"objective": 6.0001}, "claimed to be 6.0001"),
        ({"objective": np.nan}, "claimed to be nan"),
        ({"upper_bound": 5.999}, "upper bound"),
        ({"upper_bound": np.nan}, "upper bound"),
    ],
)
def test_each_kind_of_wrong_solution_is_rejected(change, fault):
    with pytest.raises(InvalidSolution, match=fault):
        verify(TWO_HOPS, replace(OPTIMUM, **change))


def test_a_transmitter_at_exactly_the_jamming_radius_conflicts():
    def first_and_last_together(instance):
        return verify(instance, Solution(1.0, [[0, 3], [1], [2]], np.full(3, 1 / 3), np.ones((1, 4))))

    assert first_and_last_together(chain([3.0] * 4, spacing=25.001)) == 1
    with pytest.raises(InvalidSolution, match="conflict"):
        first_and_last_together(chain([3.0] * 4, spacing=25))


def test_tiny_overloads_add_up():
    with pytest.raises(InvalidSolution, match="more than the schedule gives"):
        verify(chain([100.0] * 100), in_turn([0.01] * 100, 1 + 2e-7))


def test_tiny_leaks_add_up():
    flows = 1 - 2e-7 * np.arange(100.0)[None]
    with pytest.raises(InvalidSolution, match="not conserved"):
        verify(chain([100.0] * 100), replace(in_turn([0.01] * 100, 1.0), flows=flows))


def test_tiny_negative_shares_buy_no_time():
    padded = replace(OPTIMUM, sets=[[0], [1], *[[]] * 1000], shares=[0.50005, 0.50005, *[-1e-7] * 1000])
    with pytest.raises(InvalidSolution, match="not negative"):
        verify(TWO_HOPS, padded)


def test_one_huge_capacity_does_not_widen_the_tolerance():
    instance = chain([1e12, 1.0])
    assert verify(instance, in_turn([0.5, 0.5], 0.5)) == 0.5
    with pytest.raises(InvalidSolution, match="most of it on 1 -> 2"):
        verify(instance, in_turn([0.5, 0.5], 0.51))
    with pytest.raises(InvalidSolution, match="most of it on 0 -> 1"):
        verify(instance, in_turn([0.0, 1.0], 1.0))


def test_tiny_capacities_are_held_to_the_same_relative_tolerance():
    with pytest.raises(InvalidSolution, match="more than the schedule gives"):
        verify(chain([2e-9, 2e-9]), in_turn([0.5, 0.5], 2e-9))


def both_ways(demands, rate=10.0):
    """Links 0 to 3 are a -> b, b -> a, b -> c and c -> b."""
    links = [("a", "b", rate), ("b", "a", rate), ("b", "c", rate), ("c", "b", rate)]
    return build_instance("line", "abc", [(0, 0), (10, 0), (20, 0)], demands, links=links)


def taking_turns(objective, flows):
    return Solution(objective, [[0], [1], [2], [3]], np.full(4, 0.25), np.array(flows, float))


def test_a_cycle_through_the_source_is_not_traffic():
    with pytest.raises(InvalidSolution, match="flows deliver 0"):
        verify(both_ways([("a", "c")]), taking_turns(2.0, [[2, 2, 0, 0]]))


def test_a_huge_cycle_cannot_hide_a_leak_in_rounding():
    with pytest.raises(InvalidSolution, match="rounding"):
        verify(both_ways([("a", "c")], rate=1e20), taking_turns(1.0, [[1, 0, 1e18, 1e18]]))


def test_flow_is_conserved_at_the_ends_of_other_demands():
    with pytest.raises(InvalidSolution, match="node b for demand 1"):
        verify(both_ways([("a", "c"), ("b", "a")]), taking_turns(1.0, [[1, 0, 0, 0], [0, 1, 0, 0]]))


def test_demands_share_a_link_and_the_poorest_counts():
    instance = both_ways([("a", "c"), ("a", "b")])
    assert verify(instance, taking_turns(1.0, [[1.5, 0, 1.5, 0], [1, 0, 0, 0]])) == 1
    with pytest.raises(InvalidSolution, match="most of it on a -> b"):
        verify(instance, taking_turns(2.0, [[2, 0, 2, 0], [2, 0, 0, 0]]))
