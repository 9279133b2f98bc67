"""Real certificates, and a way to hand them to a re-checker as a user would."""

import hashlib
import io
import json
import re
import shutil
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rulec.certificate import certify
from rulec.check import check, files_beside
from tools import recheck

RULES = Path(__file__).parent / "rules"
APPLIED = RULES / "parcel.rule", RULES / "terms.rule", RULES / "meter.rule"
UNREADABLE = "unreadable"
LEAVES_THE_TEXT = "recheck.py --rule compares the text"


class Verdict(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def check(self):
        """The name of the check that refused the certificate, UNREADABLE or None."""
        if self.status == 2:
            return UNREADABLE
        found = re.match(r"FAILED \[(\w+)\]", self.out)
        return found[1] if found and self.status == 1 else None

    @property
    def reservations(self):
        return re.findall(
            r"(?m)^  ((?:taken on trust|not re-checked|never fires|not proved): .*)", self.out
        )

    @property
    def is_plain_success(self):
        return self.status == 0 and self.out.startswith("ok ")

    @property
    def leaves_the_text(self):
        """It passed, and says that another program compares the rule's text."""
        return self.status == 0 and LEAVES_THE_TEXT in self.out


@cache
def certificate_bytes(source, folder=RULES):
    checked = check(source, files_beside(folder / "any.rule"))
    assert checked.ok, checked.findings
    return certify(checked.rule, checked.evidence)


def certified(text):
    """A certificate that the caller is free to alter."""
    return json.loads(certificate_bytes(text.encode()))


def text_of(name):
    return (RULES / f"{name}.rule").read_text(encoding="utf-8")


class Rechecker:
    """One of the two programs. Files for it go below `scratch`, which a container can see."""

    def __init__(self, name, run, scratch=None):
        self.name, self.run, self.scratch = name, run, scratch

    def on_bytes(self, certificate, source=None, *options, beside=APPLIED):
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            certificate_path, rule_path = Path(folder, "certificate.json"), Path(folder, "a.rule")
            certificate_path.write_bytes(certificate)
            if source is not None:
                for path in beside:
                    shutil.copy(path, folder)
                rule_path.write_bytes(source)
                options = ("--rule", rule_path, *options)
            return self.run(*options, certificate_path)

    def on(self, certificate, text=None, *options, beside=APPLIED):
        """With a text, the certificate is first given its digest, as any forger would do."""
        source = None if text is None else text.encode()
        if source is not None:
            certificate["rule"]["sha256"] = hashlib.sha256(source).hexdigest()
        return self.on_bytes(json.dumps(certificate).encode(), source, *options, beside=beside)


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = recheck.main([str(argument) for argument in arguments])
    return Verdict(status, out.getvalue(), err.getvalue())


PYTHON = Rechecker("python", run)
run_on_bytes, verdict_on = PYTHON.on_bytes, PYTHON.on


def step(certificate, name):
    """A step by the name that it binds, or a set by its first table."""
    return next(
        s for s in certificate["steps"] if (s.get("name") or s["tables"][0]["name"]) == name
    )


def rows(certificate, name):
    return step(certificate, name)["tables"][0]["rows"]


def nodes(tree, kind):
    return [node for node in tree if node[0] == kind]


def number(value):
    return ["number", str(value)]


def bounds(*pairs):
    return ["bounds", [[op, str(bound)] for op, bound in pairs]]
