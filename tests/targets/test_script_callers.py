"""The named forms and exact helpers of JavaScript, Ruby and PHP, as a service meets them."""

import json
from decimal import Decimal
from functools import cache

import pytest

from rulec.lower import lower
from rulec.run import ROUTES
from rulec.vectors import build_suite
from tests.targets import conversions, delivery
from tests.targets.harness import checked, generate, generate_together, prepare, run_files
from tests.targets.scripts import PHP, printed

pytestmark = pytest.mark.toolchain

RUN = {  # a toolchain, and a command that ends in the caller's file
    "javascript": ("node", "env TZ=America/Los_Angeles node caller.mjs"),
    "ruby": ("ruby", "env TZ=America/Los_Angeles ruby -w -Eutf-8 caller.rb"),
    "php": ("php", f"{' '.join(PHP)} -d date.timezone=America/Los_Angeles caller.php"),
}
each_target = pytest.mark.parametrize("target", RUN)


def called(session, target, files, caller):
    toolchain, command = RUN[target]
    files = files | {command.split()[-1]: caller.encode()}
    return printed(session, toolchain, files, command.split())


SCALES = {
    "price": "EURc",
    "fare": "Yen",
    "per_kg": "EURPerKilogramStep0Point001",
    "weight": "Gram",
    "load": "KilogramStep500",
    "factor": "NumberStep0Point25",
    "used": "KWh",
    "discount": "DISCOUNT_SCALE",
}

CONVERTING = {
    "javascript": """
import { readFileSync } from "node:fs";
import * as rule from "./amounts.mjs";
const jobs = {
  parse: (scale, text) => scale.parse(text),
  format: (scale, amount) => scale.format(BigInt(amount)),
  from: (scale, decimal, unit) => scale.fromDecimal(decimal, unit),
  to: (scale, amount, unit) => scale.toDecimal(BigInt(amount), unit),
  float: (scale, unit) => scale.fromDecimal(4.5, unit),
  percent: (_, text) => new rule.Percent(text),
};
for (const [job, scale, ...given] of JSON.parse(readFileSync("cases.json"))) {
  try {
    console.log(String(jobs[job](rule[scale], ...given)));
  } catch (error) {
    console.log(error instanceof rule.RuleInputError ? "None" : error);
  }
}
""",
    "ruby": """
require "bigdecimal"
require "json"
require_relative "amounts"
JSON.parse(File.read("cases.json")).each do |job, name, given, unit|
  scale = Amounts.const_get(name)
  puts(
    case job
    when "parse" then scale.parse(given)
    when "format" then scale.format(given.to_i)
    when "from" then scale.from_decimal(BigDecimal(given), unit)
    when "to" then scale.to_decimal(given.to_i, unit).to_s("F")
    when "float" then scale.from_decimal(4.5, given)
    else Amounts::Percent.new(given)
    end
  )
rescue Amounts::RuleInputError
  puts "None"
end
""",
    "php": r"""<?php
require "amounts.php";
foreach (json_decode(file_get_contents("cases.json")) as $case) {
    [$job, $name, $given, $unit] = [...$case, null];
    $scale = defined("Amounts\\$name") ? constant("Amounts\\$name") : "Amounts\\$name";
    try {
        echo match ($job) {
            "parse" => [$scale, "parse"]($given),
            "format" => [$scale, "format"]((int) $given),
            "from" => [$scale, "fromDecimal"]($given, $unit),
            "to" => [$scale, "toDecimal"]((int) $given, $unit),
            "float" => [$scale, "fromDecimal"](4.5, $given),
            "percent" => new Amounts\Percent($given),
        }, "\n";
    } catch (Amounts\RuleInputError) {
        echo "None\n";
    }
}
""",
}


@each_target
def test_the_exact_helpers(session, target):
    cases = [(["parse", SCALES[port], text], n) for port, text, n in conversions.PARSED]
    cases += [(["format", SCALES[port], str(n)], text) for port, n, text in conversions.FORMATTED]
    cases += [(["from", SCALES[port], *given], n) for port, *given, n in conversions.DECIMALS]
    cases += [(["percent", "EURc", text], shown) for text, shown in conversions.PERCENTS]
    cases += [(["float", "EURc", "EUR"], None), (["to", "EURc", "1", "USD"], None)]
    back = [
        (["to", SCALES[port], str(n), unit], Decimal(decimal))
        for port, decimal, unit, n in conversions.DECIMALS
        if n is not None
    ]
    files = generate_together([checked(conversions.RULE)], target)
    files["cases.json"] = json.dumps([case for case, _ in cases + back]).encode()
    lines = called(session, target, files, CONVERTING[target])
    answers = [*lines[: len(cases)], *map(Decimal, lines[len(cases) :])]
    expected = [(case, str(answer)) for case, answer in cases] + back
    assert [(case, answer) for (case, _), answer in zip(expected, answers, strict=True)] == expected


NAMED = {
    "javascript": """
import * as rule from "./delivery.mjs";
import { other } from "./other.mjs";
import { EURc, END_OF_DAY, Percent, RuleError, jsonReplacer, toJson } from "./rulec_types.mjs";
const line = { packed: "2026-01-31", vat: "19%", sku: "a", price: EURc.parse("4.90 EUR") };
const order = {
  ordered: new Date("2028-02-28"), at: "13:05", holiday: null, discount: new Percent("5.25%"),
  extra: Percent.fromDecimal("0.05", "fraction"), delivery: "x", lines: [line],
};
const [out, trace] = rule.delivery_named_traced(order);
const shown = [out.due, out.closes, out.share, EURc.format(out.total), out.days, out.rates];
console.log(shown.join(" "));
console.log(rule.delivery_named_record(order, out, trace, "o:7"));
console.log(rule.RULE_DIGEST);
console.log(out.closes === END_OF_DAY && rule.EURc === EURc && rule.RULE_VERSION === "2");
console.log(PERCENTS.reverse().map((it) => new Percent(it)).sort((a, b) => a.compare(b)).join(" "));
const { holiday, ...forgetful } = order;
for (const call of [
  () => rule.delivery_named({ ...order, discount: "5.1%" }),
  () => rule.delivery_named({ ...order, discount: "51%" }),
  () => rule.delivery_named({ ...order, discount: 21n }),
  () => rule.delivery_named({ ...order, ordered: new Date(2028, 1, 28) }),
  () => rule.delivery_named({ ...order, at: "13:05:01" }),
  () => rule.delivery_named({ ...order, lines: [null] }),
  () => other(-1n),
  () => rule.delivery_named(forgetful),
]) {
  try {
    console.log(call());
  } catch (error) {
    console.log(error instanceof RuleError ? error.what : error);
  }
}
console.log(toJson([out, trace]));
console.log(toJson({ big: 2n ** 63n - 1n }), JSON.stringify([2n ** 53n, 490n], jsonReplacer));
""",
    "ruby": """
require "json"
require_relative "delivery"
require_relative "other"
Percent = RulecTypes::Percent
line = { packed: Date.new(2026, 1, 31), vat: "19%", sku: "a", price: Other::EURc.parse("4.90 EUR") }
order = {
  ordered: Date.new(2028, 2, 28), at: "13:05", holiday: nil, discount: Percent.new("5.25%"),
  extra: Percent.from_decimal(1/20r, "fraction"), delivery: "x", lines: [line],
}
out, trace = Delivery.delivery_named_traced(**order)
total = Delivery::EURc.format(out.total)
puts [out.due, out.closes, out.share, total, *out.days, *out.rates].join(" ")
puts Delivery.delivery_named_record(**order, out: out, trace: trace, tag: "o:7")
puts Delivery::RULE_DIGEST
puts out.closes == RulecTypes::END_OF_DAY && out.due == Date.new(2028, 3, 1)
puts PERCENTS.reverse.map { |it| Percent.new(it) }.sort.join(" ")
[
  -> { Delivery.delivery_named(**order.merge(discount: "5.1%")) },
  -> { Delivery.delivery_named(**order.merge(discount: "51%")) },
  -> { Delivery.delivery_named(**order.merge(discount: 21)) },
  -> { Delivery.delivery_named(**order.merge(ordered: DateTime.new(2028, 2, 28))) },
  -> { Delivery.delivery_named(**order.merge(at: "13:05:01")) },
  -> { Delivery.delivery_named(**order.merge(lines: [line.except(:vat)])) },
  -> { Other.other(-1) },
  -> { Delivery.delivery_named(**order.except(:holiday)) },
].each do |call|
  p call.call
rescue RulecTypes::RuleError => error
  puts error.what
rescue ArgumentError => error
  puts error.message
end
puts JSON.generate([out.to_h, trace.map(&:to_h)])
""",
    "php": r"""<?php
require "delivery.php";
require "other.php";
use RulecTypes\{EURc, Percent, RuleError};
$line = new Delivery\NamedElement(
    packed: new DateTime("2026-01-31 Pacific/Kiritimati"), vat: "19%", sku: "a",
    price: EURc::parse("4.90 EUR"),
);
$order = [
    "ordered" => new DateTimeImmutable("2028-02-28"), "at" => "13:05", "holiday" => null,
    "discount" => new Percent("5.25%"), "extra" => Percent::fromDecimal("0.05", "fraction"),
    "delivery" => "x", "lines" => [$line],
];
[$out, $trace] = Delivery\delivery_named_traced(...$order);
$shown = [$out->due->format("Y-m-d"), $out->closes, $out->share, Other\EURc::format($out->total)];
echo implode(" ", [...$shown, $out->days[0]->format("Y-m-d"), ...$out->rates]), "\n";
echo Delivery\delivery_named_record(...$order, out: $out, trace: $trace, tag: "o:7"), "\n";
echo Delivery\RULE_DIGEST, "\n";
$agrees = $out->closes === RulecTypes\END_OF_DAY && $out->due == new DateTime("2028-03-01");
echo json_encode($agrees), "\n";
$percents = array_map(fn ($it) => new Percent($it), array_reverse(PERCENTS));
usort($percents, fn ($left, $right) => $left->compare($right));
echo implode(" ", $percents), "\n";
foreach ([
    fn () => Delivery\delivery_named(...["discount" => "5.1%"] + $order),
    fn () => Delivery\delivery_named(...["discount" => "51%"] + $order),
    fn () => Delivery\delivery_named(...["discount" => 21] + $order),
    fn () => Delivery\delivery_named(...["ordered" => new DateTime("2028-02-28 23:00")] + $order),
    fn () => Delivery\delivery_named(...["at" => "13:05:01"] + $order),
    fn () => Delivery\delivery_named(...["lines" => [[]]] + $order),
    fn () => Other\other(-1),
    fn () => Delivery\delivery_named(...array_diff_key($order, ["holiday" => 0])),
] as $call) {
    try {
        var_dump($call());
    } catch (RuleError $error) {
        echo $error->what, "\n";
    } catch (ArgumentCountError $error) {
        echo $error->getMessage(), "\n";
    }
}
""",
}


@cache
def checked_delivery():
    return checked(delivery.DELIVERY)


@each_target
def test_the_named_form(session, target):
    result = checked_delivery()
    files = generate_together([result, delivery.on_weight("other")], target)
    caller = NAMED[target].replace("PERCENTS", json.dumps(delivery.RISING_PERCENTS))
    answer, record, digest, agrees, rising, *rest = called(session, target, files, caller)
    assert (answer, agrees, rising.split()) == (delivery.ANSWER, "true", delivery.RISING_PERCENTS)
    delivery.assert_is_the_record(record, digest)
    assert digest == lower(result.rule, result.verdicts).digest

    assert rest[:3] == [delivery.OFF_THE_STEP] * 3
    assert [line.split()[0] for line in rest[3:7]] == ["ordered", "at", "lines", "weight"]
    assert "holiday" in rest[7]
    if target != "php":  # which has its own way with a date
        out = {"due": "2028-03-01", "closes": "24:00", "share": "5.2%", "total": 490}
        out |= {"days": ["2026-01-31"], "rates": ["19%"], "memo": "x"}
        assert json.loads(rest[8]) == [out, [{"table": "closing", "row": 2, "label": ""}]]
    if target == "javascript":
        assert rest[9] == '{"big":9223372036854775807} ["9007199254740992",490]'


@cache
def prepared_delivery():
    result = checked_delivery()
    return prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))


@pytest.mark.parametrize(
    ("target", "name", "old", "new", "culprit"),
    [
        ("javascript", "delivery.mjs", "lines, null)", "[], null)", "plain function"),
        ("javascript", "delivery.mjs", '["%", 25n, 2]', '["%", 5n, 2]', "named form"),
        ("javascript", "delivery.mjs", "toPercent(out.share)", "toPercent(0n)", "named form"),
        ("ruby", "delivery.rb", "closes = 720", "closes = 721", "plain method"),
        ("ruby", "delivery.rb", "discount <= 200", "discount <= 201", "plain method"),
        ("ruby", "delivery.rb", "from_minutes(out.closes)", "from_minutes(0)", "named form"),
        ("php", "delivery.php", "$closes = 720", "$closes = 721", "plain function"),
        ("php", "delivery.php", "$discount > 200", "$discount > 201", "plain function"),
        ("php", "delivery.php", "from_minutes($out->closes)", "from_minutes(0)", "named form"),
    ],
)
def test_a_fault_outside_the_traced_function_fails_the_route(
    session, target, name, old, new, culprit
):
    prepared = prepared_delivery()
    files = generate(prepared.rule, prepared.verdicts, target)
    assert old.encode() in files[name]
    files[name] = files[name].replace(old.encode(), new.encode(), 1)
    result = run_files(session, ROUTES[target], prepared, files)
    assert (result.ok, result.ran) == (False, True)
    assert culprit in result.error


@each_target
def test_every_converted_port_agrees(session, target):
    prepared = prepared_delivery()
    files = generate(prepared.rule, prepared.verdicts, target)
    result = run_files(session, ROUTES[target], prepared, files)
    assert result.ok, result.error


@pytest.mark.parametrize(
    ("target", "caller"),
    [
        ("ruby", 'require "./a/one"; require "./b/amounts"; puts Amounts::Yen.format(One.one(1))'),
        (
            "php",
            '<?php require "a/one.php"; require "b/amounts.php";'
            r"echo Amounts\Yen::format(One\one(1));",
        ),
    ],
)
def test_a_program_loads_two_folders_with_different_units(session, target, caller):
    folders = {"a": delivery.on_weight("one"), "b": checked(conversions.RULE)}
    files = {
        f"{folder}/{name}": code
        for folder, result in folders.items()
        for name, code in generate_together([result], target).items()
    }
    assert called(session, target, files, caller) == ["490 円"]
