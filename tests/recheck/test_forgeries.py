"""Each forgery alters a true certificate, and names the check that must refuse it."""

import pytest

from tests.recheck.support import bounds, certified, number, rows, step, text_of, verdict_on

FORGERIES = []


def forgery(rule, check):
    """The forgery is handed the certificate. It may return an (old, new) edit to the text."""

    def register(forge):
        FORGERIES.append(pytest.param(rule, check, forge, id=forge.__name__))
        return forge

    return register


def nodes(tree, kind):
    return [node for node in tree if node[0] == kind]


# ---- Rows that are not the file's


@forgery("parcel", "text")
def row_points_at_another_line(c):
    rows(c, "base")[2]["line"] = rows(c, "base")[0]["line"]


@forgery("refund", "text")
def condition_is_erased(c):
    rows(c, "amount")[1]["cells"][1] = ["any"]


@forgery("parcel", "rows")
def cell_is_dropped(c):
    rows(c, "base")[0]["cells"].pop()


@forgery("parcel", "text")
def literal_is_reported_as_another_number(c):
    rows(c, "base")[0]["outputs"] = [number(6)]


@forgery("parcel", "rows")
def row_numbers_repeat(c):
    rows(c, "base")[1]["number"] = 1


@forgery("parcel", "text")
def table_poses_as_applied(c):
    step(c, "base")["tables"][0]["applied_by"] = "other"


@forgery("refund", "apply")
def added_step_poses_as_applied(c):
    c["steps"].append(step(c, "rest") | {"name": "other:rest", "applied_by": "other"})


@forgery("caller", "apply")
def local_table_hides_behind_a_real_apply(c):
    step(c, "billing")["tables"][0]["applied_by"] = "post"
    text = text_of("caller")
    return text[text.index("table billing") :], ""


# ---- Names, types and intervals


@forgery("parcel", "names")
def name_is_bound_twice(c):
    step(c, "half")["name"] = "weight"


@forgery("parcel", "names")
def name_is_read_before_it_is_bound(c):
    c["steps"][:2] = c["steps"][1::-1]


@forgery("parcel", "names")
def name_poses_as_a_variable_of_the_model(c):
    c["inputs"].append({"name": "@base", "type": {"kind": "bool"}, "range": None})


@forgery("basket", "phase")
def per_element_step_runs_once(c):
    step(c, "dear")["phase"] = "before"


@forgery("parcel", "types")
def false_type(c):
    step(c, "half")["type"]["unit"] = "USD"


@forgery("refund", "types")
def tax_flag_is_swapped(c):
    step(c, "rest")["type"]["tax"] = "excl_tax"
    return "rest : money[EUR, incl_tax]", "rest : money[EUR, excl_tax]"


@forgery("refund", "types")
def money_is_taken_from_a_number(c):
    step(c, "left")["expression"][2] = ["name", "paid"]
    return "total - used", "total - paid"


@forgery("caller", "types")
def remap_leaves_a_value_out(c):
    step(c, "post:area")["expression"][2].pop()


@forgery("parcel", "interval")
def false_scale(c):
    step(c, "half")["extent"][2] = 1


@forgery("refund", "interval")
def declared_range_stands_in_for_the_interval(c):
    step(c, "left")["extent"][:2] = step(c, "left")["claim"]


@forgery("parcel", "interval")
def range_is_empty(c):
    c["inputs"][1]["range"] = ["2", "1"]


@forgery("parcel", "text")
def range_is_narrowed(c):
    c["inputs"][1]["range"][1] = "19999"
    for entry in step(c, "base")["reach"] + step(c, "discount")["reach"]:
        entry["call"]["weight"] = min(entry["call"]["weight"], 19999)


@forgery("squares", "int64")
def subexpression_overflows_though_the_whole_fits(c):
    large = ["literal", number(2**62), {"kind": "number"}, 1]
    step(c, "area")["expression"] = ["min", ["*", ["name", "a"], large], ["name", "b"]]


@forgery("squares", "int64")
def operand_overflows_at_the_common_scale(c):
    large, two = (["literal", number(n), {"kind": "number"}, 1] for n in (2**62, 2))
    step(c, "area")["expression"] = ["min", ["/", ["name", "a"], two], large]


@forgery("refund", "claim")
def claim_is_narrowed_without_a_proof(c):
    step(c, "left")["claim"][1] = "29"
    return "used  range >=0 <=30", "used  range >=0 <=29"


@forgery("refund", "claim")
def allocate_lacks_a_proof(c):
    del step(c, "spent")["proofs"]["allocate:1:share"]


@forgery("refund", "scope")
def allocate_is_proved_from_its_own_interval(c):
    step(c, "spent")["proofs"]["allocate:1:share"] = [["empty", "spent#1"]]


@forgery("offers", "fold")
def verdict_has_no_arm(c):
    del step(c, "saving")["arms"][0]
    return "  skip -> next", "#"


# ---- Trees


@forgery("parcel", "tree")
def no_tree(c):
    del step(c, "base")["tree"]


@forgery("parcel", "tree")
def child_is_dropped(c):
    step(c, "base")["tree"].pop()


@forgery("parcel", "tree")
def child_is_added(c):
    step(c, "base")["tree"].append(["covered", 0])


@forgery("parcel", "gap")
def leaf_names_the_wrong_row(c):
    leaf = nodes(step(c, "base")["tree"], "covered")[0]
    leaf[1] = (leaf[1] + 1) % 5


@forgery("parcel", "scope")
def leaf_counts_rows_from_the_end(c):
    nodes(step(c, "base")["tree"], "covered")[0][1] -= 5


@forgery("parcel", "gap")
def split_is_on_the_wrong_column(c):
    nodes(step(c, "base")["tree"], "split")[0][1] = "member"


@forgery("parcel", "overlap")
def box_is_widened(c):
    rows(c, "base")[1]["cells"][1] = bounds((">=", 2000))


@forgery("parcel", "overlap")
def precedence_is_dropped(c):
    step(c, "discount")["tables"][1]["overrides"] = []
    return "overrides discount", ""


@forgery("parcel", "overlap")
def only_one_row_is_overridden(c):
    step(c, "discount")["tables"][1]["overrides"] = [["discount", 2]]
    step(c, "discount")["tree"] = [["covered", 2]]


@forgery("parcel", "precedence")
def override_points_at_another_set(c):
    step(c, "discount")["tables"][1]["overrides"].append(["base", None])


@forgery("parcel", "overlap")
def pair_is_dropped_from_the_undecided(c):
    step(c, "discount")["tables"][0]["policy"] = "unique"
    step(c, "discount")["tree"] = [["undecided", 2, [[0, 1]]]]


@forgery("parcel", "gap")
def gap_is_called_undecided(c):
    step(c, "base")["tree"] = [["undecided", 0, [[a, b] for b in range(5) for a in range(b)]]]


@forgery("parcel", "empty")
def region_is_called_empty(c):
    step(c, "base")["tree"] = [["empty", "weight"]]


@forgery("parcel", "absurd")
def region_is_absurd_for_no_reason(c):
    step(c, "base")["tree"] = [["absurd", [], []]]


@forgery("refund", "absurd")
def multiplier_is_negative(c):
    c["inputs"][1]["range"] = ["0", "0"]
    step(c, "left")["extent"] = ["1", "30", 1]
    step(c, "amount")["tree"] = [["absurd", [[0, -1]], []]]


@forgery("refund", "absurd")
def multiplier_is_altered(c):
    _, given, gathered = nodes(step(c, "left")["proofs"]["below"], "absurd")[0]
    given[-1][1] += 1000 * max(weight for _, weight in given + gathered)


@forgery("parcel", "scope")
def set_is_proved_from_its_own_choice(c):
    step(c, "base")["tree"] = [["cases", "@base", [0, 1, 2, 3, 4]]]
    step(c, "base")["tree"] += [["covered", row] for row in range(5)]


@forgery("parcel", "scope")
def tree_uses_a_later_fact(c):
    step(c, "base")["tree"] = [["absurd", [[0, 1]], []]]


@forgery("parcel", "cases")
def upstream_row_is_left_out(c):
    step(c, "discount")["tree"] = [["cases", "@base", [0, 1, 2, 3]], *[["covered", 2]] * 4]


@forgery("parcel", "earlier")
def upstream_row_is_said_to_be_shadowed(c):
    step(c, "discount")["tree"] = [["earlier", "@base", 0]]


@forgery("squares", "product")
def factor_is_not_fixed(c):
    step(c, "sizes")["tree"].insert(0, ["product", "area#1", 0])


# ---- Reach


@forgery("parcel", "reach")
def call_is_dropped(c):
    step(c, "base")["reach"].pop()


@forgery("parcel", "reach")
def call_is_outside_its_row(c):
    step(c, "base")["reach"][0]["call"]["weight"] = 2001


@forgery("parcel", "reach")
def call_is_taken_by_a_row_that_beats_it(c):
    step(c, "discount")["reach"][2] = step(c, "discount")["reach"][0]


@forgery("parcel", "reach")
def wrong_call_falls_back_to_the_weaker_claim(c):
    step(c, "base")["reach"][0] = {"call": {}, "unknown": True}


@forgery("parcel", "call")
def call_has_no_values(c):
    step(c, "base")["reach"][0] = {"call": {}}


@forgery("parcel", "call")
def call_is_out_of_range(c):
    step(c, "base")["reach"][0]["call"]["weight"] = 0


@forgery("parcel", "call")
def call_has_a_bool_for_a_number(c):
    step(c, "base")["reach"][0]["call"]["weight"] = True


@forgery("refund", "call")
def call_breaks_a_constraint(c):
    step(c, "amount")["reach"][0]["call"] |= {"used": 5, "total": 4}


@forgery("basket", "call")
def call_has_too_long_a_list(c):
    step(c, "delivery")["reach"][2]["call"]["lines"] = [{"price": 0}] * 6


@forgery("offers", "reach")
def call_reaches_its_row_only_after_a_stop(c):
    step(c, "judge")["reach"][0]["call"]["coupons"] = [{"worth": 1, "rank": r} for r in (9, 0)]


@forgery("offers", "call")
def call_takes_two_elements(c):
    step(c, "judge")["reach"][2]["call"]["coupons"] = [{"worth": 1, "rank": 8}] * 2


@forgery("parcel", "earlier")
def live_row_is_marked_dead(c):
    tree = [["cases", "@discount", [2]], ["earlier", "@discount", 1]]
    step(c, "discount")["reach"][2] = {"dead": tree}


@forgery("parcel", "tree")
def dead_tree_covers_in_place_of_refuting(c):
    step(c, "discount")["reach"][2] = {"dead": [["covered", 2]]}


# ---- Machines


def classes(c):
    return c["machine"]["classes"]


@forgery("order", "closed")
def set_of_states_is_shrunk(c):
    del classes(c)[0]["states"]["void"]


@forgery("order", "closed")
def set_of_states_lacks_the_start(c):
    del classes(c)[0]["states"]["open"]


@forgery("order", "cases")
def edge_is_hidden(c):
    classes(c)[0]["states"]["open"] |= {"next": ["open"], "tree": [["cases", "@move", []]]}


@forgery("order", "cases")
def target_of_a_row_is_changed(c):
    rows(c, "move")[3]["outputs"][0] = ["text", "open"]
    return "| void     | amount", "| open     | amount"


@forgery("order", "classes")
def class_is_repeated(c):
    classes(c).append(classes(c)[0])


@forgery("order", "classes")
def class_is_dropped(c):
    classes(c).pop()


@forgery("order", "finish")
def path_uses_the_values_of_another_class(c):
    classes(c)[-1]["finish"] = classes(c)[0]["finish"]


@forgery("order", "finish")
def path_goes_in_a_circle(c):
    classes(c)[0]["finish"]["paid"]["event"] = "pay"


@forgery("order", "finish")
def one_call_stands_for_values_that_a_cell_tells_apart(c):
    states = ["open", "paid", "sent", "void"]
    anywhere = {"next": states, "tree": [["empty", "moved"]]}
    merged = {"held": {"amount": [[0, 500]]}, "states": dict.fromkeys(states, anywhere)}
    c["machine"]["classes"] = [classes(c)[0] | merged]
    c["machine"]["undecided"] = ["final", "never:0", "once:0"]


@forgery("order", "final")
def final_state_is_left(c):
    c["machine"]["final"].append("paid")
    return "final sent, void", "final sent, void, paid"


@forgery("order", "never")
def never_is_broken(c):
    c["machine"]["never"] = [[["void"], ["paid"]]]
    return "never open", "never void"


@forgery("order", "once")
def once_is_broken(c):
    c["machine"]["once"] = [["refund", bounds((">=", 0))]]
    for entry in (entry for item in classes(c) for entry in item["states"].values()):
        entry["once"] = [{"next": entry["next"], "tree": entry["tree"]}]
    return "once refund >0EUR", "once refund >=0EUR"


@forgery("order", "text")
def machine_is_left_out(c):
    c["machine"] = None


@pytest.mark.parametrize(("rule", "check", "forge"), FORGERIES)
def test_a_forgery_is_refused_by_its_check(rule, check, forge):
    text = text_of(rule)
    certificate = certified(text)
    if edit := forge(certificate):
        assert text.count(edit[0]) == 1
        text = text.replace(*edit)
    verdict = verdict_on(certificate, text)
    assert verdict.check == check, verdict
