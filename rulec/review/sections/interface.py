"""What a case must give, and what it gets back."""

from collections.abc import Iterator, Sequence

from rulec.core.rule import Input, Output, Rule
from rulec.core.types import Type
from rulec.report.document import (
    Block,
    Bullets,
    Cell,
    Grid,
    Heading,
    Line,
    Paragraph,
    Text,
    joined,
    listed,
    named,
)
from rulec.report.finding import say
from rulec.review import phrases
from rulec.review.context import Context
from rulec.review.sections.common import authors_note, headings, with_notes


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
    if rule.groups:
        yield Heading(say("Groups"))
        members = ((named(g.name), listed(map(named, g.members))) for g in rule.groups)
        yield Grid(headings(say("Group"), say("Stands for")), [Line(headings(*m)) for m in members])
    yield Heading(say("The answer"))
    lines = [Line(headings(named(output.name), _gives(rule, output))) for output in rule.outputs]
    notes = [context.notes("output", output.name) for output in rule.outputs]
    yield with_notes(Grid(headings(say("Output"), say("What it is")), lines), notes)
    yield from authors_note(context.notes("outputs"))


def _inputs(context: Context, inputs: Sequence[Input]) -> Grid:
    lines = [Line([Cell(named(each.name)), Cell(accepted(context.rule, each))]) for each in inputs]
    notes = [context.notes("value", given.name) for given in inputs]
    return with_notes(Grid(headings(say("Input"), say("What is accepted")), lines), notes)


def accepted(rule: Rule, given: Input) -> Text:
    type_ = given.type
    parts = [phrases.between(given.range, type_) if given.range else _kind(rule, type_)]
    if type_.is_numeric:
        parts.append(say("in steps of {step}", step=phrases.figure(type_.wire_step, type_)))
    parts += _tax(type_)
    if type_.optional:
        parts.append(say("or it may be left out"))
    return listed(parts)


def _gives(rule: Rule, output: Output) -> Text:
    type_ = output.type
    parts = [_kind(rule, type_), *_tax(type_)]
    if rounding := output.rounding:
        parts.append(phrases.rounded(rounding.mode, phrases.figure(rounding.grid, type_)))
    if type_.optional:
        parts.append(say("or it may have no value"))
    return listed(parts)


def _kind(rule: Rule, type_: Type) -> Text:
    match type_.kind:
        case "enum":
            return say("one of: {values}", values=listed(map(named, rule.enum_of(type_).names)))
        case "bool":
            return say("yes or no")
        case "string":
            return say("any text")
        case "date":
            return say("a day")
        case "number":
            return say("a plain number")
    return say("an amount in {unit}", unit=phrases.shown_unit(type_)[0])


def _tax(type_: Type) -> list[Text]:
    if not type_.tax:
        return []
    return [say("tax included") if type_.tax == "incl_tax" else say("before tax")]


def _limits(rule: Rule) -> Iterator[Text]:
    for each in rule.constraints:
        yield joined([named(each.left), phrases.SIGNS[each.op], named(each.right)], " ")
    if (elements := rule.elements) is None:
        return
    if (longest := rule.longest_list()) is not None:
        yield say("`{name}` has at most {count} items", name=elements.name, count=longest)
    for tally in rule.tallies():
        limits = phrases.between(tally.range, tally.type)
        yield say("`{name}` comes to a figure {limits}", name=tally.name, limits=limits)
