"""Sends runs to dask.distributed. A task is all the runs of one instance, so that their times pair up.

Tasks only return results, and the command alone writes them. So when a worker dies and dask makes its task
again elsewhere, no run is lost or doubled.
"""

import secrets
import tempfile
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Finished, Job
from suite.harness.parcels import pack, relocated, unpack
from suite.harness.workers import Outcome, Worker
from suite.instances.errors import InputError

_CONNECT_SECONDS = 10


class _Workspace:
    """On a dask worker: a supervisor, and the unpacked files of one command."""

    def __init__(self, command: str, files: Mapping[Path, bytes]) -> None:
        self.command = command
        self._folder = tempfile.TemporaryDirectory(prefix="linksched-")
        self.root = Path(self._folder.name).resolve()
        unpack(files, self.root)
        self.worker = Worker()

    def close(self) -> None:
        self.worker.close()
        self._folder.cleanup()


_idle: list[_Workspace] = []
_lock = threading.Lock()


def run_on_cluster(address: str, jobs: Sequence[Job]) -> Generator[Outcome]:
    """Makes the runs on the workers of the dask scheduler at this address."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs dask: install linksched with its `cluster` extra.") from None
    batches: dict[str, list[Job]] = {}
    for job in jobs:
        batches.setdefault(job.about.content_hash, []).append(job)
    try:
        get_address_host_port(address)  # A client with a malformed address takes 20 s to give up.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    command = secrets.token_hex(8)
    with client:
        try:
            # A task, unlike scattered data, is made again if the worker that holds its result dies.
            files = client.submit(_unwrapped, _Opaque(pack(jobs)), key=f"plugins-{command}")
            pending = {
                client.submit(
                    _run_batch, command, _Opaque(batch), files, key=f"runs-{command}-{k}", priority=-k
                ): batch
                for k, batch in enumerate(batches.values())
            }
            for future in as_completed(list(pending), loop=client.loop):
                batch = pending.pop(future)
                try:
                    yield from zip(batch, future.result(), strict=True)
                except KilledWorker:
                    problem = SolverUnavailable(f"dask's workers kept dying on {batch[0].about.name}.")
                    yield from ((job, problem) for job in batch)
                future.release()
        except CancelledError:
            raise InputError(
                f"The dask scheduler at {address} has gone. The same command carries on."
            ) from None
        finally:
            with suppress(Exception):  # A failure to clean up must not hide the error that brought us here.
                if client.status == "running":
                    client.run(_close_workspaces, command, on_error="ignore")


class _Opaque:
    """Keeps dask from looking into an argument for tasks of its own."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unwrapped(opaque: _Opaque) -> Any:
    return opaque.content


def _run_batch(command: str, batch: _Opaque, files: Mapping[Path, bytes]) -> list[Finished | Exception]:
    from distributed import get_worker

    dask_worker = get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]
    with _lock:
        workspace = _idle.pop() if _idle else None
    if workspace and workspace.command != command:
        workspace.close()
        workspace = None
    workspace = workspace or _Workspace(command, files)
    answers = []
    for job in batch.content:
        workspace.worker.send(
            replace(relocated(job, files, workspace.root), workers=dask_worker.state.nthreads)
        )
        while not wait([workspace.worker], timeout=0.5):  # type: ignore[list-item]
            if task.state == "cancelled" or dask_worker.status.name in ("closing", "closed"):
                workspace.close()
                raise CancelledError
        answers.append(workspace.worker.receive())
    with _lock:
        _idle.append(workspace)
    return answers


def _close_workspaces(command: str) -> None:
    with _lock:
        done = [workspace for workspace in _idle if workspace.command == command]
        _idle[:] = [workspace for workspace in _idle if workspace.command != command]
    for workspace in done:
        workspace.close()
