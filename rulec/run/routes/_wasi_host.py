"""A script that runs the WASI program that it is given, with the standard streams and no more."""

import sys

import wasmtime


def main(program: str) -> int:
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
    instance = linker.instantiate(store, wasmtime.Module.from_file(store.engine, program))
    start = instance.exports(store)["_start"]
    assert isinstance(start, wasmtime.Func)
    try:
        start(store)
    except wasmtime.ExitTrap as ending:
        return int(ending.code)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except (wasmtime.Trap, wasmtime.WasmtimeError) as problem:
        sys.exit(str(problem))
