"""Lists the files of the SQL target, and describes them for `rulec api`."""

from collections import defaultdict

from rulec.lower import Program
from rulec.lower.ports import Port
from rulec.lower.statements import Fired
from rulec.targets import Declined, File
from rulec.targets.inventory import Inventory, enums, value
from rulec.targets.python.spelling import python_string
from rulec.targets.rendering import render
from rulec.targets.sql.admission import input_error, without_collation
from rulec.targets.sql.columns import CONTRADICTION, ID, INPUT_ERROR, Columns
from rulec.targets.sql.function import Function, fence_for
from rulec.targets.sql.query import Query
from rulec.targets.sql.spelling import cast, identifier, sql_type

MAX_COLUMNS = 1600
"""PostgreSQL's limit, which is below SQLite's."""


def files(program: Program) -> list[File] | Declined:
    query = Query(program)
    if query.width > MAX_COLUMNS:
        return Declined(f"it needs {query.width} columns, and a query may have {MAX_COLUMNS}")
    shared = {
        "query": query,
        "function": Function(program, query.columns),
        "labelled": _labelled_rows(program),
        "quote": identifier,
        "cast": cast,
        "input_error": input_error(program, query.spell),
        "without_collation": without_collation,
        "python": python_string,
    }

    def page(template: str, marker: str, **own: str) -> bytes:
        return render(f"sql/{template}.jinja", program, marker, **shared, **own)

    alias, body = program.alias, page("function_body.sql", "--").decode()
    return [
        File(f"{alias}.sql", page("file.sql", "--")),
        File(f"{alias}_function.sql", page("function.sql", "--", body=body, fence=fence_for(body))),
        File(f"{alias}_runner.py", page("runner.py", "#"), "runner"),
        File(f"{alias}_function_runner.py", page("function_runner.py", "#"), "runner"),
    ]


def _labelled_rows(program: Program) -> dict[str, list[Fired]]:
    by_table = defaultdict(list)
    for decide in program.decisions:
        for case in decide.cases:
            if case.fired.label:
                by_table[case.fired.table].append(case.fired)
    return by_table


def inventory(program: Program) -> Inventory:
    columns = Columns(program)

    def column(port: Port) -> Inventory:
        return value(port, columns.port[port], sql_type(port.type))

    errors = {INPUT_ERROR: "22023"} | ({CONTRADICTION: "P0001"} if program.can_contradict else {})
    return {
        "module": f"{program.alias}.sql",
        "relation": f"{program.alias}_input",
        "id": ID,
        "function_module": f"{program.alias}_function.sql",
        "function": program.alias,
        "signature": Function(program, columns).signature,
        "params": list(map(column, program.inputs)),
        "outputs": list(map(column, program.outputs)),
        "rows": [{"table": table, "column": name} for table, name in columns.row.items()],
        "enums": enums(program),
        "errors": list(errors),
        "sqlstates": list(errors.values()),
    }
