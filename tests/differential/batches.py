"""Many rules through every target. Where a compiler is slow to start, one run builds them all."""

import json
import shlex

from rulec.run import ROUTES
from rulec.run.comparison import first_fault
from rulec.run.suite import read_suite
from rulec.targets import types_files
from rulec.targets.go.words import runner_name
from rulec.targets.header import units_in
from rulec.targets.java.words import runner_name as java_runner
from rulec.targets.typescript import routes as typescript
from tests.targets.harness import run_files, write_files

# The others serve the same code over MCP, or build the same Rust for WASI.
ROUTE_IDS = [name for name, r in ROUTES.items() if r.via in ("runner", "component", "function")]
_SECONDS = 1800


def _replace(files, path, *edits):
    for old, new in edits:
        assert files[path].count(old.encode()) == 1, f"{path} has no single {old!r}"
        files[path] = files[path].replace(old.encode(), new.encode())


def _each(command, aliases):
    return [f"{command.format(alias)} <{alias}.in >{alias}.out" for alias in aliases]


def _rust(files, aliases, flags):
    for alias in aliases:
        _replace(files, f"{alias}_runner.rs", ("\nfn main()", "\npub fn main()"))
    arms = "".join(f'"{alias}" => {alias}::main(),\n' for alias in aliases)
    files["main.rs"] = (
        "".join(f'#[path = "{alias}_runner.rs"] mod {alias};\n' for alias in aliases)
        + "fn main() -> std::io::Result<()> { match &*std::env::args().nth(1).unwrap() {\n"
        + f"{arms}_ => unreachable!() }} }}"
    ).encode()
    return [f"rustc --edition 2021 -D warnings {flags} main.rs", *_each("./main {}", aliases)]


def _go(files, aliases, flags):
    runners = {alias: runner_name(alias) for alias in aliases}
    for runner in runners.values():
        edits = ("\npackage main", f"\npackage {runner}"), ("func main()", "func Main()")
        _replace(files, f"{runner}/main.go", *edits)
    modules = [path.removesuffix("/go.mod") for path in files if path.endswith("/go.mod")]
    requirements = "".join(f"require {m} v0.0.0\nreplace {m} => ./{m}\n" for m in modules)
    files["go.mod"] = f"module batch\ngo 1.21\n{requirements}".encode()
    files["main.go"] = (
        'package main\nimport "os"\n'
        + "".join(f'import "{runner}"\n' for runner in runners.values())
        + "func main() { switch os.Args[1] {\n"
        + "".join(f'case "{alias}": {runner}.Main()\n' for alias, runner in runners.items())
        + "} }"
    ).encode()
    return [
        f'test -z "$(gofmt -l {shlex.join(modules)})"',
        "GOWORK=off go build -buildvcs=false -o main",
        *_each("./main {}", aliases),
    ]


def _java(files, aliases, flags):
    calls = "".join(
        f'System.setIn(new FileInputStream("{alias}.in"));'
        f'System.setOut(new PrintStream("{alias}.out"));{java_runner(alias)}.main(none);\n'
        for alias in aliases
    )
    files["Batch.java"] = (
        "import java.io.*;\n"
        f"class Batch {{ public static void main(String[] none) throws Exception {{\n{calls}}} }}"
    ).encode()
    javac = ROUTES["java"].build[0].split()[:-2]  # without its two files
    return [f"{shlex.join(javac)} *.java", "java -cp classes Batch"]


def _swift(files, aliases, flags):
    arms = ""
    for alias in aliases:
        runner = files[f"{alias}_runner.swift"].decode().partition("@main\nstruct ")[2].split()[0]
        _replace(files, f"{alias}_runner.swift", ("@main\n", ""))
        arms += f'case "{alias}": {runner}.main()\n'
    files["main.swift"] = f"switch CommandLine.arguments[1] {{\n{arms}default: break }}".encode()
    build = "swiftc -warnings-as-errors -Onone -wmo -module-name batch *.swift -o main"
    return [build, *_each("./main {}", aliases)]


def _typescript(files, aliases, flags):
    files["tsconfig.json"] = json.dumps({"compilerOptions": typescript.OPTIONS}).encode()
    files["package.json"] = b'{"type":"module"}'
    return ["tsc -p .", *_each(f"node {typescript.BUILT}/{{}}_runner.js", aliases)]


_SCRIPTS = {"rust": _rust, "go": _go, "java": _java, "swift": _swift, "typescript": _typescript}


def _agreeing_in_one_build(session, toolchain, route_id, batch):
    files, exchanges = {}, {}
    for alias, (prepared, code) in batch.items():
        exchanges[alias] = read_suite(prepared.vectors, alias).exchanges
        files |= code | {f"{alias}.in": b"".join(each.sent + b"\n" for each in exchanges[alias])}
    target = ROUTES[route_id].target
    files |= types_files(target, {unit for code in files.values() for unit in units_in(code)})
    script = "\n".join(_SCRIPTS[route_id](files, list(batch), shlex.join(toolchain.flags)))
    with session.environment(toolchain) as environment:
        write_files(environment.folder, files)
        done = environment.run(["sh", "-ec", script], timeout=_SECONDS)
        if not done.ok:
            return set(), done.describe()
        answers = {alias: (environment.folder / f"{alias}.out").read_bytes() for alias in batch}
    differing = {alias: first_fault(exchanges[alias], answers[alias]) for alias in batch}
    problem = "\n".join(fault.error for fault in differing.values() if fault)
    return {alias for alias, fault in differing.items() if not fault}, problem


def faults(session, toolchain, route_id, batch):
    """By alias. `batch` has each rule's vectors and its files for this route, by alias.

    What does not agree in the shared build goes through the route itself, to name the culprit.
    """
    agreeing, problem = set(), ""
    if route_id in _SCRIPTS and batch:
        agreeing, problem = _agreeing_in_one_build(session, toolchain, route_id, batch)
    results = {
        alias: run_files(session, ROUTES[route_id], *batch[alias], toolchain)
        for alias in batch
        if alias not in agreeing
    }
    found = {alias: result.error for alias, result in results.items() if not result.ok}
    if problem and not found:
        found[next(iter(results))] = f"only when built with the other rules: {problem}"
    return found
