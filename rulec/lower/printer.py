"""A lowered program as text, for tests and for people who write a target."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rulec.lower.notation import Notation
from rulec.lower.operations import Variable
from rulec.lower.ports import Parameter
from rulec.lower.program import Program
from rulec.lower.projections import SENT
from rulec.lower.readers import Enter, Gather, Instruction, Plain, Reject, Translate
from rulec.lower.statements import (
    Append,
    Assign,
    Branch,
    Break,
    Case,
    Chain,
    Choose,
    Decide,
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


def show(program: Program) -> str:
    return "".join(f"{line}\n" for line in _Printer(program).lines())


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


class _Printer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = {variable: variable.alias for variable in SENT}
        given = (port.variable for port in (*program.inputs, *program.fields))
        for scope in [(*given, *program.locals), *(it.variables for it in program.functions)]:
            seen: Counter[str] = Counter()
            for variable in scope:
                self.names[variable] = variable.alias + "'" * seen[variable.alias]
                seen[variable.alias] += 1
        self.spell = Notation(self.names.__getitem__)

    def lines(self) -> Iterator[str]:
        program = self.program
        yield from (f"input {self._parameter(port)}" for port in program.inputs)
        for reader in program.reading.readers.values() if program.reading else ():
            yield f"read {reader.port.alias} from {reader.shape.alias}"
            yield from _indented(self._instructions(reader.instructions))
        yield from self._block(program.constraints)
        yield from (f"field {self._parameter(port)}" for port in program.fields)
        yield from self._block(program.body)
        for port in program.outputs:
            values = ", ".join(map(self.spell, port.values))
            type_ = self.spell.type(port.type) + "[]" * port.is_list
            yield f"output {port.alias}: {type_} = {values}"
        yield from (f"array {array.alias} = {list(array.items)}" for array in program.data)
        for function in program.functions:
            signature, result = function.signature, self.spell(function.result)
            yield f"function {signature.alias}({self._declared(*signature.parameters)})"
            yield from _indented([*self._block(function.body), f"return {result}"])

    def _instructions(self, instructions: Iterable[Instruction]) -> Iterator[str]:
        spell = self.spell
        for instruction in instructions:
            match instruction:
                case Enter(keys, default):
                    other = f"an empty {default}" if isinstance(default, str) else spell(default)
                    yield f"enter {' or '.join(map(spell.string, keys))} else {other}"
                case Plain(kind):
                    yield kind
                case Translate(meanings, only_if):
                    pairs = ", ".join(f"{spell(word)}: {spell(meant)}" for word, meant in meanings)
                    yield f"translate {pairs}" + (f" if {spell(only_if)}" if only_if else "")
                case Reject(condition):
                    yield f"reject if {spell(condition)}"
                case Gather(form, where):
                    yield form
                    if where:
                        yield from _indented(self._instructions(where.instructions))
                        yield from _indented([spell(where.passes)])

    def _parameter(self, port: Parameter) -> str:
        limits = f" from {port.low} to {port.high}" * port.declared.is_ordered
        return self._declared(port.variable) + limits

    def _declared(self, *variables: Variable) -> str:
        return ", ".join(f"{self.names[each]}: {self.spell.type(each.type)}" for each in variables)

    def _block(self, block: Iterable[Statement]) -> Iterator[str]:
        for statement in block:
            yield from self._statement(statement)

    def _statement(self, statement: Statement) -> Iterator[str]:
        spell = self.spell
        match statement:
            case Let(destination, value):
                yield f"let {self._declared(destination)} = {spell(value)}"
            case Choose(destination, options, otherwise):
                arms = "".join(f"{spell(o.value)} if {spell(o.condition)} else " for o in options)
                yield f"let {self._declared(destination)} = {arms}{spell(otherwise)}"
            case Decide(lookup=lookup) if lookup:
                yield f"look up {self._declared(*statement.destinations)}".rstrip()
                yield from _indented(self._block(lookup.statements))
            case Trace(table, row):
                yield f"trace {table} {spell(row)}"
            case Unmatched():
                yield "unmatched"
            case Decide():
                yield f"decide {self._declared(*statement.destinations)}".rstrip()
                inline = self._tree(statement.tree or statement.cases)
                yield from _indented(self._finders(statement) if statement.finders else inline)
            case Refuse(condition, error, what):
                yield f"refuse {error} {spell.string(what)} if {spell(condition)}"
            case Assign(destination, value):
                yield f"{spell(destination)} = {spell(value)}"
            case Append(destination, value):
                yield f"append {spell(value)} to {spell(destination)}"
            case If(condition, body):
                yield f"if {spell(condition)}"
                yield from _indented(self._block(body))
            case ForEach(fields, body, over):
                yield f"for each ({', '.join(map(spell, fields))}) of {over.name}"
                yield from _indented(self._block(body))
            case Break():
                yield "break"

    def _tree(self, tree: Tree) -> Iterator[str]:
        if isinstance(tree, Branch):
            yield from [f"if {self.spell(tree.test)}", *_indented(self._tree(tree.yes))]
            yield from ["else", *_indented(self._tree(tree.no))]
        else:
            yield from self._cases(tree)

    def _cases(self, cases: Iterable[Case]) -> Iterator[str]:
        for case in cases:
            row = f"{case.fired.table} {case.fired.row}" if case.is_traced else "untraced"
            values = ", ".join(map(self.spell, case.values))
            yield f"{row}: {self.spell(case.condition)} -> ({values})"
            yield from _indented(self._block(case.working))

    def _finders(self, decide: Decide) -> Iterator[str]:
        name = {finder: f"finder{index}" for index, finder in enumerate(decide.finders)}
        for finder in decide.finders:
            head = f"{name[finder]}({', '.join(map(self.spell, finder.parameters))})"
            match finder:
                case Rows(_, cases):
                    yield head
                    yield from _indented(self._cases(cases))
                case Fork(_, test, yes, no):
                    yield f"{head} = {name[yes]} if {self.spell(test)} else {name[no]}"
                case Chain(_, parts):
                    yield f"{head} = {' or '.join(name[part] for part in parts)}"
