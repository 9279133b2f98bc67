"""Describes a comparison of records, or their problems, for people to read."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.replay.answering import Answer
from rulec.replay.cases import Cases
from rulec.replay.forms import Form, Values
from rulec.replay.reading import Recorder
from rulec.replay.report import Cluster, Clusters, Comparison, Lint, Problems, Recorders, rows_of
from rulec.report.document import Block, Bullets, Paragraph, Section, section
from rulec.report.finding import Prose, say
from rulec.report.inline import joined, named, stacked
from rulec.versions.phrases import MOST_SHOWN, comparison, left_out, spell_rise, spell_rows, table

_LINES_SHOWN = 10
_ELEMENTS_SHOWN = 4


def describe_comparison(found: Comparison, terse: bool = False) -> Section:
    """`terse` leaves out the records' values and tags."""
    return comparison(found.counterpart, found.rule, _verdict(found), _details(found, terse))


def _details(found: Comparison, terse: bool) -> Iterator[Block]:
    yield from _clusters(found, found.recorded.mismatches, terse)
    filled = _clusters(found, found.filled.mismatches, terse)
    yield from section(say("Mismatches among the filled records"), filled)
    moved = found.moved.largest_first()
    items = [joined([_rows(it), _lines(it, terse)], ": ") for it in moved[:MOST_SHOWN]]
    yield from section(say("The same answer from other rows"), [Bullets(items), *left_out(moved)])
    yield from _recorders(found.recorders)
    if found.cases and found.cases.total:
        yield Section(say("Cases"), list(_cases(found.cases, terse)))
    for problems in (found.excluded, found.unanswered):
        yield from section(say("Not compared"), [_problems(problems)])
    yield from section(say("Inputs and outputs"), [Bullets([each.what for each in found.unseen])])


def describe_lint(found: Lint) -> list[Block]:
    totals = say(
        "`{file}`: {records} read, {observed} sound, {filled} filled, {dropped} with a problem.",
        file=found.file,
        records=f"{found.records:,}",
        observed=f"{found.observed:,}",
        filled=f"{found.filled:,}",
        dropped=f"{found.problems.count:,}",
    )
    return [_problems(found.problems), *_recorders(found.recorders), Paragraph(totals)]


def _verdict(found: Comparison) -> Iterator[Prose]:
    recorded, filled = found.recorded, found.filled
    matched, count = f"{recorded.matched:,}", f"{recorded.answered + found.uncompared:,}"
    if found.rate is not None:
        share = math.floor(10_000 * found.rate) / 100  # never up to 100%
        yield say(
            "Answers that match: {matched} of {count} ({share}%).",
            matched=matched,
            count=count,
            share=f"{share:g}",
        )
    elif recorded.answered:
        yield say(
            "Records that match in `{names}`: {matched} of {count}.",
            names=", ".join(slot.name for slot in found.outputs),
            matched=matched,
            count=count,
        )
    elif not filled.answered:
        yield say("NOTHING WAS COMPARED.")
    if filled.answered:
        yield say(
            "With `{names}` filled in, counted apart: {matched} of {count}.",
            names=", ".join(found.filled_inputs),
            matched=f"{filled.matched:,}",
            count=f"{filled.answered:,}",
        )
    if found.excluded.count:
        yield say("NOT COMPARED, for a problem: {count}.", count=f"{found.excluded.count:,}")
    if found.unanswered.count:
        yield say("NOT COMPARED, as unanswered: {count}.", count=f"{found.unanswered.count:,}")
    if found.left_out:
        yield say("NOT COMPARED, as only one has it: `{names}`.", names=", ".join(found.left_out))
    if found.unseen:
        yield say("NOT COMPARED, as records cannot show it: how callers reach the rule changes.")


def _clusters(found: Comparison, clusters: Clusters, terse: bool) -> Iterator[Block]:
    if not (largest := clusters.largest_first()):
        return
    rows = (
        [_rows(c), _lines(c, terse), stacked(_changes(found.outputs, c)), _example(found, c)]
        for c in largest[:MOST_SHOWN]
    )
    yield table([say("Rows fired"), say("Records"), say("Change")], rows, terse)
    yield from left_out(largest)
    if count := clusters.ungrouped:
        yield Paragraph(say("Mismatches on yet other rows: {count}.", count=f"{count:,}"))


def _rows(cluster: Cluster) -> Prose:
    ours = rows_of(cluster.ours.trace)
    return spell_rows(rows_of(cluster.theirs.trace) or ours, ours)


def _lines(cluster: Cluster, terse: bool) -> Prose:
    records = [(line, "" if terse else tag) for line, tag in cluster.records]
    lines = say(
        "{count}, at {lines}", count=f"{cluster.count:,}", lines=_at(records, cluster.count)
    )
    recorder = cluster.witness.recorder
    return (
        say("{lines}, by `{version}`", lines=lines, version=_version(recorder))
        if recorder
        else lines
    )


def _version(recorder: Recorder) -> str:
    version = f" v{recorder.version}" if recorder.version else ""
    return f"{recorder.name}{version} {recorder.digest[:12]}".rstrip()


def _recorders(recorders: Recorders) -> Iterator[Block]:
    if not any(recorders.records):
        return
    items: list[Prose] = []
    for recorder, count in recorders.records.items():
        if recorder is None:
            source = say("not stated")
        elif recorder.digest == recorders.digest:
            source = say("`{version}`, which is this rule", version=_version(recorder))
        else:
            source = say("`{version}`, which is not this rule's digest", version=_version(recorder))
        counts = [say("{count} read", count=f"{count:,}")]
        if mismatches := recorders.mismatches[recorder]:
            counts.append(say("{count} with a mismatch", count=f"{mismatches:,}"))
        items.append(joined([source, joined(counts, ", ")], ": "))
    if recorders.unlisted:
        items.append(say("yet other versions: {count} read", count=f"{recorders.unlisted:,}"))
    yield Section(say("The versions that made the records"), [Bullets(items)])


def _at(records: Sequence[tuple[int, str]], count: int) -> Prose:
    shown = [f"{line} ({tag})" if tag else str(line) for line, tag in records[:_LINES_SHOWN]]
    lines = ", ".join(shown + ["…"] * (count > len(shown)))
    return say("line `{lines}`", lines=lines) if count == 1 else say("lines `{lines}`", lines=lines)


def _changes(outputs: Form, cluster: Cluster) -> Iterator[Prose]:
    if cluster.ours.why_not or cluster.theirs.why_not:
        yield say("only one of the two has an answer")
    for name, type_, *_ in outputs:
        if type_ and (delta := cluster.deltas.get(name)):
            low, high, total = (n * type_.wire_step for n in (delta.low, delta.high, delta.total))
            rise, in_all = spell_rise(low, high, type_), spell_rise(total, total, type_)
            yield say("`{name}` {rise}, in all {total}", name=name, rise=rise, total=in_all)
        if name in cluster.unmeasured:
            yield say("`{name}` changes", name=name)
    if cluster.suspect_rounding:
        yield say("this looks like rounding")


def _example(found: Comparison, cluster: Cluster) -> Prose:
    def answer(given: Answer) -> Prose:
        if given.outputs is None:
            return say("no answer (`{why}`)", why=given.why_not)
        if len(found.outputs) == 1 and (type_ := found.outputs[0].type):
            return named(_spell(given.outputs[0], type_))
        return named(_spell_all(found.outputs, given.outputs))

    call = _spell_all(found.inputs, cluster.witness.call)
    old, new = answer(cluster.theirs), answer(cluster.ours)
    return say("`{call}` gave {old}, now {new}", call=call, old=old, new=new)


def _spell_all(form: Form, values: Values) -> str:
    parts = []
    for slot, value in zip(form, values, strict=True):
        if slot.needed and slot.type:
            parts.append(f"{slot.name} = {_spell(value, slot.type)}")
        elif slot.needed:
            shown = [f"({_spell_all(slot.fields, each)})" for each in value[:_ELEMENTS_SHOWN]]
            rest = [f"… ×{len(value)}"] * (len(value) > len(shown))
            parts.append(f"{slot.name} = [{', '.join(shown + rest)}]")
    return ", ".join(parts)


def _spell(value: Any, type_: Type) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(_spell(item, type_) for item in value)}]"
    if isinstance(value, str) and type_.is_ordered:
        return value
    is_number = type(value) in (int, Fraction)
    return spell_value(value * type_.wire_step if is_number else value, type_)


def _cases(cases: Cases, terse: bool) -> Iterator[Block]:
    totals = say(
        "{total} in all, {diverged} with a mismatch, {incomplete} with a record missing.",
        total=f"{cases.total:,}",
        diverged=f"{cases.diverged:,}",
        incomplete=f"{cases.incomplete:,}",
    )
    yield Paragraph(totals)
    yield Bullets(
        [
            say("`{tag}` first differs at call {call}, on line {line}", **first._asdict())
            for first in ([] if terse else cases.first[:_LINES_SHOWN])
        ]
    )


def _problems(problems: Problems) -> Bullets:
    items = []
    for cause in problems.causes.values():
        lines = _at([(problem.line, "") for problem in cause.listed], cause.count)
        if cause.count > _LINES_SHOWN:
            lines = say("{lines} ({count} in all)", lines=lines, count=f"{cause.count:,}")
        items.append(joined([lines, cause.listed[0].what], ": "))
    if rest := problems.count - sum(cause.count for cause in problems.causes.values()):
        items.append(say("for other reasons: {count}", count=f"{rest:,}"))
    return Bullets(items)
