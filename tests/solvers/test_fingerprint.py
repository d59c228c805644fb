import subprocess
import sys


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
