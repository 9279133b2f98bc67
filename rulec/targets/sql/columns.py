"""Chooses the names for SQL, where every name is a quoted column of one relation."""

from rulec.lower.operations import Variable
from rulec.lower.ports import Port
from rulec.lower.program import Program
from rulec.targets.identifiers import Scope

ID, INPUT_ERROR, CONTRADICTION = "_id", "_input_error", "_contradiction"

_RESERVED = (
    *(ID, INPUT_ERROR, CONTRADICTION, "_answer"),  # the last is the function's own variable
    *("true", "false"),  # on SQLite such a column takes the place of TRUE or FALSE
    *("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"),  # no PostgreSQL table can have these
)
_ROWID_NAMES = ("rowid", "oid", "_rowid_")


class Columns:
    """SQLite ignores the case of even a quoted name, and PostgreSQL cuts one at 63 bytes."""

    def __init__(self, program: Program) -> None:
        self.scope = Scope(_RESERVED, ignores_case=True, max_bytes=63)
        ports = (*program.inputs, *program.outputs)
        tables = [member for decide in program.decisions for member in decide.members]
        names = self.scope.mint_all([p.alias for p in ports] + [f"{t.alias}_row" for t in tables])
        self.port: dict[Port, str] = dict(zip(ports, names, strict=False))
        self.row = dict(zip((table.name for table in tables), names[len(ports) :], strict=True))
        """By the table's name: the column with the number of its winning row."""
        self.variable: dict[Variable, str] = {p.variable: self.port[p] for p in program.inputs}
        inputs = (self.port[port] for port in program.inputs)
        self.like_rowid = [name for name in inputs if name.lower() in _ROWID_NAMES]
        """The input columns in whose absence SQLite would read a row's own number."""
        reported = {port.alias for port in program.outputs}
        for local in program.locals:
            stem = f"{local.alias}_value" if local.alias in reported else local.alias
            self.variable[local] = self.scope.mint(stem)
