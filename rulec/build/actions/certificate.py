"""Writes a certificate from the model and the evidence."""

from rulec.build.jobs import CERTIFICATE, EVIDENCE, MODEL, TABLES, Job, Result
from rulec.certificate import certify
from rulec.certificate.excerpt import excerpt
from rulec.check import Evidence
from rulec.core.codec import from_json
from rulec.origin.written import WrittenRule


def run(job: Job) -> Result:
    rule, evidence = (
        from_json(job.files[MODEL], WrittenRule),
        from_json(job.files[EVIDENCE], Evidence),
    )
    certificate = certify(rule, evidence)
    return Result(outputs={CERTIFICATE: certificate, TABLES: excerpt(certificate)})
