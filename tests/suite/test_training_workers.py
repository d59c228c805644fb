import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import loky
import numpy as np
import psutil
import pytest
import torch
from safetensors.numpy import load_file

import suite
from suite.solvers.learning import workers as module
from suite.solvers.learning.models import Point
from suite.solvers.learning.workers import WorkerDied, Workers
from suite.solvers.pricers.q_learning.dqn.training import DqnTrainer
from suite.training.state import Training

# It has no `__main__` guard, and its items are too large for a pipe's buffer.
SCRIPT = """
import os, time
from suite.solvers.learning import workers

def linger(item):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(100)

workers._WORTH_STARTING = 0
try:
    with workers.Workers(2) as pool:
        while pool.map(lambda _: time.sleep(0.01) or os.getpid(), [0]) == [os.getpid()]:
            pass
        pool.map(linger, [bytes(1 << 20)] * 20)
except KeyboardInterrupt:
    print("Interrupted")
"""


@pytest.fixture
def one_worker_does_all(monkeypatch):
    """It starts at once, and is waited for. A second one would only load torch again."""
    executor, start, started = loky.ProcessPoolExecutor, Workers._start, []

    def start_and_wait(workers):
        start(workers)
        started.append(workers._first_answer.result())

    monkeypatch.setattr(module, "ProcessPoolExecutor", lambda _, **options: executor(1, **options))
    monkeypatch.setattr(Workers, "_start", start_and_wait)
    monkeypatch.setattr(module, "_WORTH_STARTING", 0)
    yield
    (pid,) = started
    assert not psutil.pid_exists(pid)


@pytest.mark.usefixtures("one_worker_does_all")
def test_a_training_is_the_same_on_any_number_of_jobs(tmp_path):
    def train(jobs):
        solver, out = "graph-q:networks=2:updates=2", tmp_path / f"{jobs}.safetensors"
        model = suite.train(solver, "random-20", rounds=2, validation=2, out=out, jobs=jobs, quiet=True)
        return model.origin, load_file(out)

    (alone, weights), (shared, same_weights) = train(1), train(2)
    assert [(point.loss, point.iterations) for point in shared.curve] == [
        (point.loss, point.iterations) for point in alone.curve
    ]
    assert alone.curve[-1].loss
    assert (shared.command, shared.instances) == (alone.command, alone.instances)
    assert all(np.array_equal(weights[key], same_weights[key]) for key in weights)


def test_an_episode_has_a_copy_of_the_network_and_generators_of_its_own():
    def draws(torch_seed):
        trainer = DqnTrainer(np.random.default_rng(0), torch.device("cpu"))
        torch.manual_seed(torch_seed)
        played = trainer.play(lambda network, _, rng: (network, rng.random(), torch.rand(1).item()), "ab")
        assert played[0][0] is not trainer.pricer.network
        return [number for _, *numbers in played for number in numbers]

    assert draws(1) == draws(2)
    assert len(set(draws(1))) == 4


def test_little_work_starts_no_process():
    with Workers(8) as workers:
        assert workers.map(lambda _: os.getpid(), range(50)) == [os.getpid()] * 50
        assert workers._executor is None


@pytest.mark.usefixtures("one_worker_does_all")
def test_a_workers_time_is_counted_its_errors_are_raised_and_its_death_is_explained():
    with Workers(2) as workers:
        ((pid, seconds),) = workers.map(lambda _: (os.getpid(), time.process_time()), [0])
        assert pid != os.getpid()
        assert time.process_time() + seconds <= workers.cpu_seconds()
        assert workers.map(abs, range(0, -9, -1)) == list(range(9))
        with pytest.raises(ZeroDivisionError):
            workers.map(lambda number: 1 / number, [1, 0])
        with pytest.raises(WorkerDied, match="--jobs"):
            workers.map(os._exit, [1])


@pytest.mark.parametrize("ending", ["Ctrl-C", "kill -9"])
def test_no_worker_outlives_a_script(ending, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, script], start_new_session=True, **pipes) as process:
        workers = [psutil.Process(int(process.stdout.readline())) for _ in range(2)]
        if ending == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        said = process.communicate(timeout=60)  # The pipes close only when the workers have ended too.
    assert len({process.pid, *(worker.pid for worker in workers)}) == 3
    if ending == "Ctrl-C":
        assert said == ("Interrupted\n", "")


def test_the_time_left_counts_the_rounds_and_validations_to_come():
    curve = [Point(0, 500.0, None, 9.0), Point(1, 900.0, 0.1, None)]
    training = Training(SimpleNamespace(validations=2), None, [], curve, {}, 10.0, 30.0)
    assert training.summary(6).endswith("about 0:01:50 left")  # five rounds; 3 and 6 are validated
