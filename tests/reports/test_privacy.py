import base64
import gzip
import re
import shutil
from pathlib import Path

import pytest

from suite.harness.absences import note_absence
from suite.reports import write_report
from suite.reports.privacy import labels_without_folders, without_folders
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.sources import Source

CRASH = "FileNotFoundError: No such file: '/home/Ada King/data/w.npy' (lovelace.py, line 7)"


def all_text(page):
    """The page with its packed views."""
    text = page.read_text("utf-8")
    packed = re.findall(r'<script type="text/plain" id="[^"]+">([^<]+)<', text)
    assert packed
    return text + "".join(gzip.decompress(base64.b64decode(part)).decode() for part in packed)


@pytest.fixture
def folder(record, store):
    runs = [record("greedy"), record("gnn:model=/home/Ada King/m.safetensors")]
    folder = store([*runs, record("lovelace", hit=None, status="crashed", reason=CRASH)])
    plugin = Path("/home/Ada King/babbage.py")
    problem = f"{plugin} could not be loaded: OSError: /srv/King/w.onnx is missing"
    note_absence(folder, Choice(Source(file=plugin)), problem)
    return folder


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (CRASH, "FileNotFoundError: No such file: 'w.npy' (lovelace.py, line 7)"),
        ("/a/b.py has changed since /c/d was loaded.", "b.py has changed since d was loaded."),
        ("mine:a=/x/y.npy:b=/z/w:k=1", "mine:a=y.npy:b=w:k=1"),
        *((text, text) for text in ("3 Mbit/s or 1/2/3", "for /: 'a' / 'b' / 2", "a https://b.example/c/d")),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, shown):
    assert without_folders(text) == shown


def test_labels_keep_the_folders_that_tell_them_apart():
    labels = ["a:m=/u/x/w", "a:m=/u/y/w", "a:m=/u/v", "b:m=/u/w", "b:m=w", "c:m=d/w"]
    assert labels_without_folders(labels) == {
        "a:m=/u/x/w": "a:m=x/w",
        "a:m=/u/y/w": "a:m=y/w",
        "a:m=/u/v": "a:m=v",
        "b:m=/u/w": "b:m=u/w",
    }


def test_the_page_and_the_tables_name_no_folder_and_the_terminal_does(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("suite.reports.paper.write_figure", lambda *arguments: None)
    (folder / "runs" / "00.jsonl.gz").write_bytes(b"half")
    shutil.rmtree(folder / "instances")
    report = write_report([folder], tmp_path, paper=True)
    shown = all_text(report.page) + "".join(path.read_text("utf-8") for path in tmp_path.glob("paper/*.*"))
    assert [private for private in ("King", folder.name) if private + "/" in shown] == []
    for kept in (
        "babbage.py could not be loaded: OSError: w.onnx is missing",
        "runs/00.jsonl.gz is damaged",
        "net-0 is not drawn",
        "gnn:model=m.safetensors",
        "(lovelace.py, line 7)",
    ):
        assert kept in shown
    assert [str(folder) in warning for warning in report.warnings] == [True] * 3


@pytest.mark.parametrize(
    "options",
    [{"solvers": "greedy,gnn:model=m.safetensors"}, {"rename": {"lovelace": "Ours"}}],
    ids=["chosen", "renamed"],
)
def test_a_report_names_no_file_of_a_solver_that_it_leaves_out_or_renames(folder, tmp_path, options):
    report = write_report([folder], tmp_path, **options)
    shown = all_text(report.page)
    assert [name for name in ("babbage", "lovelace", "King") if name in shown] == []
    assert "gnn:model=m.safetensors" in shown
    assert "babbage.py could not be loaded" in report.warnings[0]
