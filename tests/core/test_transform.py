"""Renaming and dataflow, on a rule with a list, a table that copies a value, and a fold."""

from fractions import Fraction

import pytest
from msgspec.structs import replace

from rulec.check import check
from rulec.core.codec import from_json, to_json
from rulec.core.dataflow import Dataflow, names_bound, names_read
from rulec.core.expressions import ACCUMULATOR
from rulec.core.rule import Walk
from rulec.core.transform import renamed
from rulec.evaluate import Call, Evaluator
from rulec.origin.written import WrittenRule

TEXT = """\
rule best_offer
enum choice = skip | take | last

inputs
  floor : number range >=0 <=9
  bonus : number range >=0 <=9

elements offers
  price : number range >=0 <=9

outputs
  best : number round down(1)

table judged
| price  | -> what : choice | paid : number |
| 0      | skip             | 0             |
| >0 <9  | take             | price         |
| 9      | last             | bonus         |

fold what over offers
  skip -> next
  take -> keep_max paid by price
  last -> stop with paid
  empty -> floor
  exhausted -> held
"""


@pytest.fixture(scope="module")
def rule():
    checked = check(TEXT.encode(), None)
    assert checked.ok, checked.findings
    return checked.rule


def test_renaming_reaches_every_name_but_the_accumulator(rule):
    for item in rule.items():
        changed = renamed(item, reads=str.upper, binds=str.title)
        assert names_read(changed) == [
            n if n == ACCUMULATOR else n.upper() for n in names_read(item)
        ]
        assert names_bound(changed) == [name.title() for name in names_bound(item)]
        assert renamed(changed, reads=str.lower, binds=str.lower) == item


def test_dependencies_run_both_ways(rule):
    flow = Dataflow(rule.items())
    assert flow.downstream(["floor"]) == {"floor", "best"}
    assert flow.downstream(["price"]) == {"price", "what", "paid", "best"}
    assert flow.upstream(["what"]) == {"what", "price", "bonus"}


def test_without_tests_a_column_depends_only_on_what_it_copies(rule):
    flow = Dataflow(rule.sets(), through_tests=False)
    assert flow.upstream(["what"]) == {"what"}
    assert flow.upstream(["paid"]) == {"paid", "price", "bonus"}


def test_a_walk_goes_on_until_all_of_its_reductions_have_stopped(rule):
    [walk], [fold] = rule.body, rule.folds()
    arms = [replace(arm, action="next", value=None) if arm.answers else arm for arm in fold.arms]
    patient = replace(fold, name="patient", arms=tuple(arms))
    both = replace(rule, body=(Walk(walk.over, walk.each, (fold, patient)),))
    call = Call(
        {"floor": Fraction(0), "bonus": Fraction(1)},
        {walk.over: tuple({"price": Fraction(price)} for price in (3, 9, 7))},
    )
    assert len(Evaluator(rule).run(call).trace) == 2
    values = Evaluator(both).run(call).values
    assert (values["best"], values["patient"]) == (1, 7)


def test_spelling_changes_only_the_origin(rule):
    respelled = TEXT.replace("floor :", "floor(least) :")
    respelled = respelled.replace("\n| 0 ", "\nfree | 0 ")
    other = check(respelled.encode(), None).rule
    assert other.origin != rule.origin
    assert replace(other, origin=rule.origin) == rule


def test_a_comment_changes_nothing_that_is_stored(rule):
    commented = check(f"# A remark.\n\n{TEXT}".encode(), None).rule
    assert to_json(commented) == to_json(rule)
    assert from_json(to_json(rule), WrittenRule) == rule
