"""A results folder's notes on the solvers whose runs a command could not make, for the report to show."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from suite.instances.errors import InputError
from suite.instances.storage import load_json, reading, write_atomically
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.fingerprint import digest

_FOLDER = "unavailable"


def forget_absences(folder: Path, choices: Iterable[Choice]) -> None:
    """Drops the notes on these solvers, which are being tried again."""
    for choice in choices:
        _path(folder, choice).unlink(missing_ok=True)


def note_absence(folder: Path, choice: Choice, problem: str) -> None:
    """Keeps the problem's first line. It goes into a page, so the plugin's folder is left out."""
    path, line = _path(folder, choice), problem.splitlines()[0].rstrip(":.")
    if choice.source.file:
        line = line.replace(f"{choice.source.file.parent}/", "")
    write_atomically(path, json.dumps({"format": 1, "problems": [*_problems(path), line]}))


def absences(folder: Path) -> list[tuple[Path, str]]:
    """Each problem that no later command has overcome, with the file that holds it."""
    paths = sorted((folder / _FOLDER).glob(f"{'[0-9a-f]' * 20}.json"))
    return [(path, problem) for path in paths for problem in _problems(path)]


def _path(folder: Path, choice: Choice) -> Path:
    """All classes and settings of a plugin share a file, so that a corrected setting clears the note."""
    source = choice.source
    plugin = source.name or (source.file.name if source.file else source.module or source.attribute)
    return folder / _FOLDER / f"{digest(plugin)}.json"


def _problems(path: Path) -> Sequence[str]:
    with suppress(InputError, KeyError, TypeError), reading(path):
        return [str(problem) for problem in load_json(path)["problems"]]
    return []
