"""The TypeScript modules, as a caller and the compiler see them."""

import json

import pytest

from rulec.run import ROUTES
from rulec.targets.typescript.routes import OPTIONS
from tests.targets.harness import assert_agrees, checked, prepare
from tests.targets.scripts import every_module, files_of, printed, result_with_edit

pytestmark = pytest.mark.toolchain

CALLER = """
import { Event, INITIAL, State, order, type Yen } from "./order.js";

declare const console: { log(...values: unknown[]): void };

function isOpen(state: State): boolean {
  switch (state) {
    case State.NEW:
    case State.PAID:
      return true;
    case State.DONE:
    case State.CANCELLED:
      return false;
  }
}

export function mistakes(weight: bigint & { readonly __rulec: "Gram" }): void {
  // @ts-expect-error: no unit
  order(Event.PAY, INITIAL, 70n);
  // @ts-expect-error: another unit
  order(Event.PAY, INITIAL, weight);
  // @ts-expect-error: another enum
  order(State.NEW, INITIAL, 70n as Yen);
}

const out = order(Event.CANCEL, State.PAID, 70n as Yen);
const refund: Yen = out.refund;
console.log(refund, isOpen(out.then_));
"""

STRICTER = (
    *("noUnusedLocals", "noImplicitReturns", "noUncheckedIndexedAccess", "declaration"),
    *("exactOptionalPropertyTypes", "noImplicitOverride", "noPropertyAccessFromIndexSignature"),
)


def test_a_commonjs_program_with_every_rule_under_stricter_options(session):
    files = every_module("typescript")
    imports = "".join(f'import "./{name.removesuffix(".ts")}.js";\n' for name in files)
    options = OPTIONS | dict.fromkeys(STRICTER, True) | {"module": "commonjs"}
    files = files_of("tallies", "typescript") | files_of("machine", "typescript") | files
    files["caller.ts"] = (imports + CALLER).encode()
    files["tsconfig.json"] = json.dumps({"compilerOptions": options}).encode()
    commands = ["tsc", "-p", "."], ["node", "built/caller.js"]
    assert printed(session, "typescript", files, *commands) == ["70n false"]


SETTLED = """rule settled
enum size = small | large | huge
inputs
  box   : size
  n     : number range >=0 <=9
outputs
  fee    : number round down(1)
  absent : number? round half_up(2)
table first_look
policy first
| box        | -> seen : size | absent |
| small      | small          | none   |
| not: small | large          | none   |
table second_look
policy first
| seen      | n      | -> fee |
| -         | not: 5 | 1      |
| not: huge | not: 6 | 2      |
"""


# No cell has a set, but the decision tree over them does.
LONG = f"""rule long_lookup
enum code = {" | ".join(f"c{n}" for n in range(70))}
inputs
  given : code
outputs
  fee : number round down(1)
table fees
| given | -> fee |
""" + "".join(f"| c{n} | {n} |\n" for n in range(70))


@pytest.mark.parametrize("text", [SETTLED, LONG], ids=["settled tests", "sets only in the tree"])
def test_compiles_and_agrees(session, text):
    result = checked(text)
    prepared = prepare(result.rule, result.verdicts, {})
    assert_agrees(session, ROUTES["typescript"], prepared)


def test_a_type_error_fails_every_route_though_sound_files_were_compiled_before(session):
    def result(route, old, new):
        return result_with_edit(session, ROUTES[route], "order.ts", old, new)

    assert result("typescript", "let refund: bigint", "let refund: bigint").ok
    for route in ("typescript", "typescript-mcp", "typescript-mcp-http"):
        failed = result(route, "let refund: bigint", "let refund: number")
        assert (failed.ok, failed.ran) == (False, False)
        assert "error TS2322" in failed.error
