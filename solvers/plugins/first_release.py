"""The hashes by which release 0.1.0 knew its own code. That code is version 1 of every part.

The keys of stored runs were computed from these hashes, so version 1 goes on using them there.
`first_release.json` is a record of that release, and never changes.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from suite.solvers.plugins.fingerprint import closure, digest

_RELEASE = json.loads(Path(__file__).with_suffix(".json").read_bytes())
_PART_HASHES: dict[str, str] = _RELEASE["parts"]
"""The hash of the engine, the fallback and each built-in solver."""
_KNOWN_HASHES = {*_PART_HASHES.values(), *_RELEASE["solvers_under_python_3.15"].values()}
"""Python 3.15 changed the syntax tree, and with it every hash and key. Runs that 0.1.0 made under it cannot
be found for reuse, so their engine keeps its hash, which stops them from being pooled with their repeats."""
_EXPORTS: dict[str, str] = _RELEASE["exports"]
"""The module of each name that `suite.solvers` exported."""
_MODULES: dict[str, list[str]] = _RELEASE["modules"]
"""For each module of `suite.solvers`: its hash, followed by the modules that it imported."""


def as_version(stored: str) -> str:
    """Version "1" for the hash that 0.1.0 stored for its engine or a built-in solver. Other text is kept."""
    return "1" if stored in _KNOWN_HASHES else stored


def as_in_keys(part: str, version: str) -> str:
    """What stands for this version of a part in the key of a run."""
    return _PART_HASHES.get(part, version) if version == "1" else version


def imports_digest(names: Iterable[str]) -> str:
    """What 0.1.0 added to the hash of a plugin that imports these dotted names."""
    modules = set()
    for name in names:
        if name.startswith("suite.solvers."):
            inner = name.removeprefix("suite.solvers.")
            steps = _EXPORTS.get(inner, inner).split(".")
            modules |= {".".join(steps[:length]) for length in range(1, len(steps) + 1)}
    imported = closure(modules & _MODULES.keys(), lambda module: _MODULES[module][1:])
    return digest(sorted(_MODULES[module][0] for module in imported))
