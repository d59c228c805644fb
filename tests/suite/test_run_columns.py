import re
from pathlib import Path

import pytest

import suite
from suite.harness import Results
from suite.reports.report_page import make_views

GUIDE = Path(__file__).parents[2] / "docs" / "plugins.md"


def test_each_number_of_columns_has_runs_and_a_board_of_its_own(
    tmp_path, small_folder, write_plugin, capsys, warm_worker
):
    batch = tmp_path / "batch.py"
    batch.write_text(re.search(r"```python\n(# batch\.py\n.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1])
    pair = write_plugin(tmp_path / "pair.py", "return [[0], [1]]")
    options = {
        "instances": small_folder,
        "limit": 1,
        "max_iterations": 20,
        "jobs": 1,
        "out": tmp_path / "out",
    }

    narrow = suite.run([batch, pair], report=False, **options).set_index("solver")
    assert narrow.loc["pair", "status"] == "invalid"
    assert "--columns 2" in narrow.loc["pair", "reason"]
    assert "Sets" not in capsys.readouterr().out

    wide = suite.run([batch, pair], columns=4, report=False, **options).set_index("solver")
    assert wide["status"].to_dict() == {"batch": "reached", "pair": "stalled"}
    iterations, sets = wide.loc["batch", ["iterations_to_target", "sets_to_target"]]
    assert iterations < sets <= 4 * iterations
    assert Results(options["out"]).find(wide.loc["pair", "key"]).trace.sets_added == [0] + [2] * 11
    assert "of up to 4 sets" in " ".join(capsys.readouterr().out.split())

    report = suite.write_report([options["out"]], tmp_path / "report")
    assert [(board.first.protocol.columns, len(board.runs)) for board in report.boards] == [(1, 2), (4, 2)]
    table = make_views(report.boards)[1].leaderboards[0]
    place = [column.title for column in table.columns].index("Sets to target")
    assert [row.cells[place].value for row in table.rows] == pytest.approx([sets, 4 * 20])
    assert suite.check(pair, columns=2) == {"pair": None}
