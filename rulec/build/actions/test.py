"""Runs generated code on the vectors by one route."""

import tempfile
from pathlib import Path

from msgspec.structs import asdict, replace

from rulec.build.jobs import VECTORS, Job, Result, reported
from rulec.run import ROUTES
from rulec.run.running import run_route
from rulec.writing import write_in_place


def run(job: Job) -> Result:
    assert job.environment is not None
    route = ROUTES[job.variant]
    with (
        job.environment() as environment,
        # In the session's folder, which is removed however the run ends.
        tempfile.TemporaryDirectory(dir=environment.folder.parent) as scratch,
    ):
        for name, content in job.folders.items():
            write_in_place(Path(scratch, name), content)
        code, vectors = Path(scratch, route.target), Path(scratch, VECTORS)
        result = run_route(route, job.alias, code, vectors, environment)
    # A compiler names the scratch folder, which is different every time.
    problem = (result.error or "").replace(f"{environment.folder}/", "").replace(f"{scratch}/", "")
    return reported(job, result.ok, asdict(replace(result, error=problem or None)), problem)
