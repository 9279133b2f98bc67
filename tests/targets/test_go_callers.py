"""Go's named form, exact helpers and published modules, as a service meets them."""

import json
from fractions import Fraction

import pytest

from rulec.build import ProjectError
from rulec.lower import lower
from rulec.targets.go.words import CONVENTIONS
from rulec.targets.units import unit_of
from tests.targets import conversions
from tests.targets.callers import BOX_FEE, printed
from tests.targets.harness import (
    checked,
    generate,
    toolchain_or_skip,
    write_files,
)
from tests.targets.publishing import published
from tests.targets.services import SERVICE_PRINTS, error_with_fault, three_rules

MODULE = "example.com/acme/pricing"
GO_MOD = f"module shop\ngo 1.21\nrequire {MODULE} v1.2.0\nreplace {MODULE} => ./lib\n"
SERVICE = (
    f"""package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"{MODULE}/choose"
	"{MODULE}/postage"
	"{MODULE}/rebate"
	"{MODULE}/rulectypes"
)
"""
    + """
func refused(_ any, err error) {
	var refusal *rulectypes.RuleInputError
	if errors.As(err, &refusal) {
		fmt.Println(refusal)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	tokyo, noon := time.FixedZone("JST", 9*60*60), 12*time.Hour
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, tokyo)
	plan := must(choose.NewCall().Ordered(day).At(noon).Decide())
	parcel := postage.NewElement().Weight(must(rulectypes.ParseGram("2.5 kg")))
	posting := postage.NewCall().Way(plan.Way)
	fee, trace, _ := posting.Parcels([]postage.NamedElement{parcel}).DecideTraced()
	rebated := rebate.NewCall().Way(plan.Way).Fee(fee)
	due := must(rebated.Off(must(rulectypes.ParsePercent("5%"))).Decide())
	fmt.Println(plan.Leaves.Format(time.DateOnly), plan.Until == rulectypes.EndOfDay, due.Text())

	refused(rebated.Off(must(rulectypes.ParsePercent("5.1%"))).Decide())
	refused(rebated.Off(must(rulectypes.ParsePercent("60%"))).Record(""))
	refused(posting.Parcels([]postage.NamedElement{postage.NewElement().Weight(0)}).Decide())
	refused(rulectypes.ParseEURc("4.90"))
	refused(choose.NewCall().Ordered(day.UTC()).At(noon).Decide())
	refused(choose.NewCall().Ordered(rulectypes.DateOf(day)).At(noon + time.Second).Decide())
	refused(rebate.Call{}.Decide())
	refused(posting.Parcels(make([]postage.NamedElement, 1)).Decide())

	var fired []rebate.Fired = trace
	fmt.Println(fired[0].Row, fee, postage.RuleVersion, rebate.RuleVersion == "")
	line := must(rebated.Off(rulectypes.Percent{}).Record(""))
	fmt.Println(strings.HasSuffix(line, rebate.RuleDigest+`"}}`))
}
"""
)
MISTAKES = {
    "Fee(rulectypes.Gram(1))": "as rebate.EURc value",
    "Fee(490).Off(20)": "as rulectypes.Percent value",
    "Fee(490).Decide()": "rebate.NeedsOff has no field or method Decide",
    "Fees(490)": "rebate.NeedsFee has no field or method Fees",
}


@pytest.mark.toolchain
def test_a_service_calls_a_module_of_three_rules_and_go_refuses_its_mistakes(session, tmp_path):
    rules = three_rules(tmp_path / "rules")
    module = published(tmp_path / "lib", "go", rules, name=MODULE, version="1.2.0")
    calls = "".join(f"rebate.NewCall().Way(1).{call}\n" for call in MISTAKES)
    imports = f'import ("{MODULE}/rebate"; "{MODULE}/rulectypes")'
    own = {"go.mod": GO_MOD, "main.go": SERVICE}
    own["wrong/wrong.go"] = f"package wrong\n{imports}\nfunc calls() {{\n{calls}}}\n"
    with session.environment(toolchain_or_skip("go")) as place:
        write_files(place.folder / "lib", module)
        write_files(place.folder, {name: text.encode() for name, text in own.items()})
        script = f"gofmt -l lib; go vet . {MODULE}/...; go run -buildvcs=false ."
        done = place.run(["sh", "-ec", script])
        complaints = place.run(["go", "build", "./wrong"]).stderr.decode()
    assert done.stdout.decode().splitlines() == [
        *SERVICE_PRINTS,
        "ordered must be a date from 2020-01-01 to 2040-01-01: 2026-02-28 15:00:00 +0000 UTC",
        "at must be a time from 00:00 to 23:59: 12h0m1s",
        *["a call or an element must be begun by its New function"] * 2,
        *("2 750 2 true", "true"),
    ], done.describe()
    assert [text for text in MISTAKES.values() if text not in complaints] == [], complaints


def test_a_modules_path_has_its_major_version(tmp_path):
    with pytest.raises(ProjectError, match="to end in '/v2'"):
        published(tmp_path, "go", [checked(BOX_FEE)], name=MODULE, version="2.0.0")
    files = published(tmp_path, "go", [checked(BOX_FEE)], name=f"{MODULE}/v2", version="2.0.0")
    assert sorted(files) == ["boxfee/box_fee.go", "go.mod", "rulectypes/rulec_types.go"]
    assert f'\t"{MODULE}/v2/rulectypes"\n'.encode() in files["boxfee/box_fee.go"]


def test_outside_any_module_the_types_are_one_of_their_own(tmp_path):
    files = published(tmp_path, "go", [checked(BOX_FEE)])
    assert b"\nmodule rulectypes\n" in files["rulectypes/go.mod"]
    assert b'\t"rulectypes"\n' in files["boxfee/box_fee.go"]


HELPERS = """package main

import (
	"amounts"
	. "amounts/rulectypes"
	"fmt"
	"math/big"
)

func show(value any, err error) {
	if _, isRefused := err.(*RuleInputError); isRefused {
		value = ""
	}
	fmt.Println(value)
}

func rat(text string) *big.Rat {
	number, _ := new(big.Rat).SetString(text)
	return number
}

func main() {
%s}
"""


@pytest.mark.toolchain
def test_the_exact_helpers(session):
    result = checked(conversions.RULE)
    inputs = lower(result.rule, result.verdicts).inputs
    units = {port.name: CONVENTIONS.shared_name(unit_of(port.declared)) for port in inputs}

    def helper(name, of_unit, of_scale, *arguments):
        if name == "discount":
            return f"amounts.DiscountScale.{of_scale}({', '.join(arguments)})"
        return of_unit.format(units[name], *arguments)

    cases = [
        (helper(name, "Parse{}({})", "Parse", json.dumps(text)), count)
        for name, text, count in conversions.PARSED
    ]
    for name, count, text in conversions.FORMATTED:
        cases.append((helper(name, "{}({}).Text()", "Text", str(count)) + ", nil", text))
    for name, number, unit, count in conversions.DECIMALS:
        arguments = f'rat("{number}")', json.dumps(unit)
        cases.append((helper(name, "{}FromRat({}, {})", "FromRat", *arguments), count))
        if count is not None:
            back = helper(name, "{}({}).Rat({})", "Rat", str(count), json.dumps(unit))
            cases.append((back, "{}/{}".format(*Fraction(number).as_integer_ratio())))
    cases += [(f'ParsePercent("{text}")', written) for text, written in conversions.PERCENTS]
    cases += [
        ('EURcFromRat(new(big.Rat).SetFloat64(4.9), "EUR")', None),
        ('EURcFromRat(nil, "EUR")', None),
        ('PercentFromRat(rat("1/3"), "%")', None),
        ('PercentFromRat(rat("1/1024"), "fraction")', "0.09765625%"),
        ('ParsePercent("0.00000000025%")', "0.00000000025%"),
        ("amounts.ShareScale.Percent(1 << 62), nil", "461168601842738790.4%"),
        ('amounts.ShareScale.Percent(75).Rat("fraction")', "3/40"),
    ]
    files = generate(result.rule, result.verdicts, "go")
    files["go.mod"] = (
        b"module caller\ngo 1.21\nrequire amounts v0.0.0\nreplace amounts => ./amounts"
    )
    files["main.go"] = (HELPERS % "".join(f"show({code})\n" for code, _ in cases)).encode()
    answers = printed(session, "go", files, ["go", "run", "-buildvcs=false", "."])
    assert answers == ["" if answer is None else str(answer) for _, answer in cases]


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\treturn decide(in, nil)", b"\tin.Size = 1\n\treturn decide(in, nil)"),
        (b"b.plain.Size = value", b"b.plain.Size = 1"),
    ],
    ids=["plain", "named"],
)
def test_a_fault_in_one_form_fails_the_route(session, old, new):
    assert "disagreement" in error_with_fault(session, "go", "boxfee/box_fee.go", old, new)
