"""No command loses a file, an option or a result."""

import io
import json
import os
import resource
import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import typer

import suite
from suite import answer
from suite.cli import app, main
from suite.cli.guards import termination_as_interrupt
from suite.instances import InputError
from suite.outputs import LEARNING_CURVE
from suite.solvers.clique_cg import solver

FIXTURES = Path(__file__).parents[1] / "fixtures"
INSTANCE = (FIXTURES / "instance-format-1.json").read_text()
SOLUTION = (FIXTURES / "solution-format-1.json").read_text()
SOLVE = "solve instance.json --out a.json"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("instance.json").write_text(INSTANCE)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["suite", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, "".join(capsys.readouterr())

    return run


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        (SOLVE, "a.json", INSTANCE),
        (SOLVE, "a.json", '{"format": 1, "schedule": "mine"}'),
        (SOLVE, "a.json", "[1, 2]"),
        (f"{SOLVE} --slots 3", "a.frame.json", INSTANCE),
        (f"{SOLVE} --slots 3", "a.frame.csv", "id,x,y\r\n"),
        (f"{SOLVE} --slots 3", "a.routes.csv", "source,target,next_hop\r\na,c,b\r\n"),
        (f"{SOLVE} --slots 3", "a.frame.csv", "slot,source,target\r\nmorning,a,b\r\n"),
        (f"{SOLVE} --slots 3", "a.frame.csv", "slot,source,target,remark\r\n0,a,b,mine\r\n"),
        ("convert instance.json --out a.json", "a.json", SOLUTION),
        ("convert instance.json --out a.json", "a.json", json.dumps(json.loads(INSTANCE), indent=2)),
        ("convert instance.json --out a.csv", "a.csv", "id,x,y\n"),
        ("train gnn --out a.safetensors", "a.curve.svg", "<svg/>"),
        ("reproduce --out .", "reproduction.html", "<p>mine</p>"),
    ],
    ids=lambda text: text[:40],
)
def test_a_file_that_is_not_our_output_of_that_kind_is_kept(command, line, name, text):
    Path(name).write_text(text)
    before = contents()
    status, message = command(line)
    assert (status, contents()) == (2, before)
    assert f"{name} is not a" in message


def test_our_own_outputs_are_replaced_in_any_format(command):
    assert [command("convert instance.json")[0] for _ in range(2)] == [0, 0]
    Path("a.json").write_text(SOLUTION)
    Path("a.frame.json").write_text(json.dumps(json.loads(SOLUTION) | {"format": 2, "proof": {}}))
    Path("a.frame.csv").write_text("slot,source,target,channel\r\n0,a,b,1\r\n0,c,d,6\r\n1,,,\r\n")
    assert command(f"{SOLVE} --slots 3")[0] == 0


def test_a_learning_curve_is_recognised(tmp_path):
    from suite.solvers.learning.models import SHIPPED, read_origin
    from suite.training.curve import write_curve

    write_curve(read_origin(SHIPPED / "gnn.safetensors"), tmp_path / "a.svg")
    assert LEARNING_CURVE.matches(tmp_path / "a.svg")


@pytest.mark.parametrize("ending", ["tex", "csv", "md"])
def test_a_table_for_a_paper_replaces_only_an_earlier_one(tmp_path, ending):
    from suite.reports.table_files import write_table
    from suite.reports.tables import Cell, Column, Row, Table

    table = Table("claims", "Claims", [Column("Claim")], [Row([Cell("None")])])
    for _ in range(2):
        write_table(table, tmp_path / "ours", [])
    (tmp_path / f"theirs.{ending}").write_text("mine")
    with pytest.raises(InputError, match=f"theirs.{ending} is not a table"):
        write_table(table, tmp_path / "theirs", [])
    assert [path.read_text() for path in tmp_path.glob("theirs.*")] == ["mine"]


def test_an_old_frame_goes_with_its_solution(command):
    assert [command(f"{SOLVE} --slots 3")[0], command(SOLVE)[0]] == [0, 0]
    assert set(contents()) == {"instance.json", "a.json", "a.html"}


def test_what_is_only_named_like_a_frame_stays(command):
    Path("a.frame.csv").write_text("mine")
    assert [command("solve instance.json --out a.frame.json")[0], command(SOLVE)[0]] == [0, 0]
    assert {"a.frame.csv", "a.frame.json"} <= set(contents())
    Path("a.frame.csv").unlink()
    assert command(f"{SOLVE} --slots 3")[0] == 2


def test_an_answer_is_not_written_over_an_instance(tmp_path):
    path = shutil.copy(FIXTURES / "instance-format-1.json", tmp_path)
    with pytest.raises(InputError, match="not a solution"):
        suite.solve(path).write(path)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("while_writing", [False, True])
def test_a_signal_saves_the_best_so_far_even_if_it_comes_twice(command, monkeypatch, number, while_writing):
    search, write = solver.best_solution, answer.write_solution

    def signalled_search(instance, gap, seconds, keep, jobs):
        return search(instance, gap, seconds, lambda found: (keep(found), signal.raise_signal(number)))

    if not while_writing:
        monkeypatch.setattr(solver, "best_solution", signalled_search)
    monkeypatch.setattr(answer, "write_solution", lambda *given: (signal.raise_signal(number), write(*given)))
    before = signal.signal(number, signal.SIG_DFL)
    try:
        assert command(f"{SOLVE} --slots 3")[0] == 130
    finally:
        signal.signal(number, before)
    assert suite.verify_files("instance.json", "a.json") > 0
    assert Path("a.frame.csv").exists()


def test_nohup_is_obeyed():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with termination_as_interrupt():
        within = signal.getsignal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, before)
    assert within == signal.SIG_IGN


@contextmanager
def full_disk():
    """As on a full disk, a file can be made, and writing to it fails with an error that has no path."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("solve instance.json --out {}/a.json", "a.json"),
        ("convert instance.json --out {}/a.json", "a.json"),
        ("new {}/mine", "mine.py"),
        ("generate --family grid --nodes 15 --out {}", "grid-15-d3-1mw-s0.json"),
    ],
)
def test_a_failed_write_names_its_path_and_leaves_nothing(command, line, path):
    assert command(line.format("first"))[0] == 0  # compiles, which writes too
    with full_disk():
        status, message = command(line.format("second"))
    assert (status, message) == (2, f"Error: second/{path}: File too large.\n")
    assert not os.listdir("second")


def test_an_id_that_the_terminal_cannot_encode_is_escaped(command, monkeypatch):
    Path("n.csv").write_text("id,x,y\n東,0,0\né,25,0\n", encoding="utf-8")
    terminal = io.TextIOWrapper(io.BytesIO(), "latin-1", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    assert [command("solve n.csv --demand 東 é")[0], command("new 東/mine")[0]] == [0, 0]
    shown = terminal.buffer.getvalue().decode("latin-1")
    assert "\\u6771 -> é" in shown
    assert "\\u6771/mine.py" in shown


SINGLE_VALUED = [
    (name, option.opts[0])
    for name, each in typer.main.get_command(app).commands.items()
    for option in each.params
    if option.param_type_name == "option" and not (option.multiple or option.is_flag) and option.nargs == 1
]


def test_every_repeated_single_valued_option_is_refused(command):
    assert {("solve", "--gap"), ("run", "--seeds"), ("generate", "--out")} <= set(SINGLE_VALUED)
    for name, option in SINGLE_VALUED:
        status, message = command(f"{name} {option} 1 {option}=2")
        assert (status, f"{option} is given 2 times" in message) == (2, True)
    assert "--no-run is given 2 times" in command("reproduce --run --no-run")[1]


def test_lists_and_plain_flags_may_repeat(command):
    Path("n.csv").write_text("id,x,y\na,0,0\nb,25,0\n")
    status, text = command("convert n.csv --demand a b --demand b a --drop-unroutable --drop-unroutable")
    assert (status, "2 demands" in text) == (0, True)


@pytest.mark.parametrize("name", ["run", "new", "solve", "verify", "generate", "train"])
def test_a_missing_argument_is_named(command, name):
    status, text = command(name)
    assert (status, "Missing" in text) == (2, True)
