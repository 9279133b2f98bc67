"""Forgeries of a machine's classes, edges and claims."""

import pytest

from tests.recheck.forging import forgery
from tests.recheck.support import bounds, rows

pytestmark = pytest.mark.process


def classes(c):
    return c["machine"]["classes"]


@forgery("order", "closed")
def test_set_of_states_is_shrunk(c):
    del classes(c)[0]["states"]["void"]


@forgery("order", "closed")
def test_set_of_states_lacks_the_start(c):
    del classes(c)[0]["states"]["open"]


@forgery("order", "cases")
def test_edge_is_hidden(c):
    classes(c)[0]["states"]["open"] |= {"next": ["open"], "tree": [["cases", "@move", []]]}


@forgery("order", "cases")
def test_target_of_a_row_is_changed(c):
    rows(c, "move")[3]["outputs"][0] = ["text", "open"]
    return "| void     | amount", "| open     | amount"


@forgery("order", "classes")
def test_class_is_repeated(c):
    classes(c).append(classes(c)[0])


@forgery("order", "classes")
def test_class_is_dropped(c):
    classes(c).pop()


@forgery("order", "finish")
def test_path_uses_the_values_of_another_class(c):
    classes(c)[-1]["finish"] = classes(c)[0]["finish"]


@forgery("order", "finish")
def test_path_goes_in_a_circle(c):
    classes(c)[0]["finish"]["paid"]["event"] = "pay"


@forgery("order", "finish")
def test_one_call_stands_for_values_that_a_cell_tells_apart(c):
    states = ["open", "paid", "sent", "void"]
    anywhere = {"next": states, "tree": [["empty", "moved"]]}
    anywhere["once"] = [dict(anywhere)]
    merged = {"held": {"amount": [[0, 500]]}, "states": dict.fromkeys(states, anywhere)}
    c["machine"]["classes"] = [classes(c)[0] | merged]
    c["machine"]["undecided"] = ["final", "never:0", "once:0"]


@forgery("order", "final")
def test_final_state_is_left(c):
    c["machine"]["final"].append("paid")
    return "final sent, void", "final sent, void, paid"


@forgery("order", "never")
def test_never_is_broken(c):
    c["machine"]["never"] = [[["void"], ["paid"]]]
    return "never open", "never void"


@forgery("order", "once")
def test_once_is_broken(c):
    c["machine"]["once"] = [["refund", bounds((">=", 0))]]
    for entry in (entry for item in classes(c) for entry in item["states"].values()):
        entry["once"] = [{"next": entry["next"], "tree": entry["tree"]}]
    return "once refund >0EUR", "once refund >=0EUR"


@forgery("order", "text")
def test_machine_is_left_out(c):
    c["machine"] = None
