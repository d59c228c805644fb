"""Whole processes of the command line."""

import subprocess
import sys
import tempfile
from pathlib import Path

from suite.instances import write_instance

from .networks import network


class StartUp:
    params = [["--help", "list solvers", "list splits", "solve network.json"]]
    param_names = ["command"]

    def setup(self, command):
        self.folder = tempfile.TemporaryDirectory()
        write_instance(Path(self.folder.name, "network.json"), network("random", 50))
        self.time_command(command)

    def teardown(self, command):
        self.folder.cleanup()

    def time_command(self, command):
        words = [sys.executable, "-m", "suite", *command.split()]
        subprocess.run(words, cwd=self.folder.name, check=True, capture_output=True)
