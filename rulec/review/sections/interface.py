"""The section on inputs and outputs: what a case must give, and what it gets back."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rulec.core.rule import Input, ListOutput, Output, Rule
from rulec.core.types import Type
from rulec.origin.written import DeclaredUnit, WrittenRule
from rulec.report.document import Block, Bullets, Grid, Heading, Paragraph, grid
from rulec.report.finding import say
from rulec.report.inline import Text, listed, listed_names, named
from rulec.review import phrases
from rulec.review.context import Context
from rulec.review.formulas import condition_in_words
from rulec.review.sections.common import authors_note, with_notes


def interface(context: Context) -> Iterator[Block]:
    rule = context.rule
    if rule.inputs:
        yield _inputs(context, rule.inputs)
    yield from authors_note(context.notes("inputs"))
    if elements := rule.elements:
        yield Paragraph(say("`{name}` is a list. Each of its items gives:", name=elements.name))
        yield _inputs(context, elements.fields)
    if limits := list(_limits(rule)):
        yield Paragraph(say("A case must also meet these conditions:"))
        yield Bullets(limits)
    if rule.inputs or rule.elements:
        yield Paragraph(say("A case outside these limits is refused, and gets no answer."), "quiet")
    if rule.origin.groups:
        yield Heading(say("Groups"))
        members = ([named(group.name), listed_names(group.members)] for group in rule.origin.groups)
        yield grid([say("Group"), say("Stands for")], members)
    if rule.origin.units:
        yield Heading(say("Units"))
        yield Bullets([_unit(name, unit) for name, unit in rule.origin.units.items()])
    yield Heading(say("The answer"))
    rows = ([named(output.name), _gives(rule, output)] for output in rule.outputs)
    notes = [context.notes("output", output.name) for output in rule.outputs]
    yield with_notes(grid([say("Output"), say("What it is")], rows), notes)
    yield from authors_note(context.notes("outputs"))


def _unit(name: str, unit: DeclaredUnit) -> Text:
    if name == unit.base:
        return say("{unit} is a unit of this rule's own.", unit=name)
    one, size = Type("quantity", name), Type("quantity", unit.base)
    return f"{phrases.figure(Fraction(1), one)} = {phrases.figure(unit.size, size)}"


def _inputs(context: Context, inputs: Sequence[Input]) -> Grid:
    rows = ([named(given.name), accepted(context.rule, given)] for given in inputs)
    notes = [context.notes("value", given.name) for given in inputs]
    return with_notes(grid([say("Input"), say("What is accepted")], rows), notes)


def accepted(rule: Rule, given: Input) -> Text:
    type_ = given.type
    parts = [phrases.between(given.range, type_) if given.range else _kind(rule, type_)]
    if type_.kind in ("time", "digits"):
        parts.insert(0, _kind(rule, type_))
    if type_.is_numeric:
        parts.append(say("in steps of {step}", step=phrases.figure(type_.wire_step, type_)))
    parts += _tax(type_)
    if type_.optional:
        parts.append(say("or it may be left out"))
    return listed(parts)


def _gives(rule: Rule, output: Output | ListOutput) -> Text:
    type_ = output.type
    parts = [_kind(rule, type_), *_tax(type_)]
    if rounding := output.rounding:
        parts.append(phrases.rounded(rounding.mode, phrases.figure(rounding.grid, type_)))
    if type_.optional:
        parts.append(say("or it may have no value"))
    if type_.is_list:
        return say("a list, which may be empty. Each item is {what}", what=listed(parts))
    return listed(parts)


def _kind(rule: Rule, type_: Type) -> Text:
    match type_.kind:
        case "enum":
            return say("one of: {values}", values=listed_names(rule.enum_of(type_).names))
        case "bool":
            return say("yes or no")
        case "string":
            return say("any text")
        case "date":
            return say("a day")
        case "time":
            return say("a time of day")
        case "digits":
            return say("a code of {count} digits", count=type_.width)
        case "number":
            return say("a plain number")
    return say("an amount in {unit}", unit=phrases.shown_unit(type_)[0])


def _tax(type_: Type) -> list[Text]:
    return [phrases.tax(type_.tax)] if type_.tax else []


def _limits(rule: WrittenRule) -> Iterator[Text]:
    yield from map(condition_in_words, rule.origin.constraints)
    if (elements := rule.elements) is None:
        return
    if (longest := rule.longest_list()) is not None:
        yield say("`{name}` has at most {count} items", name=elements.name, count=longest)
    for tally in rule.tallies():
        limits = phrases.between(tally.range, tally.type)
        yield say("`{name}` comes to a figure {limits}", name=tally.name, limits=limits)
