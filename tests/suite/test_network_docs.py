import re

import pytest
from guides import DOCS, blocks, run_script

import suite
from suite.instances import limits
from suite.solvers.frames.lengths import MOST_SLOTS


def test_the_commands_of_the_guide_run_and_print_the_throughput_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = run_script("".join(blocks("own-network.md", "sh")))
    for shown in re.findall("(?:Throughput|Loads) .*", "".join(blocks("own-network.md", "text"))):
        assert shown in printed
    assert "Valid" in printed


def test_the_python_of_the_guide_shares_the_time_between_three_hops():
    names = {}
    exec(blocks("own-network.md", "python")[0], names)
    answer = names["answer"]
    assert answer.frame.solution.objective == pytest.approx(answer.instance.capacities[0] / 3)


def test_the_example_solution_is_valid_for_the_example_instance(tmp_path):
    for name, text in zip(("instance", "solution"), blocks("formats.md", "json")[:2], strict=True):
        (tmp_path / name).write_text(text)
    assert suite.verify_files(tmp_path / "instance", tmp_path / "solution") == 6


def test_the_guide_states_the_limits_in_force():
    stated = re.findall(
        r"\| ([\d,]+) \|", (DOCS / "own-network.md").read_text("utf-8").partition("## Limits")[2]
    )
    counts = {
        value for name, value in vars(limits).items() if name.startswith("MOST_") and name != "MOST_BYTES"
    }
    assert {int(number.replace(",", "")) for number in stated} == counts | {MOST_SLOTS}
