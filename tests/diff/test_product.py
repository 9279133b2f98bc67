"""Values that only the product makes comparable: strings, enum values and converted inputs."""

import pytest

from rulec.check import check
from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.versions.version import Version

LABELS = """\
rule labels v1
enum zone = near | far
inputs
  to     : zone
  weight : mass[g]  range >=0g <=5000g
  note   : string
outputs
  label : string
table areas
| to   | -> area : string |
| near | "local" |
| far  | "remote" |
table pick
| to   | weight  | -> label : string |
| near | -       | "local" |
| far  | <2000g  | note |
| far  | >=2000g | "freight" |
"""


def report(*edits):
    new = LABELS
    for before, after in edits:
        assert before in new
        new = new.replace(before, after)
    checked = [check(text.encode(), read=None) for text in (LABELS, new)]
    assert all(each.ok for each in checked)
    return diff_object(diff(*(Version(each.rule, each.verdicts) for each in checked)))


def examples(found):
    assert found["total"]
    return [example for change in found["changes"] for example in change["examples"]]


def test_a_written_string_is_told_apart_from_a_copied_one():
    (example,) = examples(report(("| note |", '| "local" |')))
    assert example["old"] == {"label": example["in"]["note"]}
    assert example["new"] == {"label": "local"} != example["old"]


def test_a_copy_of_a_string_that_equals_the_written_one_is_no_change():
    assert report(('| near | -       | "local" |', "| near | - | area |"))["same"]


def test_enum_values_are_matched_by_name_and_not_by_position():
    found = report(("near | far", "far | near"))
    assert [change["kind"] for change in found["domain"]] == ["order"]
    assert not examples(found)


@pytest.mark.parametrize(("limit", "changed"), [("2kg", []), ("3kg", [(2000, 2)])])
def test_each_version_gets_an_input_in_its_own_unit(limit, changed):
    in_kilograms = "mass[g]  range >=0g <=5000g", "mass[kg]  range >=0kg <=5kg"
    found = examples(report(in_kilograms, ("2000g", limit)))
    assert [(each["old_in"]["weight"], each["in"]["weight"]) for each in found] == changed
