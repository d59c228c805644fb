import pytest

from suite.harness.workers import Pool


@pytest.fixture(scope="session")
def _shared_pool():
    with Pool() as pool:
        yield pool


@pytest.fixture
def warm_worker(_shared_pool, monkeypatch):
    """Commands in this process get one worker that is already running, as a new one takes seconds.

    It keeps the environment that it started with, and a built-in solver's first working folder.
    """
    workers = Pool.workers
    monkeypatch.setattr(Pool, "workers", lambda _, count: workers(_shared_pool, 1))
