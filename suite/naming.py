"""Names for the user's folders and instance files that stay distinct within a results folder.

A file that is edited keeps its name, so that its old runs become outdated. Another file of the same name must
not do that, so a results folder notes which path each name stands for.
"""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from suite.harness.store import Results, instance_subject
from suite.instances import Case, Instance


class Names:
    """Gives out names. Its `claims` are to be passed to `Results.declare`."""

    def __init__(self, results: Results | None = None) -> None:
        self.claims: dict[str, str] = {}
        self._home = (results.folder if results else Path()).resolve()
        self._declared = results.declared() if results else {}

    def named(self, folder: Path, files: Mapping[Path, Case]) -> list[Case]:
        """The cases from the files of one folder, each with its split and its name."""
        inner_names = Counter(case.instance.name for case in files.values())
        # Copies of one file tend to keep the name that is inside it.
        usual = {
            file: case.instance.name if inner_names[case.instance.name] == 1 else file.stem
            for file, case in files.items()
        }
        split = self._split(folder, {usual[file]: case.instance.content_hash for file, case in files.items()})
        cases = []
        for file, case in files.items():
            name = self._name(file, split, usual[file], case.instance)
            instance = case.instance if name == case.instance.name else replace(case.instance, name=name)
            cases.append(replace(case, instance=instance, split=split))
        return cases

    def _split(self, folder: Path, contents: Mapping[str, str]) -> str:
        """The folder's own name, or as much of its path as tells it from the others: `nets`, `north/nets`."""

        def is_copy(split: str) -> bool:
            known = {name: found for name in contents if (found := self._content(split, name))}
            return bool(known) and known.items() <= contents.items()

        steps = folder.parts[1:] or ("instances",)
        candidates = ["/".join(steps[-length:]) for length in range(1, len(steps) + 1)]
        return self._claim("folder of ", [*candidates, str(folder)], folder, is_copy)

    def _name(self, file: Path, split: str, usual: str, instance: Instance) -> str:
        def is_copy(name: str) -> bool:
            return self._content(split, name) == instance.content_hash

        candidates = [usual, file.stem, file.name, instance.name, str(file)]
        return self._claim(f"file of {split}/", candidates, file, is_copy)

    def _claim(
        self, prefix: str, candidates: Sequence[str], path: Path, is_copy: Callable[[str], bool]
    ) -> str:
        """The name that the path already has, or else the first that is free or has the same content."""
        relative = os.path.relpath(path, self._home)
        owners = {
            name: self.claims.get(prefix + name, self._declared.get(prefix + name)) for name in candidates
        }
        own = [name for name, owner in owners.items() if owner == relative]
        free = [name for name, owner in owners.items() if owner is None or is_copy(name)]
        name = (own or free or candidates[-1:])[0]
        owner = owners[name]
        if owner is None or not (self._home / owner).resolve().exists():  # It is new, or it was moved here.
            self.claims[prefix + name] = relative
        return name

    def _content(self, split: str, name: str) -> str:
        """The content hash that was last run under this name; empty if there is none."""
        return self._declared.get(instance_subject(split, name), "").partition(" ")[0]
