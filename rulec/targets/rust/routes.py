"""Builds the Rust runner for the host and for WASI, and runs the second by the wasmtime package.

That one runs in a child process, with this file as its script, so that a hang can be stopped.
"""

import sys
from collections.abc import Iterator

from rulec.toolchains import Completed, Environment, Resolver, Toolchain, open_session
from rulec.toolchains.catalogue import WASI_TARGET

TIMEOUT = 120.0


def _compile(alias: str, environment: Environment, *options: str) -> Completed:
    strict = ["--edition", "2021", "-D", "warnings"]
    # Copying the standard library's debug information would be most of the time spent linking.
    quick = ["-C", "strip=debuginfo", "-C", "codegen-units=1"]
    flags = [*strict, *quick, *environment.toolchain.flags, *options]
    return environment.run(["rustc", *flags, f"{alias}_runner.rs"])


def build(alias: str, environment: Environment) -> Iterator[Completed]:
    # Without -O, arithmetic that overflows panics.
    yield _compile(alias, environment, "-o", "runner")


def build_wasi(alias: str, environment: Environment) -> Iterator[Completed]:
    yield _compile(alias, environment, "-O", "--target", WASI_TARGET, "-o", f"{alias}_runner.wasm")


def run_wasi(alias: str, environment: Environment, lines: bytes) -> Completed:
    # The compiler may have run in a container, but wasmtime is a package of this interpreter.
    python = Resolver("host").resolve("python")
    assert isinstance(python, Toolchain)
    with open_session() as session, session.environment(python) as here:
        program = environment.folder / f"{alias}_runner.wasm"
        return here.run(["python3", "-P", __file__, program], stdin=lines, timeout=TIMEOUT)


def _execute(program: str) -> int | str:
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


if __name__ == "__main__":
    sys.exit(_execute(sys.argv[1]))
