"""Compiles the TypeScript module, its runner and its MCP server."""

import json
from collections.abc import Iterator

from rulec.toolchains import Completed, Environment
from rulec.toolchains.contents import contents_of, digest_of

BUILT = "built"

OPTIONS = {
    "strict": True,
    "isolatedModules": True,  # so that a tool which only erases types gives the same program
    "target": "es2020",
    "module": "node16",
    "lib": ["es2020"],
    "types": [],
    "skipLibCheck": True,
    "outDir": BUILT,
}


def build(alias: str, environment: Environment) -> Iterator[Completed]:
    """tsc is slow to start, so the three routes share one run of it on the same bytes."""
    names = (f"{alias}{ending}.ts" for ending in ("", "_runner", "_mcp"))
    config = {
        "compilerOptions": OPTIONS,
        "files": [n for n in names if (environment.folder / n).exists()],
    }
    (environment.folder / "tsconfig.json").write_text(json.dumps(config))
    (environment.folder / "package.json").write_text('{"type":"module"}')
    built = environment.folder / BUILT

    def compiled() -> str:
        done = environment.run(["tsc", "-p", "."])
        emitted = {path.name: path.read_text("utf-8") for path in built.glob("*.js")}
        printed = (done.stdout + done.stderr).decode(errors="replace")
        return json.dumps([done.argv, done.status, done.stopped, printed, emitted])

    # The key stands for the compiler and for every file that it could read.
    inputs = {"": environment.toolchain.identity.encode(), **contents_of(environment.folder)}
    result = environment.once(f"tsc-{digest_of(inputs)}", compiled)
    argv, status, stopped, printed, emitted = json.loads(result)
    built.mkdir(exist_ok=True)
    for name, text in emitted.items():
        (built / name).write_text(text, "utf-8")
    yield Completed(tuple(argv), status, printed.encode(), b"", stopped)
