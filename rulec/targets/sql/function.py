"""Writes the parts of the PL/pgSQL functions, in which each value is a variable."""

from rulec.lower.operations import ValueType
from rulec.lower.ports import Parameter, Port
from rulec.lower.program import Program
from rulec.targets.identifiers import Scope, public_stem
from rulec.targets.sql.computation import Computation
from rulec.targets.sql.spelling import PostgresSpelling, cast, identifier, sql_type

_MOST_PARAMETERS = 100
_EPOCH = "DATE '1970-01-01'"
_TO_NATIVE = {
    "date": _EPOCH + " + CAST({0} AS INTEGER)",
    "time": "make_time(CAST({0} / 60 AS INTEGER), CAST({0} % 60 AS INTEGER), 0)",
}
_JSON_TYPES = {"int": "number", "bool": "boolean"}


class Function(Computation):
    def __init__(self, program: Program) -> None:
        super().__init__(program, PostgresSpelling)
        self.takes_json = len(program.inputs) > _MOST_PARAMETERS
        """PostgreSQL allows no more parameters, so the inputs come in one object."""
        # All rules share one schema, so these start with the rule's name. One is cut at 63 bytes.
        scope, alias = Scope((), max_bytes=63), program.alias
        scope.mint(alias)
        self.label_functions = {
            enum.name: scope.mint(f"{alias}_{public_stem(enum.alias)}_label")
            for enum in program.labelled_enums
        }
        self.constants = scope.mint(f"{alias}_rule")
        has_dates = any(port.kind in ("date", "time") for port in program.ports)
        self.named = scope.mint(f"{alias}_named") if has_dates and not self.takes_json else None
        """The function that takes and gives native dates and times."""

    def name(self, port: Port) -> str:
        return identifier(self.columns.port[port])

    def _declared(self, port: Port, is_native: bool) -> str:
        has_own_type = is_native and port.kind in ("date", "time")
        return f"{self.name(port)} {port.kind.upper() if has_own_type else sql_type(port.type)}"

    def parameters(self, is_native: bool = False) -> list[str]:
        if self.takes_json:
            return ['"the inputs" JSONB']
        return [self._declared(port, is_native) for port in self.program.inputs]

    def results(self, is_native: bool = False) -> list[str]:
        rows = self.columns.row.items()
        outputs = [self._declared(port, is_native) for port in self.program.outputs]
        return outputs + [f"{identifier(it)} {self.columns.row_type(table)}" for table, it in rows]

    def variable_type(self, type_: ValueType) -> str:
        """Without a collation of its own, a variable would take that of the arguments."""
        return sql_type(type_) + ' COLLATE "C"' * (type_.kind in ("string", "enum"))

    def member(self, port: Parameter) -> str:
        return f"($1 -> {self.spell.string(self.columns.port[port])})"

    def from_json(self, port: Parameter) -> str:
        """It is NULL for a value that the input's type cannot hold."""
        member, kind = self.member(port), port.type.kind
        value = cast(f"{member} #>> '{{}}'", port.type)
        if kind == "int":
            number = f"CAST({member} AS NUMERIC)"
            fits = f"{number} BETWEEN {port.low} AND {port.high} AND {number} % 1 = 0"
            value = f"CASE WHEN {fits} THEN {cast(number, port.type)} END"
        return (
            f"CASE jsonb_typeof({member}) WHEN '{_JSON_TYPES.get(kind, 'string')}' THEN {value} END"
        )

    def fault(self, port: Parameter) -> str:
        """A condition that refuses the input. It is empty if its type leaves no doubt."""
        name, spell, faults = self.name(port), self.spell, []
        if not port.type.optional:
            faults.append(f"{name} IS NULL")
        elif self.takes_json:
            faults.append(f"({name} IS NULL AND {self.member(port)} IS DISTINCT FROM 'null')")
        if port.type.kind == "int":
            faults.append(f"{name} NOT BETWEEN {port.low} AND {port.high}")
        elif port.kind == "digits":
            low, high = map(spell.string, port.ends_as_text)
            faults.append(f"LENGTH({name}) <> {port.declared.width}")
            faults += [f"LTRIM({name}, '0123456789') <> ''", f"{name} NOT BETWEEN {low} AND {high}"]
        elif port.type.enum:
            enum = next(it for it in self.program.enums if it.name == port.type.enum)
            faults.append(spell.one_of(name, list(map(spell.string, enum.names)), True).text)
        return " OR ".join(faults)

    def from_native(self, port: Parameter, value: str) -> str:
        """What has no number becomes one that is out of range, so the function refuses it."""
        if port.kind == "date":
            is_wrong, number = f"NOT isfinite({value})", f"{value} - {_EPOCH}"
        elif port.kind == "time":
            is_wrong, number = (
                f"EXTRACT(SECOND FROM {value}) <> 0",
                f"EXTRACT(EPOCH FROM {value}) / 60",
            )
        else:
            return value
        return cast(f"CASE WHEN {is_wrong} THEN {port.low - 1} ELSE {number} END", port.type)

    def native_results(self) -> list[str]:
        kinds = [(self.columns.port[port], port.kind) for port in self.program.outputs]
        kinds += ((name, "") for name in self.columns.row.values())
        return [
            _TO_NATIVE.get(kind, "{0}").format(f'"the answer".{identifier(it)}')
            for it, kind in kinds
        ]
