"""Runs generated code on the vectors by one route."""

from msgspec.structs import asdict, replace

from rulec.build.jobs import VECTORS, Job, Result, reported
from rulec.run import ROUTES
from rulec.run.running import run_route


def run(job: Job) -> Result:
    assert job.environment is not None
    route = ROUTES[job.variant]
    code, vectors = job.folders[route.target], job.folders[VECTORS]
    with job.environment() as environment:
        result = run_route(route, job.alias, code, vectors, environment)
    # A compiler names the scratch folder, which is different every time.
    problem = (result.error or "").replace(f"{environment.folder}/", "")
    return reported(job, result.ok, asdict(replace(result, error=problem or None)), problem)
