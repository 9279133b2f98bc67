"""The toolchains that a route can ask for, and what each is made of."""

from typing import NamedTuple


class Home(NamedTuple):
    """How a tool tells where it is really installed, which sees through rustup, rbenv and kin."""

    arguments: tuple[str, ...]
    pattern: str
    """Finds a path in the tool's answer."""
    executable: str = ""
    """The way from that path to the executable."""


class Tool(NamedTuple):
    """A program to look for on the host."""

    program: str
    minimum: tuple[int, ...]
    version_arguments: tuple[str, ...] = ("--version",)
    home: Home | None = None
    installed_as: str | None = None
    """For a tool that cannot tell its home: a pattern of paths that are known not to be shims."""
    companions: tuple[str, ...] = ()
    """Programs that must lie beside it."""
    off_path: str | None = None
    """A glob of the paths where a distribution keeps it outside PATH."""
    downloads_itself: bool = False
    """Whether any command, even `--version`, starts a large download until `kani setup` has run."""


class Parts(NamedTuple):
    """What a toolchain is made of. One with no image is this interpreter, in every mode."""

    image: str | None = None
    tools: tuple[Tool, ...] = ()
    """What stands in for the image on a host."""
    libraries: tuple[str, ...] = ()
    """Libraries of this interpreter that the routes use, wherever the compiler runs."""
    variables: tuple[tuple[str, str], ...] = ()
    wasi: bool = False
    """Whether rustc must be able to build for `WASI_TARGET`."""
    proofs: bool = False
    """Whether it runs what it builds from `proofs/`, which then counts in its identity."""


WASI_TARGET = "wasm32-wasip1"
MODEL_CHECKER = "model-checker"
"""Stands for the one of MODEL_CHECKERS that the user has chosen."""
MODEL_CHECKERS = ("cbmc", "kani")
"""The first is the default."""

_PATH_LINE = r"(?m)^(/.+)$"
_NODE = Tool("node", (18,), home=Home(("-p", "process.execPath"), _PATH_LINE))
_TSC = Tool("tsc", (4, 9), installed_as=r"/typescript/bin/tsc$")
_RUSTC = Tool("rustc", (1, 70), home=Home(("--print", "sysroot"), _PATH_LINE, "bin/rustc"))
_RUBY = Tool("ruby", (3,), home=Home(("-rrbconfig", "-e", "puts RbConfig.ruby"), _PATH_LINE))
_PHP = Tool("php", (8, 2), home=Home(("-n", "-r", "echo PHP_BINARY;"), _PATH_LINE))
_GO = Tool(
    "go",
    (1, 21),
    version_arguments=("version",),
    home=Home(("env", "GOROOT"), _PATH_LINE, "bin/go"),
    companions=("gofmt",),
)
_SWIFTC = Tool(
    "swiftc",
    (5, 9),
    home=Home(("-print-target-info",), r'"runtimeResourcePath": "(.+)/lib/swift"', "bin/swiftc"),
)
_JAVAC = Tool(
    "javac",
    (17,),
    home=Home(("-J-XshowSettings:properties", "--version"), r"java\.home = (.+)", "bin/javac"),
    companions=("java",),
)
_POSTGRES = Tool(
    "postgres",
    (13,),
    installed_as=r"/postgresql[^/]*/[\d.]+/bin/postgres$",
    companions=("initdb", "pg_ctl", "psql"),
    off_path="/usr/lib/postgresql/*/bin/postgres",
)
_LEAN = Tool(
    "lean",
    (4, 33),
    home=Home(("--print-prefix",), _PATH_LINE, "bin/lean"),
    companions=("lake",),
)
_CBMC = Tool("cbmc", (6,))
_WASM2C = Tool("wasm2c", (1, 0, 34))
_KANI = Tool("kani", (0, 56), downloads_itself=True)
_THROUGH_CBMC = Parts("cbmc", (_RUSTC, _CBMC, _WASM2C), wasi=True)

# Go must fetch nothing, a newer Go included, and must not need a C compiler.
_GO_ENVIRONMENT = (("GOPROXY", "off"), ("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0"))

TOOLCHAINS: dict[str, Parts] = {
    "python": Parts(),
    "numpy": Parts(libraries=("numpy",)),
    "sqlite": Parts(libraries=("sqlite",)),
    "wasmtime": Parts(libraries=("wasmtime",)),
    "rust": Parts("rust", (_RUSTC,)),
    "rust-wasi": Parts("rust", (_RUSTC,), libraries=("wasmtime",), wasi=True),
    "node": Parts("node", (_NODE,)),
    "typescript": Parts("node", (_NODE, _TSC)),
    "go": Parts("go", (_GO,), variables=_GO_ENVIRONMENT),
    "java": Parts("java", (_JAVAC,)),
    "ruby": Parts("ruby", (_RUBY,)),
    "php": Parts("php", (_PHP,)),
    "postgres": Parts("postgres", (_POSTGRES,)),
    "swift": Parts("swift", (_SWIFTC,)),
    "lean": Parts("lean", (_LEAN,), proofs=True),
    "cbmc": _THROUGH_CBMC,
    "kani": Parts("kani", (_RUSTC, _KANI)),
    MODEL_CHECKER: _THROUGH_CBMC,
}
"""By the name that a task gives. Toolchains that share an image share its container."""

IMAGES: tuple[str, ...] = tuple(
    dict.fromkeys(parts.image for parts in TOOLCHAINS.values() if parts.image)
)
"""The names that `build_image` takes."""

ON_REQUEST_IMAGES = ("kani",)
"""Built only by name: they need more than a package mirror, and another image does their job."""

_SLOWEST_FIRST = ("swift", "rust", "node", "java", "go", "postgres")  # images


def start_rank(toolchain: str) -> int:
    """Lower for slower toolchains, so that a run does not end waiting for one compiler."""
    image = TOOLCHAINS[toolchain].image
    return [*_SLOWEST_FIRST, image].index(image)
