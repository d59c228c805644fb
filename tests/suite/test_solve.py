import csv
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import suite
from suite.cli import main
from suite.frame_tables import routes_csv
from suite.instances import (
    Demand,
    Edge,
    NetworkOptions,
    Recipe,
    build_instance,
    generate,
    read_instance,
    read_solution,
    verify,
)
from suite.solvers.clique_cg import solver

FIXTURES = Path(__file__).parents[1] / "fixtures"
NODES = "id,x,y\n=a,0,0\nb,25,0\nc,50,0\n"
LINKS = "source,target,rate\n=a,b,12\nb,c,24\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of sample files, and gives its exit status and output."""
    monkeypatch.chdir(tmp_path)
    Path("nodes.csv").write_text(NODES)
    Path("links.csv").write_text(LINKS)
    shutil.copy(FIXTURES / "instance-format-1.json", "instance.json")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["suite", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, "".join(capsys.readouterr())

    return run


def test_a_table_is_solved_and_every_output_verifies_on_the_converted_instance(command):
    network = "nodes.csv --links links.csv --demand =a c"
    status, text = command(f"solve {network} --gap 1e-6 --slots 4")
    assert status == 0
    assert "Throughput   8 Mbit/s" in text
    assert "66.7%  =a -> b" in text
    assert "Frame        6 Mbit/s" in text
    assert "work both ways" in Path("nodes.solution.html").read_text(encoding="utf-8")
    rows = list(csv.reader(Path("nodes.solution.frame.csv").read_text().splitlines()))
    assert [row[0] for row in rows] == ["slot", "0", "1", "2", "3"]
    assert {tuple(row[1:]) for row in rows[1:]} == {("'=a", "b"), ("b", "c")}

    assert command(f"convert {network}")[0] == 0
    assert "at least 8 Mbit/s" in command("verify nodes.instance.json nodes.solution.json")[1]
    assert "at least 6 Mbit/s" in command("verify nodes.instance.json nodes.solution.frame.json")[1]


def test_the_routes_table_has_each_hop_in_order_and_auto_finds_the_shortest_frame(command):
    status, text = command("solve nodes.csv --links links.csv --demand =a c --slots auto --single-path")
    assert status == 0
    assert "8 Mbit/s with --slots 3 (100.0% of the above" in text
    assert Path("nodes.solution.routes.csv").read_text().splitlines() == [
        "demand,source,target,node,next_hop,mbps,share",
        "1,'=a,c,'=a,b,8,1",
        "1,'=a,c,b,c,8,1",
    ]


def test_a_frame_on_two_channels_names_them(command):
    line = "solve nodes.csv --links links.csv --demand =a c --channels 2 --radios 2 --slots 1"
    assert [command(line)[0] for _ in range(2)] == [0, 0]
    header, *rows = csv.reader(Path("nodes.solution.frame.csv").read_text().splitlines())
    assert header == ["slot", "source", "target", "channel"]
    assert sorted(row[3] for row in rows) == ["0", "1"]


def test_the_routes_table_follows_split_flows_to_each_gateway_and_quotes_ids():
    cables = {("s,1", "b"): 3, ("s,1", "a"): 1, ("a", "g"): 1, ("b", "h"): 3}
    edges, nodes = (
        [Edge(*ends, rate, wired=True) for ends, rate in cables.items()],
        ["g", "h", "b", "a", "s,1"],
    )
    points = [(100 * k, 0) for k in range(5)]
    instance = build_instance("fork", nodes, points, [Demand("s,1", ("g", "h"))], links=edges)
    assert routes_csv(instance, suite.solve(instance, slots=1).frame).splitlines()[1:] == [
        '1,"s,1",g h,"s,1",b,3,0.75',
        '1,"s,1",g h,"s,1",a,1,0.25',
        '1,"s,1",g h,b,h,3,1',
        '1,"s,1",g h,a,g,1,1',
    ]


def test_parallel_links_are_one_bottleneck(command):
    text = command("solve nodes.csv --links links.csv --demand =a c --channels 2 --radios 2")[1]
    assert "Bottlenecks  66.7%  =a -> b\n             33.3%  b -> c\n\n" in text


def test_a_starving_frame_is_not_written_and_the_advised_length_works(command):
    line = "solve nodes.csv --links links.csv --demand =a c --slots"
    assert command(f"{line} 3")[0] == 0
    status, text = command(f"{line} 1")
    assert status == 1
    assert "=a -> c would get nothing. With --slots 2," in text
    assert sorted(path.name for path in Path().glob("*.solution.*")) == [
        "nodes.solution.html",
        "nodes.solution.json",
    ]
    assert command(f"{line} 2")[0] == 0


def test_five_links_in_a_ring_of_conflicts_get_less_than_their_cliques_allow():
    graph = nx.DiGraph()
    for k in range(5):
        for node, radius in ((f"in{k}", 36), (f"out{k}", 40)):
            graph.add_node(node, x=radius * math.cos(k * math.tau / 5), y=radius * math.sin(k * math.tau / 5))
        graph.add_edge(f"in{k}", f"out{k}", capacity=15)
    answer = suite.solve(graph, NetworkOptions(demands=list(graph.edges)), gap=1e-6)
    assert (answer.solution.objective, answer.solution.upper_bound) == pytest.approx((6, 6))
    assert [share for _, share in answer.bottlenecks] == pytest.approx([0.2] * 5)


def test_every_radio_option_reaches_the_instance(command):
    options = "--power 2 --comm-range 26 --interference-range 27 --bandwidth 40"
    options += " --path-loss-exponent 4 --edge-snr -3"
    assert command(f"convert instance.json {options} --out new/a.json")[0] == 0
    header = json.loads(Path("new/a.json").read_bytes())["graph"]
    assert list(header["radio"].values()) == [2, 26, 27, 40, 4, -3]
    assert "reference" not in header


def test_a_wrong_solution_exits_with_1(command):
    Path("wrong.json").write_text((FIXTURES / "solution-format-1.json").read_text().replace("0.333", "0.133"))
    status, text = command("verify instance.json wrong.json")
    assert status == 1
    assert text.startswith("Invalid: Links carry")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve missing.csv", "missing.csv: No such file"),
        ("solve nodes.csv", "no demands; give some with --demand"),
        ("solve nodes.csv --demand b b", "from a node to itself"),
        ("solve nodes.csv --to-gateway cc", "Did you mean 'c'"),
        ("solve nodes.csv --demand b c --comm-range 20", "--comm-range 25 connects it"),
        ("solve instance.json --gap nan", "The gap is a share"),
        ("solve instance.json --time-limit 0", "positive number of seconds"),
        ("solve instance.json --slots 0", "1 to 10,000 slots"),
        ("solve instance.json --slots many", "a whole number or 'auto'"),
        ("solve instance.json --single-path", "add --slots"),
        ("solve instance.json --coordinates meter", "Did you mean 'metres'"),
        ("solve instance.json --out instance.json", "is an input"),
        ("solve instance.json --out .", "not a file"),
        ("solve instance.json --out a.html", "Two outputs"),
        ("solve instance.json --out nodes.csv/a.json", "not a writable folder"),
        ("convert nodes.csv --links links.csv --to-gateway c --out links.csv", "is an input"),
        ("verify instance.json nodes.csv", "nodes.csv: This is not valid JSON"),
        ("generate --out new", "either --split, or --family"),
        ("generate --split nowhere --out new", "Unknown split"),
    ],
)
def test_bad_input_gives_one_message_exits_with_2_and_writes_nothing(command, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, text = command(line)
    assert (status, text.count("\n")) == (2, 1)
    assert message in text
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_input_is_not_overwritten_under_another_name(command):
    Path("a.frame.csv").symlink_to("nodes.csv")
    assert command("solve nodes.csv --to-gateway c --slots 4 --out a.json")[0] == 2


def test_a_page_of_the_users_own_is_not_overwritten_but_an_earlier_one_is(command):
    Path("index.html").write_text("<p>mine</p>")
    assert command("solve instance.json --out index.json")[0] == 2
    assert Path("index.html").read_text() == "<p>mine</p>"
    assert [command("solve instance.json --slots 3")[0] for _ in range(2)] == [0, 0]


def test_ctrl_c_keeps_the_best_solution_so_far(tmp_path):
    instance, seen = generate(Recipe("random", 50), 0), []

    def interrupt(solution):
        seen.append(solution.objective)
        raise KeyboardInterrupt

    answer = suite.solve(instance, out=tmp_path / "s.json", on_progress=interrupt)
    assert answer.interrupted
    assert [verify(instance, read_solution(tmp_path / "s.json", instance))] == pytest.approx(seen)


def test_reading_counts_against_the_time_limit_and_a_solution_still_comes(monkeypatch):
    limits, real = [], solver.best_solution
    monkeypatch.setattr(solver, "best_solution", lambda *given, jobs: limits.append(given[2]) or real(*given))
    answer = suite.solve(generate(Recipe("random", 50), 0), time_limit=1e-9)
    assert limits == [0]
    assert verify(answer.instance, answer.solution) > 0


def test_solving_an_instance_file_imports_no_reader_of_other_formats(tmp_path):
    script = "import suite, sys; suite.solve(sys.argv[1], out='s.json'); print(*sys.modules)"
    line = [sys.executable, "-c", script, FIXTURES / "instance-format-1.json"]
    loaded = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    assert "highspy" in loaded
    assert not {"pandas", "networkx", "pyproj", "torch"} & set(loaded)


def test_generated_files_are_written_again_but_never_over_other_contents(command):
    line = "generate --family grid --nodes 15 --demands 2 --seed 4 --count 2 --out new"
    assert [command(line)[0] for _ in range(2)] == [0, 0]
    first, second = sorted(Path("new").iterdir())
    assert read_instance(second).content_hash == generate(Recipe("grid", 15, 2), 5).content_hash
    first.write_text("mine")
    assert command(line)[0] == 2
    assert first.read_text() == "mine"
