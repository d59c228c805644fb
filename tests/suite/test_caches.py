"""An installation with nowhere of its own to write."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import suite
from suite import caches

VARIABLES = (
    "NUMBA_CACHE_DIR",
    "MPLCONFIGDIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
)
KERNEL = "from numba import njit\n@njit(cache=True)\ndef double(x):\n    return 2 * x\n"


@pytest.mark.parametrize("first", ["import suite", "import numba, suite"])
def test_kernels_and_charts_work_here_and_in_a_child_process(tmp_path, first):
    # Permissions do not bind root, so files stand where the folders would have to be made.
    install = tmp_path / "install" / "suite"
    install.mkdir(parents=True)
    for name in ("__init__.py", "caches.py"):
        shutil.copy(Path(suite.__file__).with_name(name), install)
    (install / "kernel.py").write_text(KERNEL)
    (install / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    child = "from suite.kernel import double; import matplotlib; print(double(2), matplotlib.get_cachedir())"
    script = (
        f"{first}, subprocess, sys; from suite.kernel import double; print(double(1), flush=True); "
        f"subprocess.run([sys.executable, '-c', {child!r}])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=install.parent, env=environment, capture_output=True, text=True
    )
    private = tmp_path / f"linksched-cache-{os.geteuid()}"
    assert (done.stdout.split(), done.stderr) == (["2", "4", str(private / "mplconfigdir")], "")
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    assert list(private.rglob("kernel.double*.nbi"))


@pytest.mark.parametrize("fault", ["open to all", "a link", "another's"])
def test_a_folder_that_others_could_fill_is_not_used(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if fault == "another's":
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    taken = tmp_path / f"linksched-cache-{os.geteuid()}"
    if fault == "a link":
        (tmp_path / "elsewhere").mkdir(mode=0o700)
        taken.symlink_to("elsewhere")
    else:
        taken.mkdir()
        taken.chmod(0o777 if fault == "open to all" else 0o700)
    folder = caches._private_folder()
    assert not folder.samefile(taken)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_shared_memory_serves_where_there_is_no_temporary_folder(tmp_path, monkeypatch):
    def none():
        raise FileNotFoundError

    monkeypatch.setattr(tempfile, "gettempdir", none)
    monkeypatch.setattr(caches, "_SHARED_MEMORY", str(tmp_path))
    assert caches._private_folder().parent == tmp_path


def test_nothing_changes_where_the_home_is_writable(tmp_path, monkeypatch):
    environment = {"HOME": str(tmp_path)}
    monkeypatch.setattr(os, "environ", environment)
    caches.provide_caches()
    assert environment == {"HOME": str(tmp_path)}
