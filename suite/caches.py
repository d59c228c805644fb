"""Gives the libraries somewhere to keep their caches when the installation and the home are read-only.

The choice is made through environment variables, so that worker processes inherit it.
"""

import atexit
import os
import shutil
import stat
import sys
import tempfile
import warnings
from pathlib import Path

_SHARED_MEMORY = "/dev/shm"


def provide_caches() -> None:
    """Points each library that has no writable folder at a private one. Otherwise it changes nothing."""
    lacking = []
    if kernel_cache() is None:
        lacking.append("NUMBA_CACHE_DIR")
    if not _matplotlib_has_folders():
        lacking.append("MPLCONFIGDIR")
    if not _writable(_in_home("")) and "TORCHINDUCTOR_CACHE_DIR" not in os.environ:
        lacking.append("TORCHINDUCTOR_CACHE_DIR")  # torch names its own after the user, who may have no name
    if not lacking:
        return
    try:
        folder = _private_folder()
    except OSError:
        warnings.warn("linksched needs a writable folder for compiled code; set TMPDIR to one.", stacklevel=2)
        return
    for variable in lacking:
        os.environ[variable] = str(folder / variable.lower())
    if "numba" in sys.modules:  # it read the environment when it was imported
        sys.modules["numba"].config.reload_config()


def kernel_cache() -> Path | None:
    """Where numba keeps our compiled kernels: the first of its choices that is writable, if any is."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    in_installation = Path(__file__).with_name("__pycache__")
    if sys.platform == "darwin":
        of_user = _in_home("Library/Caches/numba")
    else:
        of_user = _xdg_folder("XDG_CACHE_HOME", ".cache") / "numba"
    choices = [Path(chosen).absolute()] if chosen else []
    return next(filter(_writable, [*choices, in_installation, of_user]), None)


def _matplotlib_has_folders() -> bool:
    if chosen := os.environ.get("MPLCONFIGDIR"):
        return _writable(Path(chosen).absolute())
    if sys.platform == "darwin":
        return _writable(_in_home(".matplotlib"))
    bases = _xdg_folder("XDG_CONFIG_HOME", ".config"), _xdg_folder("XDG_CACHE_HOME", ".cache")
    return all(_writable(base / "matplotlib") for base in bases)


def _xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or _in_home(default))


def _in_home(name: str) -> Path:
    """The path stays relative, and so counts as not writable, if the user has no home."""
    return Path(os.path.expanduser("~"), name)


def _writable(folder: Path) -> bool:
    """Whether the folder can be written to, after making it if need be."""
    if not folder.is_absolute():
        return False
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """A temporary folder that only this user can touch, since loading a cached kernel runs its code.

    It has a fixed name, so that the next command need not compile again. If anything else has taken that
    name, the folder is a new one that lasts as long as this process.
    """
    try:
        parent = tempfile.gettempdir()
    except FileNotFoundError:  # a container whose whole file system is read-only still has shared memory
        parent = _SHARED_MEMORY
    folder = Path(parent, f"linksched-cache-{os.geteuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    is_private = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077
    if is_private and _writable(folder):
        return folder
    folder = Path(tempfile.mkdtemp(prefix="linksched-cache-", dir=parent))
    atexit.register(_remove, folder, os.getpid())
    return folder


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child, whose parent still uses the folder
        shutil.rmtree(folder, ignore_errors=True)
