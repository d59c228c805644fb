"""The errors that users are meant to read, and their wording."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The command line prints the message alone and exits with 2."""


class InputWarning(UserWarning):
    """A part of an input was not used, where the caller gets no notes to show."""


class InvalidSolution(ValueError):
    """A solution or a proposed set breaks a rule of the problem; the message says which."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the likeliest correction."""
    return InputError(f"Unknown {kind} {name!r}. {suggestion(name, list(known))}")


def suggestion(name: str, choices: list[str]) -> str:
    """The likeliest correction of a name, or else all the choices."""
    close = get_close_matches(name.lower(), choices, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."


def counted(count: int, noun: str) -> str:
    """`1 link`, `2 links`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal shows them and does not obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
