"""The files of the SQL target."""

from collections import defaultdict

from rulec.lower import Program
from rulec.lower.statements import Fired
from rulec.targets import Declined, File
from rulec.targets.python.spelling import python_string
from rulec.targets.rendering import render
from rulec.targets.sql.query import Query
from rulec.targets.sql.spelling import cast, identifier

MAX_COLUMNS = 1600
"""PostgreSQL's limit, which is below SQLite's."""


def files(program: Program) -> list[File] | Declined:
    if program.elements:
        return Declined("a row of a relation cannot hold a list")
    query = Query(program)
    if query.width > MAX_COLUMNS:
        return Declined(f"it needs {query.width} columns, and a query may have {MAX_COLUMNS}")

    def page(template: str, marker: str) -> bytes:
        return render(
            f"sql/{template}",
            program,
            marker,
            query=query,
            labelled=_labelled_rows(program),
            quote=identifier,
            cast=cast,
            python=python_string,
        )

    return [
        File(f"{program.alias}.sql", page("file.sql.jinja", "--")),
        File(f"{program.alias}_runner.py", page("runner.py.jinja", "#"), "runner"),
    ]


def _labelled_rows(program: Program) -> dict[str, list[Fired]]:
    by_table = defaultdict(list)
    for decide in program.decisions:
        for case in decide.cases:
            if case.fired.label:
                by_table[case.fired.table].append(case.fired)
    return by_table
