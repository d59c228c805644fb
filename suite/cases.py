"""The instances that a benchmark command names."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from suite.harness.store import is_stored_copy
from suite.instances import Case, InputError, Instance, load_split
from suite.instances.errors import InputWarning, counted
from suite.naming import Names
from suite.outputs import SOLUTION
lazy from suite.instances import read_instance, read_reference

Given = str | Path | Instance | Case


def gather(
    split: str | Iterable[str] | None,
    instances: Given | Iterable[Given] | None,
    limit: int | None,
    names: Names | None = None,
) -> list[Case]:
    """The cases of splits, or of instance files, folders of them and Instance objects."""
    if (split is None) == (instances is None):
        raise InputError(
            "Give either --split NAME or --instances FILE_OR_FOLDER; `suite list splits` has the names."
        )
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    if split is not None:
        listed = (split if isinstance(split, str) else ",".join(split)).split(",")
        cases = [case for name in listed if name.strip() for case in load_split(name.strip(), limit)]
    elif instances is not None:
        given = [instances] if isinstance(instances, Given) else list(instances)
        cases = _own_cases(given, limit, names or Names())
    if not cases:
        raise InputError("There is no instance to run.")
    distinct = {(case.split, case.instance.name, case.instance.content_hash): case for case in cases}
    for (_, name), count in Counter(key[:2] for key in distinct).items():
        if count > 1:
            raise InputError(f"{count} different instances are named {name!r}; give each a name of its own.")
    return list(distinct.values())


def _own_cases(given: list[Given], limit: int | None, names: Names) -> list[Case]:
    """The first `limit` of the objects, and as many from each folder."""
    objects = [each for each in given if isinstance(each, Instance | Case)]
    cases = [each if isinstance(each, Case) else Case(each, "instances") for each in objects[:limit]]
    folders: dict[Path, dict[Path, Path]] = {}
    for path in (Path(each) for each in given if isinstance(each, str | Path)):
        files = _instance_files(path, limit)
        folder = files[0].resolve().parent
        folders.setdefault(folder, {}).update({folder / file.name: file for file in files})
    for folder, paths in folders.items():
        read = {
            place: Case(read_instance(file), folder.name, read_reference(file))
            for place, file in islice(paths.items(), limit)
        }
        cases += names.named(folder, read)
    return cases


def _instance_files(path: Path, limit: int | None) -> list[Path]:
    if not path.is_dir():
        if SOLUTION.matches(path):
            raise InputError(
                f"{path} is a solution, not an instance; `suite convert` writes an instance file."
            )
        return [path]
    files = sorted(file for file in path.glob("[!.]*.json") if not file.is_dir())
    # The copies in a results folder are instances like any others, unless they lie among their originals.
    originals = [file for file in files if not is_stored_copy(file)]
    left_out = sorted(set(files) - set(originals)) if originals else []

    def instances() -> Iterator[Path]:
        for file in originals or files:
            if SOLUTION.matches(file):
                left_out.append(file)
            else:
                yield file

    found = list(islice(instances(), limit))
    if left_out:
        shown = ", ".join(file.name for file in left_out[:3]) + (", ..." if len(left_out) > 3 else "")
        what = f"{counted(len(left_out), 'file')} that linksched wrote as output ({shown})"
        warnings.warn(f"{path}: left out {what}.", InputWarning, stacklevel=2)
    if not found:
        raise InputError(f"{path} holds no instance files (*.json).")
    return found
