"""The examples in the docs, and a way to run their commands."""

import re
import shlex
import subprocess
from pathlib import Path

from typer.testing import CliRunner

from suite.cli import app

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def run_script(script):
    """Runs a shell script that must succeed, and gives what its `suite` commands print.

    Those run in this process, which saves each the seconds that its imports take.
    """
    printed = ""
    for part in re.split(r"^(suite .*)\n", script, flags=re.MULTILINE):
        if part.startswith("suite "):
            done = CliRunner().invoke(app, shlex.split(part, comments=True)[1:], catch_exceptions=False)
            assert done.exit_code == 0, done.output
            printed += done.stdout
        else:
            subprocess.run(["sh", "-ec", part], check=True)
    return printed
