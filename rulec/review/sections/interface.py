"""The section on inputs and outputs: what a case must give, and what it gets back."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rulec.core.rule import AnyOutput, EachOutput, Input
from rulec.core.types import Type
from rulec.evaluate.spelling import shown_unit
from rulec.origin.written import DeclaredUnit, WrittenEnum
from rulec.report.document import Block, Bullets, Grid, Heading, Paragraph, grid
from rulec.report.finding import say
from rulec.report.inline import Text, joined, listed, named, stacked
from rulec.review import phrases
from rulec.review.claims import for_each_item
from rulec.review.context import Context
from rulec.review.formulas import ENCLOSED, condition_in_words, in_words, spreads_in
from rulec.review.sections.common import authors_note, with_notes
from rulec.working.values import rounded_words


def interface(context: Context) -> Iterator[Block]:
    rule, lexicon = context.rule, context.lexicon
    if rule.inputs:
        yield _inputs(context, rule.inputs)
    yield from authors_note(context.notes("inputs"))
    for elements in rule.lists:
        yield Paragraph(say("`{name}` is a list. Each of its items gives:", name=elements.name))
        yield _inputs(context, elements.fields)
    if limits := list(_limits(context)):
        yield Paragraph(say("A case must also meet these conditions:"))
        yield Bullets(limits)
    if rule.inputs or rule.lists:
        yield Paragraph(say("A case outside these limits is refused, and gets no answer."), "quiet")
    if enums := list(filter(_needs_explaining, rule.origin.enums.values())):
        yield Heading(say("Named values"))
        yield grid([say("Kind"), say("Its values")], (_enum(context, each) for each in enums))
    if rule.origin.groups:
        yield Heading(say("Groups"))
        members = (
            [named(group.name), listed(phrases.enum_values(group.members, group.enum, lexicon))]
            for group in rule.origin.groups
        )
        yield grid([say("Group"), say("Stands for")], members)
    if rule.origin.units:
        yield Heading(say("Units"))
        yield Bullets([_unit(name, unit) for name, unit in rule.origin.units.items()])
    yield Heading(say("The answer"))
    rows = ([named(output.name), _gives(context, output)] for output in rule.outputs)
    notes = [context.notes("output", output.name) for output in rule.outputs]
    yield with_notes(grid([say("Output"), say("What it is")], rows), notes)
    yield from authors_note(context.notes("outputs"))


def _needs_explaining(enum: WrittenEnum) -> bool:
    return bool(enum.is_ordered or enum.shared or any(each.label for each in enum.values))


def _enum(context: Context, enum: WrittenEnum) -> list[Text]:
    """The one place that has both a value's display name and the name that callers send."""
    values = [
        joined([each.label, " (", named(each.name), ")"]) if each.label else named(each.name)
        for each in enum.values
    ]
    lines: list[Text] = [listed(values)]
    if enum.is_ordered:
        lines = [say("From lowest to highest: {values}", values=joined(values, " < "))]
    if enum.shared:
        file, name = enum.shared
        text = say(
            "This is `{name}` of the shared file {path}. A later edit there changes this rule too.",
            name=name,
            path=context.shared_paths.get(file, file),
        )
        lines.append(text)
    return [named(enum.name), stacked(lines)]


def _unit(name: str, unit: DeclaredUnit) -> Text:
    if name == unit.base:
        return say("{unit} is a unit of this rule's own.", unit=name)
    one, size = Type("quantity", name), Type("quantity", unit.base)
    return f"{phrases.figure(Fraction(1), one)} = {phrases.figure(unit.size, size)}"


def _inputs(context: Context, inputs: Sequence[Input]) -> Grid:
    rows = ([named(given.name), accepted(context, given)] for given in inputs)
    notes = [context.notes("value", given.name) for given in inputs]
    return with_notes(grid([say("Input"), say("What is accepted")], rows), notes)


def accepted(context: Context, given: Input) -> Text:
    type_ = given.type
    kind = _kind(context, type_, given.name)
    parts = [phrases.between(given.range, type_) if given.range else kind]
    if type_.kind in ("time", "digits"):
        parts.insert(0, kind)
    if type_.is_numeric:
        parts.append(say("in steps of {step}", step=phrases.figure(type_.wire_step, type_)))
    parts += _tax(type_)
    if type_.optional:
        parts.append(say("or it may be left out"))
    return listed(parts)


def _gives(context: Context, output: AnyOutput) -> Text:
    type_ = output.type
    parts = [_kind(context, type_), *_tax(type_)]
    if rounding := output.rounding:
        parts.append(rounded_words(rounding.mode, phrases.figure(rounding.grid, type_)))
    if type_.optional:
        parts.append(say("or it may have no value"))
    if isinstance(output, EachOutput):
        return say(
            "a list with one item for each of `{name}`, in the same order. Each is {what}",
            name=output.over,
            what=listed(parts),
        )
    if type_.is_list:
        return say("a list, which may be empty. Each item is {what}", what=listed(parts))
    return listed(parts)


def _kind(context: Context, type_: Type, input_name: str = "") -> Text:
    match type_.kind:
        case "enum":
            names = context.written.accepted_values(input_name, type_)
            values = phrases.enum_values(names, type_.enum, context.lexicon)
            return say("one of: {values}", values=listed(values))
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
    return say("an amount in {unit}", unit=shown_unit(type_)[0])


def _tax(type_: Type) -> list[Text]:
    return [phrases.tax(type_.tax)] if type_.tax else []


def _limits(context: Context) -> Iterator[Text]:
    """But for the ranges of inputs and fields, which stand beside them."""
    rule, origin, lexicon = context.rule, context.rule.origin, context.lexicon
    guarded = {guard.condition: guard.value for guard in origin.guards.values()}
    yield from (condition_in_words(it, lexicon) for it in origin.constraints if it not in guarded)
    for name in (elements.name for elements in rule.lists):
        if (longest := rule.longest_list(name)) is not None:
            yield say("`{name}` has at most {count} items", name=name, count=longest)
    for name, reduction in origin.reductions.items():
        if reduction.range:
            limits = phrases.between(reduction.range, reduction.type)
            yield say("`{name}` comes to a figure {limits}", name=name, limits=limits)
    given = {each.name for each in (*rule.inputs, *rule.fields)}
    for condition in (condition for condition, name in guarded.items() if name not in given):
        yield for_each_item(condition, context.written, lexicon)
    for spread in spreads_in(*context.written.formulas):
        total, weight = (in_words(each, lexicon, ENCLOSED) for each in spread.operands)
        yield say(
            "{weight} adds up to more than 0, unless {total} is 0 and leaves nothing to share",
            weight=weight,
            total=total,
        )
