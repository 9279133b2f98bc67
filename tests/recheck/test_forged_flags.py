"""Certificates in which an amount with tax meets one without."""

import pytest

from tests.front.taxed import KEEPING, MEETINGS, rule_with
from tests.recheck.support import certified, step

pytestmark = pytest.mark.process

FORGERIES = [
    *(MEETINGS["sum"].replace("AMOUNT", amount) for amount in KEEPING),
    *(meeting.replace("AMOUNT", "max(plain, gross)") for meeting in MEETINGS.values()),
    "constraint gross <= other\nresult total = plain",
]


def with_other_before_tax(certificate):
    """Changes each type that the text writes with FLAG."""
    for declared in (*certificate["inputs"], *certificate["steps"]):
        if declared.get("name") == "other" or declared.get("step") == "define":
            declared["type"]["tax"] = "excl_tax"
    return certificate


@pytest.mark.parametrize("body", FORGERIES, ids=range(len(FORGERIES)))
def test_flags_meet(rechecker, body):
    text = rule_with(body)
    assert rechecker.on(certified(text), text).status == 0
    forged = with_other_before_tax(certified(text))
    assert rechecker.on(forged, rule_with(body, "excl_tax")).check == "types"


def test_a_part_with_tax_is_a_share_of_a_whole_without(rechecker):
    body = "constraint gross <= plain\nconstraint plain <= other\n"
    text = rule_with(body + "result total = allocate(net, gross, other)")
    assert rechecker.on(certified(text)).status == 0
    assert rechecker.on(with_other_before_tax(certified(text))).check == "types"


def test_a_sum_loses_the_flag_of_its_column(rechecker):
    body = "elements lines\n  cost : money[EUR, incl_tax] range >=0EUR <=9EUR\n"
    certificate = certified(rule_with(body + "sum total over lines of cost range <=90EUR"))
    assert rechecker.on(certificate).status == 0
    del step(certificate, "total")["type"]["tax"]
    assert rechecker.on(certificate).check == "types"
