from dataclasses import replace

import pytest

from suite import references
from suite.harness import Results
from suite.harness.messages import Ended, Point
from suite.harness.protocol import Protocol
from suite.harness.referee import Referee
from suite.instances import Reference, load_split
from suite.progress import Display


@pytest.fixture
def settle(small_cases, tmp_path):
    """What becomes of a reference that is given as two multiples of the optimum."""
    case = small_cases[0]
    optimum = case.reference.objective

    def settle(objective, bound):
        supplied = replace(case, reference=Reference(objective * optimum, bound * optimum))
        (found,), unconfirmed = references.with_references([supplied], Results(tmp_path), Display(quiet=True))
        return found.reference.objective / optimum, found.reference.upper_bound / optimum, bool(unconfirmed)

    return settle


@pytest.mark.parametrize("stale", [(2, 2), (1.0001, 1.0001), (1.05, 3), (0.5, 0.5), (0.9, 0.99)])
def test_a_wrong_reference_is_replaced(stale, settle, capsys):
    objective, bound, unconfirmed = settle(*stale)
    assert 0.999 <= objective <= 1 + 1e-6
    assert 1 - 1e-6 <= bound <= 1.001
    assert not unconfirmed
    assert "is wrong" in capsys.readouterr().err


def test_a_true_reference_is_kept_and_checked_once(settle, capsys, monkeypatch):
    assert settle(1, 1.005) == pytest.approx((1, 1.005, False))
    monkeypatch.setattr(references, "search", None)
    assert settle(1, 1.005) == pytest.approx((1, 1.005, False))
    assert capsys.readouterr().err == ""


def test_a_wide_gap_is_said(settle, capsys):
    assert settle(0.9, 1.08) == pytest.approx((0.9, 1.08, False))
    assert "up to 20.0% above" in capsys.readouterr().err


def test_a_reference_that_cannot_be_judged_in_the_time_is_unconfirmed(settle, capsys, monkeypatch):
    monkeypatch.setattr(references, "SEARCH_SECONDS", 0.0)
    assert settle(1.001, 1.002) == pytest.approx((1.001, 1.002, True))
    assert "unconfirmed" in capsys.readouterr().err


def test_a_bound_that_cannot_be_confirmed_gives_way_to_the_proven_one(settle, capsys, monkeypatch):
    monkeypatch.setattr(references, "SEARCH_SECONDS", 0.0)
    objective, bound, unconfirmed = settle(0.01, 1.002)
    assert (objective, unconfirmed) == (pytest.approx(0.01), False)
    assert bound > 1.01
    assert "could not be confirmed" in capsys.readouterr().err


def test_an_unconfirmed_reference_makes_no_bound_invalid(small_cases):
    instance, point = small_cases[0].instance, Point(0.0, None, bound=5.0)
    Referee(instance, Reference(6, 7), Protocol(), "pricing", confirmed=False).judge(point)
    with pytest.raises(Ended, match="below the reference"):
        Referee(instance, Reference(6, 7), Protocol(), "pricing").judge(point)


def test_the_references_of_a_split_need_no_check(tmp_path, monkeypatch):
    monkeypatch.setattr(references, "search", None)
    cases = load_split("random-small", 2)
    assert references.with_references(cases, Results(tmp_path), Display(quiet=True)) == (cases, set())
