from dataclasses import replace

import pytest
from typer.testing import CliRunner

import suite
from suite import reproduction
from suite.cli import app
from suite.harness.store import Results


@pytest.fixture
def small(monkeypatch):
    """The tables' two parts on 15-node instances."""
    monkeypatch.setattr(
        reproduction, "STANDARD", (replace(reproduction.STANDARD[0], splits=["random-small"]),)
    )
    monkeypatch.setattr(reproduction, "CONVERGED", replace(reproduction.CONVERGED, splits=["random-small"]))


def test_interrupted_reproduction_writes_its_page_and_carries_on(small, tmp_path, monkeypatch, warm_worker):
    out = tmp_path / "results"
    command = ["reproduce", "--quick", "--out", str(out), "--jobs", "1"]

    def interrupted(solvers, **options):
        suite.run(solvers, **options)
        raise KeyboardInterrupt

    def has_ours(table):
        return "ours (2 instances)" in (out / "reproduction" / f"{table}.md").read_text("utf-8")

    with monkeypatch.context() as patch:
        patch.setattr(reproduction, "run", interrupted)
        assert CliRunner().invoke(app, command).exit_code == 130
    before = Results(out).records()
    assert (len(before), has_ours("table-1"), has_ours("table-2-value-of-mwis")) == (12, True, False)

    finished = CliRunner().invoke(app, command)
    assert finished.exit_code == 0, finished.output
    assert Results(out).records() == before
    assert has_ours("table-2-value-of-mwis")
    assert "How our set-up differs" in (out / "reproduction.html").read_text("utf-8")
    assert finished.output.count("not run") == 10
