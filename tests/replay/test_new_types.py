"""Records with lists, times, digits, steps and declared units."""

import pytest

from tests.versions.support import as_json, lines, write

COURIER = """\
rule courier v1
unit box
unit pallet = 40box
enum note = "after hours" | heavy
inputs
  at       : time
  postcode : digits[4]           range >=0100 <=9999
  weight   : mass[kg, step 0.5]  range >=0kg <=50kg
  load     : quantity[pallet]    range >=0pallet <=9pallet
outputs
  notes  : note[]
  extras : money[EUR, step 0.1][]  round up(0.1EUR)
  from_  : time
  depot  : digits[4]
table checks
policy collect
| at      | weight | -> notes      | extras              |
| >=18:00 | -      | "after hours" | 2.50EUR             |
| -       | >20kg  | heavy         | weight * 0.15EUR/kg |
define from_ : time = max(at, 08:00)
table depots
| postcode | -> depot |
| <=0999   | 0100     |
| >=1000   | postcode |
"""


def record(observed=(), **given):
    call = {"at": "18:30", "postcode": "0450", "weight": 41, "load": 1} | given
    answer = {"notes": ["after hours", "heavy"], "extras": [25, 31], "from_": "18:30"}
    return {"in": call, "observed": answer | {"depot": "0100"} | dict(observed)}


def replayed(rulec, *records, status):
    files = write("courier.rule", COURIER), "--fixtures", write("calls.jsonl", lines(*records))
    return as_json(rulec, "replay", *files, status=status)


def test_records_match(rulec):
    early = record({"notes": [], "extras": [], "from_": "08:00"}, at="07:05", weight=40.0)
    assert replayed(rulec, record(), early, status=0)["matched"] == 2


@pytest.mark.parametrize(
    "observed",
    [{"notes": ["heavy", "after hours"]}, {"extras": [25]}, {"extras": [25, 30.75]},
     {"from_": "18:31"}, {"depot": "100"}],
)  # fmt: skip
def test_another_item_order_or_text_is_a_mismatch(rulec, observed):
    (cluster,) = replayed(rulec, record(observed), status=1)["clusters"]
    assert cluster["witness"]["ours"] == record()["observed"] and not cluster["suspect_rounding"]
    assert "checks:1, checks:2" in rulec("replay", "courier.rule", "--fixtures", "calls.jsonl").out


@pytest.mark.parametrize(
    ("faulty", "said"),
    [
        (record(postcode=450), "4 digits"),
        (record(at="18:30:00"), "a time"),
        (record(at="24:00"), "a time"),
        (record(weight=20.5), "an integer"),
        (record({"notes": "heavy"}), "an array"),
        (record({"extras": [25, None]}), "steps of 0.1EUR"),
        (record({"depot": 100}), "4 digits in quotes"),
    ],
)
def test_a_value_in_another_form_is_a_problem(rulec, faulty, said):
    (problem,) = replayed(rulec, faulty, status=1)["problems"]
    assert said in problem["what"].replace("`", "")


def test_lint_looks_into_lists_and_times(rulec):
    faulty = record({"notes": ["light"]}), record({"from_": "8:00"}), record({"extras": [2.5]})
    files = write("calls.jsonl", lines(record(), *faulty)), write("courier.rule", COURIER)
    found = as_json(rulec, "fixtures", "lint", *files, status=1)
    assert (found["observed"], found["dropped"]) == (1, 3)


def test_records_are_converted_item_by_item_but_cannot_show_a_resized_unit(rulec):
    def compared(new, status):
        files = write("old.rule", COURIER), write("new.rule", new)
        calls = write("calls.jsonl", lines(record()))
        return as_json(rulec, "diff", *files, "--fixtures", calls, status=status)

    assert compared(COURIER.replace("money[EUR, step 0.1][]", "money[EURc][]"), 0)["matched"] == 1
    (change,) = compared(COURIER.replace("40box", "48box"), 1)["interface"]
    assert (change["kind"], change["name"]) == ("unit", "pallet")
