"""Sends a plugin's files to a machine that shares no disk with this one."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Job
from suite.instances.storage import write_atomically
from suite.solvers.plugins.files import is_installed
from suite.solvers.plugins.fingerprint import file_digest
from suite.solvers.plugins.parameters import Value


def pack(jobs: Iterable[Job]) -> dict[Path, bytes]:
    """The contents of every file that the jobs' solvers read and that is not installed."""
    parcel = {}
    for entrant in {job.entrant for job in jobs}:
        for path, expected in entrant.files.items():
            if not is_installed(path):
                if file_digest(path) != expected:
                    raise SolverUnavailable(f"{path} has changed since {entrant.info.label} was loaded.")
                parcel[path] = path.read_bytes()
    return parcel


def unpack(parcel: Mapping[Path, bytes], root: Path) -> None:
    """Writes each file under `root` at its full path, so that the files find each other as they did."""
    for path, content in parcel.items():
        write_atomically(_under(root, path), content)


def relocated(job: Job, parcel: Mapping[Path, bytes], root: Path) -> Job:
    """The job, reading the unpacked files in place of the originals. Its key stays the same."""

    def moved(value: Value) -> Value:
        path = Path(value) if isinstance(value, str | Path) else Path()
        sent = path.is_absolute() and any(file.is_relative_to(path) for file in parcel)
        return str(_under(root, path)) if sent else value

    entrant, choice, source = job.entrant, job.entrant.choice, job.entrant.choice.source
    folders = dict.fromkeys([*source.search_path, *map(str, entrant.roots)])
    source = replace(source, search_path=tuple(str(_under(root, Path(folder))) for folder in folders))
    if source.file and source.file in parcel:
        source = replace(source, file=_under(root, source.file))
    choice = replace(
        choice, source=source, parameters=tuple((key, moved(value)) for key, value in choice.parameters)
    )
    files = {_under(root, path): found for path, found in entrant.files.items() if path in parcel}
    folder = _under(root, job.folder)
    folder.mkdir(parents=True, exist_ok=True)
    return replace(job, entrant=replace(entrant, choice=choice, files=files), folder=folder)


def _under(root: Path, path: Path) -> Path:
    return root / os.path.normpath(path).lstrip("/")
