"""A small DMN engine for exported models. As FEEL does, it computes with 34 decimal digits."""

import math
import operator
from calendar import monthrange
from datetime import date, time, timedelta
from decimal import ROUND_HALF_EVEN, Decimal, localcontext
from functools import cache
from typing import NamedTuple

from defusedxml import ElementTree
from lark import Lark

_GRAMMAR = r"""
tests: "-" -> anything | "not(" positive ")" -> none_of | positive
positive: test ("," test)*
?test: ORDER sum -> beyond | OPEN atom ".." atom CLOSE -> within | choice -> matches
?choice: "if" choice "then" choice "else" choice | either
?either: both | either "or" both
?both: comparison | both "and" comparison
?comparison: sum | sum (ORDER | EQUALS) sum -> infix
?sum: product | sum ADD product -> infix
?product: atom | product MULTIPLY atom -> infix
?atom: NUMBER -> number | STRING -> text | NAME -> name | "(" choice ")" | "[]" -> empty
     | atom "." NAME -> part | NAME "(" choice ("," choice)* ")" -> call
ORDER: /[<>]=?/
EQUALS: /!?=/
ADD: "+" | "- "
MULTIPLY: "*" | "/"
OPEN: "[" | "("
CLOSE: "]" | ")"
NUMBER: /-?\d+(\.\d+)?/
STRING: /"[^"]*"/
NAME: /(?!(if|then|else|and|or)\b)[^\W\d]\w*|\?/
%ignore " "
"""
_PARSER = Lark(_GRAMMAR, start=["tests", "choice"])
_INFIX = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_INFIX |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FUNCTIONS = {
    "not": operator.not_,
    "min": min,
    "max": max,
    "abs": abs,
    "count": lambda items: Decimal(len(items)),
    "floor": lambda n: Decimal(math.floor(n)),
    "ceiling": lambda n: Decimal(math.ceil(n)),
    "decimal": lambda n, places: n.quantize(Decimal(10) ** -places, ROUND_HALF_EVEN),
    "modulo": lambda n, k: n - k * math.floor(n / k),
    "date": lambda *parts: date(*map(int, parts)) if parts[1:] else date.fromisoformat(*parts),
    "duration": lambda text: _Span(Decimal(text[1:-1]), text[-1]),
    "time": time.fromisoformat,
}
_AGGREGATES = {"SUM": sum, "MIN": min, "MAX": max}


class _Span(NamedTuple):
    count: Decimal
    unit: str

    def __mul__(self, times):
        return _Span(self.count * times, self.unit)

    def __rsub__(self, day):
        return day + self * -1

    def __radd__(self, day):
        assert self.count % 1 == 0
        if self.unit == "D":
            return day + timedelta(int(self.count))
        year, month = divmod(day.year * 12 + day.month - 1 + int(self.count), 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


@cache
def _parsed(text, start):
    return _PARSER.parse(text, start=start)


def _infix(left, op, right):
    if op in ("=", "!="):
        return (left == right) == (op == "=")
    return None if left is None or right is None else _INFIX[op.strip()](left, right)


def _value(node, scope):
    def at(index):
        return _value(node.children[index], scope)

    first = node.children[0] if node.children else None
    match node.data:
        case "number":
            return Decimal(first.value)
        case "text":
            return first[1:-1].replace("\\\\", "\\")
        case "name":
            return ({"true": True, "false": False, "null": None} | scope)[first]
        case "empty":
            return []
        case "part" if isinstance(whole := at(0), date | time | timedelta):
            part = node.children[1]
            return Decimal(whole.isoweekday() if part == "weekday" else getattr(whole, part))
        case "part":
            return whole[node.children[1]]
        case "call":
            given = [at(index) for index in range(1, len(node.children))]
            return None if None in given else _FUNCTIONS[first](*given)
        case "infix":
            return _infix(at(0), node.children[1], at(2))
        case "choice":
            return at(1) if at(0) else at(2)
        case "either":
            return at(0) or at(1)
        case "both":
            return at(0) and at(1)
        case "anything":
            return True
        case "tests":
            return at(0)
        case "none_of":
            return not at(0)
        case "positive":
            return any(_value(each, scope) for each in node.children)
        case "beyond":
            return _infix(scope["?"], first, at(1))
        case "within":
            above, below = ">" + "=" * (first == "["), "<" + "=" * (node.children[3] == "]")
            return _infix(scope["?"], above, at(1)) and _infix(scope["?"], below, at(2))
        case "matches":
            reads_it = any(token == "?" for token in node.scan_values(lambda _: True))
            return at(0) if reads_it else at(0) == scope["?"]


def _texts(element, path):
    return [each.text for each in element.findall(f"{{*}}{path}/{{*}}text")]


def evaluate(text, scope, start="choice"):
    """Of an expression or, from `tests`, of a cell on the value named `?`."""
    return _value(_parsed(text, start), scope)


def _table(table, scope, evaluate):
    tested = [evaluate(it, scope) for it in _texts(table, "input/{*}inputExpression")]
    names, hits = [output.get("name") for output in table.findall("{*}output")], []
    for rule in table.findall("{*}rule"):
        tests = zip(_texts(rule, "inputEntry"), tested, strict=True)
        if all(evaluate(text, scope | {"?": it}, "tests") for text, it in tests):
            given = [evaluate(it, scope) for it in _texts(rule, "outputEntry")]
            hits.append(dict(zip(names, given, strict=True)) if names[1:] else given[0])
    if not hits:
        return None
    if how := table.get("aggregation"):
        return _AGGREGATES[how](hits)
    assert len(hits) == 1 or table.get("hitPolicy") != "UNIQUE"
    return hits if table.get("hitPolicy") == "RULE ORDER" else hits[0]


def decide(model, inputs, evaluate=evaluate):
    """The value of each decision and of each column. A decision sees only what it requires."""
    root, values = ElementTree.fromstring(model), dict(inputs)
    names = {f"#{each.get('id')}": each.get("name") for each in root}
    with localcontext(prec=34):
        for decision in root.findall("{*}decision"):
            required = decision.findall("{*}informationRequirement/*")
            scope = {name: values[name] for name in (names[each.get("href")] for each in required)}
            if (table := decision.find("{*}decisionTable")) is not None:
                value = _table(table, scope, evaluate)
            else:
                value = evaluate(*_texts(decision, "literalExpression"), scope)
            values |= {decision.get("name"): value} | (value if isinstance(value, dict) else {})
    return values
