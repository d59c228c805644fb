import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from suite.harness import Results
from suite.instances import InputError, verify
from suite.reports import write_report

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "results-format-1"
"""Written by release 0.1.0. Never regenerate it: every later release must open it as it is."""


@pytest.fixture
def copy(tmp_path):
    return Results(shutil.copytree(FORMAT_1, tmp_path / "copy"))


def test_a_folder_of_format_1_opens(tmp_path):
    results = Results(FORMAT_1)
    records = {record.solver.label: record for record in results.records()}
    assert {label: record.status for label, record in records.items()} == {
        "mwis": "reached",
        "clique-cg": "reached",
        "mine+exact:noise=0.5": "reached",
        "broken": "crashed",
    }
    assert (len(results.all_records()), results.damaged) == (5, [])
    for record in records.values():
        instance = results.instance(record.instance.content_hash)
        assert verify(instance, results.solution(record)) == pytest.approx(record.trace.objective[-1])
    assert "ZeroDivisionError" in results.output(records["broken"])
    assert results.reference(instance, compute=None) == record.instance.reference
    write_report([FORMAT_1], tmp_path)
    assert set(pd.read_csv(tmp_path / "runs.csv")["solver"]) == set(records)


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("{")])
def test_without_a_sound_note_of_what_is_current_the_newest_runs_are(spoil, copy):
    expected = copy.records()
    for path in list((copy.folder / "current").iterdir()):
        spoil(path)
    assert copy.records() == expected


def test_a_record_under_another_name_is_damaged(copy):
    copy.path(copy.keys()[0]).rename(copy.path("other"))
    assert (len(copy.all_records()), copy.damaged) == (4, [copy.path("other")])


def test_a_record_of_a_later_format_is_refused_and_not_taken_for_damaged(copy):
    copy.path("later").write_bytes(gzip.compress(json.dumps({"format": 2}).encode()))
    with pytest.raises(InputError, match="newer linksched"):
        copy.records()
