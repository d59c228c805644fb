import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from suite.cli import app
from suite.instances import InputError, Reference
from suite.reports import print_leaderboard, write_report
from suite.reports.boards import make_boards
from suite.reports.instance_view import instance_facts
from suite.reports.reference_view import references_table
from suite.reports.table_files import write_table
from suite.reports.tables import Cell, Column, Row, Table

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")
NAMES = ["<script>", "</script>", "=1+1", "a_b&c%", r"_$\input{x}$|*^~#", "[x] 网"]


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def paper(record, store):
    folder = store([record(name, k, hit=k + place) for place, name in enumerate(NAMES) for k in (0, 1)])
    write_report([folder], folder, paper=True, published=False)
    return folder / "paper"


def test_names_stay_text_in_csv(paper):
    expected = [name.replace("=", "'=") for name in NAMES]
    assert {row["solver"] for row in rows(paper.parent / "runs.csv")} == set(expected)
    table = rows(paper / "random-small-pricing.csv")
    assert [row["Solver"] for row in table] == expected
    assert [float(table[0][f"Iterations to target{end}"]) for end in (" low", "", " high")] == pytest.approx(
        [0, 2**0.5 - 1, 1]
    )


def test_names_stay_text_in_markdown(paper):
    tokens = MarkdownIt().enable("table").parse((paper / "random-small-pricing.md").read_text("utf-8"))
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    assert all([("text", name)] in cells for name in NAMES)


def test_every_latex_table_compiles_and_names_stay_text(paper, program):
    first = Table(
        "first", "Starts", [Column("A", numeric=False)], [Row([Cell(c)]) for c in ("[1]", "*", "[2", "--x")]
    )
    write_table(first, paper / "first", [])
    inputs = "".join(rf"\input{{{path.name}}}" for path in paper.glob("*.tex"))
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (paper / "all.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    compiled = subprocess.run(command, cwd=paper, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout
    text = subprocess.check_output([program("pdftotext"), "all.pdf", "-"], cwd=paper, text=True)
    assert all(
        part in text for part in ("<script>", "</script>", "=1+1", "b&c%", "input{x}$", "[U+7F51]", "--x")
    )


def test_figures_are_svg_and_pdf_with_every_name_in_the_legend(paper):
    svg = (paper / "random-small-convergence-time.svg").read_text("utf-8")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert "<script" not in svg
    assert r"_$\input{x}$" in svg
    assert (paper / "random-small-time-split.pdf").read_bytes().startswith(b"%PDF")


def test_folders_merge_and_a_copied_run_counts_once(record, store, tmp_path):
    first, second = (
        store([record("a")]),
        store([record("a", machine="other (B)"), record("b", machine="other (B)")]),
    )
    copy = shutil.copytree(first, tmp_path / "copy")
    report = write_report([first, second, copy], tmp_path / "out")
    assert sorted(row["solver"] for row in rows(tmp_path / "out/runs.csv")) == ["a", "a", "b"]
    assert [board.timed for board in report.boards] == [False, True, True]


def test_two_codes_under_one_name_are_two_rows(record, store, tmp_path):
    report = write_report([store([record("mine", code=code)]) for code in ("abc", "def")], tmp_path)
    assert list(report.boards[0].standings) == ["mine #abc", "mine #def"]


def test_damaged_files_are_named_and_the_rest_is_reported(record, store):
    folder = store([record("a"), lost := record("b")])
    (folder / "runs" / f"{lost.key}.jsonl.gz").write_bytes(b"half")
    shutil.rmtree(folder / "instances")
    report = write_report([folder], folder)
    assert [row["solver"] for row in rows(folder / "runs.csv")] == ["a"]
    assert [lost.key in report.warnings[0], "net-0 is not drawn" in report.warnings[1]] == [True, True]
    assert lost.key in report.page.read_text("utf-8")


def test_folder_without_runs_is_refused(tmp_path):
    for folder, message in ((tmp_path, "holds no finished runs"), (tmp_path / "typo", "is not a folder")):
        with pytest.raises(InputError, match=message):
            write_report([folder], tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["report.html", "runs.csv"])
def test_a_file_of_the_user_is_not_overwritten(record, store, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        write_report([store([record()])], tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_command_scores_again_beside_the_folders_own_report(record, store):
    folder = store([record(objectives=[5, 8, 8.5])])
    for options in ([], [], ["--target", "0.8"]):
        assert CliRunner().invoke(app, ["report", str(folder), *options]).exit_code == 0
    scores = [rows(path / "runs.csv")[0] for path in (folder, folder / "target-0.8")]
    assert [(row["status"], row["iterations_to_target"]) for row in scores] == [
        ("stalled", ""),
        ("reached", "1"),
    ]


@pytest.mark.parametrize(("bound", "shown"), [(11.0, True), (10.05, False)])
def test_a_wide_gap_is_shown_wherever_scores_are(bound, shown, record, store, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("suite.reports.paper.write_figure", lambda *arguments: None)
    run = record()
    run = run.model_copy(
        update={"instance": run.instance.model_copy(update={"reference": Reference(10, bound)})}
    )
    write_report([store([run])], tmp_path, paper=True)
    print_leaderboard([run])
    files = [tmp_path / "report.html", *(tmp_path / "paper").glob("*-pricing.*")]
    texts = [capsys.readouterr().out, *(file.read_text("utf-8") for file in files)]
    assert ["gap of up to 10.0" in text for text in texts] == [shown] * 5
    assert pd.read_csv(tmp_path / "runs.csv")["reference_gap"][0] == pytest.approx(bound / 10 - 1)


@pytest.mark.parametrize("hit", [None, 3])
def test_a_miss_is_marked_wherever_scores_are(hit, record, store, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("suite.reports.paper.write_figure", lambda *arguments: None)
    run, stem = record(hit=hit), tmp_path / "paper/random-small-pricing"
    page = write_report([store([run])], tmp_path, paper=True).page
    print_leaderboard([run])
    found = [
        "400†" in capsys.readouterr().out,
        '400<sup class="miss"' in page.read_text("utf-8"),
        "400†" in stem.with_suffix(".md").read_text("utf-8"),
        r"400\rlap{$^\dagger$}" in stem.with_suffix(".tex").read_text("utf-8"),
        rows(stem.with_suffix(".csv"))[0].get("Iterations to target misses") == "1",
    ]
    assert found == [hit is None] * 5


def test_a_split_lists_its_open_instances_and_a_new_best(record):
    def run(solver, number, objective, bound):
        made = record(solver, number, objectives=[objective])
        info = made.instance.model_copy(update={"reference": Reference(10, bound)})
        return made.model_copy(update={"instance": info})

    runs = [run("greedy", 0, 9.5, 12), run("mine", 0, 10.3, 12), run("greedy", 1, 9.5, 10.05)]
    (board,) = make_boards(runs)
    rows = references_table(board).rows
    assert [[cell.text for cell in row.cells] for row in rows] == [
        ["net-0", "Open", "10", "12", "20.00", "103.00"],
        ["net-1", "Within 1%", "10", "10.05", "0.50", "95.00"],
    ]
    assert [row.cells[-1].detail for row in rows] == ["mine, a new best", "greedy"]
    on_first = [each for each in board.runs if each.record.instance.name == "net-0"]
    assert ("New best", "10.3 Mbit/s by mine, 3.00% above the reference") in instance_facts(
        on_first, "Mbit/s"
    )
    assert references_table(*make_boards(runs[2:])) is None
