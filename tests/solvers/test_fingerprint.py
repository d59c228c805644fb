import shutil
import subprocess
import sys

import pytest

from suite.solvers.plugins import fingerprint

MODULE = '''
"""Says what."""
class A(B, flag=True):
    def f(self, x: int = 0, *rest) -> str:
        """Says more."""
        return f"{x!r:>{rest[0]}} é" if x is None else [k for k in rest if k != ""]  # why
'''


def digest_of(text, path):
    path.write_text(text, encoding="utf-8")
    return fingerprint.syntax_digest.__wrapped__(path)


def test_a_modules_hash_ignores_comments_docstrings_and_layout_only(tmp_path):
    path = tmp_path / "module.py"
    original = digest_of(MODULE, path)
    for before, after in (
        ("Says", "Tells"),
        ("# why", ""),
        ("x: int = 0,", "\n x:int=0,"),
        ('"""Says more."""', ""),
    ):
        assert digest_of(MODULE.replace(before, after), path) == original
    for before, after in (("= 0", "= 0.0"), ("= 0", "= False"), ("None", "..."), ("!r", ""), ('""]', '" "]')):
        assert digest_of(MODULE.replace(before, after), path) != original


def test_a_modules_hash_is_the_same_in_every_python(tmp_path):
    assert digest_of(MODULE, tmp_path / "module.py") == "3f45fc76e4784a90ee4b"


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """The hashes of the engine, greedy and mwis after a line is added to a file, in a copy of the package."""
    home = shutil.copytree(
        fingerprint.HOME, tmp_path / "solvers", ignore=shutil.ignore_patterns("__pycache__", "weights")
    )
    monkeypatch.setattr(fingerprint, "_INERT", {home / path.name for path in fingerprint._INERT})
    monkeypatch.setattr(fingerprint, "HOME", home)

    def edited(file):
        with (home / file).open("a") as module:
            module.write("\nEXTRA = 1\n")
        fingerprint.syntax_digest.cache_clear()
        pricers = [fingerprint.builtin_code([f"suite.solvers.pricers.{name}"]) for name in ("greedy", "mwis")]
        return [fingerprint.engine_id.__wrapped__(), *pricers]

    return edited


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        ("master.py", [True, False, False]),
        ("pricers/greedy.py", [False, True, False]),
        ("exact.py", [False, False, True]),
    ],
)
def test_an_edit_changes_the_hash_of_what_imports_it_and_no_other(file, changes, edited):
    before = edited("builtin.py")
    assert [old != new for old, new in zip(before, edited(file), strict=True)] == changes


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
