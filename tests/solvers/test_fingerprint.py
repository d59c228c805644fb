import pickle
import subprocess
import sys
from typing import Literal

from suite.solvers.plugins.parameters import parameter_types


def test_a_notebook_class_keeps_its_hash_between_sessions_until_what_it_uses_changes():
    cell = """
import numpy as np
from suite.solvers import Pricer
from suite.solvers.plugins.choices import choose
TABLE = {"names": {"a", "b", "c"}, "array": np.arange(3)}
def helper(x): return [helper(y) * TABLE["array"] for y in x]
class Mine(Pricer):
    name = "mine"
    def setup(self): super().setup()
    def propose(self, state): return helper(state)
print(choose(Mine)[0].source.digest)
"""
    edits = [
        cell,
        cell.replace("arange(3)", "arange(4)"),
        cell.replace("(y) *", "(y) +"),
        cell.replace('"c"', '"d"'),
    ]
    first, second = (
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()
        for script in ("".join(edits), "\n\n" + cell * 2)
    )
    assert len(set(first)) == 4
    assert second == [first[0]] * 2


def test_a_notebook_class_is_sent_whole_with_lazy_imports_and_deferred_annotations():
    cell = """
import pickle, sys
from typing import Literal
lazy import numpy as np
lazy from fractions import Fraction
from suite.solvers import Pricer
from suite.solvers.plugins.choices import choose
class Mine(Pricer):
    name = "mine"
    mode: Literal["a", "b"] = "a"
    network: NeverImported
    def propose(self, state: State): return np.arange(Fraction(6, 2).numerator).tolist()
sources = [choose(Mine)[0].source for _ in range(2)]
assert sources[0].digest == sources[1].digest
sys.stdout.buffer.write(sources[0].pickled)
"""
    received = pickle.loads(subprocess.check_output([sys.executable, "-c", cell]))
    assert parameter_types(received) == {"mode": Literal["a", "b"]}
    assert received().propose(None) == [0, 1, 2]
