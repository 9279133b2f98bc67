"""The Ruby modules, as a caller sees them."""

import pytest

from rulec.run import ROUTES
from tests.targets.scripts import RUBY, ending_of, every_module, printed, result_with_edit

pytestmark = pytest.mark.toolchain

CALLER = """
out, trace = Order.order_traced(Order::Event::CANCEL, "支払済", 70)
p [out.refund, Order.final?(out.then_), Order::INITIAL == Order::State::NEW, Order::Event::ALL]
puts Order.order_record("cancel", Order::State::PAID, 70, out, trace, "o:\\n7")
[["pay", 70.0], [:pay, 70]].each do |event, price|
  Order.order(event, Order::INITIAL, price)
rescue ArgumentError => error
  puts "#{error.class} #{error.value} #{error.message}"
end
begin
  HostileText.hostile_text("語".encode("Shift_JIS"), "plain")
rescue HostileText::RuleInputError => error
  puts error.what
end
p [Order.singleton_methods.sort, Order::INITIAL.frozen?, Class_.respond_to?(:class_)]
"""


def test_a_program_with_every_rule(session):
    files = every_module("ruby")
    requires = "".join(f'require_relative "{name}"\n' for name in files)
    files["caller.rb"] = (requires + CALLER).encode()
    assert printed(session, "ruby", files, [*RUBY, "caller.rb"]) == [
        '[70, true, true, ["pay", "ship", "cancel"]]',
        '{"tag":"o:\\u000a7","in":{"happened":"cancel","現在":"支払済","price":70},'
        '"observed":{"refund":70,"次":"取消"},"trace":[{"table":"step","row":4}]'
        + ending_of("machine"),
        "RulecTypes::RuleInputError 70.0 price must be an integer from 0 to 100: 70.0",
        "RulecTypes::RuleInputError pay happened must be a value of event: :pay",
        "text must be a string",
        "[[:final?, :order, :order_named, :order_named_record, :order_named_traced, :order_record, "
        ":order_traced], true, true]",
    ]


@pytest.mark.parametrize(
    ("name", "line"), [("order.rb", "    trace = []"), ("order_runner.rb", "    given = line")]
)
def test_a_warning_fails_the_route(session, name, line):
    result = result_with_edit(session, ROUTES["ruby"], name, line, f"idle = 1\n{line}")
    assert not result.ok
    assert "assigned but unused variable - idle" in result.error
