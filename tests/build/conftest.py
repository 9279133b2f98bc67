import shutil
from functools import cache

import pytest

from tests.build.projects import DODO, Project, rule


@pytest.fixture(scope="session")
def clean_build(tmp_path_factory):
    """Builds these inputs from nothing, somewhere else, on every core."""

    @cache
    def build(inputs):
        project = Project(tmp_path_factory.mktemp("clean"))
        project.write("dodo.py", DODO)
        for path, content in inputs:
            project.write(path, content.decode())
        process = project.start()
        output, _ = process.communicate()
        assert process.returncode in (0, 1) and "Traceback" not in output, output
        return project

    return build


@pytest.fixture
def assert_clean(clean_build):
    def check(project):
        assert project.outputs() == clean_build(project.inputs()).outputs()

    return check


@pytest.fixture
def fresh(tmp_path):
    """Two rules, never built."""
    return Project(tmp_path / "project").set_up(fee=rule("fee"), door=rule("door"))


@pytest.fixture
def built(fresh, clean_build):
    """The same, with a copy of a finished build."""
    finished = clean_build(fresh.inputs())
    assert finished.report()["failed"] == []
    shutil.copytree(finished.build, fresh.build)
    return fresh
