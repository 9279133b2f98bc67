"""The re-checker that is proved in Lean, run in its toolchain's place."""

from functools import partial

from rulec.build.actions.rechecking import recheck
from rulec.build.jobs import Job, Result
from rulec.toolchains import Environment, ToolchainError
from rulec.toolchains.proofs import PROGRAM, built_proofs


def _program(place: Environment, arguments: list[str]) -> tuple[int, str]:
    done = place.run([built_proofs(place) / PROGRAM, *arguments])
    if done.stopped or done.status > 2:
        raise ToolchainError(done.describe())
    return done.status, (done.stdout + done.stderr).decode(errors="replace")


def run(job: Job) -> Result:
    assert job.place is not None
    try:
        with job.place() as place:
            return recheck(job, place.folder, partial(_program, place))
    except ToolchainError as error:
        return Result(ok=False, message=str(error))
