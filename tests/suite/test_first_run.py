"""Each test has a process of its own with an empty cache, as after installing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from best_frames import best_frame
from general_model import mixed_network

from suite.instances.wording import gap_in_words

MIXTURES = [(1, None, 1, 8), (6, None, 1, 8), (7, None, 2, 5), (8, "sinr", 1, 6)]
SOLVE_UNCOMPILED = """
import json, math, sys, suite
from general_model import mixed_network
from suite.solvers import compiling
from suite.solvers.frames import search

compiling._SECONDS_PER_KERNEL, search._ROUNDS = math.inf, (8,)
with compiling.before_compiling(lambda: sys.exit("It compiled.")):
    for mixture in json.loads(sys.argv[1]):
        answer = suite.solve(mixed_network(*mixture).instance, gap=0.001, slots=7, out="s.json")
        print(answer.solution.objective, answer.solution.upper_bound, answer.frame.solution.objective)
"""
COMPILE_WHEN_WORTH_IT = """
import numpy as np
from suite.cli.solve import _progress_line
from suite.instances.ragged import Ragged, _spread, _sums
from suite.solvers import compiling

rows = Ragged.of([np.array([0, 2], np.int32)])
with _progress_line(), compiling.interpreting():
    for compiling._SECONDS_PER_KERNEL in (100, -1):
        found = *rows.sums(np.arange(3.0)), *rows.spread(np.ones(1), 3)
        print(*found, len(_sums.signatures + _spread.signatures))
"""


def first_run(folder, *arguments):
    places = {
        "NUMBA_CACHE_DIR": str(folder / "cache"),
        "PYTHONPATH": str(Path(__file__).parents[1] / "support"),
    }
    line = [sys.executable, "-W", "error::RuntimeWarning", "-c", *arguments]
    done = subprocess.run(line, cwd=folder, env=os.environ | places, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_small_networks_get_their_optimum_and_best_frame_without_compiling(tmp_path):
    lines = first_run(tmp_path, SOLVE_UNCOMPILED, json.dumps(MIXTURES)).stdout.splitlines()
    for mixture, line in zip(MIXTURES, lines, strict=True):
        network, (objective, bound, frame) = mixed_network(*mixture), map(float, line.split())
        assert network.optimum * (1 - 1e-7) <= bound <= objective * 1.001
        assert objective <= network.optimum * (1 + 1e-7)
        assert frame == pytest.approx(best_frame(network, 7), rel=1e-5)


def test_busy_kernels_are_compiled_after_all_and_the_command_says_so_once(tmp_path):
    done = first_run(tmp_path, COMPILE_WHEN_WORTH_IT)
    assert done.stdout.splitlines() == ["2.0 1.0 0.0 1.0 0", "2.0 1.0 0.0 1.0 2"]
    assert done.stderr.count("Compiling") == 1


def test_no_absurd_gap_is_shown():
    gaps = None, float("inf"), 559.81, 0.07, 2e-5, 1e-12
    assert [*map(gap_in_words, gaps)] == [*["not yet proven"] * 2, "over 100%", "7.00%", "0.002%", "0%"]
