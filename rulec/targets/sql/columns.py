"""Names the columns of the query, which are also the variables of the function."""

from rulec.lower.operations import Variable
from rulec.lower.ports import Port
from rulec.lower.program import Program
from rulec.lower.statements import shared_working
from rulec.targets.identifiers import Scope

ID, INPUT_ERROR, CONTRADICTION = "_id", "_input_error", "_contradiction"

_RESERVED = (
    *(ID, INPUT_ERROR, CONTRADICTION),
    *("true", "false"),  # on SQLite such a column takes the place of TRUE or FALSE
    *("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"),  # no PostgreSQL table can have these
)
_ROWID_NAMES = ("rowid", "oid", "_rowid_")


class Columns:
    """Every name is a quoted column of one relation.

    SQLite ignores the case of even a quoted name, and PostgreSQL cuts one at 63 bytes.
    """

    def __init__(self, program: Program) -> None:
        self.scope = Scope(_RESERVED, ignores_case=True, max_bytes=63)
        ports = (*program.inputs, *program.outputs)
        traced = (it for it in program.decisions if it.traces)
        self.tables = tables = {it.name: it for decide in traced for it in decide.members}
        """By name, in the order of the trace."""
        stems = [f"{it.alias}_row{'s' * it.fires_several}" for it in tables.values()]
        names = self.scope.mint_all([port.alias for port in ports] + stems)
        self.port: dict[Port, str] = dict(zip(ports, names, strict=False))
        self.row = dict(zip(tables, names[len(ports) :], strict=True))
        """By the table's name: the column with its winning row, or its fired rows as in `1,3`."""
        self.variable: dict[Variable, str] = {p.variable: self.port[p] for p in program.inputs}
        inputs = (self.port[port] for port in program.inputs)
        self.like_rowid = [name for name in inputs if name.lower() in _ROWID_NAMES]
        """The input columns in whose absence SQLite would read a row's own number."""
        reported = {port.alias for port in program.outputs}
        written = (decide for decide in program.decisions if not decide.lookup)
        groups = (group for decide in written for group in shared_working(decide))
        leads = {
            each.destination: next(iter(group.values())).destination
            for group in groups
            for each in group.values()
        }
        for local in program.locals:
            stem = f"{local.alias}_value" if local.alias in reported else local.alias
            self.variable[local] = self.variable.get(leads.get(local, local)) or self.scope.mint(
                stem
            )

    def row_type(self, table: str) -> str:
        return "TEXT" if self.tables[table].fires_several else "INTEGER"
