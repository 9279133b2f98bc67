"""The words that each target language keeps for itself, by target id.

SQL quotes every identifier and WebAssembly marks each with `$`, so they have none. NumPy's are
Python's.
"""


def _words(**languages: str) -> dict[str, frozenset[str]]:
    return {language: frozenset(words.split()) for language, words in languages.items()}


_JAVASCRIPT_KEYWORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof var
    void while with yield
"""
_JAVASCRIPT_BUILTINS = """
    Array BigInt Boolean Date Error Function Infinity JSON Map Math NaN Number Object Promise Proxy
    RangeError Reflect RegExp Set String Symbol TypeError console globalThis isFinite isNaN
    parseFloat parseInt process undefined
"""

KEYWORDS = _words(
    python="""
        False None True and as assert async await break class continue def del elif else except
        finally for from global if import in is lambda nonlocal not or pass raise return try while
        with yield
    """,
    typescript=_JAVASCRIPT_KEYWORDS,
    javascript=_JAVASCRIPT_KEYWORDS,
    rust="""
        Self _ abstract as async await become box break const continue crate do dyn else enum extern
        false final fn for gen if impl in let loop macro match mod move mut override priv pub ref
        return self static struct super trait true try type typeof unsafe unsized use virtual where
        while yield
    """,
    ruby="""
        BEGIN END __ENCODING__ __FILE__ __LINE__ alias and begin break case class def do else elsif
        end ensure false for if in module next nil not or redo rescue retry return self super then
        true undef unless until when while yield
    """,
    # PHP ignores letter case in these. Of them, only `this` is barred to a variable.
    php="""
        abstract and array as break callable case catch class clone const continue declare default
        die do echo else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval
        exit extends final finally fn for foreach function global goto if implements include
        include_once instanceof insteadof interface isset list match namespace new or print private
        protected public readonly require require_once return static switch this throw trait try
        unset use var while xor yield
    """,
    go="""
        _ break case chan const continue default defer else fallthrough for func go goto if import
        interface map package range return select struct switch type var
    """,
    swift="""
        Any Self _ as associatedtype await break case catch class continue default defer deinit do
        else enum extension fallthrough false fileprivate for func guard if import in init inout
        internal is let nil operator precedencegroup private protocol public repeat rethrows return
        self static struct subscript super switch throw throws true try typealias var where while
    """,
    java="""
        _ abstract assert boolean break byte case catch char class const continue default do double
        else enum extends false final finally float for goto if implements import instanceof int
        interface long native new null package private protected public return short static
        strictfp super switch synchronized this throw throws transient true try void volatile while
    """,
)

# Functions and types that are in scope without an import, and that a top-level name would hide.
BUILTINS = _words(
    python="""
        Exception KeyError TypeError ValueError Warning abs all any ascii bin bool bytes callable
        chr compile complex dict dir divmod enumerate eval exec filter float format frozenset
        getattr hasattr hash help hex id input int isinstance iter len list map max min next object
        oct open ord pow print property range repr reversed round set slice sorted str sum super
        tuple type vars zip
    """,
    typescript=f"{_JAVASCRIPT_BUILTINS} Omit Partial Pick Readonly Record Required",
    javascript=_JAVASCRIPT_BUILTINS,
    rust="""
        Box Clone Copy Default Drop Eq Err From Into Iterator None Ok Option Ord Result Self Send
        Sized Some String Sync Vec bool char drop i64 str usize
    """,
    ruby="""
        Array Class Comparable Complex Data Dir Encoding Enumerable Exception File Float Hash
        Integer Kernel Math Method Module Numeric Object Proc Process Random Range Rational Set
        Signal String Struct Symbol Thread Time
    """,
    php="""
        Array Bool Callable Closure Error Exception False Float Generator Int Iterable List Mixed
        Never Null Object Parent Self Static String True Void
    """,
    go="""
        any append bool byte cap clear close copy delete error false int int64 iota len make max
        min new nil panic print recover rune string true
    """,
    swift="""
        Any Array Bool Character Dictionary Double Error Int Int64 Optional Protocol Range Result
        Self Set String Type Void
    """,
    java="""
        Boolean Byte Character Class Double Enum Error Exception Float Integer Long Math Module
        Number Object Override Package Process Record Runtime Short String System Thread Void
    """,
)

# Standard modules that a generated file or package of the same name would stand in for.
MODULES = _words(
    python="""
        abc argparse array ast asyncio base64 bisect builtins calendar cmd code codecs collections
        contextlib copy csv dataclasses datetime decimal dis email enum errno fractions functools
        gc glob hashlib heapq html http inspect io itertools json keyword locale logging math
        numbers numpy operator os pathlib pickle platform profile queue random re resource sched
        secrets select signal site socket sqlite3 stat statistics string struct subprocess sys
        tempfile test threading time token tokenize trace traceback types typing unittest urllib
        uuid warnings weakref xml
    """,
    rust="alloc core proc_macro std test",
    ruby="date json set time",
    go="bufio bytes errors fmt io json main math os sort strconv strings time",
    swift="Foundation Swift",
)
