"""Each image builds and runs a program, from its warm cache where it has one."""

import tomllib
from pathlib import Path

import pytest

from tests.toolchains.support import in_image

CASES = tomllib.loads(Path(__file__).with_name("programs.toml").read_text())


@pytest.mark.toolchain
@pytest.mark.parametrize("name", CASES)
def test_a_program_builds_and_runs(name, session):
    case = CASES[name]
    with session.environment(in_image(name)) as environment:
        (environment.folder / case["file"]).write_text(case["source"])
        done = environment.run(["sh", "-ec", case["script"], "sh", *environment.toolchain.flags])
    assert (done.status, done.stdout) == (0, b"42\n"), done.describe()
