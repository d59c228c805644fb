import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import suite
from suite.instances import limits
from suite.solvers.frames.lengths import MOST_SLOTS

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_commands_of_the_guide_run_and_print_the_throughput_shown(tmp_path):
    script = 'suite() { "$PYTHON" -m suite "$@"; }\n' + "".join(blocks("own-network.md", "sh"))
    environment = os.environ | {"PYTHON": sys.executable}
    run = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for shown in re.findall("(?:Throughput|Loads) .*", "".join(blocks("own-network.md", "text"))):
        assert shown in run.stdout
    assert "Valid" in run.stdout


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
