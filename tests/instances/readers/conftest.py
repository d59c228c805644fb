import json
from pathlib import Path

import pytest

from suite.instances import NetworkOptions, load_network

_FILES = ("links", "demands", "conflicts")


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Loads a network from the text or decoded JSON of its files. By default it is a chain a, b, c."""
    monkeypatch.chdir(tmp_path)

    def saved(name, content):
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return name

    def read(content="id,x,y\na,0,0\nb,25,0\nc,50,0\n", name=None, **options):
        name = saved(name or ("nodes.csv" if isinstance(content, str) else "net.json"), content)
        for kind in _FILES:
            if f"{kind}_table" in options:
                options[f"{kind}_file"] = saved(f"{kind}.csv", options.pop(f"{kind}_table"))
        if not options.keys() & {"demands", "demands_file", "to_gateway", "from_gateway"}:
            options["demands"] = [("a", "b")]
        return load_network(name, NetworkOptions(**options))

    return read


@pytest.fixture(scope="session")
def rates_of():
    """Each link's capacity, by its description."""

    def rates_of(imported):
        instance = imported.instance
        return {instance.describe(link): rate for link, rate in enumerate(instance.capacities.tolist())}

    return rates_of
