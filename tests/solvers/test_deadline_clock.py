import re
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numba

from suite.solvers import clock


def test_the_clock_stands_still_while_any_kernel_compiles_and_nested_pauses_count_once(monkeypatch):
    ticks, pauses = count(1000, 1000), clock._pauses
    monkeypatch.setattr(pauses, "seconds", 0.0)
    monkeypatch.setattr(pauses, "_ended", 0.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    inner = numba.njit(lambda: 1)
    outer = numba.njit(lambda: inner() + 1)
    assert clock.perf_counter() == 1000
    assert outer() == 2
    assert clock.perf_counter() == 3000  # one tick up to the pause, and one after it
    assert outer() == 2
    assert clock.perf_counter() == 4000


def test_no_deadline_in_the_solvers_is_on_another_clock():
    sources = {path: path.read_text(encoding="utf-8") for path in Path(clock.__file__).parent.rglob("*.py")}
    other_clock = re.compile(r"^(from time import|import time$)", re.MULTILINE)
    found = [path.name for path, text in sources.items() if "deadline" in text and other_clock.search(text)]
    assert found == ["clock.py"], "Import perf_counter from suite.solvers.clock."
