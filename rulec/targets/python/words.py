"""The names that Python and the templates have taken."""

import sys

from rulec.descriptors import KEYWORDS
from rulec.targets.naming import Conventions

_IN_BODIES = """
    bool int len list max min str element fired hit out tag trace
    AssertionError Element Fired Output RuleContradictionError RuleInputError
"""
_AT_TOP = """
    all dict float frozenset isinstance object super tuple type ValueError datetime json re
    Any Enum Mapping NamedTuple NewType NoReturn Sequence TYPE_CHECKING FINAL INITIAL is_final
"""

_IN_TYPES = "Decimal Fraction Generic Percent RuleError Scale TypeVar END_OF_DAY"
_ADDED = "RULE_NAME RULE_VERSION RULE_DIGEST RuleError Percent END_OF_DAY date time"

CONVENTIONS = Conventions(
    reserved=KEYWORDS["python"].union(_IN_BODIES.split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    reserved_fields=frozenset({"count", "index"}),  # the methods of a tuple
    reserved_in_types=frozenset(_IN_TYPES.split()),
    added=tuple(_ADDED.split()),
    finders="_{}".format,
    constants=lambda stem: f"_{stem.upper()}",
    japanese=True,
)


def module_name(alias: str) -> str:
    """A keyword could not be imported, and a standard module's name would hide that module."""
    taken = alias in KEYWORDS["python"] | sys.stdlib_module_names or alias.startswith("__")
    return f"{alias}_" if taken else alias
