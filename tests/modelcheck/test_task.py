"""`modelcheck:ID`, which runs only on request."""

import json
import os

import pytest

from rulec.build.graph import Graph
from tests.build.projects import Project
from tests.modelcheck.support import FEE
from tests.targets.harness import toolchain_or_skip

TASK = "modelcheck:fee"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project").set_up(fee=FEE)
    project.configure(targets=["rust"])
    return project


@pytest.fixture
def with_cbmc(project):
    toolchain_or_skip("cbmc")
    project.environment["PATH"] = os.environ["PATH"]
    project.configure(targets=["rust"], toolchains="auto")
    return project


@pytest.mark.process
def test_without_an_engine_it_is_a_named_skip(project):
    report = project.run(TASK, "require_all=1", status=1)
    assert [skip["task"] for skip in report["skipped"]] == report["failed"] == [TASK]
    assert not (project.build / "fee/modelcheck.json").exists()


@pytest.mark.process
def test_its_verdict_lasts_as_long_as_the_meaning(with_cbmc):
    result = with_cbmc.build / "fee/modelcheck.json"
    assert TASK in with_cbmc.run(TASK)["ran"]
    assert json.loads(result.read_bytes())["status"] == "proved"
    with_cbmc.edit("rules/fee.rule", "table base", "# a note\n\ntable base")
    assert TASK not in with_cbmc.run(TASK)["ran"] and result.exists()
    with_cbmc.edit("rules/fee.rule", "400円", "450円")
    with_cbmc.run("gen")
    assert not result.exists()


@pytest.mark.process
def test_it_finds_a_fault_of_the_generator(with_cbmc):
    with_cbmc.copy_rulec()
    with_cbmc.plant(
        "gen", "job.files['model.json'] = job.files['model.json'].replace(b'400', b'4')"
    )
    report = with_cbmc.run(TASK, status=1)
    assert report["failed"] == [TASK]
    assert "row 2 of base gives another price than in the certificate" in report["output"]
    assert json.loads((with_cbmc.build / "fee/modelcheck.json").read_bytes())["status"] == "refuted"


def test_the_kani_image_is_built_only_by_name():
    graph = Graph([])
    assert "toolchain:kani" in graph
    assert {"toolchain:cbmc", "toolchain:kani"} & {*graph.members("toolchain")} == {
        "toolchain:cbmc"
    }
