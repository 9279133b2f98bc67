"""Writes comparisons of records as JSON objects. docs/json.md describes the keys."""

from fractions import Fraction
from typing import Any

from msgspec.structs import asdict

from rulec.core.types import Type
from rulec.evaluate.wire import wire_value
from rulec.replay.answering import Answer
from rulec.replay.forms import named
from rulec.replay.report import Cluster, Clusters, Comparison, Lint, Problems, Recorders, rows_of
from rulec.report.json_lines import rows_object
from rulec.report.wording import word

_COUNT = Type("number")


def comparison_object(found: Comparison, lang: str = "en") -> dict[str, Any]:
    recorded, filled, cases = found.recorded, found.filled, found.cases
    return {
        "rule": found.rule,
        "counterpart": found.counterpart,
        "compared": found.compared,
        "matched": recorded.matched,
        "rate": None if found.rate is None else float(found.rate),
        "unanswered": found.unanswered.count,
        "clusters": _clusters(found, recorded.mismatches),
        "moved": _clusters(found, found.moved),
        "ungrouped": recorded.mismatches.ungrouped + filled.mismatches.ungrouped,
        "excluded": found.excluded.count,
        "problems": _problems(found.excluded, lang) + _problems(found.unanswered, lang),
        "filled": {
            "count": filled.answered,
            "matched": filled.matched,
            "inputs": dict(found.filled_inputs),
            "clusters": _clusters(found, filled.mismatches),
        },
        "outputs_not_compared": found.left_out,
        "interface": [
            {"kind": each.kind, "name": each.name, "what": word(each.what, lang)}
            for each in found.unseen
        ],
        "versions": _recorders(found.recorders, with_mismatches=True),
        "cases": cases and cases._asdict() | {"first": [each._asdict() for each in cases.first]},
    }


def lint_object(found: Lint, lang: str = "en") -> dict[str, Any]:
    return {
        "file": found.file,
        "records": found.records,
        "observed": found.observed,
        "filled": found.filled,
        "dropped": found.problems.count,
        "problems": _problems(found.problems, lang),
        "versions": _recorders(found.recorders),
    }


def _recorders(recorders: Recorders, with_mismatches: bool = False) -> list[dict[str, Any]]:
    return [
        {**asdict(recorder), "same": recorder.digest == recorders.digest, "records": count}
        | ({"mismatches": recorders.mismatches[recorder]} if with_mismatches else {})
        for recorder, count in recorders.records.items()
        if recorder
    ]


def _problems(problems: Problems, lang: str) -> list[dict[str, Any]]:
    return [
        {"line": p.line, "tag": p.tag, "kind": p.kind, "what": word(p.what, lang)}
        for p in problems.listed()
    ]


def _clusters(found: Comparison, clusters: Clusters) -> list[dict[str, Any]]:
    return [_cluster(found, cluster) for cluster in clusters.largest_first()]


def _cluster(found: Comparison, cluster: Cluster) -> dict[str, Any]:
    def outputs(answer: Answer) -> dict[str, Any] | None:
        if answer.outputs is None:
            return None
        return named(found.outputs, [_number(value) for value in answer.outputs])

    ours, theirs = cluster.ours, cluster.theirs
    call = named(found.inputs, cluster.witness.call)
    why = ours.why_not or theirs.why_not
    return {
        "rows": rows_object(rows_of(ours.trace)),
        "their_rows": rows_object(rows_of(theirs.trace)),
        "count": cluster.count,
        "delta": {
            name: {"min": _number(d.low), "max": _number(d.high), "total": _number(d.total)}
            for name, d in cluster.deltas.items()
        },
        "witness": {"in": call, "ours": outputs(ours), "theirs": outputs(theirs)}
        | ({"error": why} if why else {}),
        "records": [{"line": line, "tag": tag} for line, tag in cluster.records],
        "suspect_rounding": cluster.suspect_rounding,
        "recorded_by": asdict(recorder) if (recorder := cluster.witness.recorder) else None,
    }


def _number(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_number, value))
    return wire_value(value, _COUNT) if isinstance(value, Fraction) else value
