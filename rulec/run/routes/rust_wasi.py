"""The Rust runner, unchanged, built for WASI and run by the wasmtime package."""

from collections.abc import Iterator
from pathlib import Path

from rulec.run.route import Route
from rulec.run.routes.rust import compile_runner
from rulec.toolchains import Completed, Place, Resolver, Toolchain, open_session
from rulec.toolchains.catalogue import WASI_TARGET
from rulec.toolchains.place import DEFAULT_TIMEOUT

_HOST = Path(__file__).with_name("_wasi_host.py")


def _build(alias: str, place: Place) -> Iterator[Completed]:
    yield compile_runner(alias, place, f"{alias}_runner.wasm", "-O", "--target", WASI_TARGET)


def _run(alias: str, place: Place, lines: bytes, timeout: float = DEFAULT_TIMEOUT) -> Completed:
    # The place is the compiler's, which may be a container. wasmtime is with this interpreter.
    python = Resolver("host").resolve("python")
    assert isinstance(python, Toolchain)
    with open_session() as session, session.place(python) as here:
        program = place.folder / f"{alias}_runner.wasm"
        return here.run(["python3", "-P", _HOST, program], stdin=lines, timeout=timeout)


ROUTE = Route("rust", "wasi", "rust-wasi", _run, _build)
