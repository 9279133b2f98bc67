"""Runs the re-checker that is proved in Lean, in its toolchain's environment."""

from functools import partial

from rulec.build.actions.rechecking import recheck
from rulec.build.jobs import Job, Result
from rulec.toolchains import Environment, ToolchainError
from rulec.toolchains.proofs import PROGRAM, built_proofs


def _program(environment: Environment, arguments: list[str]) -> tuple[int, str]:
    done = environment.run([built_proofs(environment) / PROGRAM, *arguments])
    if done.stopped or done.status > 2:
        raise ToolchainError(done.describe())
    return done.status, (done.stdout + done.stderr).decode(errors="replace")


def run(job: Job) -> Result:
    assert job.environment is not None
    with job.environment() as environment:
        return recheck(job, environment.folder, partial(_program, environment))
