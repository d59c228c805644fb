"""What is recorded of the machine, and how many runs it can time at once."""

import hashlib
import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

from suite.harness.record import Provenance

_CPU_INFO = Path("/proc/cpuinfo")
_PACKAGES = ("linksched", "numpy", "scipy", "numba", "highspy", "pyscipopt", "torch")


def usable_cores() -> int:
    """The physical cores that this process may use, after its affinity and its container's quota."""
    if sys.platform != "linux":
        return psutil.cpu_count(logical=False) or 1
    return cores_allowed(os.sched_getaffinity(0), Path("/sys"))


def cores_allowed(cpus: set[int], system: Path) -> int:
    """The physical cores behind these logical ones, as the folder `/sys` describes them."""
    cores = {
        _text(system / f"devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") or cpu for cpu in cpus
    }
    quota = _text(system / "fs/cgroup/cpu.max").split()
    quota = quota or [_text(system / f"fs/cgroup/cpu/cpu.cfs_{part}_us") for part in ("quota", "period")]
    if not quota[0].isdecimal():  # There is no quota.
        return len(cores)
    return min(len(cores), max(int(quota[0]) // int(quota[1]), 1))


def used_many_cores(cpu_seconds: float, wall_seconds: float) -> bool:
    """One thread cannot use more CPU time than passes; the margin is for the kernel's rounding."""
    return cpu_seconds > 1.1 * wall_seconds + 0.03


def provenance(workers: int, wall_seconds: float, cpu_seconds: float, memory_gb: float) -> Provenance:
    """The provenance of a run that has just ended on this machine."""
    return Provenance(
        machine=machine(),
        cpu=_cpu(),
        workers=workers,
        versions=_versions(),
        finished=datetime.now(UTC).isoformat(timespec="microseconds"),
        wall_seconds=wall_seconds,
        cpu_seconds=cpu_seconds,
        memory_limit_gb=memory_gb,
    )


@cache
def machine() -> str:
    """The CPU with a hash of the host's name, or with $LINKSCHED_MACHINE for hosts that are all alike."""
    # On macOS the host name changes with the network.
    host = _output("scutil", "--get", "LocalHostName") if sys.platform == "darwin" else platform.node()
    name = os.environ.get("LINKSCHED_MACHINE") or host_digest(host, _text(_CPU_INFO))
    return f"{_cpu()} ({name})"


def host_digest(host: str, cpu_info: str) -> str:
    """A short hash of the host's name, and of the CPU's generation if the CPU's name has no model number.

    A virtual machine keeps its name when it moves, and may call every generation just "AMD EPYC".
    """
    is_numbered = re.search(r"^model name\s*:.*\d", cpu_info, re.MULTILINE)
    generation = [] if is_numbered else re.findall(r"^(?:cpu family|model)\s*: (\d+)", cpu_info, re.MULTILINE)
    return hashlib.sha256(" ".join([host, *generation[:2]]).encode()).hexdigest()[:6]


@cache
def _cpu() -> str:
    if sys.platform == "darwin":
        return _output("sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()
    found = re.search(r"model name\s*: (.+)", _text(_CPU_INFO))
    return " ".join(found[1].split()) if found else platform.machine()


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""


def _output(*command: str) -> str:
    with suppress(OSError):
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return ""
