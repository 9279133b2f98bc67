"""Forgeries of trees and of the calls that reach rows."""

import pytest

from tests.recheck.forging import forgery
from tests.recheck.support import UNREADABLE, bounds, nodes, rows, step

pytestmark = pytest.mark.process

# ---- Trees


@forgery("parcel", "tree", lean=UNREADABLE)
def test_no_tree(c):
    del step(c, "base")["tree"]


@forgery("parcel", "tree")
def test_child_is_dropped(c):
    step(c, "base")["tree"].pop()


@forgery("parcel", "tree")
def test_child_is_added(c):
    step(c, "base")["tree"].append(["covered", 0])


@forgery("parcel", "gap")
def test_leaf_names_the_wrong_row(c):
    leaf = nodes(step(c, "base")["tree"], "covered")[0]
    leaf[1] = (leaf[1] + 1) % 5


@forgery("parcel", "scope", lean=UNREADABLE)
def test_leaf_counts_rows_from_the_end(c):
    nodes(step(c, "base")["tree"], "covered")[0][1] -= 5


@forgery("parcel", "gap")
def test_split_is_on_the_wrong_column(c):
    nodes(step(c, "base")["tree"], "split")[0][1] = "member"


@forgery("parcel", "gap")
def test_value_is_added_that_no_split_mentions(c):
    c["enums"]["zone"].append("abroad")
    return "middle | far", "middle | far | abroad"


@forgery("parcel", "overlap")
def test_box_is_widened(c):
    rows(c, "base")[1]["cells"][1] = bounds((">=", 2000))


@forgery("parcel", "overlap")
def test_precedence_is_dropped(c):
    step(c, "discount")["tables"][1]["overrides"] = []
    return "overrides discount", ""


@forgery("parcel", "overlap")
def test_only_one_row_is_overridden(c):
    step(c, "discount")["tables"][1]["overrides"] = [["discount", 2]]
    step(c, "discount")["tree"] = [["covered", 2]]


@forgery("parcel", "precedence")
def test_override_points_at_another_set(c):
    step(c, "discount")["tables"][1]["overrides"].append(["base", None])


@forgery("parcel", "overlap")
def test_pair_is_dropped_from_the_undecided(c):
    step(c, "discount")["tables"][0]["policy"] = "unique"
    step(c, "discount")["tree"] = [["undecided", 2, [[0, 1]]]]


@forgery("parcel", "overlap", lean="call")
def test_pair_that_a_call_realises_is_called_undecided(c):
    step(c, "discount")["tables"][0]["policy"] = "unique"
    step(c, "discount")["tree"] = [["undecided", 2, [[1, 2]]]]
    return "policy first", "policy unique"


@forgery("parcel", "gap")
def test_gap_is_called_undecided(c):
    step(c, "base")["tree"] = [["undecided", 0, [[a, b] for b in range(5) for a in range(b)]]]


@forgery("parcel", "empty")
def test_region_is_called_empty(c):
    step(c, "base")["tree"] = [["empty", "weight"]]


@forgery("parcel", "absurd")
def test_region_is_absurd_for_no_reason(c):
    step(c, "base")["tree"] = [["absurd", [], []]]


@forgery("refund", "absurd")
def test_multiplier_is_negative(c):
    c["inputs"][1]["range"] = ["0", "0"]
    step(c, "left")["extent"] = ["1", "30", 1]
    step(c, "amount")["tree"] = [["absurd", [[0, -1]], []]]


@forgery("refund", "absurd")
def test_multiplier_is_altered(c):
    _, given, gathered = nodes(step(c, "left")["proofs"]["below"], "absurd")[0]
    given[-1][1] += 1000 * max(weight for _, weight in given + gathered)


@forgery("parcel", "scope")
def test_set_is_proved_from_its_own_choice(c):
    step(c, "base")["tree"] = [["cases", "@base", [0, 1, 2, 3, 4]]]
    step(c, "base")["tree"] += [["covered", row] for row in range(5)]


@forgery("parcel", "scope", lean="absurd")
def test_tree_uses_a_later_fact(c):
    step(c, "base")["tree"] = [["absurd", [[0, 1]], []]]


@forgery("parcel", "cases")
def test_upstream_row_is_left_out(c):
    step(c, "discount")["tree"] = [["cases", "@base", [0, 1, 2, 3]], *[["covered", 2]] * 4]


@forgery("parcel", "earlier")
def test_upstream_row_is_said_to_be_shadowed(c):
    step(c, "discount")["tree"] = [["earlier", "@base", 0]]


@forgery("squares", "product")
def test_factor_is_not_fixed(c):
    step(c, "sizes")["tree"].insert(0, ["product", "area#1", 0])


# ---- Reach


@forgery("parcel", "reach")
def test_call_is_dropped(c):
    step(c, "base")["reach"].pop()


@forgery("parcel", "reach")
def test_call_is_outside_its_row(c):
    step(c, "base")["reach"][0]["call"]["weight"] = 2001


@forgery("parcel", "reach")
def test_call_is_taken_by_a_row_that_beats_it(c):
    step(c, "discount")["reach"][2] = step(c, "discount")["reach"][0]


@forgery("parcel", "reach", lean=UNREADABLE)
def test_wrong_call_falls_back_to_the_weaker_claim(c):
    step(c, "base")["reach"][0] = {"call": {}, "unknown": True}


@forgery("parcel", "call")
def test_call_has_no_values(c):
    step(c, "base")["reach"][0] = {"call": {}}


@forgery("parcel", "call")
def test_call_is_out_of_range(c):
    step(c, "base")["reach"][0]["call"]["weight"] = 0


@forgery("parcel", "call")
def test_call_has_a_bool_for_a_number(c):
    step(c, "base")["reach"][0]["call"]["weight"] = True


@forgery("refund", "call")
def test_call_breaks_a_constraint(c):
    step(c, "amount")["reach"][0]["call"] |= {"used": 5, "total": 4}


@forgery("basket", "call")
def test_call_has_too_long_a_list(c):
    step(c, "delivery")["reach"][2]["call"]["lines"] = [{"price": 0}] * 6


@forgery("offers", "reach")
def test_call_reaches_its_row_only_after_a_stop(c):
    step(c, "judge")["reach"][0]["call"]["coupons"] = [{"worth": 1, "rank": r} for r in (9, 0)]


@forgery("offers", "call")
def test_call_takes_two_elements(c):
    step(c, "judge")["reach"][2]["call"]["coupons"] = [{"worth": 1, "rank": 8}] * 2


@forgery("parcel", "earlier")
def test_live_row_is_marked_dead(c):
    tree = [["cases", "@discount", [2]], ["earlier", "@discount", 1]]
    step(c, "discount")["reach"][2] = {"dead": tree}


@forgery("parcel", "reach", lean=UNREADABLE)
def test_live_row_is_marked_unused(c):
    step(c, "base")["reach"][0] = {"unused": True}


@forgery("parcel", "tree")
def test_dead_tree_covers_in_place_of_refuting(c):
    step(c, "discount")["reach"][2] = {"dead": [["covered", 2]]}
