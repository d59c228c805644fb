from itertools import count
from unittest import mock

import pytest

import suite
from suite.cli.list import list_
from suite.estimates import Duration, run_duration, with_short_runs_last
from suite.harness.jobs import Limits
from suite.harness.plan import enter, jobs_for
from suite.harness.protocol import Protocol
from suite.harness.workers import Pool
from suite.instances import load_split
from suite.reports.costs import Cost
from suite.solvers.plugins.choices import choose

PUBLISHED = {"greedy": Cost(2, 100, 0), "mwis": Cost(20, 100, 0.25)}


@pytest.mark.parametrize(
    ("solver", "track", "protocol", "expected"),
    [
        ("greedy", "pricing", Protocol(), Duration(2)),
        ("mwis", "pricing", Protocol(), Duration(0.75 * 20 + 0.25 * 120)),
        ("mwis", "pricing", Protocol(time_limit=5), Duration(5)),
        ("mine", "pricing", Protocol(), Duration(45)),
        ("mine", "open", Protocol(), Duration(120, ceiling=True)),
        ("greedy", "pricing", Protocol(target=1), Duration(8, ceiling=True)),
    ],
)
def test_a_run_is_judged_by_the_published_ones_or_by_its_limits(solver, track, protocol, expected):
    assert run_duration(solver, track, PUBLISHED, protocol) == expected


def test_only_the_runs_of_the_last_instance_are_ordered_by_their_duration(monkeypatch):
    monkeypatch.setattr("suite.estimates.read_costs", lambda: {"random-small@1": PUBLISHED})
    entrants, _ = enter(choose("greedy,mwis"), Limits(), Pool())
    jobs = with_short_runs_last(jobs_for(entrants, load_split("random-small", 3), 1, Limits()))
    assert [job.entrant.info.name for job in jobs] == ["greedy", "mwis", "mwis", "greedy", "mwis", "greedy"]
    assert with_short_runs_last([]) == []


class Started(Exception):
    pass


@pytest.fixture
def notice(tmp_path, monkeypatch, capsys):
    """What `suite.run` has said by the time that it turns to the references."""

    def said(*arguments, **options):
        with mock.patch("suite.benchmark.with_references", side_effect=Started), pytest.raises(Started):
            suite.run(*arguments, out=tmp_path, quiet=True, **options)
        return capsys.readouterr().err

    monkeypatch.setattr("suite.estimates.read_costs", lambda: {"random-small@1": PUBLISHED})
    return said


def test_a_run_of_hours_says_so_before_it_starts(notice):
    said = notice("greedy,mrc", "sinr-medium", seeds=6, jobs=2)
    assert "The 120 runs to be made may take up to 2 h on 2 workers" in said
    assert "will take about 1.5 h on 1 worker" in notice("mwis", "random-small", seeds=6, jobs=1)
    assert notice("greedy", "random-small", seeds=6, jobs=1) == ""
    assert notice("greedy,mrc", "sinr-medium", seeds=6, jobs=2, time_limit=10) == ""


def test_finding_references_counts_and_stored_runs_do_not(notice, monkeypatch):
    monkeypatch.setattr("suite.estimates.LONG_WAIT", 40)
    assert "up to 3 min" in notice("greedy", "sinr-medium-val", limit=3, time_limit=1)
    assert "The 2 runs" in notice("mwis", "random-small", limit=2, jobs=1)
    monkeypatch.setattr("suite.benchmark.is_done", lambda job, *stored: job.about.name == "random-small-00")
    assert "The 1 run to be made will take about 45 s" in notice("mwis", "random-small", limit=2, jobs=1)


def test_the_references_of_a_fresh_board_count(notice, monkeypatch):
    monkeypatch.setattr("suite.estimates.LONG_WAIT", 40)
    monkeypatch.setattr("suite.fresh.kept_seeds", lambda recipe, first, *rules: count(first))
    monkeypatch.setattr("suite.fresh.search", mock.Mock(side_effect=Started))
    options = {"limit": 2, "time_limit": 1}
    assert notice("greedy", "grid-large", **options) == ""
    assert "includes up to 2 min for the references" in notice("greedy", "grid-large", fresh=True, **options)


def test_the_list_of_splits_has_their_costs_and_open_gaps(monkeypatch, capsys):
    monkeypatch.setattr("suite.estimates.read_costs", lambda: {"office@1": {"clique-cg": Cost(3, 9, 0)}})
    list_("splits")
    rows = {line.split()[0]: " ".join(line.split()) for line in capsys.readouterr().out.splitlines() if line}
    assert rows["office@1"].startswith("office@1 20 - 60 s up to ")
    assert rows["size-sweep@1"].startswith("size-sweep@1 60 5, up to 1.6% up to 2 h ")
