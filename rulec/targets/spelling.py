"""The base class of the spellings, which write a lowered program in one language."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import ClassVar

from rulec.lower.logic import opened
from rulec.lower.notation import Binds, Code, Notation
from rulec.lower.operations import (
    FALSE,
    TRUE,
    All,
    Among,
    Arithmetic,
    Array,
    Const,
    Expr,
    Signature,
    Texts,
    ValueType,
    Variable,
)
from rulec.lower.ports import ListParameter, Parameter, Port, Result
from rulec.lower.program import Program
from rulec.lower.statements import (
    Append,
    Assign,
    Choose,
    Decide,
    Finder,
    Fired,
    ForEach,
    Statement,
    Trace,
    Unmatched,
)
from rulec.origin.written import SharedFile
from rulec.targets import EXTRAS, File, filled, shared_paths, shared_stem, types_paths
from rulec.targets.header import NOTICE, shared_header_lines
from rulec.targets.identifiers import pascal
from rulec.targets.inventory import ERRORS, Inventory, enums, list_value, value
from rulec.targets.mcp import server_context
from rulec.targets.naming import Conventions, EnumNames, Names
from rulec.targets.rendering import macros, render, render_with
from rulec.targets.scales import scale_of
from rulec.targets.shared import Imported, SharedModule, SharedUnit
from rulec.targets.text import WIDTH, listed, quoted
from rulec.targets.units import counted, unit_from_text, unit_texts

ROOM = WIDTH - 16
"""The width of a line that is inside a function, a loop and an `if`."""


class Spelling(Notation):
    """A generator, which templates get as `spell`. A subclass overrides what its language must."""

    FOLDER: ClassVar[str]  # of its templates
    TARGET: ClassVar[str] = ""  # its id, if that is not FOLDER
    FILES: ClassVar[Mapping[str, str]]
    """Each template's file, as a descriptor would write it. One named for an extra makes that."""
    SHARED_FILES: ClassVar[Sequence[str]] = ()
    """The template of each file in the descriptor's `shared_module`."""
    TYPES_FILES: ClassVar[Sequence[str]] = ()
    """The template of each file in the descriptor's `types_module`."""
    CONVENTIONS: ClassVar[Conventions]  # for those, which have no rule to take them from
    ERRORS = ERRORS

    # What the macros of statements.jinja write. Those with {} are patterns for `str.format`.
    COMMENT, INDENT, TERMINATOR, SIGIL = "//", "    ", "", ""
    IF, END = "if ({}) {{", "}"
    ELSE, BEFORE_NEXT_IF = "} else {", "} else "
    LONG_CONDITION: tuple[str, ...] = ()  # what stands before, between and after its parts
    THROW = "throw new {error}({arguments});"
    UNREACHABLE: ClassVar[str]
    LOOP: ClassVar[str]  # over {}, with {element} for its variable and {type} for that one's
    BLIND_LOOP = ""  # for a loop that reads no field, if that differs
    DECLARE = ""  # declares a variable without a value, in a language that needs that
    TERNARY = "{condition} ? {yes} : {no}"  # empty if the language has none
    TRACE, APPEND = "trace.append({})", "{0}.append({1})"
    IF_TRACING = ""  # whether there is a trace to add to, if one body serves both functions
    FIRED = "Fired({table}, {row}, {label})"
    UNLABELLED = ""  # for a row without a label, if that differs
    ROW = "{}"  # makes an integer variable into the type of a Fired's row
    RANK = "{count_at_most}({array}, {0})"
    MEMBER, FIELD = "{enum}.{member}", "{record}.{field}"
    AMONG: ClassVar[str]
    ADDS_IN_PLACE = False  # whether to write `+=`
    CALL_ROOM = ROOM
    FUNCTION: ClassVar[str]  # up to its body, with {name} and {parameters}
    RETURN, PARAMETER = "return {}", "{}"  # in such a function

    # Types and signatures.
    PLAIN_TYPES: ClassVar[Mapping[str, str]]
    OPTIONAL, DECLARATION = "{}", "{name}: {type}"
    LIST: str  # of a parameter, with {} for the type of its elements
    QUALIFIER = ""  # what stands before the name of one of the module's own types
    HAS_UNITS = True  # whether a port's type says its unit
    LIST_OF: ClassVar[str]
    # For `result`: how to apply a maker to an optional and to a list, and how to make that list.
    MAKE_IF_PRESENT = "{present} ? {made} : null"
    MAKE_EACH: ClassVar[str]
    PRESENT: tuple[str, str]  # what stands before and after the optionals
    NO_ITEMS = "[]"
    TO_WIRE: ClassVar[Mapping[str, str]] = {}
    """By a port's kind: makes a value, {0}, into what the record function writes for it."""
    EACH_TO_WIRE: ClassVar[str]
    MESSAGE = ""  # empty if the target has no functions that take messages
    SIGNATURE: tuple[str, str]  # what stands before and after the parameters
    RESULTS: tuple[str, ...]
    """Of the plain, the traced, the record and any arguments function."""
    ANSWERED: tuple[str, ...]
    """The record function's last parameters, with {} for the answer's type."""

    def __init__(self, program: Program, names: Names, module: str) -> None:
        """`module` is the name by which a caller reaches the code."""
        super().__init__(lambda variable: self.SIGIL + names.variable[variable])
        self.program, self.names, self.module = program, names, module
        self.owner = {port: each for each in program.lists for port in each.fields}
        """The list of each field."""
        if self.ABS == Notation.ABS and "abs" in (names.function, *names.variable.values()):
            self.ABS = ""  # the rule's own name hides the language's

    def files(self) -> list[File]:
        files = []
        for template, path in self.FILES.items():
            extra = next((extra for extra in EXTRAS if template.startswith(extra)), None)
            context = {"mcp": server_context(self.program)} if extra == "mcp" else {}
            content = self.page(template, imports=self.imports, shares_types=True, **context)
            files.append(File(filled(path, self.FOLDER, self.program.alias), content, extra))
        for module in self.shared_modules:
            paths = shared_paths(self.target, [module.file.alias])
            for template, path in zip(self.SHARED_FILES, paths, strict=True):
                files.append(File(path, self._shared_page(template, module)))
        return files + self.types_files(unit_texts(port.declared for port in self.program.ports))

    @classmethod
    def types_files(cls, units: Iterable[str]) -> list[File]:
        """`units` are as headers list them."""
        if not cls.TYPES_FILES:
            return []
        context = {"units": cls.shared_units(units), "spell": cls}
        paths = types_paths(cls.TARGET or cls.FOLDER)
        return [
            File(path, render_with(f"{cls.FOLDER}/{it}.jinja", [NOTICE], cls.COMMENT, **context))
            for it, path in zip(cls.TYPES_FILES, paths, strict=True)
        ]

    @classmethod
    def shared_units(cls, texts: Iterable[str]) -> list[SharedUnit]:
        units = map(unit_from_text, set(texts))
        name = cls.CONVENTIONS.shared_name
        return sorted(SharedUnit(name(unit), counted(unit), scale_of(unit)) for unit in units)

    @property
    def target(self) -> str:
        return self.TARGET or self.FOLDER

    @cached_property
    def shared_modules(self) -> list[SharedModule]:
        files = self.program.rule.origin.shared.values() if self.SHARED_FILES else ()
        return sorted(map(self.shared_module, files), key=lambda module: module.name)

    def shared_module(self, file: SharedFile) -> SharedModule:
        name = self.module_name(stem := shared_stem(file.alias))
        return SharedModule(file, stem, name, EnumNames(file.enums, self.names.conventions, name))

    def module_name(self, stem: str) -> str:
        """Of a module of shared enums."""
        return pascal(stem)

    @cached_property
    def imports(self) -> dict[str, Imported]:
        """By the rule's name for each shared enum."""
        declared = {
            (module.file.name, enum.name): Imported(module, enum)
            for module in self.shared_modules
            for enum in module.file.enums
        }
        shared = (enum for enum in self.program.enums if enum.shared in declared)
        return {enum.name: declared[enum.shared] for enum in shared if enum.shared}

    def _shared_page(self, template: str, module: SharedModule) -> bytes:
        context = {"module": module, "names": module.names, "spell": self}
        header = shared_header_lines(module.file)
        return render_with(f"{self.FOLDER}/{template}.jinja", header, self.COMMENT, **context)

    def page(self, template: str, **context: object) -> bytes:
        """By default a module declares its shared enums and types itself, to run alone."""
        context = {"imports": {}, "shares_types": False, "records": self.records} | context
        context |= {"names": self.names, "spell": self, "write": self.write}
        return render(f"{self.FOLDER}/{template}.jinja", self.program, self.COMMENT, **context)

    @property
    def records(self) -> list[tuple[str, Sequence[Port]]]:
        """The name and the fields of each record type to declare."""
        program = self.program
        found: list[tuple[str, Sequence[Port]]]
        found = [(self.names.element[each], each.fields) for each in program.lists]
        return found + [("Output", program.outputs)] * bool(program.outputs[1:])

    @cached_property
    def write(self) -> SimpleNamespace:
        """The macros that write statements."""
        return macros(f"{self.FOLDER}/statements.jinja", self.program, names=self.names, spell=self)

    def inventory(self) -> Inventory:
        program, names = self.program, self.names
        signature, traced_signature, record_signature = self.signatures(room=sys.maxsize)
        params = [self.described(port, names.variable[port.variable]) for port in program.inputs]
        for each in program.lists:
            fields = [self.described(port, names.field[port]) for port in each.fields]
            params.append(list_value(each.name, names.list[each], self.list_type(each), fields))
        projecting = {}
        if program.reading and self.MESSAGE:
            from_signature, arguments_signature = self.from_signatures(room=sys.maxsize)
            projecting = {"from": names.projected, "from_signature": from_signature}
            projecting |= {"arguments": names.arguments, "arguments_signature": arguments_signature}
        return {
            "module": self.module,
            "function": names.function,
            "signature": signature,
            "traced": names.traced,
            "traced_signature": traced_signature,
            "record": names.record,
            "record_signature": record_signature,
            **projecting,
            **(self._named_form() if self.TYPES_FILES else {}),
            "params": params,
            "returns": self.answer,
            "outputs": [self.described(port, names.field[port]) for port in program.outputs],
            "enums": enums(
                program, names.enum.__getitem__, lambda *key: names.member[key], names.label
            ),
            "errors": list(self.ERRORS),
        }

    def _named_form(self) -> Inventory:
        names = self.names
        return {
            "named": names.named,
            "named_traced": names.named_traced,
            "named_record": names.named_record,
            "types_module": types_paths(self.target),
            "constants": [
                name for it, name in names.added.items() if re.match("(?i)rule_?[nvd]", it)
            ],
        }

    def described(self, port: Port, alias: str) -> Inventory:
        entry = value(port, alias, self.port_type(port))
        scale = self.TYPES_FILES and self.names.scale.get(port)
        return entry | {"scale": scale} if scale else entry

    def signatures(self, room: int = WIDTH) -> list[str]:
        """Of the plain, the traced and the record function."""
        names, given = self.names, self.parameters(self.program.inputs)
        plain, traced, record = (result.format(self.answer) for result in self.RESULTS[:3])
        answered = [pattern.format(self.answer_parameter) for pattern in self.ANSWERED]
        return [
            self.signature(names.function, given, plain, room),
            self.signature(names.traced, given, traced, room),
            self.signature(names.record, given + answered, record, room),
        ]

    def from_signatures(self, room: int = WIDTH) -> list[str]:
        """Of the function that answers messages, and of the one that only reads them."""
        program, names = self.program, self.names
        assert program.reading
        given = [self.annotated(self.SIGIL + it, self.MESSAGE) for it in names.message.values()]
        given += self.parameters(program.reading.others)
        types = [*map(self.port_type, program.inputs), *map(self.list_type, program.lists)]
        return [
            self.signature(names.projected, given, self.RESULTS[0].format(self.answer), room),
            self.signature(names.arguments, given, self.RESULTS[3].format(", ".join(types)), room),
        ]

    def signature(self, name: str, parameters: list[str], result: str, room: int) -> str:
        opening, closing = self.SIGNATURE
        return listed(parameters, opening.format(name), closing.format(result), room, self.INDENT)

    def parameters(self, ports: Sequence[Parameter]) -> list[str]:
        """The ports, and then the lists."""
        given = [self.annotated(self(port.variable), self.parameter_type(port)) for port in ports]
        lists = self.program.lists
        return given + [self.annotated(self.elements(it.name), self.list_type(it)) for it in lists]

    def elements(self, name: str) -> str:
        return next(self.SIGIL + it for each, it in self.names.list.items() if each.name == name)

    def list_type(self, over: ListParameter) -> str:
        return self.LIST.format(self.names.element[over])

    def loop(self, over: ListParameter, reads_fields: bool = True) -> str:
        """A loop over the list, up to its body."""
        form = self.LOOP if reads_fields else self.BLIND_LOOP or self.LOOP
        element, type_ = self.names.item[over], self.names.element[over]
        return form.format(self.elements(over.name), element=element, type=type_)

    def appended(self, statement: Append) -> str:
        items, item = self(statement.destination), self(statement.value)
        return self.APPEND.format(items, item) + self.TERMINATOR

    def integer(self, number: int) -> str:
        return f"{number:_}" if abs(number) >= 100_000 else str(number)

    @classmethod
    def string(cls, text: str) -> str:
        return quoted(text)

    def member(self, enum: str, value: str) -> str:
        return self.MEMBER.format(enum=self.names.enum[enum], member=self.names.member[enum, value])

    def array(self, array: Array | Texts) -> str:
        return self.names.array[array]

    def numbered(self, texts: Texts, pattern: str) -> list[str]:
        """Each text with its number, as the entries of a map."""
        return [pattern.format(self.string(it), at) for at, it in enumerate(texts.items, 1)]

    def search(self, data: Array | Texts) -> str:
        return self.QUALIFIER + self.names.search[data]

    def function(self, signature: Signature) -> str:
        return self.QUALIFIER + self.names.called[signature]

    def positions(self, enum: str) -> str:
        return self.names.positions[enum]

    def rank(self, array: Array, operand: Expr) -> str:
        return self.RANK.format(self(operand), array=self.array(array), **self.names.helper)

    def among(self, expr: Among) -> Code:
        return self.negated_if(expr.negated, self.one_of(expr))

    def one_of(self, expr: Among) -> str:
        """A call that tests the set, whether or not `expr` is negated."""
        members = ", ".join(map(self, expr.members))
        return self.AMONG.format(value=self(expr.operand), members=members)

    def negated_if(self, negated: bool, call: str) -> Code:
        return Code(f"!{call}", Binds.PREFIX) if negated else Code(call)

    def whole(self, expr: Expr) -> str:
        """An expression that is part of no other."""
        return self(expr)

    def condition(self, expr: Expr) -> str:
        """What an `if` tests: on one line if there is room, else a line for each part."""
        line = self.whole(expr)
        if not self.LONG_CONDITION or len(line) <= ROOM or not isinstance(expr, All):
            return line
        opening, joiner, closing = self.LONG_CONDITION
        return opening + joiner.join(self(part, Binds.COMPARISON) for part in expr.parts) + closing

    def assigned(self, variable: Variable, value: Expr) -> str:
        return f"{self(variable)} = {self.whole(value)}{self.TERMINATOR}"

    def bound(self, variable: Variable) -> str:
        """What stands before the `=` that gives a variable its first value."""
        return self(variable)

    def let(self, variable: Variable, value: Expr) -> str:
        return f"{self.bound(variable)} = {self.whole(value)}{self.TERMINATOR}"

    def shorthand(self, choose: Choose) -> str:
        """The choice as one expression, or empty if the language has no such form for it."""
        option, *others = choose.options
        if others or not self.TERNARY:
            return ""
        yes, no = self(option.value), self(choose.otherwise)
        return self.TERNARY.format(condition=self(option.condition), yes=yes, no=no)

    def unreachable(self, decide: Decide | Unmatched) -> str:
        return self.UNREACHABLE.format(self.string(decide.unmatched))

    def field(self, port: Port, record: str) -> str:
        return self.FIELD.format(record=record, field=self.names.field[port])

    def access(self, port: Port) -> str:
        """How a function reads a port: as a parameter, from `element`, or from `out`."""
        if not isinstance(port, Parameter):
            out = f"{self.SIGIL}out"
            return self.field(port, out) if self.program.outputs[1:] else out
        if port in self.owner:
            return self.field(port, self.SIGIL + self.names.item[self.owner[port]])
        return self(port.variable)

    def unpacking(self, port: Parameter) -> str:
        """Declares the port's variable, with its value and without its unit."""
        return f"{self.bound(port.variable)} = {self.access(port)}{self.TERMINATOR}"

    def assignment(self, statement: Assign) -> str:
        match statement.value:
            case Arithmetic("+", left, right) if (
                self.ADDS_IN_PLACE and left is statement.destination
            ):
                return f"{self(left)} += {self.whole(right)}{self.TERMINATOR}"
        return self.assigned(statement.destination, statement.value)

    def opening(self, condition: Expr) -> str:
        """An `if`, up to its body."""
        return self.IF.format(self.condition(condition))

    def starts_paragraph(self, statement: Statement, previous: Statement) -> bool:
        return isinstance(statement, Decide | ForEach) or isinstance(previous, Decide | ForEach)

    def type(self, type_: ValueType, unit: str = "") -> str:
        own = unit or (type_.enum and self.names.enum[type_.enum])
        name = self.QUALIFIER + own if own else self.PLAIN_TYPES[type_.kind]
        item = self.OPTIONAL.format(name) if type_.optional else name
        return self.LIST_OF.format(item) if type_.is_list else item

    def maker(self, port: Port) -> str:
        """What makes a plain value into one of the port's type. Empty if it is that already."""
        if port.kind == "digits":
            return self.QUALIFIER + self.names.helper[f"digits_{port.declared.width}"]
        unit = self.names.unit[port]
        return self.QUALIFIER + unit if unit and self.HAS_UNITS else ""

    def item_type(self, port: Port) -> str:
        """The port's type, or that of its items."""
        return self.type(port.type, self.names.unit[port] if self.HAS_UNITS else "")

    def port_type(self, port: Port) -> str:
        return self.LIST_OF.format(self.item_type(port)) if port.is_list else self.item_type(port)

    def result(self, port: Result) -> str:
        """The output's value, in the port's type."""
        if port.is_list:
            return self._items(port) if port.values else self.NO_ITEMS.format(self.item_type(port))
        present, value = opened(port.value)
        if not (maker := self.maker(port)) or present == FALSE:
            return self(port.value)
        made = f"{maker}({self(value)})"
        if present == TRUE:
            return self.WRAP.format(made) if port.type.optional else made
        parts = {"optional": self(port.value), "present": self(present)}
        return self.MAKE_IF_PRESENT.format(maker=self.passed(port), made=made, **parts)

    def passed(self, port: Result) -> str:
        """Its maker, as an argument."""
        return self.maker(port)

    def _items(self, port: Result) -> str:
        present = self.present(port)
        if not self.maker(port):
            return present
        return self.MAKE_EACH.format(items=present, maker=self.passed(port), **self.names.helper)

    def present(self, port: Result) -> str:
        """The list of those of its values that are present, as plain values."""
        if port.column:
            return self(port.column)
        optional = port.values[0].type
        types = {"type": self.type(optional.required), "optional": self.type(optional)}
        opening, closing = (it.format(**types, **self.names.helper) for it in self.PRESENT)
        return self.series(map(self, port.values), opening, closing)

    def series(self, items: Iterable[str], opening: str, closing: str) -> str:
        return listed(items, opening, closing, self.CALL_ROOM, self.INDENT)

    def on_wire(self, port: Port) -> str:
        """Code for what the record function writes for a port."""
        if not (pattern := self.to_wire(port)):
            return self.access(port)
        if not port.is_list:
            return pattern.format(self.access(port), **self.names.helper)
        each = pattern.format(f"{self.SIGIL}element", **self.names.helper)
        return self.EACH_TO_WIRE.format(items=self.access(port), each=each, **self.names.helper)

    def to_wire(self, port: Port) -> str:
        return self.TO_WIRE.get(port.kind, "")

    def are_digits(self, port: Parameter, value: str) -> str:
        """Code that tells whether a value is text that the port admits."""
        ends = ", ".join(map(self.string, port.ends_as_text))
        return f"{self.QUALIFIER}{self.names.helper['are_digits']}({value}, {ends})"

    def digits(self, operand: Expr) -> Code:
        return self._applied(self.DIGITS, operand, **self.names.helper)

    def parameter_type(self, port: Port) -> str:
        return self.port_type(port)

    def annotated(self, name: str, type_: str) -> str:
        return self.DECLARATION.format(name=name, type=type_)

    def declaration(self, variable: Variable) -> str:
        return self.annotated(self(variable), self.type(variable.type))

    @property
    def answer(self) -> str:
        """The type that the plain function returns."""
        first, *others = self.program.outputs
        return f"{self.QUALIFIER}Output" if others else self.port_type(first)

    @property
    def answer_parameter(self) -> str:
        """The type in which the record function takes that."""
        first, *others = self.program.outputs
        return self.answer if others else self.parameter_type(first)

    @property
    def arguments(self) -> list[str]:
        """The names of the plain function's parameters."""
        inputs = [self(port.variable) for port in self.program.inputs]
        return inputs + [self.elements(each.name) for each in self.program.lists]

    @property
    def from_arguments(self) -> list[str]:
        """The names of the parameters of the functions that take messages."""
        others = self.program.reading.others if self.program.reading else ()
        given = [self.SIGIL + name for name in self.names.message.values()]
        given += (self(port.variable) for port in others)
        return given + [self.elements(each.name) for each in self.program.lists]

    def stand_in(self, port: Parameter) -> Const:
        """An admitted value, which a runner passes in place of one that it could not read."""
        if port.type.optional:
            return Const(None, port.type)
        if port.type.enum:
            enum = next(enum for enum in self.program.enums if enum.name == port.type.enum)
            return Const(enum.names[0], port.type)
        if port.kind == "digits":
            return Const(port.ends_as_text[0], port.type)
        values: dict[str, int | bool | str] = {"int": port.low, "bool": False, "string": ""}
        return Const(values[port.type.kind], port.type)

    def fired(self, fired: Fired) -> str:
        return self.entry(fired.table, fired.row, fired.label)

    def looked_up(self, trace: Trace) -> str:
        row = trace.row.value if isinstance(trace.row, Const) else self.ROW.format(self(trace.row))
        return self.entry(trace.table, row, trace.label)

    def entry(self, table: str, row: object, label: str | Variable) -> str:
        """Makes a Fired."""
        form = self.FIRED if label else self.UNLABELLED or self.FIRED
        text = self.string(label) if isinstance(label, str) else self(label)
        return form.format(table=self.string(table), row=row, label=text)

    def call(self, function: str, arguments: Iterable[str]) -> str:
        return listed(arguments, f"{function}(", ")", self.CALL_ROOM, self.INDENT)

    def find(self, finder: Finder) -> str:
        return self.call(self.names.finder[finder], map(self, finder.parameters))
