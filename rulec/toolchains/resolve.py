"""Decides where a toolchain runs, and what its identity is there."""

import sys
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from rulec.shipped import PROOFS
from rulec.toolchains import engine
from rulec.toolchains.catalogue import MODEL_CHECKER, MODEL_CHECKERS, TOOLCHAINS, TOOLS, Parts
from rulec.toolchains.contents import contents_of, digest_of
from rulec.toolchains.host_tools import HostTools, Unusable, library_version, wasi_linker_flags
from rulec.toolchains.images import image_tag

Mode = Literal["auto", "host", "docker"]
MODES: tuple[Mode, ...] = get_args(Mode)

# Debian's rustc comes without rust-lld; the rust image installs this instead.
_IMAGE_WASI_FLAGS = ("-C", "linker=wasm-ld-19")


class Toolchain(NamedTuple):
    """A toolchain that can be used."""

    name: str
    identity: str
    """Changes when the tools do. Holds no path, so it is the same in any checkout."""
    image: str | None = None
    """The name of the image that it runs in (one of IMAGES), or None on the host."""
    tag: str | None = None
    needs_build: bool = False
    """Whether that image is still to be built, which only the `docker` mode allows."""
    flags: tuple[str, ...] = ()
    """Arguments that the compiler needs here: for `rust-wasi`, the choice of linker."""
    programs: tuple[tuple[str, str], ...] = ()
    """On the host, the executable behind each program's name: the very one that was identified."""
    variables: tuple[tuple[str, str], ...] = ()


class Skip(NamedTuple):
    """A toolchain that cannot be used."""

    name: str
    reason: str
    """What is missing or too old, and how to get it."""


class Resolver:
    """Resolves toolchains for one run. It asks Docker, and each tool, at most once."""

    def __init__(self, mode: Mode, model_checker: str = MODEL_CHECKERS[0]) -> None:
        self._mode = mode
        self._model_checker = model_checker
        self._host = HostTools()
        self._resolved: dict[str, Toolchain | Skip] = {}

    def resolve(self, name: str) -> Toolchain | Skip:
        """Where the toolchain of this name (a key of TOOLCHAINS) runs. Builds nothing."""
        if name == MODEL_CHECKER:
            name = self._model_checker
        if name not in self._resolved:
            try:
                self._resolved[name] = self._find(name, TOOLCHAINS[name])
            except Unusable as problem:
                self._resolved[name] = Skip(name, str(problem))
        return self._resolved[name]

    @cached_property
    def _built_tags(self) -> frozenset[str] | None:
        return engine.built_tags()

    def _find(self, name: str, parts: Parts) -> Toolchain:
        libraries = [f"{library} {library_version(library)}" for library in parts.libraries]
        if parts.proofs:
            libraries.append(f"proofs {digest_of(contents_of(PROOFS))}")
        if parts.image is None and parts.tools:
            found = self._on_host(name, parts)
        elif parts.image is None:
            found = Toolchain(name, f"{sys.implementation.name} {sys.version.split()[0]}")
        else:
            found = self._in_image(name, parts.image) or self._on_host(name, parts)
        identity = "; ".join([found.identity, *libraries])
        return found._replace(identity=identity, variables=tuple(parts.variables.items()))

    def _in_image(self, name: str, image: str) -> Toolchain | None:
        if self._mode == "host":
            return None
        tag = image_tag(image)
        built = tag in (self._built_tags or ())
        if self._mode == "auto" and not built:
            return None
        if self._built_tags is None:
            raise Unusable(f"{engine.no_answer()}; start Docker, or use toolchains=host")
        flags = _IMAGE_WASI_FLAGS if TOOLCHAINS[name].wasi else ()
        return Toolchain(
            name, identity=tag, image=image, tag=tag, needs_build=not built, flags=flags
        )

    def _on_host(self, name: str, parts: Parts) -> Toolchain:
        try:
            tools = [self._host.find(TOOLS[tool]) for tool in parts.tools]
            flags = wasi_linker_flags(tools[0]) if parts.wasi else ()
        except Unusable as problem:
            if parts.image is None:
                raise
            in_docker = (
                "use toolchains=docker"
                if self._mode == "host"
                else f"build its Docker image with `doit toolchain:{parts.image}`"
            )
            raise Unusable(f"{problem}, or {in_docker}") from None
        identity = "; ".join(tool.version for tool in tools)
        programs = tuple(program for tool in tools for program in tool.programs.items())
        return Toolchain(name, identity, flags=flags, programs=programs)
