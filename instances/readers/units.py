"""Units of length, rate and ratio, as a column's name or a cell gives them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    """A unit's name, and the factor that turns it into metres, degrees, Mbit/s or a ratio."""

    name: str
    scale: float = 1.0


@dataclass(frozen=True)
class Quantity:
    """Something that is measured. `split(text)` gives the unit in a text, if any, and the rest of it."""

    default: Unit
    split: Callable[[str], tuple[Unit | None, str]]

    def unit(self, text: str) -> Unit | None:
        """The unit that the whole text names."""
        unit, rest = self.split(text)
        return None if re.search(r"\w", rest) else unit


def spaced(name: str) -> str:
    """`posX` as `pos x`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _named(units: Mapping[str, Unit]) -> Quantity:
    """The quantity whose units are these words. The first is assumed where none is given."""
    known = {word: unit for spellings, unit in units.items() for word in spellings.split()}

    def split(text: str) -> tuple[Unit | None, str]:
        text = spaced(text)
        for word in re.finditer(r"[^\W_]+|[°%]", text):
            if word[0] in known:
                return known[word[0]], f"{text[: word.start()]} {text[word.end() :]}"
        return None, text

    return Quantity(next(iter(units.values())), split)


_RATE = re.compile(
    r"""(?: (?<![A-Za-z]) | (?<=[a-z])(?=[KMGTB]) )
    (?i: (?P<prefix> kilo | mega | giga | [kmgt]i? )?
         (?P<base> bits? | bytes? | b )
         (?P<time> ps | s | [ _]*(?:/|per|_)[ _]*s(?:ec(?:ond)?)? )? )
    (?![a-z])""",
    re.VERBOSE,
)


def _split_rate(text: str) -> tuple[Unit | None, str]:
    """A capital B means bytes, except in `MBPS`, where the case says nothing."""
    if text.strip().lower() in ("k", "m", "g"):  # as in the Topology Zoo's LinkSpeedUnits
        text = f"{text.strip()}bps"
    for found in _RATE.finditer(text):
        prefix, base = (found["prefix"] or "").lower(), found["base"].lower()
        if not (found["time"] or base == "bits" or (base == "bit" and prefix)):
            continue  # `bit rate` has no unit, and `MB` is an amount
        in_bytes = base.startswith("byte") or (found["base"] == "B" and found["time"] != "PS")
        binary = prefix.endswith("i")
        power = "kmgt".index(prefix[0]) + 1 if prefix else 0
        scale = (1024 if binary else 1000) ** power * (8 if in_bytes else 1) / 1e6
        symbol = ["", "k", "M", "G", "T"][power]
        symbol = f"{symbol.upper()}i" if binary else symbol
        unit = Unit(f"{symbol}{'byte' if in_bytes else 'bit'}/s", scale)
        return unit, f"{text[: found.start()]} {text[found.end() :]}"
    return None, text


RATE = Quantity(Unit("Mbit/s"), _split_rate)
LENGTH = _named(
    {
        "m meter meters metre metres": Unit("metres"),
        "mm": Unit("mm", 1e-3),
        "cm": Unit("cm", 1e-2),
        "km": Unit("km", 1e3),
        "ft foot feet": Unit("feet", 0.3048),
        "yd yard yards": Unit("yards", 0.9144),
        "mi mile miles": Unit("miles", 1609.344),
    }
)
ANGLE = _named({"° deg degree degrees dd": Unit("degrees")})
RATIO = _named({"fraction": Unit("parts of 1"), "% pct percent percentage": Unit("percent", 0.01)})
DECIBELS = _named({"db": Unit("dB")})
