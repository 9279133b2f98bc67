"""Lists the toolchains that a task can ask for: the targets', and those of the checkers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulec.descriptors import DESCRIPTORS


class Tool(NamedTuple):
    """A program to look for on the host. A descriptor's `[tools.PROGRAM]` has these keys."""

    program: str
    minimum: str
    version_arguments: str = "--version"
    home_arguments: str = ""
    """Make it tell where it is really installed, which sees through rustup, rbenv and kin."""
    home_pattern: str = r"(?m)^(/.+)$"
    """Finds a path in that answer."""
    in_home: str = ""
    """The way from that path to the executable."""
    installed_as: str | None = None
    """For a tool that cannot tell its home: a pattern of paths that are known not to be shims."""
    companions: Sequence[str] = ()
    """Programs that must lie beside it."""
    off_path: str | None = None
    """A glob of the paths where a distribution keeps it outside PATH."""
    downloads_itself: bool = False
    """Whether any command, even `--version`, starts a large download until `kani setup` has run."""


class Parts(NamedTuple):
    """What a toolchain is made of. A descriptor's `[toolchains.NAME]` has these keys.

    One with neither an image nor tools is this interpreter, in every mode.
    """

    image: str | None = None
    tools: Sequence[str] = ()
    """The keys of TOOLS that stand in for the image on a host."""
    libraries: Sequence[str] = ()
    """Libraries of this interpreter that the routes use, wherever the compiler runs."""
    variables: Mapping[str, str] = {}
    slowness: int = 0
    """Slower ones start first, so that a run does not end waiting for one compiler."""
    wasi: bool = False
    """Whether rustc must be able to build for `WASI_TARGET`."""
    proofs: bool = False
    """Whether it runs what it builds from `proofs/`, which then counts in its identity."""


WASI_TARGET = "wasm32-wasip1"
MODEL_CHECKER = "model-checker"
"""Stands for the one of MODEL_CHECKERS that the user has chosen."""
MODEL_CHECKERS = ("cbmc", "kani")
"""The first is the default."""

TOOLS = {
    **{name: Tool(name, **it) for each in DESCRIPTORS.values() for name, it in each.tools.items()},
    "lean": Tool(
        "lean", "4.33", home_arguments="--print-prefix", in_home="bin/lean", companions=["lake"]
    ),
    "cbmc": Tool("cbmc", "6"),
    "wasm2c": Tool("wasm2c", "1.0.34"),
    "kani": Tool("kani", "0.56", downloads_itself=True),
}
_THROUGH_CBMC = Parts("cbmc", ("rustc", "cbmc", "wasm2c"), wasi=True)

TOOLCHAINS = {
    "python": Parts(),
    **{name: Parts(**it) for each in DESCRIPTORS.values() for name, it in each.toolchains.items()},
    "lean": Parts("lean", ("lean",), proofs=True),
    "cbmc": _THROUGH_CBMC,
    "kani": Parts("kani", ("rustc", "kani")),
    MODEL_CHECKER: _THROUGH_CBMC,
}
"""By the name that a task gives. Toolchains that share an image share its container."""

IMAGES: tuple[str, ...] = tuple(
    dict.fromkeys(parts.image for parts in TOOLCHAINS.values() if parts.image)
)
"""The names that `build_image` takes."""

ON_REQUEST_IMAGES = ("kani",)
"""Built only by name: they need more than a package mirror, and another image does their job."""

_SLOWEST = max(parts.slowness for parts in TOOLCHAINS.values())


def start_rank(toolchain: str) -> int:
    """0 for the slowest toolchain, and higher for quicker ones."""
    return _SLOWEST - TOOLCHAINS[toolchain].slowness
