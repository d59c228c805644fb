"""The two halves of a benchmark command: making the runs that are missing, and writing up the folder."""

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from suite.estimates import with_short_runs_last
from suite.harness.absences import absences, forget_absences, note_absence
from suite.harness.jobs import Finished, Job
from suite.harness.metrics import FAILURES
from suite.harness.plan import is_done
from suite.harness.record import Record
from suite.harness.store import Results, foreign_files
from suite.harness.workers import Pool
from suite.instances.errors import InputError, counted, printable
from suite.instances.storage import write_atomically
from suite.progress import Display
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.fingerprint import digest, file_digest
lazy from suite.harness.cluster import run_on_cluster
lazy from suite.reports import print_leaderboard, write_report
lazy from suite.reports.boards import setting

_DERIVED = ("report.html", "runs.csv")
_STAMP = ".reported"
"""A hash of the runs that the derived files were last written from."""
_SHOWN_LINES = 20


def require_results_folder(folder: Path) -> None:
    """Refuses, before any work, a folder that cannot be written or whose own files would be overwritten."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise InputError(f"{existing} is not a writable folder; choose another --out.")
    if not ((folder / "current").is_dir() or Results(folder).keys()):
        for path in (folder / name for name in _DERIVED):
            if path.exists():
                raise InputError(
                    f"{path} is not from `suite run`, and would be overwritten; choose another --out."
                )
    if foreign := foreign_files(folder):
        raise InputError(
            f"{foreign[0].parent} holds files of yours, such as {foreign[0].name}, and `suite run` would "
            f"write its own among them. Choose another --out, such as {folder / 'results'}."
        )


def repair_instances(results: Results, reused: Sequence[Job], display: Display) -> None:
    """Stores again the instance of any reused run whose file is missing or damaged."""
    for job in reused:
        if results.keep(job.instance):
            display.warn(
                f"{results.instance_path(job.about.content_hash)} was damaged, and is written again."
            )
            (results.folder / _STAMP).unlink(missing_ok=True)


def note_unloaded(results: Results, choices: Sequence[Choice], problems: Mapping[Choice, str]) -> None:
    """Lets the report say which of the chosen solvers could not be loaded this time."""
    forget_absences(results.folder, choices)
    for choice, problem in problems.items():
        note_absence(results.folder, choice, problem)


def make_runs(
    jobs: Sequence[Job],
    results: Results,
    pool: Pool,
    display: Display,
    cores: int,
    scheduler: str | None,
    retry: bool,
) -> list[str]:
    """Makes and stores the runs. Gives the problems that kept any from being made."""
    if not jobs:
        return []
    workers = None if scheduler else min(cores, len(jobs))
    problems: dict[str, str] = {}
    told: set[tuple[str, ...]] = set()

    def still_missing() -> Iterator[Job]:
        for job in with_short_runs_last(jobs):  # Another command may be at work in the same folder.
            if job.entrant.info.label in problems or is_done(job, results.find(job.key), retry):
                display.advance(job, None, workers)
            else:
                yield replace(job, workers=workers or 1)

    if scheduler:
        display.begin(jobs, f"Waiting for the workers of {scheduler}")
        outcomes = run_on_cluster(scheduler, jobs)
    else:
        display.begin(jobs, "Warming up (after an install, compiling takes a minute or so)")
        outcomes = pool.run(still_missing(), workers or 1)
    with closing(outcomes):
        for job, answer in outcomes:
            label = job.entrant.info.label
            if isinstance(answer, Finished):
                _store(results, job, answer)
                _announce(answer, display, told)
            elif isinstance(answer, InputError):
                raise answer
            elif label not in problems:
                problems[label] = f"{answer}\nRuns of {label} are missing; the same command makes them."
                display.warn(problems[label])
                note_absence(results.folder, job.entrant.choice, f"Runs of {label} are missing. {answer}")
            display.advance(
                job, answer.record.provenance.wall_seconds if isinstance(answer, Finished) else None, workers
            )
    return list(problems.values())


def conclude(results: Results, planned: Sequence[Job], leaderboard: bool, report: bool) -> None:
    """Prints the leaderboards that the command touched, and brings the folder's report up to date."""
    with _locked(results.folder):
        records = results.records()
        if records and report:
            _write_report(results, records)
    if records and leaderboard:
        boards = {(job.about.split, job.limits.protocol, job.engine) for job in planned}
        print_leaderboard([record for record in records if setting(record) in boards])
        if outdated := len(results.keys()) - len(results.damaged) - len(records):
            print(f"\nLeft out as outdated, but kept on disk: {counted(outdated, 'run')}.")
        if report:
            print(f"\nResults: {' and '.join(str(results.folder / name) for name in _DERIVED)}")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keeps one command's older report from replacing another's newer one."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _write_report(results: Results, records: Sequence[Record]) -> None:
    stamp = results.folder / _STAMP
    finished = [(record.key, record.provenance.finished) for record in records]
    runs = digest(version("linksched"), finished, [problem for _, problem in absences(results.folder)])

    def state() -> bytes:
        return digest(runs, [file_digest(results.folder / name) for name in _DERIVED]).encode()

    if not stamp.exists() or stamp.read_bytes() != state():
        write_report([results.folder], results.folder)
        write_atomically(stamp, state())


def _store(results: Results, job: Job, finished: Finished) -> None:
    try:
        results.add(finished.record, job.instance, finished.solution, finished.output)
    except OSError as error:
        raise InputError(
            f"A run could not be written to {results.folder}: {error.strerror or error}. "
            "The runs so far are kept, and the same command carries on from them."
        ) from None


def _announce(finished: Finished, display: Display, told: set[tuple[str, ...]]) -> None:
    record = finished.record
    who = f"{record.solver.label} on {record.instance.name}, seed {record.seed}"
    if record.status in FAILURES and (kind := (record.solver.label, record.status)) not in told:
        told.add(kind)
        lines = finished.output.splitlines()[-_SHOWN_LINES:]
        shown = [printable(line[:200].expandtabs(4)) for line in lines]
        display.warn("\n    ".join([f"{who}: {record.status}. {record.reason}", *shown]))
    if "above-bound" in record.flags:
        display.warn(f"{who}: {record.reason}")
    elif "new-best" in record.flags and (place := (record.instance.content_hash,)) not in told:
        told.add(place)
        best, reference = record.trace.objective[-1], record.instance.reference.objective
        display.say(f"{who}: a new best, {best:.7g}, above the reference {reference:.7g}.")
