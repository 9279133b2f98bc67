"""The kinds of rule that a target cannot express, known without loading the target."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulec.lower import Program

_MOST_POSTGRES_ARGUMENTS = 100
_MOST_JAVA_PARAMETERS = 125  # a method has 255 slots, a long takes two, and a record line needs 5
_MOST_JAVA_ENUM_VALUES = 2_500  # one method of at most 64 KB makes them all


def declines(program: "Program") -> dict[str, str]:
    """The reason, by target."""
    reasons = {}
    if max(map(len, (program.inputs, program.fields, program.outputs))) > _MOST_JAVA_PARAMETERS:
        reasons["java"] = f"it has over {_MOST_JAVA_PARAMETERS} inputs, element fields or outputs"
    if any(len(enum.values) > _MOST_JAVA_ENUM_VALUES for enum in program.enums):
        reasons["java"] = f"an enum has over {_MOST_JAVA_ENUM_VALUES:,} values"
    if program.elements:
        reasons["numpy"] = "a column cannot hold a list"
        reasons["sql"] = "a row of a relation cannot hold a list"
        return reasons
    types = [port.type for port in program.ports] + [local.type for local in program.locals]
    if any(type_.kind == "string" for type_ in types):
        reasons["numpy"] = "it has a string column"
    if len(program.inputs) > _MOST_POSTGRES_ARGUMENTS:
        reasons["sql"] = f"a PostgreSQL function takes at most {_MOST_POSTGRES_ARGUMENTS} inputs"
    return reasons
