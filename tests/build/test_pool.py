"""Which worker gets a job."""

import os
from contextlib import closing

import pytest

from rulec.build import worker
from rulec.build.jobs import Job, Result
from rulec.build.pool import Pool

pytestmark = pytest.mark.process


@pytest.fixture(autouse=True)
def actions_tell_their_process(monkeypatch):
    monkeypatch.setattr(worker, "perform", lambda job: Result(message=str(os.getpid())))


def process_of(pool, stage):
    pool.submit(stage, Job(stage, ""))
    while not (done := pool.finished(1)):
        pass
    [(name, result)] = done
    assert name == stage and result.ok, result
    return result.message


def test_a_job_goes_to_the_worker_that_has_loaded_its_stage():
    with closing(Pool(2, forks=True)) as pool:
        first = process_of(pool, "parse")
        pool.load_ahead(["vectors", "a stage that cannot be loaded"])
        assert process_of(pool, "prove") == first != process_of(pool, "vectors")


def test_loading_ahead_keeps_to_the_size_of_the_pool():
    with closing(Pool(1, forks=True)) as pool:
        first = process_of(pool, "parse")
        pool.load_ahead(["vectors"])
        assert process_of(pool, "vectors") == first
