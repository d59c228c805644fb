"""Tables of the rate that a link has at each SINR: two standards', or the user's own."""

from pathlib import Path
from typing import Any

import numpy as np

from suite.instances.errors import InputError
from suite.instances.readers.layouts import Layout, naming
from suite.instances.readers.network import unread_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.tables import read_table
from suite.instances.rules.radio import Radio
from suite.instances.storage import reading

_SENSITIVITY_DBM = {6: -82, 9: -81, 12: -79, 18: -77, 24: -74, 36: -70, 48: -66, 54: -65}
"""The weakest signal that an 802.11a receiver must decode at each rate (IEEE 802.11a-1999, 17.3.10.1)."""
_NOISE_DBM = -101 + 10
"""Thermal noise in 20 MHz, and the noise figure that the standard assumes."""
_STANDARDS = {
    "802.11a": (
        tuple((level - _NOISE_DBM, rate) for rate, level in _SENSITIVITY_DBM.items()),
        "6 to 54 Mbit/s from 9 to 26 dB, which is the standard's minimum sensitivity over a noise of -91 dBm",
    ),
    # The error model is that of IEEE 802.15.4-2006, E.4.1.7. At 1 dB it loses 1.3% of such frames.
    "802.15.4": (
        ((2, 0.25),),
        "0.25 Mbit/s from 2 dB, where the standard's model of O-QPSK loses under 1% of full frames",
    ),
}
_RATES = Layout("rates", "sinr_db and mbps", naming(("sinr", "capacity")), 1_000)


def rate_table(options: NetworkOptions, notes: list[str]) -> Any:
    """The rows that the options' `rates` stands for: those of a standard or a file, or themselves."""
    given = options.radio["rates"]
    if path := options.rates_file:
        with reading(path):
            return _from_file(path, options, notes)
    if isinstance(given, str | Path):
        rows, basis = _STANDARDS[str(given).lower()]
        notes.append(f"The table of rates is {given}: {basis}.")
        return rows
    return given


def _from_file(path: Path, options: NetworkOptions, notes: list[str]) -> Any:
    records = read_table(path, [_RATES], notes)
    records.ignore(options.ignore_columns)
    sinr, rate = records.require("sinr"), records.require("capacity")
    rows = records.numbers([sinr, rate])
    for row, side in np.argwhere(np.isnan(rows))[:1]:
        raise InputError(f"{records.where(row)} has no {records.name((sinr, rate)[side])}; fill it in.")
    for row in np.flatnonzero(rows[:, 1] < 0)[:1]:
        raise records.fault(row, rate, "but a rate cannot be negative")
    table = Radio(rates=rows[rows[:, 1] > 0].tolist()).rates or ()
    notes.append(
        f"The table of rates is from {records.name(sinr)}, in dB, and {records.name(rate)}, in "
        f"{records.unit(rate)}, of {path.name}."
    )
    if len(table) < len(rows):
        notes.append(f"Left out, as no faster than at a lower SINR: {len(rows) - len(table)} of its rows.")
    notes += unread_note(records.unread(), "rates")
    return table
