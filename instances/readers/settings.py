"""The radio's settings, from the file and the options."""

from typing import Any

from suite.instances.errors import InputError
from suite.instances.readers.network import Network
from suite.instances.readers.options import RATE_TABLES, NetworkOptions
from suite.instances.readers.rate_tables import rate_table
from suite.instances.rules.radio import Radio


def require_sound_settings(options: NetworkOptions) -> None:
    """Refuses a setting that is wrong by itself, before there is a file that the refusal could blame."""
    if (path := options.rates_file) and not path.exists():
        raise InputError(f"--rates {path} is neither a file nor one of {' and '.join(RATE_TABLES)}.")
    alone = {name: value for name, value in options.radio.items() if name != "rates"}
    Radio.of(**alone, rates=[(0, 1)])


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


def setting_notes(radio: Radio, options: NetworkOptions, uses_model: bool) -> list[str]:
    """A note on each setting that is unusual, or that the user gave to no effect."""
    notes = []
    if radio.interference == "protocol" and radio.interference_range_m < radio.comm_range_m:
        notes.append("The interference range is below the communication range (see --interference-range).")
    if radio.interference != "protocol" and "interference_range_m" in options.radio:
        notes.append(f"Not used: --interference-range, as the rule is {radio.interference}.")
    if not uses_model and "rates" in options.radio and radio.interference != "sinr":
        notes.append("Not used: --rates, as every link has a rate of its own.")
    if (radio.rates or not uses_model) and "bandwidth_mhz" in options.radio:
        notes.append("Not used: --bandwidth, as no link has its rate from Shannon's formula.")
    return notes
