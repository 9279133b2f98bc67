"""The Rust module as its users meet it. The shared tests hold its answers to the evaluator's."""

import shutil
import subprocess

import pytest

from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets.header import shared_in
from rulec.targets.rust import routes as rust_routes
from rulec.targets.rust.layout import OWN_TYPES, SHARED_TYPES
from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    case_text,
    checked,
    checked_composed,
    generate,
    generate_together,
    run_files,
    toolchain_or_skip,
    write_files,
)
from tests.targets.large_rules import LARGE_RULES
from tests.targets.typed_rules import BOX_FEE, TYPED_RULES, prepared_text

pytestmark = pytest.mark.toolchain

STRICT = ["--edition", "2021", "-D", "warnings"]
TYPES = OWN_TYPES, SHARED_TYPES

MAIN = r"""
use box_fee::{BoxSize, Fired, Gram, RuleError, Yen};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(box_fee::box_fee(BoxSize::Big, Gram(900))?, Yen(500));
    assert_eq!(BoxSize::parse(BoxSize::Small.as_str()), Some(BoxSize::Small));

    let (out, trace) = box_fee::box_fee_traced(BoxSize::Big, Gram(900))?;
    assert_eq!(trace, [Fired { table: "base", row: 2, label: "heavy" }]);
    println!("{}", box_fee::box_fee_record(BoxSize::Big, Gram(900), out, &trace, "o:\"7\"\n"));

    let error = box_fee::box_fee(BoxSize::Big, Gram(i64::MIN)).unwrap_err();
    assert!(matches!(error, RuleError::Input { value: Some(i64::MIN), .. }));
    println!("{error}");

    assert!(!order::is_final(order::INITIAL) && order::is_final(order::FINAL[0]));
    assert_eq!(no_inputs::no_inputs()?, 42);
    Ok(())
}
"""


@pytest.fixture(scope="module")
def crate():
    """The files of every hard case, and a main.rs that has them all as modules."""
    texts = [BOX_FEE, *map(case_text, CASE_NAMES), *TYPED_RULES.values()]
    large = ("pinwheels", "nested_roundings", "price_grid", "staircase")
    texts += [LARGE_RULES[name]()[0] for name in large]
    results = [*map(checked, texts), *map(checked_composed, COMPOSED)]
    by_alias = {result.rule.origin.alias: result for result in reversed(results)}
    files, modules = generate_together(by_alias.values(), "rust"), []
    for number, alias in enumerate(by_alias):
        name = alias if f"{alias}::" in MAIN else f"rule_{number}"
        modules.append(f'#[path = "{alias}.rs"] mod {name};\n')
        if name != alias != "basket":  # as published, which builds sooner
            files[f"{alias}.rs"] = files[f"{alias}.rs"].replace(*map(str.encode, TYPES))
    modules += (f"mod {name.removesuffix('.rs')};\n" for name in files if shared_in(files[name]))
    return files | {"main.rs": "".join([*modules, "mod rulec_types;", MAIN]).encode()}


def host_tool(name):
    tool = shutil.which(name)
    if tool is None or subprocess.run([tool, "--version"], capture_output=True).returncode:
        pytest.skip(f"no {name} on this host")
    return tool


def test_many_rules_build_into_one_program(session, crate):
    with session.environment(toolchain_or_skip("rust")) as environment:
        write_files(environment.folder, crate)
        built = environment.run(["rustc", *STRICT, "main.rs"])
        assert built.ok, built.describe()
        done = environment.run(["./main"])
    assert done.ok, done.describe()
    fee = checked(BOX_FEE)
    assert done.stdout.decode().splitlines() == [
        r'{"tag":"o:\"7\"\u000a","in":{"size":"big","weight":900},"observed":{"fee":500},'
        '"trace":[{"table":"base","row":2,"label":"heavy"}],"rule":{"name":"box_fee",'
        f'"version":null,"digest":"{lower(fee.rule, fee.verdicts).digest}"}}}}',
        "weight must be an integer from 1 to 30000: -9223372036854775808",
    ]


@pytest.mark.parametrize("root", ["main.rs", "basket_runner.rs", "order_runner.rs"])
def test_host_clippy_has_nothing_to_say(crate, root, tmp_path):
    command = [host_tool("clippy-driver"), *STRICT, "--emit=metadata", root]
    done = subprocess.run(command, cwd=write_files(tmp_path, crate), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_rustfmt_leaves_generated_files_alone(crate, tmp_path):
    command = [host_tool("rustfmt"), "--edition", "2021", "main.rs", "basket_runner.rs"]
    subprocess.run(command, cwd=write_files(tmp_path, crate), check=True)
    assert [name for name in crate if (tmp_path / name).read_bytes() != crate[name]] == ["main.rs"]


def test_the_types_module_is_laid_out_as_rustfmt_would(crate):
    code = crate["rulec_types.rs"].replace(b"#![cfg_attr(rustfmt, rustfmt::skip)]\n", b"")
    command = [host_tool("rustfmt"), "--edition", "2021"]
    assert subprocess.run(command, input=code, capture_output=True).stdout.decode() == code.decode()


def test_a_bare_number_is_no_unit(session, crate):
    program = b"mod box_fee; fn main() { let _ = box_fee::box_fee(box_fee::BoxSize::Big, 900); }"
    with session.environment(toolchain_or_skip("rust")) as environment:
        write_files(environment.folder, crate | {"main.rs": program})
        built = environment.run(["rustc", *STRICT, "--emit=metadata", "main.rs"])
    assert b"expected `Gram`, found integer" in built.stderr


def run_edited(session, route, new):
    """The route's result with this code put into the rule's body."""
    prepared, line = prepared_text(BOX_FEE), b"// table base"
    files = generate(prepared.rule, prepared.verdicts, "rust")
    assert line in files["box_fee.rs"]
    files["box_fee.rs"] = files["box_fee.rs"].replace(line, new + line)
    return run_files(session, ROUTES[route], prepared, files)


@pytest.mark.parametrize("route", ["rust", "rust-wasi"])
def test_a_warning_fails_the_route(session, route):
    result = run_edited(session, route, b"let spare = 1;")
    assert (result.ok, result.ran) == (False, False)
    assert "unused variable: `spare`" in result.error


def test_wasi_shows_a_panic(session):
    result = run_edited(session, "rust-wasi", b'assert!(weight.0 < 0, "planted");')
    assert not result.ok
    assert "planted" in result.error
    assert "Traceback" not in result.error


def test_wasi_stops_a_program_that_hangs(session, monkeypatch):
    monkeypatch.setattr(rust_routes, "TIMEOUT", 2.0)
    result = run_edited(session, "rust-wasi", b"while std::hint::black_box(true) {}")
    assert not result.ok
    assert "timed out after 2 s" in result.error
