"""A lowered program, built by hand, in which each operation gives an output of its own.

An operation has *forms*: the expressions in which it is tried. They are the rows of one table, and
an input picks the row, so a form runs only on operands for which it is defined. The row's label is
the form, so a failure names it. Each kind of statement gives an output too.
"""

from itertools import product
from typing import NamedTuple, get_args

from msgspec.structs import replace

from rulec.core.tables import RowId
from rulec.core.types import INT64_MAX
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.notation import Notation
from rulec.lower.operations import BOOL, INT, STRING, TRUE, Const, ValueType, Variable

COLOURS = ("red", "green", "blue")
COLOUR = ValueType("enum", "colour")

_SIZES = (1, 7, 2**31 - 1, 2**31, 2**53, 2**53 + 1, INT64_MAX - 1, INT64_MAX)
EDGES = sorted([0, *_SIZES, *(-size for size in _SIZES)])
LITERALS = [sign * size for size in (7, 2**31, 2**53 + 1, INT64_MAX) for sign in (1, -1)]
# The last two are in one order by their UTF-8, and in the other by their UTF-16.
KEYS = ("%", "1", "a", "a'b", "ab", "abc", "é", "日本", "\uff21", "😀")
TEXTS = [*KEYS, "", "01", "1.0", "A", "abd", "ac", "a ", "e\u0301", "日", "日本語", "😀!", "😁"]

VALUES = {}
"""Those that each input is given."""


def _input(name, type_, values):
    VALUES[variable := Variable(name, type_)] = list(values)
    return variable


def _optional(name, type_, *values):
    return _input(name, ValueType(type_.kind, type_.enum, optional=True), [None, *values])


a, b = (_input(name, INT, EDGES) for name in "ab")
x, y, z = _input("x", INT, (100, -17)), _input("y", INT, (7, -5)), _input("z", INT, (3, -2))
index = _input("index", INT, range(len(EDGES)))
p, q, r = (_input(name, BOOL, (False, True)) for name in "pqr")
s, t = _input("s", STRING, TEXTS), _input("t", STRING, ("", "a", "é", "1"))
e, f = (_input(name, COLOUR, COLOURS) for name in "ef")
code = _input("code", STRING, [f"{n:018}" for n in (0, 8, 77, 2**31, 2**53 + 1, 10**18 - 1)])
maybe_number = _optional("maybe_number", INT, 0, 7, -INT64_MAX, INT64_MAX)
maybe_truth = _optional("maybe_truth", BOOL, False, True)
maybe_text = _optional("maybe_text", STRING, "", "a")
maybe_colour = _optional("maybe_colour", COLOUR, *COLOURS)
OPTIONALS = (maybe_number, maybe_truth, maybe_text, maybe_colour)
# Statements run in every call, so they read inputs of their own.
n, k = _input("n", INT, EDGES), _input("k", INT, range(40))
amount = Variable("amount", INT)


def number(value):
    return Const(value, INT) if isinstance(value, int) else value


def work(left, operator, right):
    is_comparison = operator in get_args(op.Comparison)
    return (op.Compare if is_comparison else op.Arithmetic)(operator, number(left), number(right))


def _with_literals(operator):
    literals = [it for it in LITERALS if it > 0 or operator not in ("/", "%")]
    if operator in ("<", "<=", ">", ">="):  # lowering folds a comparison that cannot vary
        literals = [max(1 - INT64_MAX, min(it, INT64_MAX - 1)) for it in literals]
    sides = [(a, b), *((a, it) for it in literals), *((it, a) for it in literals)]
    return [work(left, operator, right) for left, right in sides]


def _nested(outer):
    inner = get_args(op.IntegerOperator)
    forms = [work(x, outer, work(y, it, z)) for it in inner]
    forms += [work(work(x, it, y), outer, z) for it in inner]
    return [*forms, work(x, outer, op.Negate(y)), work(op.Negate(x), outer, y)]


def _wide(small):
    """A count, and a product of it that a 32-bit integer would not hold."""
    return [small, work(small, "*", 2**31 - 1), work(small, "-", 1)]


def _equalities(operator):
    sides = [(p, q), (e, f), (e, Const("green", COLOUR)), (s, t)]
    sides += [(s, Const(text, STRING)) for text in ("", "1", "é")]
    sides += [(work(x, "<", y), p), (p, work(x, "==", y)), (op.Not(p), q), (op.All((p, q)), r)]
    return [work(left, operator, right) for left, right in sides]


def _sets():
    members = [(a, LITERALS[:2]), (a, LITERALS), (a, EDGES[1:]), (work(x, "-", y), (93, -12))]
    members += [(e, COLOURS[1:]), (s, KEYS[1:3]), (s, KEYS)]
    return [
        op.Among(operand, tuple(Const(it, operand.type) for it in listed), negated)
        for (operand, listed), negated in product(members, (False, True))
    ]


def _joins(join, other):
    guard = op.IsPresent(maybe_number, negated=join is op.AnyOf)
    is_divisor = work(a, ">" if join is op.All else "<=", 0)
    parts = [(p, q), (p, q, r), (p, other((q, r))), (other((p, q)), r), (op.Not(p), q)]
    parts += [(guard, work(op.Unwrap(maybe_number), ">", 0))]
    parts += [(is_divisor, work(work(100, "/", a), "<", 50))]
    return list(map(join, parts))


_TESTS = [p, op.All((p, q)), op.AnyOf((p, q)), work(x, "<", y), work(p, "==", q)]
_TESTS += [op.Between(x, 0, 100), _sets()[0], op.IsPresent(maybe_number)]
_RANGES = [(-7, 7), (-(2**31), 2**31 - 1), (2**53 + 1, INT64_MAX), (-INT64_MAX, -(2**53) - 1)]
_NODES = (0, -(2**53), 4, 8, 1, 2**31, -1, -2, 1, INT64_MAX, 12, -3, 0, 2**53 + 1, -4, -5)
_EDGES = op.Array("edges", tuple(EDGES), "the edges")
_SMALL = op.Array("small", (-7, 1, 100), "a few numbers")

_low, _high, _gap = (Variable(name, INT) for name in ("low", "high", "gap"))
FUNCTION = st.Function(
    op.Signature("gap_of", (_low, _high)),
    (st.Choose(_gap, (st.Option(work(_low, "<", _high), work(_high, "-", _low)),), number(0)),),
    work(_gap, "-", 1),
    "one less than the gap",
)
_NAMES = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder", "min": "lesser",
    "max": "greater", "<": "below", "<=": "at_most", ">": "above", ">=": "at_least", "==": "same",
    "!=": "differs",
}  # fmt: skip


def _match(name, by_prefix):
    return op.Match(op.Texts(name, STRING, KEYS, "some texts"), s, by_prefix)


def _call(*arguments):
    return op.Call(FUNCTION.signature, tuple(map(number, arguments)))


FORMS = {
    **{name: _with_literals(it) for it, name in _NAMES.items()},
    **{f"{_NAMES[it]}_nested": _nested(it) for it in get_args(op.IntegerOperator)},
    **{f"{_NAMES[it]}_kinds": _equalities(it) for it in ("==", "!=")},
    "literal": list(map(number, EDGES)),
    "negate": list(map(op.Negate, (a, op.Negate(a), work(x, "-", y), work(x, "*", y)))),
    "magnitude": [op.Magnitude(a), op.Negate(op.Magnitude(a)), work(x, "*", op.Magnitude(y))],
    "inside": [*(op.Between(a, *ends) for ends in _RANGES), op.Between(work(x, "-", y), 0, 99)],
    "among": _sets(),
    "starts": [op.StartsWith(s, it) for it in (("a",), ("%",), ("😀", "日本"), KEYS[3:])],
    "present": [op.IsPresent(*it) for it in product(OPTIONALS, (False, True))],
    "negation": list(map(op.Not, _TESTS)),
    "every": _joins(op.All, op.AnyOf),
    "some": _joins(op.AnyOf, op.All),
    "wrap": list(map(op.Wrap, (a, work(x, "-", y), *map(number, LITERALS)))),
    "item": [op.Item(_EDGES, index), *_wide(op.Item(_SMALL, index))],
    "rank": [*_wide(op.Rank(_EDGES, a)), op.Rank(_SMALL, a), op.Rank(_SMALL, work(x, "-", y))],
    "descend": _wide(op.Descend(op.Array("nodes", _NODES, "a diagram"), (a, b)))[1:2],
    "pick_text": [op.Pick(op.Texts("words", STRING, KEYS, "some texts"), index)],
    "pick_colour": [op.Pick(op.Texts("colours", COLOUR, COLOURS, "the colours"), index)],
    "match_text": _wide(_match("wholes", by_prefix=False))[1:2],
    "match_prefix": _wide(_match("prefixes", by_prefix=True))[1:2],
    "position": _wide(op.Position(e)),
    "digits": _wide(op.Digits(code)),
    "call": [_call(a, b), _call(a, 2**31), _call(work(x, "-", y), z), work(x, "*", _call(y, z))],
}


class Part(NamedTuple):
    """The statements that give one output."""

    value: op.Expr
    statements: tuple


def any_value(type_):
    values = {"int": 0, "bool": False, "string": "", "enum": COLOURS[0]}
    return Const(None if type_.optional else values[type_.kind], type_)


def _case(table, row, condition, value, label=""):
    return st.Case(condition, (value,), st.Fired(table, row, label), "", RowId(table, row))


def _table(name, cases, **layout):
    result = Variable(f"{name}_value", cases[0].values[0].type)
    decide = st.Decide(
        name, (st.Member(name, name, True),), (result,), tuple(cases), name, **layout
    )
    return Part(result, (decide,))


def table_of(name, selector):
    """Row n is the nth form. Any other number picks a row that is in no trace."""
    show, forms = Notation(lambda variable: variable.alias), FORMS[name]
    cases = [
        _case(name, row, work(selector, "==", row), form, show(form))
        for row, form in enumerate(forms, 1)
    ]
    return _table(name, [*cases, _case(name, 0, TRUE, any_value(forms[0].type))])


def _steps(name):
    """A row for each of the first few values of `k`, and one for the rest."""
    cases = [_case(name, at + 1, work(k, "==", at), number(it)) for at, it in enumerate(LITERALS)]
    return (*cases, _case(name, len(cases) + 1, work(k, ">=", len(cases)), number(0), "rest"))


def _by_tree():
    cases = _steps("by_tree")
    inner = st.Branch(work(k, "<", 6), cases[3:6], cases[6:])
    return _table("by_tree", cases, tree=st.Branch(work(k, "<", 3), cases[:3], inner))


def _by_finders():
    cases = _steps("by_finders")
    low, middle, high = (st.Rows((k,), cases[at : at + 3]) for at in (0, 3, 6))
    chain = st.Chain((k,), (middle, high))
    finders = (st.Fork((k,), work(k, "<", 3), low, chain), low, chain, middle, high)
    return _table("by_finders", cases, finders=finders)


def _by_lookup():
    cases, row, last = _steps("by_lookup"), Variable("found", INT), len(LITERALS) + 1
    result, (decide,) = _table("by_lookup", cases)
    values = op.Array("found_values", (0, *LITERALS, 0), "each row's value")
    answer = (
        st.If(work(row, "==", 0), (st.Unmatched(decide.unmatched),)),
        st.Let(result, op.Item(values, row)),
        st.If(work(row, "<", last), (st.Trace("by_lookup", row, ""),)),
        st.If(work(row, "==", last), (st.Trace("by_lookup", number(last), "rest"),)),
    )
    lookup = st.Lookup((st.Let(row, work(work(k, "+", 1), "min", last)),), row, answer)
    return Part(result, (replace(decide, lookup=lookup),))


def _small_choice():
    """Its literals fit 32 bits, and its product does not."""
    factor, result = Variable("factor", INT), Variable("widened", INT)
    options = st.Option(work(n, "<", 0), number(-(2**31))), st.Option(work(n, "<", 7), number(3))
    choice = st.Choose(factor, options, number(2**31 - 1))
    return Part(result, (choice, st.Let(result, work(factor, "*", 2**31 - 1))))


def _opened(optional):
    """Through a Choose of one option, which many languages write as an expression."""
    result = Variable(f"opened_{optional.type.kind}", optional.type)
    option = st.Option(op.IsPresent(optional), op.Wrap(op.Unwrap(optional)))
    return Part(result, (st.Choose(result, (option,), Const(None, optional.type)),))


def _refusals():
    kinds = enumerate(("input", "contradiction"), 38)
    return Part(n, tuple(st.Refuse(work(k, "==", at), it, f"k is {at}") for at, it in kinds))


def _walks(over):
    """One loop keeps a value for each element. The next adds those up, until it is told to stop."""
    kept = Variable("kept", ValueType("int", is_list=True))
    half, again, at, total = (Variable(it, INT) for it in ("half", "again", "at", "total"))
    keep = st.Let(half, work(op.Magnitude(amount), "/", 2)), st.Append(kept, half)
    add = (
        st.Let(again, op.ListItem(kept, at)),
        st.Assign(at, work(at, "+", 1)),
        st.Assign(total, work(total, "+", again)),
        st.If(work(at, "==", 2), (st.Break(),)),
    )
    statements = (
        *(st.Let(kept, op.EmptyList(kept.type, over.name)), st.ForEach((amount,), keep, over)),
        *(st.Let(at, number(0)), st.Let(total, number(0)), st.ForEach((), add, over)),
    )
    return {"walked": Part(total, statements), "empty": Part(op.NoElements(over.name), ())}


def statement_parts(over):
    """`over` is the list to walk, or None for a target that has no lists."""
    parts = {"refusals": _refusals(), "small_choice": _small_choice(), "by_tree": _by_tree()}
    parts |= {"by_finders": _by_finders(), "by_lookup": _by_lookup()}
    parts |= {f"unwrap_{it.type.kind}": _opened(it) for it in OPTIONALS}
    return parts | (_walks(over) if over else {})
