"""Builds the nodes for a rule's values. Equal operations on the same nodes are one node."""

import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import assert_never

from rulec import intsets
from rulec.core.dataflow import names_bound, names_read
from rulec.core.expressions import (
    ACCUMULATOR,
    Allocate,
    Binary,
    Compare,
    Constant,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Mode,
    Number,
    Quotient,
    Rank,
    Ref,
    Relation,
    Remainder,
    Remap,
    Root,
    Round,
    names_in,
    number_of,
)
from rulec.core.extents import extent_of
from rulec.core.rule import Count, Definition, Extreme, Fold, Item, Output, Spread, Sum
from rulec.core.tables import DefinitionSet
from rulec.intsets import IntSet
from rulec.prove.encoding.model import Model, fired_row, rounded
from rulec.prove.encoding.numbering import Numbering, Vocabulary
from rulec.prove.encoding.walks import with_accumulator
from rulec.prove.trends.nodes import (
    ANY,
    FAR,
    Cases,
    Division,
    Extremum,
    Free,
    Linear,
    Node,
    Operation,
    Product,
    Rows,
    Selection,
    SquareRoot,
    Total,
    Weighted,
)
from rulec.rationals import gcd
from rulec.solve import Form

_MOST_FLAT_TERMS = 200
_ONE = Fraction(1)
_FALSE, _TRUE = Form(), Form(constant=_ONE)


class Graph:
    """`nodes` are in an order in which each comes after its operands."""

    def __init__(self, words: Vocabulary, system: Model, wanted: Iterable[str]) -> None:
        self._words, self._system = words, system
        self.nodes: dict[str, Node] = {}
        self._known: dict[tuple[object, ...], Node] = {}
        self._flat: dict[str, Form] = {}
        rule, needed = words.rule, words.dataflow.upstream(wanted)
        for given in (*rule.inputs, *rule.fields):
            self._variable(given.name, Free(), ())
        for item in rule.items():
            if not needed.isdisjoint(names_bound(item)):
                self._add_item(item)

    def answer(self, output: Output) -> Node:
        """After its rounding."""
        if output.rounding and (name := rounded(output.name)) not in self.nodes:
            value, (mode, grid) = (
                self._form(output.value),
                (output.rounding.mode, output.rounding.grid),
            )
            self._define(name, self._divided(mode, value, _TRUE, grid))
        return self.nodes[rounded(output.name) if output.rounding else output.value]

    def node(self, expression: Expression, step: Fraction = _ONE) -> Node:
        return self._node(self._of(expression), step)

    def for_each(self, node: Node, over: str) -> Node:
        """The node as a value of an element of that list, which may have none."""
        if node.over == over:
            return node
        operation = Linear(Weighted(((node, 1),), 0, 1), None)
        self._add(each := Node(f"#{len(self.nodes)}", operation, (node,), node.step, None, over))
        return each

    def _add_item(self, item: Item) -> None:
        name, nodes = item.name, self.nodes
        match item:
            case Definition(expression=Literal(constant)):
                self._define(name, self._written(name, constant))
            case Definition(expression=Remap(operand, pairs)):
                theirs = self._system.numbering(operand.name)
                ours = self._system.numbering(name)
                images = [*pairs, *[(None, None)] * (theirs.absent is not None)]
                arms = [(theirs.equal_to(a), Form() + (ours.ordinal(b) or 0)) for a, b in images]
                self._define(name, self._cases(nodes[operand.name], arms))
            case Definition():
                self._define(name, self._of(item.expression))
            case DefinitionSet():
                self._add_set(item)
            case Count() | Sum():
                column = nodes[item.column]
                if isinstance(item, Count):
                    counted = self._system.numbering(item.column).equal_to(item.counted.value)
                    column = self._node(self._test(column, counted), _ONE)
                most = self._words.rule.longest_list(self._words.per_element[item.column])
                self._variable(name, Total(column, most), (column,))
            case Extreme():
                deciding = [Ref(item.where)] if item.where else []
                numbering = self._system.numbering(name)
                self._add_selection(name, numbering, [Ref(item.column), item.empty], deciding)
            case Fold(type=type_) if not type_.optional and type_.kind != "string":
                self._add_fold(item)
            case Fold() | Spread():
                read = (nodes[each] for each in names_read(item) if each != ACCUMULATOR)
                self._variable(name, Free(), tuple(read))
            case _:
                assert_never(item)

    def _add_fold(self, fold: Fold) -> None:
        """Its accumulator is one of the values that are taken or kept, so it is a selection too."""
        deciding = [Ref(fold.column), *(arm.key for arm in fold.arms if arm.key)]
        kept, answers = (
            [fold.empty, *(arm.value for arm in fold.arms if arm.value and arm.answers == ends)]
            for ends in (False, True)
        )
        scale = self._words.extents[fold.accumulator].scale if fold.type.is_ordered else 1
        held = self._words.numbering(fold.accumulator, fold.type, Fraction(1, scale))
        self._add_selection(fold.accumulator, held, kept, deciding)
        answers.append(with_accumulator(fold, fold.exhausted))
        numbering = self._system.numbering(fold.name)
        self._add_selection(fold.name, numbering, answers, deciding)

    def _add_selection(
        self,
        name: str,
        numbering: Numbering,
        values: Sequence[Expression],
        deciding: Sequence[Expression],
    ) -> None:
        chosen = tuple(self.node(each, numbering.step) for each in values)
        tests = tuple(self._node(self._of(each)) for each in deciding)
        operation, operands = Selection(chosen, tests), (*chosen, *tests)
        self._add(Node(name, operation, operands, numbering.step, numbering.domain, ""))

    def _add_set(self, group: DefinitionSet) -> None:
        choice = self._system.rows[fired_row(group.name)]
        rows = Rows(tuple(self.nodes[name] for name in choice.domains), choice.boxes, choice.index)
        for at, name in enumerate(names_bound(group)):
            ordinal, written = self._system.numbering(name).ordinal, group.column(at)
            copies = {c.name: self._copy(c.name, name) for c in written if isinstance(c, Ref)}
            cells = [
                copies[cell.name] if isinstance(cell, Ref) else ordinal(cell.value) or 0
                for cell in written
            ]
            self._variable(name, Cases(rows, cells), (*rows.tested, *copies.values()))

    def _copy(self, name: str, column: str) -> Node:
        theirs, ours = self._system.numbering(name), self._system.numbering(column)
        form = self._form(name)
        if theirs.absent is not None:
            absent = Form(constant=(ours.absent or 0) * ours.step)
            arms = (theirs.equal_to(None), absent), (theirs.present, form)
            form = self._cases(self.nodes[name], arms)
        return self._node(form, ours.step)

    def _written(self, name: str, constant: Constant) -> Form:
        numbering = self._system.numbering(name)
        return Form(constant=(numbering.ordinal(constant.value) or 0) * numbering.step)

    def _of(self, node: Expression) -> Form:
        """Its value, as a form in the ordinals of nodes."""
        match node:
            case Literal(Number(value)):
                return Form(constant=value)
            case Literal(constant, type_):
                return (
                    Form() + self._words.numbering("", type_, _ONE).equal_to(constant.value)[0][0]
                )
            case Ref(name):
                return self._form(name)
            case Binary():
                return self._binary(node, self._of(node.left), self._of(node.right))
            case Compare(relation, left, right):
                if self._is_any_string(left) and self._is_any_string(right):
                    return self._free(node, intsets.between(0, 1))  # they may differ in one class
                return self._compared(self._of(left) - self._of(right), relation)
            case Round(mode, operand, grid):
                return self._divided(mode, self._of(operand), _TRUE, number_of(grid))
            case Quotient(mode, above, below, grid):
                return self._divided(mode, self._of(above), self._of(below), number_of(grid))
            case Allocate(total, part, whole):
                extents = self._words.extents
                if any(extents[each.name].low < 0 for each in (total, part, whole)):
                    most = math.floor(extent_of(node, extents).high)
                    return self._free(node, intsets.between(0, most))
                product = self._times(self._of(total), self._of(part))
                return self._divided("down", product, self._of(whole), _ONE)
            case If(test, then, otherwise):
                arms = (intsets.only(1), self._of(then)), (intsets.only(0), self._of(otherwise))
                return self._cases(self.node(test), arms)
            case Default(operand, fallback):
                numbering = self._system.numbering(operand.name)
                absent = numbering.equal_to(None), self._of(fallback)
                arms = absent, (numbering.present, self._of(operand))
                given = self._cases(self.nodes[operand.name], arms)
                return self._within(given, node) if fallback.type.is_ordered else given
            case Convert(operand, factor):
                return self._of(operand) * factor
            case Remainder(operand, modulus):
                least = extent_of(operand, self._words.extents).low // modulus * modulus
                shifted = self._of(operand) - least
                multiple = self._divided("down", shifted, _TRUE, Fraction(modulus))
                return self._within(shifted - multiple, node)
            case Root(operand):
                floor = self._node(self._divided("down", self._of(operand), _TRUE, _ONE), _ONE)
                return self._shared(SquareRoot(floor), (floor,), _ONE)
            case Rank(operand):
                return self._of(operand)
            case Remap():
                raise AssertionError("a Remap is always a whole definition")

    def _binary(self, node: Binary, a: Form, b: Form) -> Form:
        match node.op:
            case "+":
                return a + b
            case "-":
                return a - b
            case "*":
                return self._times(a, b)
            case "/":
                return a * (1 / b.constant)
            case "min" | "max" as op:
                step = gcd([a.step, b.step])
                parts = self._node(a, step), self._node(b, step), self._node(a - b, step)
                return self._shared(Extremum(op, *parts), parts, step)

    def _times(self, a: Form, b: Form) -> Form:
        if not (a.terms and b.terms):
            return a * b.constant if a.terms else b * a.constant
        left, right = self._node(a), self._node(b)
        return self._shared(Product(left, right), (left, right), left.step * right.step)

    def _divided(self, mode: Mode, dividend: Form, divisor: Form, grid: Fraction) -> Form:
        step = gcd([dividend.step, divisor.step * grid])
        parts = self._node(dividend, step), self._node(divisor * grid, step)
        return self._shared(Division(mode, *parts), parts, _ONE) * grid

    def _compared(self, excess: Form, relation: Relation) -> Form:
        ends = {"<": (-FAR, -1), "<=": (-FAR, 0), "=": (0, 0), ">=": (0, FAR), ">": (1, FAR)}
        return self._test(self._node(excess), (ends[relation],))

    def _test(self, tested: Node, wanted: IntSet) -> Form:
        others = intsets.subtract(ANY, wanted)
        return self._cases(tested, ((wanted, _TRUE), (others, _FALSE)))

    def _cases(self, tested: Node, arms: Sequence[tuple[IntSet, Form]]) -> Form:
        step = gcd(n for _, form in arms for n in (*form.terms.values(), form.constant))
        cells = [self._node(f, step) if f.terms else int(f.constant / step) for _, f in arms]
        rows = Rows((tested,), [{tested.name: runs} for runs, _ in arms])
        key = tested, step, *cells, *(runs for runs, _ in arms)
        operands = tested, *(cell for cell in cells if isinstance(cell, Node))
        return self._shared(Cases(rows, cells), operands, step, key)

    def _is_any_string(self, node: Expression) -> bool:
        """Whether it is a string that is no literal."""
        if isinstance(node, Ref | Default):
            type_ = self._words.types.get(names_in(node)[0])  # none for an accumulator
            return type_ is not None and type_.kind == "string"
        return isinstance(node, If) and node.type.kind == "string"

    def _free(self, node: Expression, domain: IntSet) -> Form:
        operands = tuple(self.nodes[name] for name in names_in(node))
        return self._shared(Free(), operands, _ONE, node, domain)

    def _within(self, form: Form, node: Expression) -> Form:
        """The form, whose own bounds are wider than the extent of its expression."""
        inner, (low, high, _) = self._node(form), extent_of(node, self._words.extents)
        domain = intsets.between(math.ceil(low / inner.step), math.floor(high / inner.step))
        operation = Linear(Weighted(((inner, 1),), 0, 1), None)
        return self._shared(operation, (inner,), inner.step, domain=domain)

    def _form(self, name: str) -> Form:
        return Form.of(name, self.nodes[name].step)

    def _node(self, form: Form, step: Fraction | None = None) -> Node:
        """One whose ordinal counts the form in these steps."""
        operation = self._linear(form, step := step or form.step)
        match operation.written:
            case Weighted([(only, 1)], 0, 1) if only.step == step:
                return only
        operands = tuple(node for node, _ in operation.written.terms)
        return self._kept(operation, operands, step)

    def _linear(self, form: Form, step: Fraction) -> Linear:
        """Its terms are a node of their own, so that a test of them bears on every multiple."""
        if len(form.terms) > 1:
            unit = gcd(form.terms.values()) * (1 if min(form.terms.items())[1] > 0 else -1)
            terms = Form(form.terms) * (1 / unit)
            written, flat = self._weighted(terms), self._flattened(terms)
            cancels = len(flat.terms) < sum(len(self._flat_of(n).terms) for n in terms.terms)
            operation = Linear(written, self._weighted(flat) if cancels else None)
            inner = self._kept(operation, tuple(node for node, _ in written.terms), _ONE)
            form = Form({inner.name: unit}, form.constant)
        return Linear(self._weighted(form * (1 / step)), None)

    def _weighted(self, form: Form) -> Weighted:
        terms, constant, divisor = form.whole
        return Weighted(tuple((self.nodes[name], w) for name, w in terms), constant, divisor)

    def _flat_of(self, name: str) -> Form:
        return self._flat.get(name) or Form.of(name)

    def _flattened(self, form: Form) -> Form:
        terms, constant = dict[str, Fraction](), form.constant
        for name, weight in form.terms.items():
            constant += (flat := self._flat_of(name)).constant * weight
            for inner, each in flat.terms.items():
                terms[inner] = terms.get(inner, 0) + each * weight
        return Form({name: weight for name, weight in terms.items() if weight}, constant)

    def _define(self, name: str, form: Form) -> None:
        operation = self._linear(form, self._system.numbering(name).step)
        self._variable(name, operation, tuple(node for node, _ in operation.written.terms))

    def _variable(self, name: str, operation: Operation, operands: tuple[Node, ...]) -> None:
        numbering, over = self._system.numbering(name), self._words.per_element.get(name, "")
        self._add(Node(name, operation, operands, numbering.step, numbering.domain, over))

    def _shared(
        self,
        operation: Operation,
        operands: tuple[Node, ...],
        step: Fraction,
        key: Hashable = None,
        domain: IntSet | None = None,
    ) -> Form:
        return Form.of(self._kept(operation, operands, step, key, domain).name, step)

    def _kept(
        self,
        operation: Operation,
        operands: tuple[Node, ...],
        step: Fraction,
        key: Hashable = None,
        domain: IntSet | None = None,
    ) -> Node:
        identity: tuple[object, ...] = type(operation), key or operation, step, domain
        if identity not in self._known:
            over = next((each.over for each in operands if each.over), "")
            node = Node(f"#{len(self.nodes)}", operation, operands, step, domain, over)
            self._known[identity] = node
            self._add(node)
        return self._known[identity]

    def _add(self, node: Node) -> None:
        self.nodes[node.name] = node
        if isinstance(node.operation, Linear):
            terms, constant, divisor = node.operation.written
            weights = {each.name: Fraction(weight, divisor) for each, weight in terms}
            flat = self._flattened(Form(weights, Fraction(constant, divisor)))
            if len(flat.terms) <= _MOST_FLAT_TERMS:
                self._flat[node.name] = flat
