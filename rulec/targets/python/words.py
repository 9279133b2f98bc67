"""The names that Python and the templates have taken."""

import sys

from rulec.descriptors import KEYWORDS
from rulec.targets.naming import Conventions

CONVENTIONS = Conventions(
    reserved=frozenset(
        {
            *KEYWORDS["python"],
            *("bool", "int", "len", "list", "max", "min", "str"),
            *("element", "fired", "hit", "out", "tag", "trace"),
            *("AssertionError", "Element", "Fired", "Output"),
            *("RuleContradictionError", "RuleInputError"),
        }
    ),
    reserved_at_top=frozenset(
        {
            *("all", "dict", "frozenset", "isinstance", "object", "super", "tuple", "type"),
            *("datetime", "json", "re", "Enum", "NamedTuple", "NewType", "Sequence", "NoReturn"),
            *("FINAL", "INITIAL", "ValueError", "is_final"),
            *("Any", "Mapping", "float"),
        }
    ),
    reserved_fields=frozenset({"count", "index"}),  # the methods of a tuple
    finders="_{}".format,
    japanese=True,
)


def module_name(alias: str) -> str:
    """A keyword could not be imported, and a standard module's name would hide that module."""
    taken = alias in KEYWORDS["python"] | sys.stdlib_module_names or alias.startswith("__")
    return f"{alias}_" if taken else alias
