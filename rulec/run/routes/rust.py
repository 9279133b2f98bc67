"""The Rust module, through its runner."""

from collections.abc import Iterator

from rulec.run.route import Route
from rulec.toolchains import Completed, Environment


def compile_runner(alias: str, environment: Environment, output: str, *flags: str) -> Completed:
    strict = ["--edition", "2021", "-D", "warnings"]
    # Copying the standard library's debug information would be most of the time spent linking.
    quick = ["-C", "strip=debuginfo", "-C", "codegen-units=1"]
    source = f"{alias}_runner.rs"
    return environment.run(
        ["rustc", *strict, *quick, *flags, *environment.toolchain.flags, source, "-o", output]
    )


def _build(alias: str, environment: Environment) -> Iterator[Completed]:
    # Without -O, arithmetic that overflows panics.
    yield compile_runner(alias, environment, "runner")


def _run(alias: str, environment: Environment, lines: bytes) -> Completed:
    return environment.run(["./runner"], stdin=lines)


ROUTE = Route("rust", "runner", "rust", _run, _build)
