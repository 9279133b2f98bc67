"""Writes the parameters and the result of the PostgreSQL function."""

from itertools import count

from rulec.lower import Program
from rulec.targets.sql.columns import Columns
from rulec.targets.sql.spelling import identifier, sql_type


class Function:
    def __init__(self, program: Program, columns: Columns) -> None:
        self.parameter_types = {columns.port[p]: sql_type(p.type) for p in program.inputs}
        self.result_types = {columns.port[p]: sql_type(p.type) for p in program.outputs}
        self.result_types |= dict.fromkeys(columns.row.values(), "INTEGER")
        self.parameters = _declarations(self.parameter_types)
        self.results = _declarations(self.result_types)
        arguments, results = ", ".join(self.parameters), ", ".join(self.results)
        self.signature = f"{identifier(program.alias)}({arguments}) RETURNS TABLE ({results})"


def _declarations(types: dict[str, str]) -> list[str]:
    return [f"{identifier(name)} {type_}" for name, type_ in types.items()]


def fence_for(body: str) -> str:
    """A dollar quote that the body, which holds users' text, cannot end."""
    return next(fence for n in count() if (fence := f"$rule{n or ''}$") not in body)
