import math
from itertools import product

import numpy as np
import pytest

from suite.harness.metrics import ITERATIONS
from suite.harness.statistics import estimate
from suite.instances import InputError, Recipe, generate
from suite.reports.boards import make_boards
from suite.reports.leaderboard import leaderboard
from suite.reports.ranking import Ranking
from suite.reports.terminal import print_boards
from suite.solvers import ExactFallback
from suite.solvers.plugins.choices import choose
from suite.solvers.pricers.gnn.pricer import Gnn
from suite.solvers.pricers.greedy import Greedy


@pytest.fixture
def trained(record):
    def runs(seed, hit, instances=range(12), setting="", **changes):
        """Seed 0 is the parameter's default, which a label leaves out."""
        named = {"label": f"mine{setting}:training_seed={seed}", "parameters": {"training_seed": seed}}
        found = [record("mine", number, hit, **changes) for number in instances]
        solver = found[0].solver.model_copy(update=named if seed else {})
        return [run.model_copy(update={"solver": solver}) for run in found]

    return runs


def test_a_terminal_marks_a_row_in_one_bracket(trained, capsys):
    print_boards(make_boards(trained(0, 3, [0]) + trained(1, 5, [0])))
    assert "mine (yours, 2 training seeds)" in capsys.readouterr().out


def test_the_interval_is_that_of_every_resample_of_seeds_and_instances():
    table = np.random.default_rng(1).normal(size=(4, 3)) + np.array([0, 2, 5])
    every = [
        table[np.ix_(instances, seeds)].mean()
        for instances in product(range(4), repeat=4)
        for seeds in product(range(3), repeat=3)
    ]
    found = estimate(table.tolist())
    assert found.value == pytest.approx(table.mean())
    below = [np.mean(np.array(every) <= end) for end in found.interval]
    assert below == pytest.approx([0.025, 0.975], abs=0.012)


def test_training_seeds_are_one_row_whose_interval_spans_them(trained, record):
    rival = [record("mwis", number, 5) for number in range(12)]
    (board,) = make_boards([*trained(0, 1), *trained(1, 7), *rival])
    assert list(board.standings) == ["mine", "mwis"]
    mine, mwis = board.standings.values()
    found = mine.aggregate(ITERATIONS)
    assert (found.value, *found.interval) == pytest.approx((math.sqrt(2 * 8) - 1, 1, 7))
    assert mine.ratio(mwis, ITERATIONS).interval == pytest.approx((1 / 5, 7 / 5))
    # It is ahead on every instance, but only thanks to one seed.
    ranking = Ranking(board, "pricing")
    assert ranking.level_with(ITERATIONS)[mine] == [mwis]
    assert "2 training seeds" in leaderboard(ranking).rows[0].cells[1].detail

    (board,) = make_boards([*trained(0, 1), *trained(1, 2), *rival])
    assert not any(Ranking(board, "pricing").level_with(ITERATIONS).values())


def test_a_seed_that_lacks_instances_counts_where_it_ran(trained):
    (board,) = make_boards([*trained(1, 1, range(2)), *trained(2, 7, range(1))])
    found = board.standings["mine"].aggregate(ITERATIONS)
    assert (found.value, *found.interval) == pytest.approx((math.sqrt(4 * 2) - 1, 1, 7))


def test_other_settings_and_other_code_keep_rows_of_their_own(trained):
    (board,) = make_boards([*trained(1, 1), *trained(2, 1, code="edited"), *trained(3, 1, setting=":k=2")])
    assert len(board.standings) == 3


def test_a_range_of_training_seeds_names_a_model_for_each(tmp_path):
    files = [tmp_path / f"gnn-{seed}.safetensors" for seed in (1, 2, 3)]
    for file in files:
        file.touch()
    choices = choose(f"gnn:model={tmp_path}/gnn-{{seed}}.safetensors:training_seed=1..3")
    assert [choice.build(Gnn).weight_files() for choice in choices] == [[file] for file in files]
    with pytest.raises(InputError, match="write model=gnn-"):
        Gnn(training_seed=1).weight_files()
    with pytest.raises(InputError, match="count up"):
        choose("gnn:training_seed=3..1")


def test_a_pricer_can_read_the_seed_of_its_run():
    pricer = Greedy()
    ExactFallback(pricer).start(generate(Recipe("random", 12), 0), seed=7)
    assert pricer.run_seed == 7
