"""The Rust runner, unchanged, built for WASI and run by the wasmtime package.

The program runs in a child process, with this file as its script, so that a hang can be stopped.
"""

import sys
from collections.abc import Iterator

from rulec.run.route import Route
from rulec.run.routes.rust import compile_runner
from rulec.toolchains import Completed, Environment, Resolver, Toolchain, open_session
from rulec.toolchains.catalogue import WASI_TARGET

TIMEOUT = 120.0


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    yield compile_runner(alias, environment, f"{alias}_runner.wasm", "-O", "--target", WASI_TARGET)


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    # The compiler may have run in a container, but wasmtime is a package of this interpreter.
    python = Resolver("host").resolve("python")
    assert isinstance(python, Toolchain)
    with open_session() as session, session.environment(python) as here:
        program = environment.folder / f"{alias}_runner.wasm"
        return here.run(["python3", "-P", __file__, program], stdin=lines, timeout=TIMEOUT)


def _host(program: str) -> int | str:
    """Gives the program the standard streams and nothing else. Returns its status, or its trap."""
    import wasmtime

    config = wasmtime.Config()
    config.cranelift_opt_level = "none"  # compiling takes longer than running
    store = wasmtime.Store(wasmtime.Engine(config))
    wasi = wasmtime.WasiConfig()
    wasi.inherit_stdin()
    wasi.inherit_stdout()
    wasi.inherit_stderr()
    store.set_wasi(wasi)
    linker = wasmtime.Linker(store.engine)
    linker.define_wasi()
    try:
        instance = linker.instantiate(store, wasmtime.Module.from_file(store.engine, program))
        start = instance.exports(store)["_start"]
        assert isinstance(start, wasmtime.Func)
        start(store)
    except wasmtime.ExitTrap as ending:
        return ending.code
    except (wasmtime.Trap, wasmtime.WasmtimeError) as problem:
        return str(problem)
    return 0


ROUTE = Route("rust", "wasi", "rust-wasi", _run, _build)

if __name__ == "__main__":
    sys.exit(_host(sys.argv[1]))
