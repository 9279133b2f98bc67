"""Guards, several lists and claims: what is proved, what is found, and how it is worded."""

from fractions import Fraction
from pathlib import Path

import pytest

from rulec.certificate import certify
from rulec.check import check_file
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import read_call
from rulec.prove import Equals, Found, Impossible, Space
from rulec.report.wording import word
from tests.prove.formula_rules import assert_proved
from tests.recheck.support import run_on_bytes
from tests.report.support import check_text

INPUTS = """\
rule demo v1
inputs
  n : number  range >=0 <=9
outputs
  fee : number  round down(1)
"""
LINES = """\
rule demo v1
enum pick = keep | skip
inputs
  n : number  range >=0 <=9
elements lines
  price    : money[EURc]  range >=1EURc <=500EUR
  quantity : number       range >=1 <=100
  food     : bool
outputs
  fee : number  round down(1)
count entries over lines  range <=50
define amount : money[EURc] = price * quantity
define tax : money[EURc] = half_up(amount * (if food then 7% else 19%), 1EURc)
sum nets over lines of amount  range >=0EUR <=3_000_000EUR
sum taxes over lines of tax  range >=0EUR <=3_000_000EUR
"""
FEE = "define fee : number = n\n"


def table(column, *cells, output="fee"):
    rows = "".join(f"| {cell} | {at} |\n" for at, cell in enumerate(cells))
    return f"table t_{output}\n| {column} | -> {output} : number |\n{rows}\n"


def findings(source):
    return [f for f in check_text(source.encode()).findings if f.code not in ("W111", "W121")]


def codes(source):
    return [finding.code for finding in findings(source)]


def text_of(finding):
    return " ".join(word(each) for each in (finding.spans[0].label, *finding.notes))


@pytest.mark.parametrize("path", sorted(Path("tests/composition").glob("*.rule")), ids=str)
def test_every_row_has_its_call_and_every_claim_its_proof(path):
    checked = check_file(path)
    assert checked.ok and not checked.remarks
    assert "W210" not in [finding.code for finding in checked.findings]


def test_a_guard_serves_only_the_tables_below_it():
    guard, partial = "define m : number = n + 1  range <=5\n", table("n", "<=4")
    assert_proved(INPUTS + guard + partial)
    [gap] = findings(INPUTS + partial + guard)
    assert (gap.code, gap.witness.call) == ("E101", {"n": 5})


def test_a_guard_of_an_element_says_nothing_of_an_empty_list():
    guard = "define room : number = quantity - n  range >=95\n"
    assert_proved(
        LINES
        + guard
        + table("n", "<=5", output="each")
        .replace("| n |", "| n | food |")
        .replace("| <=5 |", "| <=5 | - |")
        + FEE
    )
    [gap] = findings(
        LINES + guard + "define late : number = n + entries * 0\n" + table("late", "<=5")
    )
    assert (gap.code, gap.witness.call) == ("E101", {"n": 6, "lines": []})
    [broken] = findings(LINES + guard + FEE + "claim n + entries * 0 <= 5\n")
    assert (broken.code, broken.witness.call["lines"]) == ("E210", [])


def test_a_total_may_be_zero_where_no_element_divides_by_it():
    share = "define part : rate = down(amount / nets, 1%)\n"
    assert_proved(LINES + share + FEE + "claim part <= 100%\n")
    assert codes(LINES + share + "define fee : number = down(1EUR / nets, 1)\n") == ["E132"]
    both = "define both : number = down(taxes / nets, 1)\n"
    assert codes(LINES + share + both + FEE) == ["E132"]


def test_a_row_that_only_refused_calls_fire_is_not_dead():
    source = INPUTS + table("n", "<=4", ">4") + "define m : number = n + 1  range <=5\n"
    checked = check_text(source.encode())
    assert checked.ok and not checked.verdicts.dead_rows
    assert word(checked.remarks[0]) == "row 2 of `t_fee` fires in no call that is answered"


def test_a_row_that_the_first_element_cannot_fire_gets_its_call():
    assert_proved(
        LINES
        + "table picks\n| food | -> verdict : pick |\n| true | keep |\n| false | skip |\n\n"
        + "fold verdict over lines -> opening : number\n"
        + "  keep -> stop with quantity\n  skip -> stop with quantity\n"
        + "  empty -> 0\n  exhausted -> held\n\n"
        + "define more : number = quantity - opening\n"
        + table("more", "<0", "0", ">0", output="step")
        + FEE
    )


SPREAD = (
    "define off : money[EURc] = min(n * 1EUR, nets)\n"
    "define share : money[EURc] = spread(off, amount)\n"
)
SHARES = SPREAD + "sum shares over lines of share  range >=0EUR <=9EUR\n"
GROSS = (
    "define both : money[EURc] = amount + tax\nsum gross over lines of both  range <=9_000_000EUR\n"
)
CLAIMS = [
    (GROSS, "nets + taxes = gross", "nets + taxes < gross + 0EUR"),
    (SHARES, "shares = off", "shares = n * 1EUR"),
    ("", "taxes <= nets", "taxes <= half_up(nets * 19%, 1EURc)"),
    ("", "nets <= 50_000EUR * entries", "nets < 50_000EUR * entries or entries = 0"),
    ("", "nets <= 2_500_000EUR", "nets < 2_500_000EUR"),
    ("define due : money[EURc] = nets - taxes\n", "due >= 0EUR", "due >= taxes * 5"),
    ("", "tax <= amount", "tax < amount - 1EURc"),
    ("max top over lines of price empty 0EUR\n", "price <= top", "price = top"),
    (SPREAD, "share <= off", "share * entries <= off"),
]


@pytest.mark.parametrize(("items", "true", "false"), CLAIMS, ids=[each[1] for each in CLAIMS])
def test_a_claim_about_totals_is_proved_and_a_wrong_one_has_its_call(items, true, false):
    assert_proved(f"{LINES}{items}{FEE}claim {true}\n")
    checked = check_text(f"{LINES}{items}{FEE}claim {false}\n".encode())
    [broken] = [finding for finding in checked.findings if finding.code.endswith("210")]
    assert broken.code == "E210"
    outcome = Evaluator(checked.rule).run(read_call(checked.rule, broken.witness.call))
    seen = [outcome.values, *outcome.element_values["lines"]]
    assert any(values.get("always.check") for values in seen)


def test_a_broken_claim_shows_an_output_as_it_is_answered():
    [broken] = findings(INPUTS + "result fee = n / 4\nclaim fee * 4 = n\n")
    assert "`fee = 0, n = 1`" in text_of(broken) and broken.witness.outputs == {"fee": 0}


def test_an_undecided_claim_is_a_warning_and_has_no_proof():
    extremes = "min least over lines of quantity empty 0\nmax most over lines of quantity empty 0\n"
    source = (LINES + extremes + FEE + "claim least <= most\n").encode()
    checked = check_text(source)
    [warning] = [finding for finding in checked.findings if finding.code == "W210"]
    assert checked.ok and "`least`, `most`" in text_of(warning)
    certificate = certify(checked.rule, checked.evidence)
    assert [run_on_bytes(certificate, source, *flag).status for flag in ([], ["--strict"])] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("cells", "claim", "expected"),
    [
        (("<=3", ">4"), "fee = 0", ["E101", "E210"]),
        (("<=3", ">4"), "n != 4", ["E101"]),
        (("<=4", ">=4"), "n < 4 or fee = 1", ["E105"]),
    ],
)
def test_a_fault_of_a_table_and_a_claim_are_told_apart(cells, claim, expected):
    assert codes(f"{INPUTS}{table('n', *cells)}claim {claim}\n") == expected


@pytest.mark.parametrize(
    ("closed", "opened"),
    [
        (
            "define m : number = n * n - n  range >=3 <=5",
            "define m : number = n * n - n  range >=3 <=6",
        ),
        (
            "define m : number = quantity + n  range >=110",
            "define m : number = quantity + n  range >=109",
        ),
        (
            "count m over lines where food  range >=51 <=60",
            "count m over lines where food  range >=50 <=60",
        ),
        (
            "sum m over lines of quantity  range >=5001 <=6000",
            "sum m over lines of quantity  range >=5000 <=6000",
        ),
        (
            "define m : money[EURc] = taxes - nets  range >0EUR",
            "define m : money[EURc] = taxes - nets  range >=0EUR",
        ),
        (
            "count k over lines  range >=10 <=50\nsum m over lines of quantity  range >=1 <=9",
            "count k over lines  range >=10 <=50\nsum m over lines of quantity  range >=1 <=10",
        ),
    ],
)
def test_a_range_that_no_call_passes_is_reported_in_place_of_the_dead_rows(closed, opened):
    rest = "\n" + table("n", "<=4", ">4")
    [finding] = findings(LINES + closed + rest)
    assert finding.code == "E150" and "`m" in text_of(finding)
    assert not {"E150", "E102"} & set(codes(LINES + opened + rest))


def test_an_example_that_a_guard_or_a_spread_refuses():
    [guarded] = findings(
        INPUTS + "define fee : number = n * 2  range <=9\nexamples\n| n | -> fee |\n| 7 | 14 |\n"
    )
    assert guarded.code == "E019" and "`fee` is 14" in text_of(guarded)
    blank = (
        "sequence blank\n| price | quantity | food |\n\n"
        "examples\n| n | lines | -> fee |\n| 1 | blank | 1 |\n"
    )
    [spread] = findings(LINES + "define share : number = spread(n, amount)\n" + FEE + blank)
    assert spread.code == "E019" and "share has a total to spread" in text_of(spread)


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        ("n - 1, amount", "n - 1 >= 0"),
        ("n, quantity - 2", "quantity - 2 >= 0"),
        ("n / 2, amount", "down(n / 2, 1) = n / 2"),
    ],
)
def test_a_condition_of_spread_is_named_with_a_call(arguments, needed):
    [finding] = findings(f"{LINES}define share : number = spread({arguments})\n{FEE}")
    assert finding.code == "E117" and f"`spread` needs `{needed}`" in text_of(finding)
    assert finding.witness.call is not None


def test_a_total_to_spread_may_rest_on_a_lemma():
    assert_proved(LINES + "define share : money[EURc] = spread(nets - taxes, amount)\n" + FEE)


def test_each_fold_has_its_own_idle_arms():
    fold = (
        "fold {} over lines -> {} : number\n  keep -> take_first quantity\n  skip -> next\n"
        "  empty -> 0\n  exhausted -> held\n\n"
    )
    picks = (
        "table picks\n| food | -> one : pick | other : pick |\n"
        "| true | keep | keep |\n| false | skip | keep |\n\n"
    )
    [idle] = findings(LINES + picks + fold.format("one", "a") + fold.format("other", "b") + FEE)
    assert idle.code == "W115" and word(idle.spans[0].label) == "`other` is never `skip`"


def test_the_rounding_that_makes_an_element_fit_says_what_it_changes():
    source = """\
rule demo v1
elements lines
  price : money[EURc]         range >=0EUR <=1_000_000EUR
  part  : rate[step 0.0001%]  range >=0% <=100%
outputs
  fees : money[EURc][]  round down(1EURc)
  top  : money[EURc]    round down(1EURc)
define fees : money[EURc] = price * part * part
max top over lines of fees empty 0EUR
"""
    [finding] = findings(source)
    assert finding.code == "E108" and finding.fix.kind == "round_earlier"
    assert "`fees` by at most 1EURc" in text_of(finding) and "`top` by at most 1EURc" in text_of(
        finding
    )


MACHINE = """\
rule demo v1
enum stage = open | paid
inputs
  state : stage
  limit : number  range >=0 <=9
  offer : number  range >={least} <=9
elements parts
  size : number  range >=1 <=3
outputs
  after_call : stage
{guard}
table moves
| state | -> after_call |
| open  | paid          |
| paid  | paid          |

machine life over moves
  carry state -> after_call
  initial open
  held limit
  final paid
"""


@pytest.mark.parametrize(
    "guard",
    [
        "define room : number = limit - offer  range >=0",
        "define room : number = limit - size  range >=0",
        "max top over parts of size empty offer\ndefine room : number = limit - top  range >=-9",
    ],
)
def test_a_machine_finishes_past_its_guards(guard):
    assert_proved(MACHINE.format(least=0, guard=guard))


def test_a_machine_that_a_guard_stops_for_some_held_values():
    guard = "define room : number = if state = open then 0 else limit - offer  range >=0"
    stuck = MACHINE.format(least=3, guard=guard).replace("open | paid", "open | sent | paid")
    stuck = stuck.replace("| open  | paid          |", "| open  | sent |\n| sent | paid |")
    [finding] = findings(stuck)
    assert finding.is_error and "limit = " in text_of(finding)
    assert_proved(stuck.replace(">=3 <=9", ">=0 <=9"))


@pytest.mark.parametrize(("top", "expected"), [(1001, Impossible), (1000, Found)])
def test_a_search_knows_that_the_greatest_element_is_in_the_total(top, expected):
    rule = check_text(f"{LINES}max top over lines of price empty 0EUR\n{FEE}".encode()).rule
    wanted = [Equals("nets", Fraction(1000)), Equals("top", Fraction(top))]
    assert isinstance(Space(rule).find(wanted), expected)
