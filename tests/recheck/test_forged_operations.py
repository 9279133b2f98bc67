"""Forgeries of the operations that formulas expand into. Each fails without the rule's text."""

import pytest

from tests.recheck.support import certified, nodes, number, step

pytestmark = pytest.mark.process

TIPS = """rule tips v1
enum remark = long_day | generous
inputs
  begins : time
  ends   : time
  branch : digits[4]              range >=1000 <=9999
  pool   : money[EUR, step 0.01]  range >=0EUR <=1000EUR
  heads  : number                 range >=0 <=50
  extra  : number?                range >=1 <=9
constraint begins < ends and heads > 0
outputs
  rota    : number        round down(1)
  remarks : remark[]
  perks   : money[EUR][]  round up(5EUR)
define portion : money[EUR] = down(pool / heads, 1EUR)
derive capped : number = if heads <= 10 then heads else 0  range >=0 <=10
derive shift : number = mod(heads - 20, 7) + mod(21 - heads, 7)  range >=1 <=8
define worked : duration[h] = ends - begins
table rotas
| extra     | -> rota        |
| none      | shift + capped |
| not: none | extra * 2      |
table remarking
policy collect
| worked | portion | branch | -> remarks | perks    |
| >8h    | -       | -      | long_day   | 10EUR    |
| -      | >=50EUR | >=2000 | generous   | pool / 3 |
"""

LAYAWAY = """rule layaway v1
enum stage = open | settled
inputs
  now   : stage
  price : number  range >=0 <=1000
  fee   : number  range >=0 <=50
  paid  : number  range >=0 <=2000
constraint paid <= price + fee
outputs
  later : stage
define due : number = price + fee - paid
table moves
policy first
| now  | due | -> later |
| open | 0   | settled  |
| -    | -   | now      |
machine order over moves
  carry now -> later
  held price, fee
  initial open
  final settled
"""

ROOT = """rule root v1
inputs
  a : number range >=0 <=100
  b : number range >=0 <=100
constraint a + b <= 24
outputs
  side : number round down(1)
derive side : number = isqrt(a + b) range >=0 <=4
"""


def bounded_quotient(mode, halves, most):
    """The exact quotient is at most `halves` / 2 either way, and the rounded one at most `most`."""
    return f"""rule ratio v1
inputs
  a : number range >=-1000 <=1000
  b : number range >=1 <=100
constraint a * 2 <= b * {halves} and a * 2 + b * {halves} >= 0
outputs
  ratio : number round down(1)
derive ratio : number = {mode}(a / b, 1) range >=-{most} <={most}
"""


def find(within, kind):
    """The first expression of this kind, at any depth."""
    if isinstance(within, list) and within[:1] == [kind]:
        return within
    parts = within.values() if isinstance(within, dict) else within
    found = (find(part, kind) for part in parts if isinstance(part, list | dict))
    return next(filter(None, found), None)


def expression(certificate, kind):
    return find([each.get("expression") for each in certificate["steps"]], kind)


def constraint(certificate):
    return next(each for each in certificate["steps"] if each["step"] == "constraint")


def first_call(certificate):
    return step(certificate, "rotas")["reach"][0]["call"]


def forged(text, *checks):
    """Makes a test of a function that alters the certificate, which one of `checks` must refuse."""

    def as_test(forge):
        def test(rechecker):
            certificate = certified(text)
            forge(certificate)
            assert rechecker.on(certificate).check in checks

        return test

    return as_test


@pytest.mark.parametrize("text", [TIPS, LAYAWAY, ROOT], ids=["tips", "layaway", "root"])
def test_the_true_certificate_passes(rechecker, text):
    assert rechecker.on(certified(text), text, "--strict").is_plain_success


# ---- Trees


@pytest.mark.parametrize(
    ("mode", "halves", "most", "rounds_further"),
    [
        ("down", 5, 2, "up"),
        ("half_down", 5, 2, "half_up"),
        ("half_even", 5, 2, "half_up"),
        ("half_down", 3, 1, "half_even"),
        ("half_up", 5, 3, None),
        ("up", 4, 2, None),
    ],
)
def test_a_quotient_is_split_at_its_own_mode_s_limit(rechecker, mode, halves, most, rounds_further):
    certificate = certified(bounded_quotient(mode, halves, most))
    assert all(nodes(tree, "quotient") for tree in step(certificate, "ratio")["proofs"].values())
    assert rechecker.on(certificate, None, "--strict").status == 0
    if rounds_further:
        expression(certificate, "quotient")[1] = rounds_further
    else:
        step(certificate, "ratio")["claim"][0] = str(1 - most)
    assert rechecker.on(certificate).check == "absurd"


@forged(bounded_quotient("down", 5, 2), "scope")
def test_an_input_is_split_as_a_quotient(c):
    nodes(step(c, "ratio")["proofs"]["above"], "quotient")[0][1] = "a"


@forged(bounded_quotient("down", 5, 2), "tree")
def test_a_side_of_a_quotient_is_left_out(c):
    step(c, "ratio")["proofs"]["above"] = [["quotient", "ratio#1", 0]]


@forged(ROOT, "absurd")
def test_the_next_square_is_admitted(c):
    assert nodes(step(c, "side")["proofs"]["above"], "root")
    find(constraint(c)["expression"], "literal")[1] = number(25)


@forged(ROOT, "tree")
def test_a_root_is_split_below_zero(c):
    step(c, "side")["proofs"]["above"].insert(0, ["root", "side#1", -6])


@forged(ROOT, "scope")
def test_an_input_is_split_as_a_root(c):
    nodes(step(c, "side")["proofs"]["above"], "root")[0][1] = "a"


@forged(TIPS, "absurd")
def test_the_arms_of_an_if_are_swapped(c):
    branch = step(c, "capped")["expression"]
    branch[2:] = branch[:1:-1]


@forged(TIPS, "absurd")
def test_a_remainder_is_shifted(c):
    find(step(c, "shift")["expression"], "literal")[1] = number(23)


# ---- Types, intervals and int64


@forged(TIPS, "types")
def test_an_if_tests_a_number(c):
    step(c, "capped")["expression"][1] = ["name", "heads"]


@forged(TIPS, "types")
def test_an_if_chooses_between_units(c):
    step(c, "capped")["expression"][3] = ["name", "pool"]


@forged(TIPS, "types")
def test_a_conversion_changes_the_sign(c):
    expression(c, "convert")[2] = "-1/60"


@forged(TIPS, "types")
def test_a_conversion_gives_part_of_a_minute(c):
    step(c, "worked")["type"] = expression(c, "convert")[3] = {"kind": "time"}


@forged(TIPS, "types")
def test_the_modulus_is_zero(c):
    expression(c, "mod")[2] = 0


@forged(TIPS, "types")
def test_a_remainder_of_a_fraction(c):
    find(expression(c, "mod"), "literal")[1::2] = number("1/2"), 2


@forged(TIPS, "types")
def test_a_default_for_a_name_that_is_never_absent(c):
    expression(c, "default")[1] = ["name", "heads"]


@forged(TIPS, "interval")
def test_the_interval_of_a_quotient_is_narrowed(c):
    step(c, "portion")["extent"][1] = "20"


@forged(TIPS, "int64")
def test_the_divisor_times_the_grid_overflows(c):
    expression(c, "quotient")[4][1] = number(10**16)
    step(c, "portion")["extent"][1] = str(10**16)


# ---- Constraint steps


@forged(TIPS, "absurd")
def test_the_constraint_that_guards_a_division_is_only_a_definition(c):
    constraint(c)["step"] = "define"


@forged(TIPS, "phase")
def test_a_constraint_follows_a_table(c):
    c["steps"].append(constraint(c) | {"name": "constraint.9"})


@forged(TIPS, "call")
def test_a_call_breaks_a_constraint(c):
    first_call(c)["heads"] = 0


@forged(LAYAWAY, "absurd")
def test_a_strategy_breaks_a_constraint(c):
    strategy = c["machine"]["classes"][0]["strategies"]["open"]
    strategy["formulas"]["paid"][1] = "1"


@forged(LAYAWAY, "finish")
def test_a_strategy_has_no_proof_of_a_constraint(c):
    del c["machine"]["classes"][0]["strategies"]["open"]["proofs"]["condition:constraint.1"]


@forged(LAYAWAY, "finish")
def test_one_call_stands_for_held_values_that_a_constraint_tells_apart(c):
    step(c, "due")["expression"] = ["name", "paid"]
    step(c, "due")["extent"] = ["0", "2000", 1]
    constraint(c)["expression"][0] = ">="  # Now only a free order can be settled.
    step(c, "moves")["tree"] = [
        ["split", "now", [[0, 0]]],
        ["split", "due", [[0, 0]]],
        *(["covered", row] for row in (0, 1, 1)),
    ]
    step(c, "moves")["reach"] = [{"unknown": True}] * 2
    (held,) = c["machine"]["classes"]
    held["finish"] = {"open": {"now": "open", "price": 0, "fee": 0, "paid": 0}}
    del held["strategies"]


# ---- Calls, lists and internal rows


@pytest.mark.parametrize(
    ("name", "sent"),
    [("ends", "24:00"), ("ends", "9:30"), ("ends", "09:60"), ("ends", 570), ("branch", "01000")],
)
def test_a_call_misspells_a_time_or_digits(rechecker, name, sent):
    certificate = certified(TIPS)
    first_call(certificate)[name] = sent
    assert rechecker.on(certificate).check == "call"


@forged(TIPS, "types")
def test_a_list_is_off_its_grid(c):
    c["outputs"][2]["round"][1] = "10"


@forged(TIPS, "types")
def test_a_list_has_an_item_of_another_type(c):
    c["outputs"][1]["items"].append(c["outputs"][2]["items"][0])


@pytest.mark.parametrize(("index", "listed"), [(0, ["remarking row 2"]), (1, [])])
def test_only_a_written_row_needs_a_call(rechecker, index, listed):
    certificate = certified(TIPS)
    step(certificate, "remarking.2")["reach"][index] = {"unknown": True}
    verdict = rechecker.on(certificate, None, "--strict")
    assert verdict.status == len(listed)
    assert all(row in verdict.out for row in listed)
