"""How solvers are written on the command line: `NAME:key=value,FILE.py:Class+exact`."""

import os
import re
from dataclasses import dataclass, field

from suite.instances.errors import InputError

EXACT = "+exact"
FILE_SUFFIXES = (".py", ".safetensors")
_END_OF_WORD = re.compile(rf"(?:{re.escape(EXACT)})?\s*(?:[,:]|\Z)")
_KEY = re.compile(r"([\w-]+)\s*=\s*")


@dataclass
class Item:
    """One entry of a list of solvers."""

    head: str
    """A name, or the path of a file."""
    attribute: str = ""
    """The class within the file."""
    parameters: dict[str, str] = field(default_factory=dict)
    exact: bool = False


def parse(text: str) -> list[Item]:
    """The entries between commas. A comma before `key=` separates parameters, as people tend to write them.

    A path, as an entry or as a value, may itself hold commas and colons if the file exists.
    """
    items: list[Item] = []
    rest, after_colon = text, False
    while rest := rest.lstrip():
        starts_file = not after_colon and _existing_path(rest).endswith(FILE_SUFFIXES)
        key = _KEY.match(rest) if items and not starts_file else None
        word, ending, rest = _next_word(rest[key.end() :] if key else rest)
        if key:
            name = key[1].replace("-", "_")
            if name in items[-1].parameters:
                raise InputError(f"In {text!r}, write each parameter once, as in NAME:key=value:key=value.")
            items[-1].parameters[name] = word
        elif after_colon:
            last = items[-1] if items else None
            if not last or not last.head.endswith(".py") or last.attribute or last.parameters:
                raise InputError(f"In {text!r}, write each parameter once, as in NAME:key=value:key=value.")
            last.attribute = word
        elif word:
            items.append(Item(word))
        if items and ending.startswith(EXACT):
            items[-1].exact = True
        after_colon = ending.endswith(":")
    return items


def _next_word(text: str) -> tuple[str, str, str]:
    """The first word or path, what ends it, and the rest of the text."""
    ending = _END_OF_WORD.search(text, len(_existing_path(text)))
    assert ending is not None
    return text[: ending.start()], ending[0], text[ending.end() :]


def _existing_path(text: str) -> str:
    """The longest start of the text that ends with a word and is the path of something; empty if none is."""
    starts = [text[: ending.start()] for ending in _END_OF_WORD.finditer(text)]
    return next((start for start in reversed(starts) if os.path.exists(os.path.expanduser(start))), "")
