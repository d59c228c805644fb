"""Work that goes on while the clock is paused is charged. Each test holds however slow the machine is."""

import subprocess
import sys
import threading
import time
from multiprocessing import Pipe

import numba
import pytest

from suite.harness.clock import Clock
from suite.harness.messages import Line

WORK = 0.15
BURN = f"""
import time
input()
end = time.process_time() + {WORK}
while time.process_time() < end: pass
print(flush=True)
"""


@pytest.fixture
def clock():
    ours, _theirs = Pipe()
    with Clock(Line(ours)) as clock:
        yield clock


def in_thread(task):
    thread = threading.Thread(target=task)
    thread.start()
    thread.join()


def burn():
    end = time.thread_time() + WORK
    while time.thread_time() < end:
        pass


def test_a_threads_work_during_verification_is_charged(clock):
    with clock.paused() as before:
        in_thread(burn)
    assert clock.read() - before >= WORK * 0.99


def test_a_threads_work_while_numba_compiles_is_charged(clock):
    before = clock.read()
    with numba.core.compiler_lock.global_compiler_lock:
        in_thread(burn)
    assert clock.compiling_seconds >= WORK * 0.99
    assert clock.read() - before >= WORK * 0.99


@pytest.mark.parametrize("ends", [False, True])
def test_a_childs_work_during_verification_is_charged(ends, clock):
    script = BURN if ends else f"{BURN}input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        with clock.paused() as before:
            child.stdin.write(b"\n")
            child.stdin.flush()
            child.stdout.readline()
            if ends:
                child.wait()
        assert clock.read() - before >= WORK - 0.03  # A child's time is counted in ticks of 0.01 s.
        child.kill()


def test_threads_that_pause_at_once_do_not_turn_the_clock_back(clock):
    def wait():
        with clock.paused():
            time.sleep(0.05)

    before, threads = clock.read(), [threading.Thread(target=wait) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert clock.read() >= before
