"""The Go target as its callers meet it. test_routes.py compares its answers."""

import random

import pytest

from rulec.run import ROUTES
from rulec.targets.go.gofmt import respaced
from rulec.targets.go.words import file_name, package_name
from tests.targets.callers import (
    BOX_FEE,
    BOX_FEE_ENDING,
    BOX_FEE_RECORD,
    generated,
    printed,
    renamed,
)
from tests.targets.harness import case_text, generate, prepared_case, run_files
from tests.targets.services import assert_answers, long_enum, wide_rule

AWKWARD = {
    "main": ("main_", "main.go"),
    "type": ("type_", "type.go"),
    "time": ("time_", "time.go"),
    "documentation": ("documentation_", "documentation.go"),
    "smoke_test": ("smoketest", "smoke_test_.go"),
    "fee_windows": ("feewindows", "fee_windows_.go"),
    "_1": ("v1", "v1.go"),
    "input": ("input", "input.go"),
    "new_call": ("newcall", "new_call.go"),
    "rule_name": ("rulename", "rule_name.go"),
}

CALLER = """package main

import (
	"errors"
	"fmt"
	"strings"

	"boxfee"
	"hostiletext"
	"order"
%s
)

func main() {
	in := boxfee.Input{Size: boxfee.BoxSizeBig, Weight: 900}
	fee, trace, _ := boxfee.BoxFeeTraced(in)
	line := boxfee.BoxFeeRecord(in, fee, trace, "order:7")
	fmt.Println(strings.Replace(line, boxfee.RuleDigest, "", 1))
	fmt.Println(boxfee.BoxFee(in))
	fmt.Println(boxfee.ParseBoxSize("small"))

	var refused *boxfee.RuleInputError
	_, err := boxfee.BoxFee(boxfee.Input{Size: boxfee.BoxSizeBig, Weight: 30001})
	fmt.Println(errors.As(err, &refused), refused.Value, err)
	fmt.Println(boxfee.BoxFee(boxfee.Input{Weight: 900}))
	_, err = hostiletext.HostileText(hostiletext.Input{Text: "\\xff", Kind: hostiletext.MarkPlain})
	fmt.Printf("%%+q\\n", err)
	var contradiction *boxfee.RuleContradictionError
	fmt.Println(errors.As(err, &refused), refused.What, errors.As(err, &contradiction))
	fmt.Println(order.Initial, order.Final, order.IsFinal(order.StateDone))
}
"""


@pytest.mark.parametrize(("alias", "names"), AWKWARD.items())
def test_names_that_the_go_tool_would_misread_are_escaped(alias, names):
    assert (package_name(alias), file_name(alias)) == names


@pytest.mark.toolchain
def test_many_rules_in_one_program(session):
    rules = [BOX_FEE, case_text("hostile_text"), case_text("machine"), *map(renamed, AWKWARD)]
    files = generated("go", *rules)
    packages = sorted({path.split("/")[0] for path in files if path.endswith("/go.mod")})
    needs = (f"require {name} v0.0.0\nreplace {name} => ./{name}\n" for name in packages)
    files["go.mod"] = f"module caller\ngo 1.21\n{''.join(needs)}".encode()
    imports = "\n".join(f'\t_ "{package}"' for package, _ in AWKWARD.values())
    files["main.go"] = (CALLER % imports).encode()
    assert printed(session, "go", files, ["go", "run", "-buildvcs=false", "."]) == [
        BOX_FEE_RECORD[:-1] + BOX_FEE_ENDING,
        "500 <nil>",
        "small true",
        "true 30001 weight must be an integer from 1 to 30000: 30001",
        "0 size must be a value of box_size: BoxSize(0)",
        '"text must be a string: \\xff"',
        "true text must be a string false",
        "新規 [完了 取消] true",
    ]


@pytest.mark.toolchain
@pytest.mark.parametrize(("make", "count"), [(wide_rule, 130), (long_enum, 3000)])
def test_a_wide_row_and_a_long_enum(session, make, count):
    assert_answers(session, "go", *make(count))


def random_expression(rng, depth):
    def operand():
        text = random_expression(rng, depth - 1)
        return f"({text})" if rng.random() < 0.4 and text[0] != "(" else text

    match rng.randrange(8) if depth else None:
        case None:
            return rng.choice(["a", "*b", "-3", '"x - (y, \\")"'])
        case 0:
            return f"{rng.choice('-!')}(a + {operand()})"
        case 1:
            return f"ptr[int64](a * {operand()})"
        case 2:
            return f"min({operand()}, {operand()})"
    return f"{operand()} {rng.choice([*'++--**/%<', '==', '&&', '||'])} {operand()}"


@pytest.mark.toolchain
def test_operators_are_spaced_as_gofmt_spaces_them(session):
    rng = random.Random(0)
    expressions = [random_expression(rng, rng.randint(1, 4)) for _ in range(1500)]
    source = "package p\n" + "".join(f"var _ = {each}\n" for each in expressions)
    lines = printed(session, "go", {"p.go": source.encode()}, ["gofmt", "p.go"])
    assert [f"var _ = {respaced(each)}" for each in expressions] == lines[2:]


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("added", "complaint"),
    [
        (b"\nvar unformatted  int\n", "would reformat"),
        (b"\nfunc suspect(n int) bool { return n != 1 || n != 2 }\n", "suspect or"),
    ],
)
def test_a_complaint_of_gofmt_or_vet_fails_the_route(session, added, complaint):
    prepared = prepared_case("no_inputs")
    files = generate(prepared.rule, prepared.verdicts, "go")
    files["noinputs/no_inputs.go"] += added
    result = run_files(session, ROUTES["go"], prepared, files)
    assert not result.ok
    assert complaint in result.error
