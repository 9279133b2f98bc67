"""Building one toolchain's image."""

from rulec.pipeline.jobs import Job, Result
from rulec.toolchains import ToolchainError, build_image


def run(job: Job) -> Result:
    try:
        return Result(message=build_image(job.variant))
    except ToolchainError as error:
        return Result(ok=False, message=str(error))
