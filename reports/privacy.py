"""Keeps the user's folders out of a report, which is made to be shared."""

import re
from collections import Counter
from collections.abc import Collection

# A folder's name may hold spaces, but none of the punctuation that ends a path in a message or a label.
_WORD = r"""[^/\s'"=:,;]+"""
_FOLDERS = re.compile(rf"""(?<![^\s'"=(\[])/(?:{_WORD}(?: {_WORD})*/)+""")
_FILE_AND_LINE = re.compile(r" \([^()]+, line \d+\)")


def without_folders(text: str, kept: int = 0) -> str:
    """The text with each absolute path cut down to its file's name and the `kept` folders before that."""

    def last_folders(found: re.Match[str]) -> str:
        folders = found[0].strip("/").split("/")
        return "".join(f"{folder}/" for folder in folders[max(len(folders) - kept, 0) :])

    return _FOLDERS.sub(last_folders, text)


def without_location(reason: str) -> str:
    """The reason of a crash without its file and line."""
    return _FILE_AND_LINE.sub("", reason)


def labels_without_folders(labels: Collection[str]) -> dict[str, str]:
    """A name for each label that holds an absolute path, with only the folders that tell it from the rest."""
    names: dict[str, str] = {}
    for kept in range(max((label.count("/") for label in labels), default=0)):
        cut = {label: without_folders(label, kept) for label in labels if label not in names}
        uses = Counter([*cut.values(), *names.values()])
        names |= {label: name for label, name in cut.items() if uses[name] == 1}
    return {label: name for label, name in names.items() if name != label}
