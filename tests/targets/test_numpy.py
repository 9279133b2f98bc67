"""The NumPy evaluator on arrays, which its runner never passes."""

import json

import numpy as np
import pytest

from rulec.core.codec import meaning_digest
from rulec.run import ROUTES
from rulec.targets import Declined
from tests.targets.harness import (
    assert_agrees,
    case_text,
    checked,
    generate,
    generated,
    imported,
    prepared_case,
    write_files,
)
from tests.targets.large_rules import long_table

GOOD = {"item": ["book", "disc"], "late": [8, 31], "unused": [0, 0], "spare": [True, False]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numpy")
    for case in ("precedence", "wide_integers", "machine", "numpy/stringless"):
        generated(case, "numpy", folder)
    return folder


@pytest.fixture(scope="module")
def rulec_np(folder):
    return imported(folder / "rulec_np.py")


@pytest.fixture
def rule(rulec_np, folder):
    return rulec_np.load(folder / "precedence.json")


@pytest.mark.process
def test_optionals_and_hostile_names_without_a_string(session):
    prepared = prepared_case("numpy/stringless")
    assert not isinstance(generate(prepared.rule, prepared.verdicts, "numpy"), Declined)
    assert_agrees(session, ROUTES["numpy"], prepared)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64, ">i8", object])
def test_any_integer_array_gives_int64(rule, dtype):
    arrays = {name: np.array(column) for name, column in GOOD.items()}
    outputs, fired = rule.traced(**arrays | {"late": np.array(GOOD["late"], dtype)})
    assert (outputs["fine"].dtype, outputs["fine"].tolist()) == (np.int64, [70, 973])
    picked, rows = fired[-1]
    assert [rows[n] for n in picked] == [
        {"table": "charge", "row": 2},
        {"table": "discs", "row": 1},
    ]


@pytest.mark.parametrize(
    ("name", "column", "row"),
    [
        ("late", np.array([8.0, 31.0]), 0),
        ("late", np.array([True, False]), 0),
        ("late", np.array(["8", "31"]), 0),
        ("late", np.array([8, 31], "timedelta64[D]"), 0),
        ("late", np.array([8, 2**64 - 1], np.uint64), 1),
        ("late", np.array([8, -1], np.int8), 1),
        ("late", np.array([8, 31.0], object), 1),
        ("late", np.array([8, True], object), 1),
        ("late", np.array([8, 2**64 + 7], object), 1),
        ("late", np.ma.array([8, 31], mask=[False, True]), 1),
        ("late", [8, np.True_], 1),
        ("late", [8, np.float64(31)], 1),
        ("late", [41, None], 0),
        ("spare", np.array([1, 0]), 0),
        ("spare", [True, 0], 1),
        ("item", np.array(["book", "discs"]), 1),
        ("item", np.array(["book", "zzz"]), 1),
        ("item", np.array([b"book", b"disc"]), 0),
        ("item", np.array([0, 1]), 0),
    ],
)
def test_nothing_is_coerced(rulec_np, rule, name, column, row):
    with pytest.raises(rulec_np.RuleInputError, match=f"row {row}: {name} must be") as raised:
        rule(**GOOD | {name: column})
    assert raised.value.row == row


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (GOOD | {"late": [8]}, "equally long"),
        (GOOD | {"late": 8}, "late must be a list or an array"),
        (GOOD | {"late": np.int64(8)}, "late must be a list or an array"),
        (GOOD | {"late": np.array([[8], [31]])}, "late must be a list or an array"),
        (GOOD | {"late": {8, 31}}, "late must be a list or an array"),
        (GOOD | {"item": "ab"}, "item must be a list or an array"),
        (GOOD | {"lat": [8, 31]}, "lat is not an input"),
        ({"item": []}, "the column late is missing"),
    ],
)
def test_a_fault_of_a_whole_column_has_no_row(rulec_np, rule, columns, message):
    with pytest.raises(rulec_np.RuleInputError, match=message) as raised:
        rule(**columns)
    assert raised.value.row is None


def test_no_cases(rule):
    assert rule(**{name: np.array([]) for name in rule.inputs})["fine"].tolist() == []


def test_narrow_and_unsigned_arrays_are_widened_before_any_arithmetic(rulec_np, folder):
    rule = rulec_np.load(folder / "wide_integers.json")
    n, m = np.array([2**63 - 1, 2**53 + 1], np.uint64), np.array([125, -125], np.int8)
    outputs = rule(n=n, m=m, k=np.array([2**31 - 1, -3], np.int32))
    assert outputs["halved"].tolist() == [2**62, 2**52 + 1]
    assert outputs["tens"].tolist() == [130, -130]
    assert outputs["squared"].tolist() == [(2**31 - 1) ** 2, 9]
    with pytest.raises(rulec_np.RuleInputError):
        rule(n=n + np.uint64(1), m=m, k=m)


def test_masked_is_absent_and_an_output_is_never_its_input(rulec_np, folder):
    counts = np.array([1, 2])
    outputs = rulec_np.load(folder / "numpy.json")(
        self=[None, None],
        coupon=np.ma.array([7, 7], mask=[True, False]),
        gift=np.array([True, True]),
        since=np.array(["2024-01-02", "2024-01-03"]),
        columns=counts,
    )
    assert outputs["rebate"].tolist() == [None, 5]
    assert outputs["day"].tolist() == [None, "2024-01-03"]
    assert not np.shares_memory(outputs["same"], counts)


def test_more_cases_than_one_block_through_a_tree(rulec_np, tmp_path):
    text, calls = long_table(200)
    result = checked(text)
    write_files(tmp_path, generate(result.rule, result.verdicts, "numpy"))
    rule = rulec_np.load(tmp_path / "long_unique.json")
    columns = {name: np.tile([call[name] for call in calls], 400) for name in rule.inputs}
    _, [(picked, rows)] = rule.traced(**columns)
    assert [rows[n]["row"] for n in picked] == list(range(1, 201)) * 400


DATED = """rule dated v3
inputs
  day  : date? range >=2020-01-01 <=2030-12-31
  hour : time range >=00:00 <=23:59
  code : digits[3] range >="010" <="900"
outputs
  same_day  : date?
  same_hour : time
  same_code : digits[3]
table copies
| -> same_day | same_hour | same_code |
| day         | hour      | code      |
"""
NATIVE = {
    "day": np.array(["2024-02-29", "NaT"], "datetime64[ns]"),
    "hour": np.array([0, 34_200], "timedelta64[s]"),
    "code": np.array(["010", "900"], ">U8"),
}


@pytest.fixture(scope="module")
def dated(rulec_np):
    result = checked(DATED)
    return rulec_np.Rule(json.loads(generate(result.rule, result.verdicts, "numpy")["dated.json"]))


def test_native_dates_and_times_go_in_and_come_out(dated):
    texts = [column.tolist() for column in dated(**NATIVE).values()]
    assert texts == [["2024-02-29", None], ["00:00", "09:30"], ["010", "900"]]
    day = np.ma.array(np.array(["2024-02-29"] * 2, "datetime64[D]"), mask=[False, True])
    days, hours, _ = dated.native(**NATIVE | {"day": day}).values()
    assert (days.dtype, days.astype(str).tolist()) == ("datetime64[D]", ["2024-02-29", "NaT"])
    assert (hours.dtype, hours.astype(int).tolist()) == ("timedelta64[m]", [0, 570])


@pytest.mark.parametrize(
    ("name", "column", "row"),
    [
        ("day", np.array(["2024-02-29", "2024-02-29T23:00"], "datetime64[s]"), 1),
        ("day", np.array(["NaT", "2031-01-01"], "datetime64[D]"), 1),
        ("day", np.array(["2024-02", "2024-03"], "datetime64[M]"), 0),
        ("hour", np.array([60, 61], "timedelta64[s]"), 1),
        ("hour", np.array([1, "NaT"], "timedelta64[m]"), 1),
        ("hour", NATIVE["day"], 0),
        *(("code", np.array(["010", it]), 1) for it in ("009", "10", "0100", "01:", "01/", "０10")),
    ],
)
def test_a_native_value_is_never_cut_to_fit(rulec_np, dated, name, column, row):
    with pytest.raises(rulec_np.RuleError, match=f"row {row}: {name} must be"):
        dated(**NATIVE | {name: column})


def test_a_rule_says_which_it_is(dated):
    assert (dated.name, dated.version) == ("dated", "3")
    assert dated.digest == meaning_digest(checked(DATED).rule)


def test_a_machines_states(rulec_np, folder):
    machine = rulec_np.load(folder / "order.json").machine
    assert machine == {"initial": "新規", "final": ["完了", "取消"]}


def test_a_plan_of_another_format_is_refused(rulec_np, folder):
    plan = json.loads((folder / "order.json").read_bytes())
    with pytest.raises(ValueError, match="format 1"):
        rulec_np.Rule(plan | {"format": 1})


@pytest.mark.parametrize("case", ["fold", "hostile_text"])
def test_a_list_or_a_test_of_prefixes_is_declined(case):
    result = checked(case_text(case))
    assert isinstance(generate(result.rule, result.verdicts, "numpy"), Declined)
