"""The names that Go, its build tool and the templates have taken."""

from rulec.descriptors import KEYWORDS
from rulec.targets.builders import BuilderNames
from rulec.targets.identifiers import camel, pascal, public_stem
from rulec.targets.naming import Conventions

_PREDECLARED = "append bool error false int64 len max min nil panic string true"
_IN_BODIES = "strings utf8 rulectypes element fired in out trace"
_AT_TOP = "Element Fired Input Output RuleContradictionError RuleInputError Final Initial IsFinal"
_IN_TYPES = """
    AreDigits Converted CountAtMost Date DateOf DayNumber Denomination DigitsNumber Draft EndOfDay
    IfPresent InUnit Mapped Minutes NewDraft NewScale OneOf Optional Padded ParsePercent
    Percent PercentFromRat Present Ptr RecordLine RuleError Scale TimeOfDay
"""

# `go vet` wants a method with one of these names to have the standard library's signature.
_STANDARD_METHODS = """
    GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadRune Seek UnmarshalJSON UnmarshalXML
    UnreadByte UnreadRune WriteByte
"""

TYPES_PACKAGE = "rulectypes"

# A module may not have the path of a standard package, of a pattern that `go build` knows, or of a
# Windows device. `main`, `init` and `documentation` cannot be imported.
_TAKEN_PACKAGES = """
    archive arena bufio builtin bytes cmp compress container context crypto database debug embed
    encoding errors expvar flag fmt hash html image index internal io iter log maps math mime net
    os path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall
    testing text time unicode unique unsafe uuid weak
    all cmd std testdata tool toolchain vendor work main init documentation aux con nul prn
    com1 com2 com3 com4 com5 com6 com7 com8 com9 lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9
"""

# A file whose name ends in one of these is built only for tests, or for one system or processor.
_BUILD_SUFFIXES = """
    test aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9
    solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle
    mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64
    wasm
"""


def exported(stem: str) -> str:
    """Kana and kanji have no capitals, so a name that starts with one needs a prefix."""
    name = pascal(stem)
    return name if name[0].isascii() else f"X{name}"


CONVENTIONS = Conventions(
    reserved=KEYWORDS["go"].union(_PREDECLARED.split(), _IN_BODIES.split()),
    reserved_at_top=frozenset(_AT_TOP.split()),
    reserved_in_types=frozenset(_IN_TYPES.split()),
    added=("RuleName", "RuleVersion", "RuleDigest", "decide"),
    scales=exported,
    types=exported,
    functions=exported,
    finders=camel,
    constants=camel,
    variables=camel,
    fields=exported,
    members=exported,
    members_at_top=True,
    enum_functions=("Parse{}",),
    japanese=True,
    fields_hide_types=False,
)


class GoNames(BuilderNames):
    TAKEN_METHODS = _STANDARD_METHODS.split()


def package_name(alias: str) -> str:
    name = public_stem(alias).lower().replace("_", "")
    return f"{name}_" if name in KEYWORDS["go"] or name in _TAKEN_PACKAGES.split() else name


def runner_name(alias: str) -> str:
    return f"{package_name(alias).rstrip('_')}runner"


def file_name(alias: str) -> str:
    """Go also passes over a file that starts with an underscore."""
    stem = public_stem(alias)
    _, underscore, suffix = stem.rpartition("_")
    return f"{stem}_.go" if underscore and suffix in _BUILD_SUFFIXES.split() else f"{stem}.go"
