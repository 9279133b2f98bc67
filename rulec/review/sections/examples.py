"""The section of the rule's worked examples and scenarios."""

from collections.abc import Iterator, Mapping, Sequence

from rulec.check.examples import example_call
from rulec.core.expressions import Constant
from rulec.core.rule import AnyOutput, Example, Input
from rulec.report.document import Block, Cell, Grid, Heading, Line, cells
from rulec.report.finding import say
from rulec.report.inline import named
from rulec.review import phrases
from rulec.review.context import Context
from rulec.review.sections.common import BLANK, authors_note, case_to_try, heading_of, with_notes


def examples(context: Context) -> Iterator[Block]:
    rule = context.rule
    yield from authors_note(context.notes("examples"))
    if rule.examples:
        notes = [context.notes("example", at) for at in range(len(rule.examples))]
        yield with_notes(_grid(context, rule.examples, can_try=True), notes)
    for scenario in rule.scenarios:
        yield Heading(say("One step after another: `{name}`", name=scenario.name))
        notes = [context.notes("call", scenario.name, at) for at in range(len(scenario.calls))]
        yield with_notes(_grid(context, scenario.calls, can_try=False), notes)


def _grid(context: Context, cases: Sequence[Example], can_try: bool) -> Grid:
    rule, lexicon = context.rule, context.lexicon
    inputs = [given for given in rule.inputs if any(given.name in case.inputs for case in cases)]
    lists = cells(*(named(each.name) for each in rule.lists))
    columns = [*(heading_of(it.name, it.type) for it in inputs), *lists]
    lines = [
        Line(
            [
                *(_cell(given, case.inputs, lexicon) for given in inputs),
                *(
                    Cell(phrases.items(example_call(case), each, lexicon), "unbroken")
                    for each in rule.lists
                ),
                *(_cell(output, case.expected, lexicon) for output in rule.outputs),
            ],
            case=case_to_try(rule, example_call(case)) if can_try else "",
        )
        for case in cases
    ]
    answers = [heading_of(output.name, output.type) for output in rule.outputs]
    return Grid(columns + answers, lines, len(columns))


def _cell(
    port: Input | AnyOutput,
    values: Mapping[str, Constant | tuple[Constant, ...]],
    lexicon: phrases.Lexicon,
) -> Cell:
    if (given := values.get(port.name)) is None:
        return BLANK
    if isinstance(given, tuple):
        text = phrases.output(tuple(each.value for each in given), port.type, lexicon)
    else:
        text = (phrases.value if isinstance(port, Input) else phrases.output)(
            given.value, port.type, lexicon
        )
    if port.type.kind == "date" and not port.type.is_list:
        return Cell(text, "unbroken")
    return Cell(text, "figure" if port.type.is_numeric else "")
