import pytest
from typer.testing import CliRunner

from suite.cli import app
from suite.instances import InputError, Recipe, generate, read_instance


def command(options, out):
    CliRunner().invoke(app, ["generate", *options.split(), "--out", str(out)], catch_exceptions=False)


def test_networks_with_other_settings_are_written_side_by_side(tmp_path):
    wanted = {
        "": {},
        "--channels 1,6,11 --radios 2": {"channels": (1, 6, 11), "radios": 2},
        "--interference sinr --rates 802.15.4": {"interference": "sinr", "rates": ((2, 0.25),)},
        "--interference hops --interference-hops 2 --acks": {
            "interference": "hops",
            "interference_hops": 2,
            "acks": True,
        },
        "--degree 9": {"degree": 9},
        "--gateways 2": {"gateways": 2},
        "--gateways 2 --equal-loads": {"gateways": 2, "equal_loads": True},
    }
    for options in wanted:
        command(f"--family random --nodes 30 {options}", tmp_path)
    assert {read_instance(path).content_hash for path in tmp_path.iterdir()} == {
        generate(Recipe("random", 30, **settings), 0).content_hash for settings in wanted.values()
    }
    assert (tmp_path / "random-30-d3-1mw-s0.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--family grid --gateways 2 --demands 5", "leave --demands out"),
        ("--split office --radios 2", "either"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        command(options, tmp_path)
