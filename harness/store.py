"""A results folder, format 1. Every file in it is written whole or not at all, so it needs no lock."""

import gzip
import json
import re
import secrets
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, astuple
from pathlib import Path

from pydantic import ValidationError

from suite.harness.protocol import Protocol
from suite.harness.record import InstanceInfo, Record, SolverInfo
from suite.instances.errors import InputError
from suite.instances.files.documents import Interval, parsed
from suite.instances.instance import Instance
from suite.instances.solution import Reference, Solution
from suite.instances.storage import load_json, reading, write_atomically
from suite.solvers.plugins.fingerprint import digest
lazy from suite.instances.files.instance_files import instance_document, read_instance, write_instance
lazy from suite.instances.files.solution_files import solution_document, solution_from_document

SUFFIX = ".jsonl.gz"
_DECLARATION = re.compile(r"\d{6,}-[0-9a-f]{8}\.json")
_STORED_JSON = re.compile(r"[0-9a-f]{20}(-[0-9a-f]{20})?\.json")


class Results:
    """The runs in a folder. A run's file has three lines of JSON: record, best solution and output."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.damaged: list[Path] = []
        """The files that the latest reading had to leave out."""
        self._instances: dict[str, Instance] = {}
        self._seen: dict[str, Record] = {}

    def records(self) -> list[Record]:
        """The runs that belong on the leaderboard: those of the code and instances last asked for."""
        records = sorted(self.all_records(), key=lambda record: record.provenance.finished)
        used = [editions(run.solver, run.instance, run.protocol, run.engine) for run in records]
        # Where no command has declared an edition, that of the newest run is current.
        current = {subject: edition for own in used for subject, edition in own.items()} | self.declared()
        return [record for record, own in zip(records, used, strict=True) if own.items() <= current.items()]

    def all_records(self) -> list[Record]:
        """Every sound record, the outdated ones too."""
        self.damaged = []
        return [record for record in map(self.find, self.keys()) if record]

    def keys(self) -> list[str]:
        """The key of every run's file, sound or not."""
        return sorted(
            path.name.removesuffix(SUFFIX) for path in (self.folder / "runs").glob(f"[!.]*{SUFFIX}")
        )

    def find(self, key: str) -> Record | None:
        """The record with this key, or None if there is none or it is damaged."""
        if key in self._seen:
            return self._seen[key]
        try:
            head = self._lines(key)[0]
            record = Record.model_validate_json(head)
        except FileNotFoundError:
            return None
        except (gzip.BadGzipFile, EOFError, zlib.error, ValidationError) as error:
            if isinstance(error, ValidationError) and _is_newer(error):
                raise InputError(f"{self.path(key)} is from a newer linksched; upgrade to read it.") from None
            record = None
        if record is None or record.key != key:
            if self.path(key) not in self.damaged:
                self.damaged.append(self.path(key))
            return None
        return self._seen.setdefault(key, record)

    def instance(self, content_hash: str) -> Instance:
        """An instance that was run here."""
        if content_hash not in self._instances:
            path = self.instance_path(content_hash)
            instance = read_instance(path)
            if instance.content_hash != content_hash:
                raise InputError(f"{path}: This is not the instance that was run.")
            self._instances[content_hash] = instance
        return self._instances[content_hash]

    def instance_path(self, content_hash: str) -> Path:
        """The file of the instance with this hash."""
        return self.folder / "instances" / f"{content_hash}.json"

    def keep(self, instance: Instance) -> bool:
        """Stores the instance, unless a sound copy of it is here. Says whether it had to."""
        if instance.content_hash in self._instances:
            return False
        path = self.instance_path(instance.content_hash)
        try:
            with reading(path):
                same = load_json(path) == instance_document(instance)  # much quicker than building it
            self._instances[instance.content_hash] = (
                instance if same else self.instance(instance.content_hash)
            )
        except InputError:
            write_instance(path, instance)
            self._instances[instance.content_hash] = instance
            return True
        return False

    def solution(self, record: Record) -> Solution | None:
        """The run's best verified solution, if it had any."""
        document = json.loads(self._lines(record.key)[1])
        if document is None:
            return None
        return solution_from_document(document, self.instance(record.instance.content_hash))

    def output(self, record: Record) -> str:
        """What the run printed, with the traceback if it crashed. A long output is cut in the middle."""
        return json.loads(self._lines(record.key)[2])

    def path(self, key: str) -> Path:
        """The file of the run with this key."""
        return self.folder / "runs" / f"{key}{SUFFIX}"

    def add(self, record: Record, instance: Instance, solution: Solution | None, output: str = "") -> None:
        """Stores a finished run, and its instance if that is new here."""
        self.keep(instance)
        document = None if solution is None else solution_document(instance, solution)
        lines = [
            record.model_dump_json(),
            json.dumps(document, separators=(",", ":")),
            json.dumps(output),
            "",
        ]
        write_atomically(self.path(record.key), gzip.compress("\n".join(lines).encode(), 3, mtime=0))
        self._seen[record.key] = record

    def stored_reference(self, instance: Instance) -> Reference | None:
        """The reference that was computed here for the instance, if any."""
        return _stored_reference(self._reference_path(instance))

    def _reference_path(self, instance: Instance, checks: Reference | None = None) -> Path:
        purpose = f"-{digest(astuple(checks))}" if checks else ""
        return self.folder / "references" / f"{instance.content_hash}{purpose}.json"

    def reference(
        self, instance: Instance, compute: Callable[[Instance], Reference], checks: Reference | None = None
    ) -> Reference:
        """The instance's reference, or what was found to check a supplied one. Each is computed once here."""
        path = self._reference_path(instance, checks)
        if known := _stored_reference(path):
            return known
        computed = compute(instance)
        if known := _stored_reference(path):  # Another command was quicker, and both must use the same.
            return known
        write_atomically(path, json.dumps({"format": 1} | asdict(computed)))
        return computed

    def declare(self, wanted: Mapping[str, str]) -> None:
        """Makes these `editions` the current ones, so that runs of any others are outdated."""
        news = dict(wanted.items() - self.declared().items())
        if news:
            name = f"{len(self._declarations()):06}-{secrets.token_hex(4)}.json"
            write_atomically(self.folder / "current" / name, json.dumps({"format": 1, "editions": news}))

    def _declarations(self) -> list[Path]:
        return sorted((self.folder / "current").glob("*.json"))

    def declared(self) -> dict[str, str]:
        """What the commands so far have declared, with later ones overriding earlier ones."""
        declared: dict[str, str] = {}
        for path in self._declarations():
            try:
                with reading(path):
                    declared |= load_json(path)["editions"]
            except InputError, KeyError, TypeError:
                declared = {}  # What it overrode is unknown, so the newest records decide.
        return declared

    def _lines(self, key: str) -> list[bytes]:
        return gzip.decompress(self.path(key).read_bytes()).split(b"\n")


def editions(solver: SolverInfo, about: InstanceInfo, protocol: Protocol, engine: str) -> dict[str, str]:
    """For each thing that can change under the same name, the edition that a run uses."""
    code = f"code of {solver.name}"
    if solver.version is not None:
        # Users cannot undo an upgrade, so a new version replaces the old only on the boards where it ran.
        code += f" on {about.split}, engine {engine}, {protocol.in_keys}"
    instance = f"{about.content_hash} {about.reference.objective} {about.reference.upper_bound}"
    return {
        code: solver.code,
        f"weights of {solver.label}": solver.weights,
        instance_subject(about.split, about.name): instance,
    }


def instance_subject(split: str, name: str) -> str:
    """The key of an instance among `editions`."""
    return f"instance {split}/{name}"


def is_stored_copy(file: Path) -> bool:
    """Whether this is a file that a results folder keeps of an instance or its reference."""
    folder = file.parent.resolve()
    in_place = folder.name in ("instances", "references") and (folder.parent / "current").is_dir()
    return in_place and _STORED_JSON.fullmatch(file.name) is not None


def foreign_files(folder: Path) -> list[Path]:
    """The user's own JSON files in the subfolders where a results folder would keep those of its own."""
    files = [file for name in ("instances", "references") for file in (folder / name).glob("[!.]*.json")]
    files = [file for file in files if not _STORED_JSON.fullmatch(file.name)]
    files += [
        file for file in (folder / "current").glob("[!.]*.json") if not _DECLARATION.fullmatch(file.name)
    ]
    return sorted(files)


def _stored_reference(path: Path) -> Reference | None:
    try:
        found = parsed(Interval, load_json(path))
    except FileNotFoundError, InputError:
        return None
    return Reference(found.objective, found.upper_bound)


def _is_newer(error: ValidationError) -> bool:
    return any(fault["loc"] == ("format",) and isinstance(fault["input"], int) for fault in error.errors())
