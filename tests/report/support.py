"""Checking rules held in memory, and comparing reports with their snapshots."""

import json
import os

from rulec.check import DEFAULT_BUDGET, check
from rulec.report import json_lines


def check_text(source, companions=None, budget=None):
    def read(path):
        if path not in (companions or {}):
            raise FileNotFoundError(2, "No such file or directory", path)
        return companions[path].encode()

    return check(source, read, budget or DEFAULT_BUDGET)


def json_findings(text, companions=None):
    printed = json_lines.render(check_text(text.encode(), companions).findings, "demo.rule")
    return [json.loads(line) for line in printed.splitlines()]


def reproduce(entry):
    """The bytes of a ledger entry's rule, and its findings."""
    source = entry.rule.encode(entry.encoding)
    return source, check_text(source, entry.companions, entry.budget).findings


def assert_matches_snapshot(actual, path):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(actual, "utf-8")
    assert actual == path.read_text("utf-8"), "if this is intended, run with UPDATE_SNAPSHOTS=1"
