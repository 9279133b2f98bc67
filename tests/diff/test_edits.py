"""What `diff` says of each edit, and how little work that takes on the shapes of real rules."""

import re

import pytest

from rulec.check import check
from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.diff.wording import describe
from rulec.report.writers.text import write_text
from rulec.solve import DEFAULT_BUDGET
from rulec.versions.version import Version
from tools.bench.shapes import SHAPES

DUTY = """\
rule duty v1
enum zone = near | far | abroad
group away = far, abroad
inputs
  to    : zone
  worth : money[EUR]  range >=0EUR <=1000000EUR
  share : rate[step 1%]  range >=0% <=100%
outputs
  due   : money[EUR]  round down(1EUR)
  parts : number      round down(1)
table posting
| to   | -> postage : money[EUR] |
| near | 4EUR |
| away | 9EUR |
table handling
policy first
| worth    | -> fee : money[EUR] |
| <=100EUR | 0EUR |
| <=900EUR | 5EUR |
| -        | 8EUR |
define low : money[EUR] = down(min(worth, 9000EUR) * 6%, 1EUR)
define high : money[EUR] = down(max(worth - 9000EUR, 0EUR) * 8%, 1EUR)
define levy : money[EUR] = (low + high) * share
define total : money[EUR] = levy + postage + fee
result due = total
table paying
| total    | -> parts |
| <=500EUR | 1 |
| >500EUR  | 4 |
"""


def compared(old, new, steps=DEFAULT_BUDGET):
    checked = [check(text.encode(), read=None) for text in (old, new)]
    assert all(each.ok for each in checked), [each.findings for each in checked]
    return diff(*(Version(each.rule, each.verdicts) for each in checked), steps)


def edited(*pairs, steps=DEFAULT_BUDGET):
    new = DUTY
    for before, after in pairs:
        assert before in new
        new = new.replace(before, after)
    return compared(DUTY, new, steps)


def outline(found):
    """For each edit: its name, its old and new row, and the direction of `due`."""
    return [
        (
            edit["name"],
            *((edit[side] or {}).get("row") for side in ("old", "new")),
            next(
                (it["direction"] for it in edit["outputs"] if it["name"] == "due"), edit["effect"]
            ),
        )
        for edit in diff_object(found)["edits"]
    ]


def text(found):
    return write_text([describe(found)], "en")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("| 9EUR", "| 11EUR", [("posting", 2, 2, "up")]),
        ("<=900EUR", "<=950EUR", [("handling", 2, 2, "down")]),
        ("| <=900EUR | 5EUR |\n", "", [("handling", 2, None, "up")]),
        ("| <=100EUR", "| 7EUR | 1EUR |\n| <=100EUR", [("handling", None, 1, "up")]),
        ("8%", "7%", [("high", None, None, "down")]),
        ("down(min", "half_up(min", [("low", None, None, "up")]),
        ("round down(1EUR)", "round up(1EUR)", [("due", None, None, "up")]),
        ("(low + high) * share", "share * high + low * share", [("levy", None, None, "none")]),
        ("| <=100EUR", "| <101EUR", [("handling", 1, 1, "none")]),
        (
            "| near | 4EUR |\n| away | 9EUR |",
            "| away | 9EUR |\n| near | 4EUR |",
            [("posting", None, None, "none")],
        ),
    ],
)
def test_an_edit_has_its_direction(before, after, expected):
    found = edited((before, after))
    assert outline(found) == expected
    assert found.total and found.same == (expected[0][-1] == "none")


def test_a_moved_bracket_is_proved_to_go_one_way():
    """One formula rises and the other falls, so that intervals alone cannot tell."""
    found = edited(("9000EUR", "9500EUR"))
    assert [each[0] for each in outline(found)] == ["low", "high"]
    assert {each[-1] for each in outline(found)} == {"down"}


def test_edits_to_two_tables_are_told_apart():
    found = edited(("| 9EUR", "| 11EUR"), ("| 8EUR", "| 1EUR"))
    assert outline(found) == [("posting", 2, 2, "up"), ("handling", 3, 3, "down")]
    assert all(effect.is_apart and not effect.is_shared for effect in found.effects)
    assert "this leaves out calls that reach an edited row of another table" in text(found)


def test_an_edit_without_effect_is_not_blamed_for_another():
    found = edited(("| 9EUR", "| 11EUR"), ("worth - 9000EUR, 0EUR", "0EUR, worth - 9000EUR"))
    assert outline(found) == [("posting", 2, 2, "up"), ("high", None, None, "none")]


def test_rows_that_overlap_and_change_places_change_the_calls_of_both():
    rows = "| <=100EUR | 0EUR |\n", "| >50EUR <=900EUR | 5EUR |\n"
    old = DUTY.replace("| <=900EUR", "| >50EUR <=900EUR")
    found = compared(old, old.replace("".join(rows), "".join(reversed(rows))))
    assert outline(found) == [("handling", 2, 1, "up")]
    tests = {test.text for change in found.changes for test in change.scope.tests}
    assert ">50EUR <=100EUR" in tests


def test_a_changed_group_shows_in_the_rows_that_use_it():
    found = edited(("away = far, abroad", "away = abroad"), ("| near |", "| near, far |"))
    assert [each[:3] for each in outline(found)] == [("posting", 1, 1), ("posting", 2, 2)]
    assert "posting:2, which reads the same but means something else" in text(found)


def test_a_budget_that_ends_names_the_edit_and_what_would_help():
    found = edited(("8%", "7%"), steps=1)
    assert found.over_budget and not found.total
    assert re.search(r"high\n.*\n.*\n  Change: not decided; a larger --budget", text(found))
    assert "due may go down, and never goes up" in text(found)


def test_many_changes_are_summed_up_with_a_proved_direction():
    old = SHAPES["country"](4, 1)
    new = re.sub(r"(\d+)(USDc \|$)", lambda it: f"{int(it[1]) + 3}{it[2]}", old, flags=re.M)
    report = diff_object(compared(old, new, steps=30_000))
    summary, *listed = report["changes"]
    assert report["total"] and 0 < len(listed) < len(report["edits"])
    assert summary["summary"] and summary["outputs"][0]["delta"] == {"min": 3, "max": 3}
    assert len(diff_object(compared(old, new))["changes"]) == len(report["edits"])


SIZES = {"scorecard": 30, "factors": 8, "tax": 30, "defines": 100}


@pytest.mark.campaign
@pytest.mark.parametrize("shape", SHAPES)
def test_a_tenth_of_the_budget_decides_each_shape(shape):
    old, new = (SHAPES[shape](SIZES.get(shape, 20), 5, it) for it in (False, True))
    report = diff_object(compared(old, new, DEFAULT_BUDGET // 10))
    assert report["total"] and {edit["effect"] for edit in report["edits"]} == {"changes"}
    directions = {it["direction"] for edit in report["edits"] for it in edit["outputs"]}
    assert "mixed" not in directions
