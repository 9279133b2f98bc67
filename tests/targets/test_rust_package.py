"""Published Rust as a service meets it: a crate, shared types, named inputs and exact helpers."""

import subprocess

import pytest

from rulec.run import ROUTES
from rulec.targets.text import quoted
from tests.targets import conversions, delivery
from tests.targets.callers import printed
from tests.targets.delivery import DELIVERY, on_weight
from tests.targets.harness import (
    assert_agrees,
    checked,
    checked_composed,
    generate,
    run_files,
    write_files,
)
from tests.targets.publishing import published
from tests.targets.test_rust import STRICT, host_tool
from tests.targets.typed_rules import prepared_text

pytestmark = pytest.mark.toolchain

MANIFEST = b"""[package]
name = "service"
version = "0.1.0"
edition = "2021"
[dependencies]
acme-pricing = { path = "../pricing", version = "1.2.0" }
"""

SERVICE = """
use acme_pricing::delivery::{self, Input, NamedElement};
use acme_pricing::{amounts, main_, type_, Date, EURc, Gram, Percent, RuleError, Time};

fn main() -> Result<(), RuleError> {
    let price: EURc = main_::main(Gram::parse("2.5 kg")?)?;
    assert_eq!(type_::type_named(type_::Input { weight: Gram(1) })?, price);
    assert_eq!((price.number_in("EUR")?, price.number_in("USD").ok()), ("4.90".into(), None));

    let packed = Date::new(2026, 1, 31)?;
    let input = Input {
        ordered: "2028-02-28".parse()?,
        at: Time::new(13, 5)?,
        holiday: None,
        discount: "5.25%".parse()?,
        extra: Some("0.05 fraction".parse()?),
        delivery: "",
        lines: &[NamedElement { packed, vat: "19%".parse()?, sku: "a".into(), price }],
    };
    let (out, trace) = delivery::delivery_named_traced(input)?;
    assert_eq!((out.due.year(), out.due.month(), out.due.day()), (2028, 3, 1));
    assert_eq!(out.closes, Time::END_OF_DAY);
    print!("{} {} {} {} ", out.due, out.closes, out.share, out.total);
    println!("{} {}", out.days[0], out.rates[0]);
    for discount in [Percent::parse("5.1%")?, Percent::parse("51%")?] {
        println!("{}", delivery::delivery_named(Input { discount, ..input }).unwrap_err());
    }
    println!("{}", delivery::delivery_named_record(input, &out, &trace, "o:7")?);
    println!("{}", delivery::RULE_DIGEST);

    for (year, month, day) in [(2026, 2, 29), (2026, 13, 1), (0, 12, 31), (i32::MAX, 1, 0)] {
        assert!(Date::new(year, month, day).is_err());
    }
    assert!(Time::new(24, 1).is_err() && Time::new(1, 60).is_err());
    conversions();
    Ok(())
}
"""

_UNITS = {
    "price": "EURc",
    "fare": "Yen",
    "per_kg": "EURPerKilogramStep0Point001",
    "weight": "Gram",
    "load": "KilogramStep500",
    "factor": "NumberStep0Point25",
    "used": "KWh",
}


def option(value, spell=str):
    return "None" if value is None else f"Some({spell(value)})"


def conversion_checks():
    scale = "amounts::DISCOUNT_SCALE"
    for port, text, count in conversions.PARSED:
        parse = f"amounts::{_UNITS[port]}::parse" if port in _UNITS else f"{scale}.parse"
        yield f"{parse}({quoted(text)}).ok().map(|it| it.0)", option(count)
    for port, count, text in conversions.FORMATTED:
        made = f"amounts::{_UNITS.get(port, 'Rate')}({count})"
        yield f"{made}.to_string()" if port in _UNITS else f"{scale}.format({made})", quoted(text)
    for text, shown in conversions.PERCENTS:
        parsed = f"Percent::parse({quoted(text)}).ok().map(|it| it.to_string()).as_deref()"
        yield parsed, option(shown, quoted)
    for left, low in enumerate(delivery.RISING_PERCENTS):
        for right, high in enumerate(delivery.RISING_PERCENTS):
            pair = (f'Percent::parse("{it}").unwrap()' for it in (low, high))
            yield "{}.cmp(&{})".format(*pair), f"{left}.cmp(&{right})"


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    rules = [checked(DELIVERY), checked(conversions.RULE), on_weight("main"), on_weight("type")]
    rules.append(checked_composed("shared_machine"))
    folder = tmp_path_factory.mktemp("rust") / "pricing"
    published(folder, "rust", rules, name="acme-pricing", version="1.2.0")
    return folder


def cargo(folder, *words):
    done = subprocess.run([host_tool("cargo"), *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout.splitlines()


def test_a_service_calls_the_crate(crate):
    checks = "".join(f"assert_eq!({got}, {wanted});\n" for got, wanted in conversion_checks())
    files = {
        "Cargo.toml": MANIFEST,
        "src/main.rs": f"{SERVICE}fn conversions() {{{checks}}}".encode(),
    }
    service = write_files(crate.parent / "service", files)
    answer, off_the_step, too_high, record, digest = cargo(service, "run", "--offline")
    assert answer == delivery.ANSWER
    assert off_the_step == too_high == delivery.OFF_THE_STEP
    delivery.assert_is_the_record(record, digest)


def test_the_crate_is_clean(crate, tmp_path):
    host_tool("clippy-driver"), host_tool("rustfmt")
    cargo(crate, "clippy", "--offline", "--", "-D", "warnings")
    cargo(crate, "fmt", "--check")


def test_rules_share_types_where_their_module_declares_them(session, tmp_path):
    def builds(declarations, main):
        folder = write_files(tmp_path / "rules", {"mod.rs": declarations})
        files = published(folder, "rust", [on_weight("one"), on_weight("two")])
        files = {f"rules/{name}": code for name, code in (files | {"mod.rs": declarations}).items()}
        files["main.rs"] = b"mod rules; use rules::*; fn main() { let _ = %s; }" % main
        printed(session, "rust", files, ["rustc", *STRICT, "--emit=metadata", "main.rs"])

    rules, mixed = b"pub mod one;\npub mod two;\n", b"one::one(two::Gram(1))"
    builds(rules + b"mod rulec_types;\n", mixed)
    builds(rules + b"// mod rulec_types;\n", b"(one::one(one::Gram(1)), two::RULE_NAME)")
    with pytest.raises(AssertionError, match="mismatched types"):
        builds(rules, mixed)
    with pytest.raises(AssertionError, match="missing field `weight`"):
        builds(rules, b"one::one_named(one::Input {})")


def test_a_rule_called_main_is_not_taken_for_the_module_around_it(tmp_path):
    first = published(tmp_path, "rust", [on_weight("main")])
    assert published(tmp_path, "rust", [on_weight("main")]) == first


def test_the_named_form_agrees_with_the_evaluator(session):
    assert_agrees(session, ROUTES["rust"], prepared_text(DELIVERY))


@pytest.mark.parametrize(
    ("old", "new", "function"),
    [
        ("Untraced)", 'Untraced).and(Err(rulec_types::refused("")))', "delivery"),
        ('("%", 25, 2)', '("%", 5, 2)', "delivery_named"),
        ("due: out.due.days(),", "due: out.due.days() + 1,", "delivery_named_record"),
    ],
)
def test_a_fault_outside_the_traced_function_fails_the_route(session, old, new, function):
    prepared = prepared_text(DELIVERY)
    files = generate(prepared.rule, prepared.verdicts, "rust")
    code = files["delivery.rs"].decode().replace("Untraced,\n    )", "Untraced)")
    assert old in code
    files["delivery.rs"] = code.replace(old, new).encode()
    result = run_files(session, ROUTES["rust"], prepared, files)
    assert not result.ok and f"{function} gives" in result.error
