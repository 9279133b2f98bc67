"""Published Swift as a service meets it: a package, shared types and exact helpers."""

import pytest

from rulec.run import ROUTES
from rulec.targets.text import quoted
from tests.targets import conversions, delivery
from tests.targets.callers import printed
from tests.targets.delivery import DELIVERY, on_weight
from tests.targets.harness import assert_agrees, checked, checked_composed, generate
from tests.targets.publishing import published
from tests.targets.typed_rules import prepared_text

MANIFEST = b"""// swift-tools-version:5.9
import PackageDescription
let package = Package(
    name: "service",
    dependencies: [.package(path: "pricing")],
    targets: [
        .executableTarget(name: "service", dependencies: [
            .product(name: "Pricing", package: "pricing")])
    ]
)
"""

SERVICE = """
import Foundation
import Pricing

let price: RulecTypes.EURc = try main(weight: .parse("2.5 kg"))
let same = try postageNamed(weight: Main.Gram(1))
precondition(price == same)

let late = Date(timeIntervalSince1970: 1_835_305_530)  // 2028-02-27 23:05:30 UTC
let east = TimeZone(secondsFromGMT: 14 * 3600)!
let ordered = try Delivery.CalendarDate(late, in: east)
let at = try Delivery.TimeOfDay(minuteOf: late, in: east)
let line = try Delivery.NamedElement(
    packed: .init(year: 2026, month: 1, day: 31), vat: .parse("19%"), sku: "a", price: price)
let extra = try Delivery.Percent(Decimal(string: "0.05")!, unit: "fraction")
func order(_ discount: String) throws -> (value: Delivery.NamedOutput, trace: [Delivery.Fired]) {
    try deliveryNamedTraced(
        ordered: .parse("2028-02-28"), at: .init(hour: 13, minute: 5), holiday: nil,
        discount: .parse(discount), extra: nil, delivery: "", lines: [line])
}
let (out, trace) = try order("5.25%")
precondition("\\(ordered) \\(at)" == "2028-02-28 13:05" && out.closes == .endOfDay)
precondition(out.due.components.month == 3 && out.due.components.day == 1)
print(out.due, out.closes, out.share, out.total, out.days[0], out.rates[0])
for discount in ["5.1%", "51%"] {
    do { _ = try order(discount) } catch let error as Postage.RuleError { print(error) }
}
print(
    try deliveryNamedRecord(
        ordered: ordered, at: at, holiday: nil, discount: .parse("5.25%"), extra: extra,
        delivery: "", lines: [line], out: out, trace: trace, tag: "o:7"))
print(Delivery.ruleDigest)

func show<Value>(_ value: @autoclosure () throws -> Value) {
    print((try? value()).map { "\\($0)" } ?? "None")
}
func decimal(_ text: String) -> Decimal { Decimal(string: text)! }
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


def conversion_checks():
    """Each is an expression, and what it gives. None stands for an error."""
    scale = "Amounts.discountScale"
    for port, text, count in conversions.PARSED:
        owner = f"Amounts.{_UNITS[port]}" if port in _UNITS else scale
        yield f"{owner}.parse({quoted(text)}).value", count
    for port, count, text in conversions.FORMATTED:
        made = f"Amounts.{_UNITS.get(port, 'Rate')}({count})"
        yield made if port in _UNITS else f"{scale}.format({made})", text
    for port, number, unit, count in conversions.DECIMALS:
        made = f'Amounts.{_UNITS.get(port, "Percent")}(decimal("{number}"), unit: "{unit}")'
        yield f"{made}.value" if port in _UNITS else f"{scale}.rate({made}).value", count
        yield f'{made}.decimal(in: "{unit}") == decimal("{number}")', count and "true"
    for text, shown in conversions.PERCENTS:
        yield f"Amounts.Percent.parse({quoted(text)})", shown
    rising = delivery.RISING_PERCENTS
    for texts in (rising, rising[::-1]):
        percents = f"[{', '.join(map(quoted, texts))}].map(Amounts.Percent.parse)"
        yield f"{percents}.sorted()", f"[{', '.join(rising)}]"
    for year, month, day in [(2026, 2, 29), (2026, 13, 1), (2026, 1, 0), (".max", 1, ".min")]:
        yield f"Delivery.CalendarDate(year: {year}, month: {month}, day: {day})", None
    yield "Delivery.CalendarDate(Date(timeIntervalSince1970: -50_401), in: east)", "1969-12-31"
    yield "Delivery.TimeOfDay(hour: 24, minute: 1)", None


@pytest.mark.toolchain
def test_a_service_calls_the_package(session, tmp_path):
    rules = [checked(DELIVERY), checked(conversions.RULE), on_weight("main"), on_weight("postage")]
    rules.append(checked_composed("shared_machine"))
    package = published(tmp_path, "swift", rules, name="Pricing", version="1.2.0")
    expressions, results = zip(*conversion_checks(), strict=True)
    main = SERVICE + "".join(f"show(try {it})\n" for it in expressions)
    files = {f"pricing/{path}": code for path, code in package.items()}
    files |= {"Package.swift": MANIFEST, "Sources/service/main.swift": main.encode()}
    lines = printed(session, "swift", files, ["swift", "build"], [".build/debug/service"])
    answer, off_the_step, too_high, record, digest, *converted = lines
    assert answer == delivery.ANSWER
    assert off_the_step == too_high == delivery.OFF_THE_STEP
    delivery.assert_is_the_record(record, digest)
    assert converted == list(map(str, results))


def test_a_rule_keeps_its_own_types_unless_swiftpm_builds_its_folder(tmp_path):
    def code():
        return published(tmp_path / "Sources/Rules", "swift", [on_weight("one")])["one.swift"]

    assert b"enum OneRulecTypes" in code()
    (tmp_path / "Package.swift").touch()
    assert b"OneRulecTypes" not in code() and b"Types = RulecTypes" in code()


@pytest.mark.toolchain
def test_the_named_form_agrees_with_the_evaluator(session):
    assert_agrees(session, ROUTES["swift"], prepared_text(DELIVERY))


@pytest.mark.toolchain
def test_the_runner_reports_each_function_that_differs_from_the_traced_one(session):
    result = on_weight("postage")
    files = generate(result.rule, result.verdicts, "swift")
    for old, new in [
        (
            b"return try Postage.decide(weight: weight",
            b"return try Postage.decide(weight: .init(-1)",
        ),
        (b"    return out\n", b"    return .init(out.value + 1)\n"),
        (b"return (out, trace)", b'return (out, trace + [.init(table: "", row: 1)])'),
        (b"throws -> String {\n", b'throws -> String {\n" " + '),
    ]:
        assert files["postage.swift"].count(old) == 1
        files["postage.swift"] = files["postage.swift"].replace(old, new)
    script = """swiftc -wmo postage*.swift -o a && echo '{"in":{"weight":1}}' | ./a"""
    *faults, _ = printed(session, "swift", files, ["sh", "-c", script])
    named = [line.partition('"error":"')[2].split()[0] for line in faults]
    assert named == ["postage", "postageNamed", "postageNamedTraced", "postageNamedRecord"]
