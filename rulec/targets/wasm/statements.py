"""Spells statements in WAT, and the functions that hold them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import assert_never

from rulec.lower.logic import opened
from rulec.lower.operations import Between, Digits, EmptyList, Expr, Not, Unwrap, Variable
from rulec.lower.ports import ListParameter, Parameter, Result
from rulec.lower.statements import (
    Append,
    Assign,
    Branch,
    Break,
    Case,
    Chain,
    Choose,
    Decide,
    Finder,
    ForEach,
    Fork,
    If,
    Let,
    Refuse,
    Rows,
    Statement,
    Trace,
    Tree,
    Unmatched,
)
from rulec.targets.text import comment
from rulec.targets.wasm import abi
from rulec.targets.wasm.spelling import WatSpelling, either, form, i32, tall

_PAYLOAD = "(global.get $result-payload)"


def _noted(note: str) -> list[str]:
    """Code must follow, or the comment would swallow a closing parenthesis."""
    return [f";; {comment(note)}"] if note else []


def when(condition: str, *body: str) -> str:
    return tall("if", condition, form("then", *body)).replace("(if\n  ", "(if ", 1)


class Statements:
    def __init__(self, spell: WatSpelling) -> None:
        self.spell = spell

    def block(self, statements: Iterable[Statement]) -> list[str]:
        return [
            line
            for each in statements
            for line in (*_noted(getattr(each, "note", "")), *self._one(each))
        ]

    def _one(self, statement: Statement) -> list[str]:
        match statement:
            case Let(value=EmptyList()):
                return []  # see `Entry.allocations`
            case Append(items, value):
                return self._append(items, value)
            case Let(target, value) | Assign(target, value):
                return self._set(target, value)
            case Choose():
                return [self._choose(statement)]
            case Decide(lookup=lookup) if lookup:
                return self.block(lookup.statements)
            case Trace(table, row, label):
                return [self._add_fired(table, form("i32.wrap_i64", *self.spell(row)), label)]
            case Unmatched():
                return self._unmatched(statement)
            case Decide(tree=tree, finders=finders) if tree or not finders:
                return [tall("block $is-decided", *self._tree(statement, tree or statement.cases))]
            case Decide():
                return self._search(statement)
            case Refuse(condition, error, what):
                function = "$refuse-input" if error == "input" else "$refuse-contradiction"
                return self.refusal(self.spell.test(condition), what, function)
            case If(condition, body):
                return [when(self.spell.test(condition), *self.block(body))]
            case ForEach(fields, body, over):
                return self.for_each(over, fields, self.block(body))
            case Break():
                return ["(br $all-elements)"]
            case _:
                assert_never(statement)

    def refusal(
        self, test: str, what: str, function: str = "$refuse-input", *more: str
    ) -> list[str]:
        refuse = form(f"call {function}", *self.spell.text(what), *more)
        return [*_noted(f"check: {what}"), when(test, form("return", refuse))]

    def _set(self, target: Variable, value: Expr, kind: str = "local") -> list[str]:
        pairs = zip(self.spell.slots(target), self.spell(value), strict=True)
        return [form(f"{kind}.set {name}", text) for (name, _), text in pairs]

    def _append(self, items: Variable, value: Expr) -> list[str]:
        spell, (_, (length, _)) = self.spell, self.spell.slots(items)
        end = spell.item_address(items, f"(local.get {length})")
        longer = form(f"local.set {length}", form("i32.add", f"(local.get {length})", i32(1)))
        return [*_stored(spell.item_layout(items).slots, end, spell(value)), longer]

    def _choose(self, it: Choose) -> str:
        options = (
            when(
                self.spell.test(o.condition), *self._set(it.destination, o.value), "(br $is-chosen)"
            )
            for o in it.options
        )
        return tall("block $is-chosen", *options, *self._set(it.destination, it.otherwise))

    def _rows(
        self, decide: Decide, cases: Sequence[Case], kind: str, leave: str, otherwise: list[str]
    ) -> Iterator[str]:
        for case in cases:
            pairs = zip(decide.destinations, case.values, strict=True)
            body, fired = self.block(case.working), case.fired
            body += [line for target, value in pairs for line in self._set(target, value, kind)]
            if case.is_traced and not decide.is_silent:
                body.append(self._add_fired(fired.table, i32(fired.row), fired.label))
            body.append(leave)
            yield from _noted(case.note)
            yield from (
                body if case.unconditional else [when(self.spell.test(case.condition), *body)]
            )
        if not (cases and cases[-1].unconditional):
            yield from otherwise

    def _add_fired(self, table: str, row: str, label: str | Variable) -> str:
        text = self.spell.text(label) if isinstance(label, str) else self.spell(label)
        arguments = [*self.spell.text(table), row, *text]
        return f"(call $add-fired {' '.join(arguments)})"

    def _unmatched(self, it: Decide | Unmatched) -> list[str]:
        return [*_noted(f"proved impossible: {it.unmatched}"), "(unreachable)"]

    def _tree(self, decide: Decide, tree: Tree) -> Iterator[str]:
        """Each way through it leaves the block."""
        while isinstance(tree, Branch):
            yield when(self.spell.test(tree.test), *self._tree(decide, tree.yes))
            tree = tree.no
        yield from self._rows(decide, tree, "local", "(br $is-decided)", self._unmatched(decide))

    def _find(self, finder: Finder) -> str:
        arguments = (text for variable in finder.parameters for text in self.spell(variable))
        return form(f"call ${self.spell.names.finder[finder]}", *arguments)

    def _search(self, it: Decide) -> list[str]:
        names = [name for target in it.destinations for name, _ in self.spell.slots(target)]
        return [
            when(form("i32.eqz", self._find(it.finders[0])), *self._unmatched(it)),
            *(f"(local.set {name} (global.get {name}))" for name in names),
        ]

    def finder(self, it: Finder, decide: Decide) -> str:
        """It returns whether a row won, and leaves that row's values in globals."""
        found = f"(return {i32(1)})"
        match it:
            case Rows(cases=cases):
                own = (each.destination for case in cases for each in case.working)
                body = [f"(local {n} {type_})" for v in own for n, type_ in self.spell.slots(v)]
                body += self._rows(decide, cases, "global", found, [i32(0)])
            case Fork(test=test, yes=yes, no=no):
                if_so = form("return", self._find(yes))
                body = [when(self.spell.test(test), if_so), self._find(no)]
            case Chain(parts=parts):
                *first, last = parts
                body = [*(when(self._find(part), found) for part in first), self._find(last)]
            case _:
                assert_never(it)
        slots = (slot for variable in it.parameters for slot in self.spell.slots(variable))
        parameters = "".join(f" (param {name} {type_})" for name, type_ in slots)
        return tall(f"func ${self.spell.names.finder[it]}{parameters} (result i32)", *body)

    def for_each(
        self, over: ListParameter, wanted: Sequence[Variable], body: Sequence[str]
    ) -> list[str]:
        (address, _), (length, _) = self.spell.list_slots(over.name)
        # The component model has no empty record, so one without fields is given a bool.
        element = abi.record([self.spell.layout(port.type) for port in over.fields] or [abi.BYTE])
        slots = [
            (p.variable, name) for p in over.fields for name, _ in self.spell.slots(p.variable)
        ]
        loads = (
            f"(local.set {name} ({slot.load} (local.get $this-element)))"
            for (variable, name), slot in zip(slots, element.slots, strict=False)
            if variable in wanted
        )
        stride = i32(element.size)
        loop = tall(
            "loop $each-element",
            "(br_if $all-elements (i32.eqz (local.get $elements-left)))",
            *loads,
            *body,
            f"(local.set $this-element (i32.add (local.get $this-element) {stride}))",
            f"(local.set $elements-left (i32.sub (local.get $elements-left) {i32(1)}))",
            "(br $each-element)",
        )
        return [
            f"(local.set $this-element (local.get {address}))",
            f"(local.set $elements-left (local.get {length}))",
            tall("block $all-elements", loop),
        ]


class Entry(Statements):
    """An exported function, which checks its arguments, runs the body and stores the answer."""

    def __init__(self, spell: WatSpelling, is_traced: bool) -> None:
        super().__init__(spell)
        self.is_traced, self.name = is_traced, "$traced-call" if is_traced else "$plain-call"
        self.program = program = spell.interface.program
        given = [slot for port in program.inputs for slot in spell.slots(port.variable)]
        self._given = given + [slot for it in program.lists for slot in spell.list_slots(it.name)]
        self._in_memory = len(self._given) > abi.MAX_FLAT_PARAMETERS
        self.parameters = [("$all-arguments", "i32")] if self._in_memory else self._given

    def locals(self) -> list[tuple[str, str]]:
        program = self.program
        variables = [*(port.variable for port in program.fields), *program.locals]
        cases = (case for it in program.decisions if it.tree for case in it.cases)
        in_finders = program.in_helpers - {it.destination for case in cases for it in case.working}
        variables = [variable for variable in variables if variable not in in_finders]
        own = ["$trace-start"] * self.is_traced
        own += ["$this-element", "$elements-left"] * bool(program.lists)
        own += ["$list-start", "$list-end"] * any(port.is_list for port in program.outputs)
        return [
            *(self._given if self._in_memory else []),
            *(slot for variable in variables for slot in self.spell.slots(variable)),
            *((name, "i32") for name in own),
        ]

    def checks(self) -> Iterator[str]:
        program = self.program
        if self._in_memory:
            layouts = [self.spell.layout(port.type) for port in program.inputs]
            arguments = abi.record(layouts + [abi.SPAN] * len(program.lists))
            for (name, _), slot in zip(self._given, arguments.slots, strict=True):
                yield f"(local.set {name} ({slot.load} (local.get $all-arguments)))"
        for port in program.inputs:
            yield from self._check(port)
        yield from self.block(program.constraints)
        for over in program.lists:
            if over.longest is not None:
                length = f"(i64.extend_i32_u (local.get {self.spell.list_slots(over.name)[1][0]}))"
                too_long = form("i64.gt_u", length, f"(i64.const {over.longest})")
                yield from self.refusal(too_long, over.too_long, "$refuse-value", length)
            if checks := [line for port in over.fields for line in self._check(port)]:
                yield from self.for_each(over, [port.variable for port in over.fields], checks)

    def allocations(self) -> Iterator[str]:
        """Makes room for each list that the body fills, as nothing may come between the trace."""
        for statement in self.program.body:
            if isinstance(statement, Let) and isinstance(statement.value, EmptyList):
                yield from self._set(statement.destination, statement.value)

    def body(self) -> list[str]:
        if not self.is_traced:
            return self.block(self.program.plain_body)
        start = form("local.set $trace-start", form("call $allocate-bytes", i32(4), i32(0)))
        return [start, *self.block(self.program.body)]

    def _check(self, port: Parameter) -> list[str]:
        """A component's host cannot pass a bad enum, bool or flag, but a core module's can."""
        type_, spell = port.type, self.spell
        value = Unwrap(port.variable) if type_.optional else port.variable
        if type_.kind == "int":
            outside = spell.test(Not(Between(value, port.low, port.high)))
            check = self.refusal(outside, port.refusal, "$refuse-value", *spell(value))
        elif port.kind == "digits":
            other_length = form("i32.ne", spell(value)[1], i32(port.declared.width))
            faults = [form("i64.gt_u", digit, "(i64.const 9)") for digit in spell.digits(value)]
            faults.append(spell.test(Not(Between(Digits(value), port.low, port.high))))
            check = self.refusal(other_length, port.refusal)
            check += self.refusal(either(faults), port.refusal)
        elif type_.kind == "string":
            check = []
        else:
            check = self._below(spell.enum_sizes.get(type_.enum, 2), spell(value)[0], port)
        if not type_.optional:
            return check
        flag = spell(port.variable)[0]
        return [when(flag, *self._below(2, flag, port), *check)]

    def _below(self, limit: int, text: str, port: Parameter) -> list[str]:
        return self.refusal(form("i32.ge_u", text, i32(limit)), port.refusal)

    def stores(self) -> Iterator[str]:
        """The trace comes first, as its length is known only until something else is allocated."""
        *slots, start, length = self.spell.answer.slots
        trace = ["(local.get $trace-start)", "(call $fired-since (local.get $trace-start))"]
        if self.is_traced:
            yield from _stored((start, length), _PAYLOAD, trace)
        remaining = iter(slots)
        for port in self.program.outputs:
            if port.column:
                values = self._column_span(port, port.column)
            elif port.is_list:
                yield from self._fill_list(port)
                values = self._list_span(port)
            else:
                values = self._outside(port, port.value)
            yield from _stored(islice(remaining, len(values)), _PAYLOAD, values)

    def _outside(self, port: Result, value: Expr) -> list[str]:
        """The slots of a value, as a caller gets it."""
        if port.kind != "digits":
            return self.spell(value)
        *flag, number = self.spell(value)
        width = i32(port.declared.width)
        return [*flag, form("call $digits-text", number, width), width]

    def _column_span(self, port: Result, column: Expr) -> list[str]:
        address, length = self.spell(column)
        if port.kind == "digits":
            address = form("call $digits-texts", address, length, i32(port.declared.width))
        return [address, length]

    def _fill_list(self, port: Result) -> Iterator[str]:
        item, end = self.spell.layout(port.type), "(local.get $list-end)"
        room = form("call $allocate-bytes", i32(item.alignment), i32(item.size * len(port.values)))
        yield form("local.set $list-end", form("local.tee $list-start", room))
        for present, value in map(opened, port.values):
            stores = _stored(item.slots, end, self._outside(port, value))
            advance = form("local.set $list-end", form("i32.add", end, i32(item.size)))
            yield when(self.spell.test(present), *stores, advance)

    def _list_span(self, port: Result) -> list[str]:
        used = "(i32.sub (local.get $list-end) (local.get $list-start))"
        size = self.spell.layout(port.type).size
        return ["(local.get $list-start)", form("i32.div_u", used, i32(size))]


def _stored(slots: Iterable[abi.Slot], address: str, values: Sequence[str]) -> Iterator[str]:
    return (form(slot.store, address, value) for slot, value in zip(slots, values, strict=True))
