"""The radio's settings, from the file and the options."""

from typing import Any

from suite.instances.errors import InputError
from suite.instances.readers.network import Network
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.rate_tables import rate_table
from suite.instances.rules.radio import Radio


def stated_settings(network: Network, options: NetworkOptions, notes: list[str]) -> dict[str, Any]:
    """The settings that the file or the user gave. A number of hops alone means the rule `hops`."""
    settings = {**network.radio, **options.radio}
    if "rates" in options.radio:
        settings["rates"] = rate_table(options, notes)
    if "interference_hops" in options.radio and settings.setdefault("interference", "hops") != "hops":
        raise InputError(
            "--interference-hops is for the rule hops; add --interference hops, or leave it out."
        )
    return settings


def setting_notes(radio: Radio, options: NetworkOptions, uses_formula: bool) -> list[str]:
    """A note on each setting that is unusual, or that the user gave to no effect."""
    notes = []
    if radio.interference == "protocol" and radio.interference_range_m < radio.comm_range_m:
        notes.append("The interference range is below the communication range (see --interference-range).")
    if radio.interference != "protocol" and "interference_range_m" in options.radio:
        notes.append(f"Not used: --interference-range, as the rule is {radio.interference}.")
    if not uses_formula and "bandwidth_mhz" in options.radio:
        notes.append("Not used: --bandwidth, as no link has its rate from Shannon's formula.")
    return notes
