"""The names that Java and the templates have taken."""

from rulec.descriptors import KEYWORDS
from rulec.targets.builders import BuilderNames
from rulec.targets.identifiers import camel, pascal, public_stem
from rulec.targets.naming import Conventions

_KEYWORDS = KEYWORDS["java"] | {"yield"}
_OBJECT_METHODS = "clone equals finalize getClass hashCode notify notifyAll toString wait"
_FIXED_MEMBERS = "FINAL INITIAL isFinal hasLoneSurrogate hasNull oneOf"

_TYPES_IN_USE = """
    ArrayList AssertionError Boolean Character IllegalArgumentException List LocalDate Long Math
    Object Override RuntimeException String StringBuilder
    Element Fired Json Output RuleContradictionError RuleInputError RulecTypes Traced
"""

# What RulecTypes declares or uses besides.
_IN_TYPES = """
    Arrays BiFunction BigDecimal Builder Cloneable Collections Comparable Components Function
    HashSet Integer LocalTime Map Matcher Numbering Pattern Percent RuleError Scale Set
    StringJoiner ArithmeticException LinkedHashMap RoundingMode SafeVarargs SuppressWarnings
"""

# The outer class would hide one of java.lang from all of its package, or meet a runner's import.
_TAKEN_CLASSES = """
    Appendable AutoCloseable Byte CharSequence Class Cloneable Comparable Deprecated Double Enum
    Error Exception Float Integer Iterable Module Number NumberFormatException Package Process
    Readable Record Runnable Runtime Short StringBuffer System Thread Throwable Void
    BufferedInputStream ByteArrayOutputStream ByteBuffer CharacterCodingException DateTimeException
    HashMap HashSet HexFormat IOException InputStream Map Parser Pattern Reader Set
    StandardCharsets UNREADABLE
"""


def _type_name(stem: str) -> str:
    """In ASCII, because it names a class file, which javac cannot write in every locale."""
    return pascal(public_stem(stem))


def class_name(alias: str) -> str:
    name = _type_name(alias)
    return f"{name}_" if name in f"{_TYPES_IN_USE} {_TAKEN_CLASSES}".split() else name


def is_package_name(name: str) -> bool:
    return all(part.isidentifier() and part not in _KEYWORDS for part in name.split("."))


def runner_name(alias: str) -> str:
    return f"{_type_name(alias)}Runner"


CONVENTIONS = Conventions(
    reserved=_KEYWORDS,
    reserved_at_top=frozenset(f"{_OBJECT_METHODS} {_TYPES_IN_USE} {_FIXED_MEMBERS}".split()),
    reserved_variables=frozenset({"element", "hit", "out", "tag", "trace"}),
    reserved_fields=frozenset(_OBJECT_METHODS.split()),
    reserved_in_types=frozenset(_IN_TYPES.split()),
    added=("RULE_NAME", "RULE_VERSION", "RULE_DIGEST", "evaluate", "fire"),
    types=_type_name,
    functions=camel,
    finders=camel,
    variables=camel,
    fields=camel,
    japanese=True,
    unit_types=False,
)


class JavaNames(BuilderNames):
    TAKEN_METHODS = ("answerFor", "record")
