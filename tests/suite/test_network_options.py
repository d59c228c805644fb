import json
import sys
from pathlib import Path

import pytest

from suite.cli import main

FILES = {
    "nodes.csv": "id,x,y\na,0,0\nb,25,0\nc,50,0\n",
    "links.csv": "source,target,rate\na,b,12\nb,c,24\n",
    "cables.csv": "source,target,type,pdr\na,c,cable,0.5\n",
    "up.csv": "source,target,load\nb,a,3\n",
    "down.csv": "source,target,load\na,c,8\n",
    "even.csv": "source,target,load\na,b,1\n",
    "pairs.csv": "a,b,c,b\n",
}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of the files above, and gives its exit status and output."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["suite", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, "".join(capsys.readouterr())

    return run


def test_every_option_of_the_general_model_reaches_the_instance(command):
    status, text = command(
        "convert nodes.csv --links links.csv --links cables.csv --wired-rate 100 --ignore-column pdr "
        "--ignore-column rate --rate 5 --demands up.csv --demands down.csv --to-gateway a --to-gateway c "
        "--from-gateway a --from-gateway b --interference hops --interference-hops 2 --acks "
        "--channels 1,6,x --radios 2 --rates 802.15.4 --conflicts pairs.csv --out out.json"
    )
    assert status == 0, text
    document = json.loads(Path("out.json").read_bytes())
    header = document["graph"]
    general = {"interference": "hops", "interference_hops": 2, "acks": True, "channels": [1, 6, "x"]}
    assert header["radio"].items() >= (general | {"radios": 2, "rates": [[2, 0.25]]}).items()
    assert header["demands"] == [
        {"source": "b", "target": "a", "weight": 3},
        {"source": "a", "target": "c", "weight": 8},
        {"source": "b", "target": ["a", "c"]},
        {"source": ["a", "b"], "target": "c"},
    ]
    assert header["conflicts"] == [[["a", "b"], ["c", "b"]]]
    assert {(edge["capacity"], "wired" in edge) for edge in document["edges"]} == {(5, False), (100, True)}
    assert "Interference: hops with acks, as in Wi-Fi, so no two links have ends within 2 hops." in text


@pytest.mark.parametrize(
    ("demands", "verdict"),
    [
        ("--demands up.csv", "The loads fit 4 times over: they need 25% of the time"),
        ("--demands even.csv", "The loads fit 12 times over"),
        ("--demands up.csv --demands down.csv", "The loads do not fit: 80% of each is carried"),
    ],
)
def test_the_summary_says_whether_the_loads_fit(command, demands, verdict):
    status, text = command(f"solve nodes.csv --links links.csv {demands} --gap 1e-6")
    assert status == 0
    assert verdict in text
    assert "--acks is the one for Wi-Fi" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--interference hop", "Error: Unknown interference rule 'hop'. Did you mean 'hops'?"),
        ("--channels three", "Error: --channels is a count"),
        ("--rate fast", "Error: --rate is a positive number"),
        ("--wired-rate -1", "Error: --wired-rate is a positive number"),
        ("--interference protocol --interference-hops 2", "is for the rule hops"),
        ("--interference sinr", "give --rates"),
        ("--conflicts pairs.csv --out pairs.csv", "is an input"),
    ],
)
def test_a_wrong_option_is_refused_by_its_name(command, options, message):
    status, text = command(f"convert nodes.csv --demand a c {options}")
    assert status == 2
    assert message in text
