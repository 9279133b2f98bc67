"""The kinds of rule that a target cannot express, known without loading the target."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulec.lower import Program

_MOST_POSTGRES_ARGUMENTS = 100


def declines(program: "Program") -> dict[str, str]:
    """The reason, by target."""
    reasons = {}
    if program.elements:
        reasons["numpy"] = "a column cannot hold a list"
        reasons["sql"] = "a row of a relation cannot hold a list"
        return reasons
    if any(value.type.kind == "string" for value in (*program.ports, *program.locals)):
        reasons["numpy"] = "it has a string column"
    if len(program.inputs) > _MOST_POSTGRES_ARGUMENTS:
        reasons["sql"] = f"a PostgreSQL function takes at most {_MOST_POSTGRES_ARGUMENTS} inputs"
    return reasons
