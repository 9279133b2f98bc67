"""Lists the files of the SQL target, and describes them for `rulec api`."""

from itertools import count

from rulec.lower import Program, without_functions
from rulec.lower.ports import Port
from rulec.targets import Declined, File
from rulec.targets.inventory import Inventory, enums, value
from rulec.targets.rendering import render
from rulec.targets.sql.admission import input_error, without_collation
from rulec.targets.sql.columns import CONTRADICTION, ID, INPUT_ERROR
from rulec.targets.sql.function import Function
from rulec.targets.sql.query import Query
from rulec.targets.sql.spelling import cast, identifier, sql_type
from rulec.targets.text import python_string

MAX_COLUMNS = 1600
"""PostgreSQL's limit, which is below SQLite's."""


class SqlTarget:
    def __init__(self, program: Program) -> None:
        program = without_functions(program)
        self.program, self.query, self.function = program, Query(program), Function(program)

    def files(self) -> list[File] | Declined:
        if (width := self.query.width) > MAX_COLUMNS:
            return Declined(f"it needs {width} columns, and a query may have {MAX_COLUMNS}")
        shared = {
            "query": self.query,
            "function": self.function,
            "sql_type": sql_type,
            "quote": identifier,
            "cast": cast,
            "input_error": input_error(self.program, self.query.spell),
            "without_collation": without_collation,
            "python": python_string,
        }

        def page(template: str, marker: str = "--", **own: str) -> bytes:
            return render(f"sql/{template}.jinja", self.program, marker, **shared, **own)

        alias, body = self.program.alias, page("function_body.sql").decode()
        values = (value for enum in self.program.labelled_enums for value in enum.values)
        quoted = " ".join([body, self.program.name, *(f"{it.name} {it.label}" for it in values)])
        # A dollar quote that users' text cannot end.
        fence = next(quote for n in count() if (quote := f"$rule{n or ''}$") not in quoted)
        return [
            File(f"{alias}.sql", page("file.sql")),
            File(f"{alias}_function.sql", page("function.sql", body=body, fence=fence)),
            File(f"{alias}_runner.py", page("runner.py", "#"), "runner"),
            File(f"{alias}_function_runner.py", page("function_runner.py", "#"), "runner"),
        ]

    def inventory(self) -> Inventory:
        program, columns, function = self.program, self.query.columns, self.function

        def column(port: Port) -> Inventory:
            return value(port, columns.port[port], sql_type(port.type))

        errors = {INPUT_ERROR: "22023"}
        if program.can_contradict:
            errors[CONTRADICTION] = "P0001"
        parameters, results = ", ".join(function.parameters()), ", ".join(function.results())
        return {
            "module": f"{program.alias}.sql",
            "relation": f"{program.alias}_input",
            "id": ID,
            "function_module": f"{program.alias}_function.sql",
            "function": program.alias,
            "signature": f"{identifier(program.alias)}({parameters}) RETURNS TABLE ({results})",
            "named": function.named,
            "constants": [function.constants],
            "params": list(map(column, program.inputs)),
            "outputs": list(map(column, program.outputs)),
            "rows": [{"table": table, "column": name} for table, name in columns.row.items()],
            "enums": enums(program, label_functions=function.label_functions),
            "errors": list(errors),
            "sqlstates": list(errors.values()),
        }
