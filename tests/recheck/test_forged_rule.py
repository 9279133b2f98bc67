"""Forgeries of what the rule says: its rows, names, types and intervals."""

import pytest

from tests.recheck.forging import forgery
from tests.recheck.support import number, rows, step, text_of

pytestmark = pytest.mark.process

# ---- Rows that are not the file's


@forgery("parcel", "text")
def test_row_points_at_another_line(c):
    rows(c, "base")[2]["line"] = rows(c, "base")[0]["line"]


@forgery("refund", "text")
def test_condition_is_erased(c):
    rows(c, "amount")[1]["cells"][1] = ["any"]


@forgery("parcel", "rows")
def test_cell_is_dropped(c):
    rows(c, "base")[0]["cells"].pop()


@forgery("parcel", "text")
def test_literal_is_reported_as_another_number(c):
    rows(c, "base")[1]["outputs"] = [number(7)]


@forgery("parcel", "rows")
def test_row_numbers_repeat(c):
    rows(c, "base")[1]["number"] = 1


@forgery("parcel", "text")
def test_table_poses_as_applied(c):
    step(c, "base")["tables"][0]["applied_by"] = "other"


@forgery("refund", "text")
def test_added_step_poses_as_applied(c):
    c["steps"].append(step(c, "rest") | {"name": "other:rest", "applied_by": "other"})


@forgery("caller", "text")
def test_local_table_hides_behind_a_real_apply(c):
    step(c, "billing")["tables"][0]["applied_by"] = "post"
    text = text_of("caller")
    return text[text.index("table billing") :], ""


@forgery("caller", "text")
def test_applied_row_is_altered(c):
    rows(c, "post:base")[1]["outputs"] = [number(7)]


@forgery("parcel", "text")
def test_column_is_left_out(c):
    step(c, "discount")["tables"][0]["inputs"].pop()
    for row in rows(c, "discount"):
        row["cells"].pop()
    step(c, "discount")["tree"] = [["covered", 2]]
    step(c, "discount")["reach"] = [{"unknown": True}] * 3


# ---- Names, types and intervals


@forgery("parcel", "names")
def test_name_is_bound_twice(c):
    step(c, "half")["name"] = "weight"


@pytest.mark.toolchain
@forgery("parcel", "names")
def test_name_is_read_before_it_is_bound(c):
    c["steps"][:2] = c["steps"][1::-1]


@forgery("parcel", "names")
def test_name_poses_as_a_variable_of_the_model(c):
    c["inputs"].append({"name": "@base", "type": {"kind": "bool"}, "range": None, "from": None})


@forgery("parcel", "names")
def test_enum_has_no_name(c):
    c["enums"][""] = ["7"]


@forgery("parcel", "names")
def test_column_poses_as_the_result(c):
    step(c, "base")["outputs"][0]["name"] = "result"


@forgery("basket", "phase")
def test_per_element_step_runs_once(c):
    step(c, "dear")["phase"] = "before"


@forgery("parcel", "types")
def test_false_type(c):
    step(c, "half")["type"]["unit"] = "USD"


@forgery("refund", "types")
def test_tax_flag_is_swapped(c):
    step(c, "rest")["type"]["tax"] = "excl_tax"
    return "rest : money[EUR, incl_tax]", "rest : money[EUR, excl_tax]"


@forgery("refund", "types")
def test_money_is_taken_from_a_number(c):
    step(c, "left")["expression"][2] = ["name", "paid"]
    return "total - used", "total - paid"


@forgery("inlined", "types")
def test_number_is_bound_to_a_rate(c):
    step(c, "t:cut")["expression"] = ["name", "taken"]
    step(c, "t:cut").update(extent=["0", "10", 1], claim=["0", "10"])
    return "cut = 1.5%", "cut = taken"


@forgery("caller", "types")
def test_remap_leaves_a_value_out(c):
    step(c, "post:area")["expression"][2].pop()


@forgery("parcel", "interval")
def test_false_scale(c):
    step(c, "half")["extent"][2] = 1


@forgery("refund", "interval")
def test_declared_range_stands_in_for_the_interval(c):
    step(c, "left")["extent"][:2] = step(c, "left")["claim"]


@forgery("parcel", "interval")
def test_range_is_empty(c):
    c["inputs"][1]["range"] = ["2", "1"]


@forgery("parcel", "text")
def test_range_is_narrowed(c):
    c["inputs"][1]["range"][1] = "19999"
    for entry in step(c, "base")["reach"] + step(c, "discount")["reach"]:
        entry["call"]["weight"] = min(entry["call"]["weight"], 19999)


@forgery("squares", "int64")
def test_subexpression_overflows_though_the_whole_fits(c):
    large = ["literal", number(2**62), {"kind": "number"}, 1]
    step(c, "area")["expression"] = ["min", ["*", ["name", "a"], large], ["name", "b"]]
    step(c, "area")["extent"] = ["0", "3", 1]


@forgery("squares", "int64")
def test_operand_overflows_at_the_common_scale(c):
    large, two = (["literal", number(n), {"kind": "number"}, 1] for n in (2**62, 2))
    step(c, "area")["expression"] = ["min", ["/", ["name", "a"], two], large]
    step(c, "area")["extent"] = ["0", "3/2", 2]


@forgery("spellings", "int64")
def test_output_overflows_as_a_count_of_its_step(c):
    c["outputs"][2]["type"]["step"] = f"1/{10**21}"


@forgery("refund", "claim")
def test_claim_is_narrowed_without_a_proof(c):
    step(c, "left")["claim"][1] = "29"
    return "used  range >=0 <=30", "used  range >=0 <=29"


@forgery("refund", "claim")
def test_allocate_lacks_a_proof(c):
    del step(c, "spent")["proofs"]["allocate:1:share"]


@forgery("refund", "scope")
def test_allocate_is_proved_from_its_own_interval(c):
    step(c, "spent")["proofs"]["allocate:1:share"] = [["empty", "spent#1"]]


@forgery("offers", "fold")
def test_verdict_has_no_arm(c):
    del step(c, "saving")["arms"][0]
    return "  skip -> next", "#"
