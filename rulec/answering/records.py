"""Reads the records that generated code logs, and compares one with the rule as it is now."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from rulec import RulecError
from rulec.answering.entries import Entries, Problem
from rulec.core.codec import meaning_digest
from rulec.core.rule import AnyOutput, Input
from rulec.evaluate import Call, Outcome, Refusal
from rulec.evaluate.spelling import spell_answer
from rulec.evaluate.wire import dump, outputs_object, read_input, read_value
from rulec.origin.written import WrittenRule
from rulec.report.display import shorten
from rulec.report.finding import Prose, say

Record: TypeAlias = dict[str, Any]

_SPACE = re.compile(r"\s*")


def records_in(text: str) -> list[Record]:
    """One to a line, or each spread over several."""
    decoder, found, at = json.JSONDecoder(), list[Record](), 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            record, at = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            raise RulecError(f"record {len(found) + 1} is not JSON: {error}") from None
        if not (isinstance(record, dict) and isinstance(record.get("in"), dict)):
            raise RulecError(f'record {len(found) + 1} has no object under "in"')
        found.append(record)
    if not found:
        raise RulecError("there is no record to answer")
    return found


def identity(rule: WrittenRule) -> dict[str, str | None]:
    """As a record has it under `rule`."""
    return {
        "name": rule.name,
        "version": rule.origin.version or None,
        "digest": meaning_digest(rule),
    }


def logged_call(entries: Entries, record: Record, problems: list[Problem]) -> Call:
    """What the record has of a call. A value that the rule refuses is a problem."""

    def values(declared: tuple[Input, ...], sent: Record, prefix: str = "") -> dict[str, Any]:
        found = {}
        for given in declared:
            try:
                found[given.name] = read_input(entries.rule, given, sent)
            except Refusal:
                problem = entries.missing(given)._replace(name=prefix + given.name)
                if given.name in sent:
                    problem = problem._replace(fault=_not_accepted(sent[given.name]))
                problems.append(problem)
        return found

    inputs, lists = values(entries.rule.inputs, record["in"]), {}
    for declared in (it for it in entries.rule.lists if it.name in record["in"]):
        sent = record["in"][declared.name]
        if isinstance(sent, list) and all(isinstance(element, dict) for element in sent):
            lists[declared.name] = tuple(
                values(declared.fields, element, f"{declared.name}[{number}].")
                for number, element in enumerate(sent, 1)
            )
        else:
            problems.append(Problem(declared.name, _not_accepted(sent)))
    return Call(inputs, lists)


def _not_accepted(sent: object) -> Prose:
    return say("The record has `{text}`, which is not accepted.", text=shorten(dump(sent), 60))


def is_of_another_rule(rule: WrittenRule, record: Record) -> bool:
    return isinstance(logged := record.get("rule"), dict) and logged.get("name") != rule.name


def provenance(rule: WrittenRule, record: Record) -> Iterator[Prose]:
    """A sentence if the record says that something else wrote it."""
    logged, ours = record.get("rule"), identity(rule)
    if not isinstance(logged, dict) or logged == ours:
        return
    then, now = (
        f"{it.get('name')}{' v' + str(it['version']) if it.get('version') else ''}"
        for it in (logged, ours)
    )
    if is_of_another_rule(rule, record):
        yield say("The record is of another rule, `{then}`. This is `{now}`.", then=then, now=now)
    else:
        yield say(
            "The record is of `{then}` with the digest {old}. This is `{now}` with {new}, "
            "so what follows may not be how it was answered.",
            then=then,
            old=str(logged.get("digest"))[:12],
            now=now,
            new=str(ours["digest"])[:12],
        )


def differences(rule: WrittenRule, record: Record, outcome: Outcome) -> Iterator[Prose]:
    """A sentence for each logged output that the rule does not give now."""
    observed, now = record.get("observed", {}), outputs_object(rule, outcome.outputs)
    if not isinstance(observed, dict):
        raise RulecError('the record has no object under "observed"')
    outputs = {output.name: output for output in rule.outputs}
    for name, logged in observed.items():
        if name not in outputs:
            yield say("The record has `{name}`, which is no output of this rule.", name=name)
        elif dump(logged) != dump(now[name]):  # as Python values, 1 and true would be equal
            yield say(
                "The record has `{name} = {logged}`, but this rule gives `{now}`.",
                name=name,
                logged=_spelled(rule, outputs[name], logged),
                now=spell_answer(outcome.outputs[name], outputs[name].type),
            )


def _spelled(rule: WrittenRule, output: AnyOutput, logged: object) -> str:
    try:
        if isinstance(logged, list):
            return spell_answer(
                tuple(read_value(rule, output.type, it) for it in logged), output.type
            )
        return spell_answer(read_value(rule, output.type, logged), output.type)
    except ValueError:
        return dump(logged)
