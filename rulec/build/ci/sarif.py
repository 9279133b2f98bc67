"""Writes SARIF 2.1.0: a result for each finding, and a notification for other failures."""

import json
from textwrap import shorten
from urllib.parse import quote

from rulec import __version__
from rulec.build.ci.annotations import Annotation
from rulec.build.ci.document import Document
from rulec.report import ledger

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST_CHARACTERS = 1024  # in a description, for GitHub's code scanning


def render(report: Document) -> str:
    entries = ledger.entries()
    rules = [
        {
            "id": code,
            "shortDescription": {"text": entries[code].title.in_language("en")},
            "fullDescription": {"text": _paragraph(entries[code].explanation.in_language("en"))},
            "help": {"text": entries[code].explanation.in_language("en")},
        }
        for code in sorted({each.code for each in report.findings} & entries.keys())
    ]
    skips = {each.task: each.reason for each in report.skipped if each.task not in report.failed}
    notifications = [
        {"level": level, "message": {"text": f"{task}: {cause}"}}
        for level, causes in (("error", report.unexplained()), ("warning", skips))
        for task, cause in causes.items()
    ]
    invocation = {
        "executionSuccessful": not report.unexplained(),
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "rulec", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in report.findings],
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, ensure_ascii=False, indent=2) + "\n"


def _paragraph(text: str) -> str:
    return shorten(text, _MOST_CHARACTERS, placeholder="…")


def _result(finding: Annotation) -> dict[str, object]:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endColumn": finding.end_column,
    }
    place = {"artifactLocation": {"uri": quote(finding.file)}, "region": region}
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": finding.text},
        "locations": [{"physicalLocation": place}],
    }
