"""The model and the evidence to a certificate."""

from rulec.certificate import certify
from rulec.check import Evidence
from rulec.model.codec import from_json
from rulec.model.rule import Rule
from rulec.pipeline.jobs import CERTIFICATE, EVIDENCE, MODEL, Job, Result


def run(job: Job) -> Result:
    rule, evidence = from_json(job.files[MODEL], Rule), from_json(job.files[EVIDENCE], Evidence)
    return Result(outputs={CERTIFICATE: certify(rule, evidence)})
