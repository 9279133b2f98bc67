"""The PHP namespaces, as a caller sees them."""

import pytest

from rulec.run import ROUTES
from tests.targets.harness import assert_agrees, checked, generate, prepare
from tests.targets.scripts import PHP, ending_of, every_module, printed, result_with_edit

pytestmark = pytest.mark.toolchain

CALLER = r"""
use Order\{Event, State};

[$out, $trace] = Order\order_traced(Event::CANCEL, now: State::from("支払済"), price: 70);
echo json_encode([$out->refund, Order\is_final($out->then_), count(Order\FINAL_STATES)]), "\n";
echo Order\order_record(Event::CANCEL, State::PAID, 70, $out, $trace, "o:\n7"), "\n";
foreach ([101, 70.0] as $price) {
    try {
        Order\order(Event::PAY, Order\INITIAL, $price);
    } catch (InvalidArgumentException $error) {
        echo $error::class, " $error->value ", $error->getMessage(), "\n";
    } catch (TypeError) {
        echo "no int\n";
    }
}
"""


def test_a_program_with_every_rule(session):
    files = every_module("php")
    requires = "".join(f'require "{name}";\n' for name in files)
    files["caller.php"] = f"<?php\ndeclare(strict_types=1);\n{requires}{CALLER}".encode()
    assert printed(session, "php", files, [*PHP, "caller.php"]) == [
        "[70,true,2]",
        '{"tag":"o:\\u000a7","in":{"happened":"cancel","現在":"支払済","price":70},'
        '"observed":{"refund":70,"次":"取消"},"trace":[{"table":"step","row":4}]'
        + ending_of("machine"),
        r"RulecTypes\RuleInputError 101 price must be an integer from 0 to 100: 101",
        "no int",
    ]


SCALARS = """rule scalars
inputs
  n     : number range >=0 <=9 contract_only
  maybe : number? range >=0 <=9 contract_only
  day   : date range >=1970-01-01 <=1970-01-09 contract_only
  flag  : bool contract_only
  text  : string contract_only
elements lines
  amount : number range >=0 <=9
  gift   : bool contract_only
  note   : string? contract_only
outputs
  total : number round down(1)
sum total over lines of amount range >=0 <=99
"""
WITHOUT_STRICT_TYPES = r"""<?php
require "scalars.php";

$values = [1, true, "7", null, 1.0, 1.5, new Exception()]; // the last one is Stringable
function taken($call, $good) {
    foreach (array_filter($good, "is_scalar") as $name => $_) {
        $types = [];
        foreach ($GLOBALS["values"] as $value) {
            try {
                $call(...[$name => $value] + $good);
                $types[] = get_debug_type($value);
            } catch (TypeError) {
            }
        }
        echo $name, ":", implode("|", $types), " ";
    }
    echo "\n";
}
$good = ["n" => 1, "maybe" => 1, "day" => 1, "flag" => true, "text" => "", "lines" => []];
taken(Scalars\scalars(...), $good);
taken(Scalars\scalars_traced(...), $good);
taken(Scalars\scalars_record(...), $good + ["out" => 0, "trace" => []]);
taken(fn (...$all) => new Scalars\Element(...$all), ["amount" => 1, "gift" => true, "note" => ""]);
"""


def test_no_argument_is_converted_for_a_caller_without_strict_types(session):
    result = checked(SCALARS)
    files = generate(result.rule, result.verdicts, "php")
    files["caller.php"] = WITHOUT_STRICT_TYPES.encode()
    inputs = "n:int maybe:int|null day:int flag:bool text:string "
    assert printed(session, "php", files, [*PHP, "caller.php"]) == [
        inputs,
        inputs,
        inputs + "out:int ",
        "amount:int gift:bool note:string|null ",
    ]


ALIKE_BUT_FOR_CASE = """rule 最小(min)
enum ab = one | two
enum a_b = three | four
enum 浮(fLoat) = five | six
inputs
  left  : ab
  right : a_b
  third : 浮
  n     : number range >=0 <=9
outputs
  least : number round down(1)
result least = min(n, 5)
"""


def test_names_that_differ_only_in_case_or_hide_a_builtin(session):
    result = checked(ALIKE_BUT_FOR_CASE)
    assert_agrees(session, ROUTES["php"], prepare(result.rule, result.verdicts, {}))


@pytest.mark.parametrize(
    ("added", "shown"), [("$trace = $unset;", "Undefined variable"), ("use Exception", "error")]
)
def test_a_warning_or_a_syntax_error_fails_the_route(session, added, shown):
    line = "    $trace = [];"
    result = result_with_edit(session, ROUTES["php"], "order.php", line, added + line)
    assert not result.ok
    assert shown in result.error
