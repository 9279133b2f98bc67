"""Builds or pulls one toolchain's image."""

from rulec.build.jobs import Job, Result
from rulec.toolchains.building import build_image, obtain_image


def run(job: Job) -> Result:
    if job.registry:
        return Result(message=obtain_image(job.variant, job.registry, push=job.push))
    return Result(message=build_image(job.variant))
