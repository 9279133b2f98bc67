"""The JavaScript modules, as a caller sees them."""

import pytest

from tests.targets.scripts import ending_of, every_module, printed

CALLER = """
import { Event, FINAL, INITIAL, State, isFinal, order, parseState } from "./order.mjs";
import { RuleInputError, order_record, order_traced } from "./order.mjs";

const [out, trace] = order_traced(Event.CANCEL, parseState("支払済"), 70n);
console.log(out.refund, isFinal(out.then_), INITIAL === State.NEW, FINAL.length);
console.log(order_record(Event.CANCEL, State.PAID, 70n, out, trace, "o:\\n7"));
for (const call of [() => order(Event.PAY, INITIAL, 70), () => parseState("PAID")]) {
  try {
    call();
  } catch (error) {
    console.log(error instanceof RuleInputError, error.value, String(error));
  }
}
console.log(Object.isFrozen(State), Object.isFrozen(FINAL));
"""


@pytest.mark.toolchain
def test_a_program_with_every_rule(session):
    files = every_module("javascript")
    imports = "".join(f'import "./{name}";\n' for name in files if name.endswith(".mjs"))
    files["caller.mjs"] = (imports + CALLER).encode()
    assert printed(session, "node", files, ["node", "caller.mjs"]) == [
        "70n true true 2",
        '{"tag":"o:\\u000a7","in":{"happened":"cancel","現在":"支払済","price":70},'
        '"observed":{"refund":70,"次":"取消"},"trace":[{"table":"step","row":4}]'
        + ending_of("machine"),
        "true 70 RuleInputError: price must be an integer from 0 to 100: number 70",
        "true PAID RuleInputError: not a value of 状態: string PAID",
        "true true",
    ]
