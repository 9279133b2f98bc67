"""The names that Swift and the templates have taken."""

from rulec.descriptors import KEYWORDS
from rulec.targets.identifiers import camel, pascal, public_stem
from rulec.targets.naming import Conventions

_KEYWORDS_IN_EXPRESSIONS = "async borrowing consume consuming copy discard each unsafe yield"
_CALLED_IN_BODIES = "max min preconditionFailure"

_TYPES_IN_USE = """
    AllCases Any AnyObject Bool CaseIterable CustomStringConvertible Equatable Error Hashable Int
    Int64 Optional Protocol RawValue Self Sendable Set String Swift Type
    Element Fired Output RuleError
"""

# A rule's functions and its namespace are seen by the whole module, where they would hide these.
_GLOBAL_FUNCTIONS = """
    abs assert dump fatalError fflush getchar isspace precondition print readLine stride swap type
    zip
"""
_GLOBAL_TYPES = """
    Array Character Codable Collection Comparable Darwin Data Date Decimal Dictionary Double EOF
    Float Foundation Glibc Int32 JSON Never Parser Range Reader Result Sequence Substring Task
    UInt8 UInt16 Unicode UTF8 UTF16 Void
"""
_IN_TYPES = """
    ArraySlice CalendarDate Denomination Exact Item Percent RateScale Scale TextIndex TimeOfDay
    UInt64 UnsafeBufferPointer Value
"""
_ADDED = "CalendarDate Percent TimeOfDay Types decide record"


def namespace(alias: str) -> str:
    name = pascal(public_stem(alias))
    return f"{name}_" if name in f"{_TYPES_IN_USE} {_GLOBAL_TYPES}".split() else name


def file_name(alias: str) -> str:
    """swiftc takes main.swift for a script."""
    return "main_.swift" if alias == "main" else f"{alias}.swift"


def _member(stem: str) -> str:
    """`EU` is `.eu`, not `.eU`."""
    return camel(stem.lower() if stem.isupper() else stem)


CONVENTIONS = Conventions(
    reserved=KEYWORDS["swift"],
    reserved_at_top=frozenset(f"{_TYPES_IN_USE} {_GLOBAL_FUNCTIONS} {_CALLED_IN_BODIES}".split()),
    reserved_variables=frozenset(
        f"{_KEYWORDS_IN_EXPRESSIONS} {_CALLED_IN_BODIES} element hit out tag trace".split()
    ),
    reserved_fields=frozenset({"hashValue"}),
    reserved_members=frozenset({"allCases", "hashValue", "none", "rawValue", "some"}),
    reserved_in_types=frozenset(f"{_GLOBAL_TYPES} {_IN_TYPES}".split()),
    added=("ruleName", "ruleVersion", "ruleDigest", *_ADDED.split()),
    scales=camel,
    functions=camel,
    finders=camel,
    constants=camel,
    variables=camel,
    fields=camel,
    members=_member,
    japanese=True,
    fields_hide_types=False,
)
