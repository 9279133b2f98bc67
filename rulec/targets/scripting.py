"""What the spellings of JavaScript, Ruby and PHP have in common."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, NamedTuple

from rulec.core.spelling import spell_type
from rulec.lower.notation import Binds, Code
from rulec.lower.operations import Among, Compare
from rulec.lower.ports import ListParameter, Parameter, Port
from rulec.targets.scales import named_refusal
from rulec.targets.spelling import Spelling
from rulec.targets.units import describe

_MOST_COMPARED = 8


class Native(NamedTuple):
    """How the named form holds a date, a time or a rate. The functions may have {scale}."""

    given: str  # the type of an argument
    answered: str
    to_integer: str  # may also take the text with which it refuses, and a rate's range
    from_integer: str


class ScriptSpelling(Spelling):
    NATIVE: ClassVar[Mapping[str, Native]]  # by the declared kind
    NATIVE_OPTIONAL: ClassVar[str]
    # To apply {function} to an optional and to a list. {rest} has any more arguments.
    IF_PRESENT: ClassVar[str]
    FOR_EACH: ClassVar[str]  # only an output is a list, so this has no {rest}
    PLAIN_ELEMENTS: ClassVar[str]  # converts {items} from the type {named} to {element}

    def among(self, expr: Among) -> Code:
        """A list would be built anew in every call, which costs more than a few comparisons."""
        if len(expr.members) > _MOST_COMPARED:
            return super().among(expr)
        if expr.negated:
            return self.all([self.code(Compare("!=", expr.operand, it)) for it in expr.members])
        return self.any([self.code(Compare("==", expr.operand, it)) for it in expr.members])

    def digits_limits(self, port: Parameter, below: str, above: str) -> list[tuple[str, str]]:
        """Each end that rules out some text of the right form, after the operator for it."""
        ends = zip((below, above), port.ends_as_text, "09", strict=True)
        return [(op, self.string(end)) for op, end, digit in ends if end.strip(digit)]

    def if_present(self, port: Parameter, value: str, faults: list[str]) -> str:
        """Code that tells whether a value, unless it is absent, has any of these faults."""
        found = self.any([Code(fault, Binds.COMPARISON) for fault in faults])
        return (self.all([Code(f"{value} !== null"), found]) if port.type.optional else found).text

    @property
    def offered(self) -> dict[str, str]:
        """What the rule offers of the types module, by its own name for each."""
        names = self.names
        offered = {it: it for it in ("Fired", *self.ERRORS)}
        offered[names.added["RuleError"]] = "RuleError"
        offered |= {name: unit for name, unit in names.shared_unit.items() if unit != "Rate"}
        return offered | ({names.added["Percent"]: "Percent"} if names.scale else {})

    def converts(self, ports: Iterable[Port]) -> bool:
        """Whether the named form holds any of these otherwise than the plain function does."""
        return any(port.declared.kind in self.NATIVE for port in ports)

    def converted(
        self, ports: Iterable[Port], convert: Callable[[Port, str], str], record: str
    ) -> list[str]:
        """Each field of a record, by `to_integer` or `from_integer`."""
        return [convert(port, self.field(port, record)) for port in ports]

    def to_integer(self, port: Port, value: str) -> str:
        """From what the named form holds to what the plain function does."""
        if not (native := self.NATIVE.get(port.declared.kind)):
            return value
        if not isinstance(port, Parameter):
            return self._converted(port, native.to_integer, value)
        rest = f", {self.string(named_refusal(port))}"
        if port.declared.kind == "rate":  # the plain function would name the range in steps
            rest += f", [{self.integer(port.low)}, {self.integer(port.high)}]"
        return self._converted(port, native.to_integer, value, rest)

    def from_integer(self, port: Port, value: str) -> str:
        native = self.NATIVE.get(port.declared.kind)
        return self._converted(port, native.from_integer, value) if native else value

    def _converted(self, port: Port, function: str, value: str, rest: str = "") -> str:
        function = function.format(scale=self.names.scale.get(port), **self.names.added)
        form = self.IF_PRESENT if port.type.optional else "{function}({value}{rest})"
        form = self.FOR_EACH if port.is_list else form
        return form.format(function=function, value=value, rest=rest, **self.names.added)

    def positional(self, prefix: str = "") -> list[str]:
        """The plain function's arguments, from the named ones, which have `prefix` before them."""
        given = [self.to_integer(it, prefix + self(it.variable)) for it in self.program.inputs]
        for each, element in self.names.element.items():
            form = self.PLAIN_ELEMENTS if self.converts_elements(each) else "{items}"
            items, named = prefix + self.elements(each.name), self.names.named_element[each]
            given.append(form.format(items=items, element=element, named=named))
        return given

    def converts_elements(self, over: ListParameter) -> bool:
        return self.converts(over.fields)

    def about_named(self, port: Port) -> str:
        """For a comment."""
        return spell_type(port.declared) if self.converts([port]) else describe(port.declared)

    def named_type(self, port: Port) -> str:
        if not (native := self.NATIVE.get(port.declared.kind)):
            return self.port_type(port)
        name = native.given if isinstance(port, Parameter) else native.answered
        item = name.format(**self.names.added)
        item = self.NATIVE_OPTIONAL.format(item) if port.type.optional else item
        return self.LIST_OF.format(item) if port.is_list else item

    @property
    def named_answer(self) -> str:
        """The type that the named form returns."""
        first, *others = self.program.outputs
        return self.names.named_output if others else self.named_type(first)
