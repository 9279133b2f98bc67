"""Makes the lines for a value that a list is reduced to: what each element gave it."""

from collections.abc import Iterator

from rulec.core.expressions import ACCUMULATOR, Compare, Expression, Literal, Ref
from rulec.core.expressions import Text as Word
from rulec.core.names import written_name
from rulec.core.rule import Action
from rulec.front.context.terms import TRUE, number
from rulec.origin.formulas import Figure, Formula, Operation, Term, spell_formula
from rulec.origin.unexpanded import NamedReduction, names_in_formulas
from rulec.origin.written import WrittenReduction
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, joined
from rulec.working.formulas import Formulas
from rulec.working.templates import ITEM, Each, FoldNames, Line, Part, When
from rulec.working.values import Values, code, count


def element(over: str, number: Expression = ITEM) -> Prose:
    return say("item {number} of `{list}`", number=count(number), list=over)


def _item(over: str, text: Text) -> Line:
    return Line("item", 2, joined([element(over), text], ": "), {"list": over, "item": ITEM})


def reduction_parts(values: Values, item: NamedReduction) -> Iterator[Part]:
    written, over = item.written, item.written.over
    yield Line("items", 1, _heading(written), {"list": over, "reduction": written.keyword})
    if written.keyword == "fold":
        yield from _fold(values, item)
        return
    tested = names_in_formulas(written.where) if written.where else []
    test, shown = _test(written.where), [*filter(None, [written.column]), *tested]
    counted = _item(over, values.all_stated(dict.fromkeys(shown)))
    left_out = _item(over, say("left out, as {values}", values=values.all_stated(tested)))
    if shown:
        yield Each(over, TRUE, [When(test, [counted], [left_out] if tested else [])])
    yield Each(over, test, [], _without_items(Formulas(values, item.name), written.empty))


def _heading(written: WrittenReduction) -> Prose:
    over, column = written.over, written.column
    match written.keyword:
        case "count":
            text = say("the number of items of `{list}`", list=over)
        case "sum":
            text = say("the sum of `{name}` over `{list}`", name=column, list=over)
        case "min":
            text = say("the least `{name}` over `{list}`", name=column, list=over)
        case "max":
            text = say("the greatest `{name}` over `{list}`", name=column, list=over)
        case "fold":
            text = say("chosen from `{list}` by each item's `{name}`", name=column, list=over)
    if written.where is None:
        return text
    return say("{items}, where `{test}`", items=text, test=spell_formula(written.where))


def _test(where: Formula | None) -> Expression:
    if isinstance(where, Operation):
        name, wanted = where.operands
        assert isinstance(name, Ref) and isinstance(wanted, Figure)
        return Compare("=", name, wanted.literal)
    return Compare("=", where, TRUE) if isinstance(where, Ref) else TRUE


def _without_items(formulas: Formulas, empty: Formula | None) -> list[Part]:
    if empty is None:
        return [Line("items", 2, say("no item counts, so it is zero"))]
    text = say("no item gives a value, so it is {value}", value=code(formulas.value(empty)))
    return [Line("items", 2, text), *formulas.equation(empty, 3)]


def _fold(values: Values, item: NamedReduction) -> Iterator[Part]:
    written, over = item.written, item.written.over
    # Where the core has two folds for it, the first is the one that chooses.
    core = next(it for it in values.written.rule.folds() if written_name(it.name) == item.name)
    seen, chosen, held, is_answered = FoldNames.of(core.name)
    formulas = Formulas(values, item.name, Term(held, written.type))
    arms: list[Part] = []
    for case, action in written.actions.items():
        given, column = written.arms[case], values.term(written.column)
        done = _action(action, [code(formulas.value(formula)) for formula in given])
        lines: list[Part] = [_item(over, joined([values.stated(written.column), done], ", "))]
        for formula in dict.fromkeys(given):
            lines += formulas.equation(formula, 3)
        arms.append(When(Compare("=", column.expression, Literal(Word(case), column.type)), lines))
    (empty,), (exhausted,) = written.arms["empty"], written.arms["exhausted"]
    yield Each(over, Compare("<=", ITEM, seen), arms, _without_items(formulas, empty))
    choice = say("{item} is chosen", item=element(over, chosen))
    ending: list[Part] = []
    if ACCUMULATOR in names_in_formulas(exhausted):
        line = Line("items", 2, choice, {"list": over, "item": chosen})
        ending.append(
            When(Compare(">", chosen, number(0)), [line], _without_items(formulas, empty))
        )
    if exhausted != Ref(ACCUMULATOR):
        value = code(formulas.value(exhausted))
        ending.append(
            Line("items", 2, say("no item answers at once, so it is {value}", value=value))
        )
        ending += formulas.equation(exhausted, 3)
    yield When(Compare(">", seen, number(0)), [When(is_answered, [], ending)])


def _action(action: Action, given: list[Prose]) -> Prose:
    match action:
        case "next":
            return say("so it is passed over")
        case "stop":
            return say("so no later item is read")
        case "stop_with":
            return say("so it answers {value} at once", value=given[0])
        case "take_first" | "take_unique":
            return say("so it offers {value}", value=given[0])
        case "keep_max":
            return say("so it offers {value}, ranked by {key}", value=given[0], key=given[1])
