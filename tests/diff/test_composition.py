"""`diff` on rules that share enums, apply others, walk several lists and have guards."""

from pathlib import Path

import pytest

from rulec.check import check
from rulec.diff import diff
from rulec.diff.json_form import diff_object
from rulec.diff.wording import describe
from rulec.report.writers.text import write_text
from rulec.versions.version import Version

FOLDER = Path(__file__).parents[1] / "composition"


def version(name, edits=()):
    """Each edit is made in whichever file has its text. Examples are left out."""
    made = set()

    def read(path):
        text = (FOLDER / path).read_text().partition("\nexamples")[0].partition("\nsequence")[0]
        for before, after in edits:
            made.update([before] * (before in text))
            text = text.replace(before, after)
        return text.encode()

    checked = check(read(f"{name}.rule"), read)
    assert checked.ok and len(made) == len(edits), checked.findings
    return Version(checked.rule, checked.verdicts)


def compared(name, *edits):
    found = diff(version(name), version(name, edits))
    return found, diff_object(found)


def kinds(report):
    return [(edit["kind"], edit["name"], edit["effect"]) for edit in report["edits"]]


@pytest.mark.parametrize("name", ["ledger", "nested", "ordered", "per_line", "two_folds"])
def test_a_rule_is_the_same_as_itself(name):
    found = diff(*[version(name)] * 2)
    assert found.same and not found.effects


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("ledger", [("abs(amount) + 1EURc", "1EURc + max(amount, 0EUR - amount, 0EUR)")]),
        ("ledger", [("max latest over postings of day where kind = debit",
                     "define d : bool = kind != credit\nmax latest over postings of day where d")]),
        ("per_line", [("price + tax", "tax + price")]),
        ("guarded", [("width * height  range >0", "height * width  range >=1")]),
        ("ordered", [("max(own, on_site, other)", "max(other, own, on_site)")]),
    ],
)  # fmt: skip
def test_a_restated_rule_is_proved_the_same(name, edits):
    found, report = compared(name, *edits)
    assert found.same and {effect for *_, effect in kinds(report)} == {"none"}


def test_claims_and_display_names_are_listed_and_change_no_answer():
    found, report = compared(
        "ordered",
        ('"High risk"', '"High"'),
        ("claim worst >= own", "claim worst >= other"),
        ("as limit rises", "as limit rises when own = low"),
    )
    assert found.same
    assert kinds(report) == [
        ("display", "risk = high", "none"),
        ("claim", "worst >= other", "none"),
        ("claim", "accepted, limit", "none"),
        ("claim", "worst >= own", "none"),
    ]
    text = write_text([describe(found)], "en")
    assert "the display name of risk = high" in text and "a claim, removed" in text


def test_a_narrower_guard_refuses_calls_and_changes_no_answer():
    found, report = compared("guarded", ("range >0 <=10_000", "range >0 <=9_000"))
    [refused] = report["domain"]
    assert found.total and not found.changes
    assert (refused["kind"], refused["name"], refused["accepted_by"]) == ("range", "area", "old")
    assert 9000 < refused["in"]["width"] * refused["in"]["height"] <= 10_000
    assert report["edits"][0]["new"]["text"] == "width * height range >0 <=9_000"


def test_a_wider_range_on_a_min_accepts_more_lists():
    found, report = compared("ledger", ("range >=-500EUR", "range >=-600EUR"))
    [accepted] = report["domain"]
    assert found.total and not found.changes and accepted["accepted_by"] == "new"
    assert -60_000 <= min(each["amount"] for each in accepted["in"]["postings"]) < -50_000


def test_a_new_sum_may_refuse_lists():
    def with_sum(most):
        line = f"sum all over postings of amount range >=-90_000EUR <={most}\nmin lowest"
        return compared("ledger", ("min lowest", line))

    assert with_sum("90_000EUR")[0].same
    [refused] = with_sum("10EUR")[1]["domain"]
    assert sum(each["amount"] for each in refused["in"]["postings"]) > 1000


@pytest.mark.parametrize(
    ("name", "edit", "output"),
    [
        ("ledger", ("max latest", "min latest"), "latest"),
        ("ledger", ("where kind = credit", "where kind = debit"), "balance"),
        ("ledger", ("empty floor", "empty 0EUR"), "lowest"),
        ("ledger", ("abs(amount) + 1EURc", "abs(amount) + 9EUR"), "extra"),
        ("per_line", ("round down(1%)", "round up(1%)"), "part"),
        (
            "nested",
            ("<1000pt           | basic    |\n| >=1000pt", "<2000pt | basic |\n| >=2000pt"),
            "refund",
        ),
        (
            "ordered",
            ('"Low" < medium < high "High risk"', '"Low" < high "High risk" < medium'),
            "worst",
        ),
    ],
)
def test_a_change_comes_with_a_call(name, edit, output):
    found, report = compared(name, edit)
    examples = [example for change in report["changes"] for example in change["examples"]]
    assert any(each["old"][output] != each["new"][output] for each in examples)
    assert any(effect.example for effect in found.effects)


def test_a_value_that_is_added_to_a_shared_enum_is_newly_accepted():
    found, report = compared(
        "nested", ("| phone default", "| phone default | app"), ("web, phone", "web, phone, app")
    )
    assert found.total and not found.changes
    assert [it["in"]["via"] for it in report["domain"] if it["in"]] == ["app"]
    assert ("enum", "channel", "none") in kinds(report)


def test_the_range_of_an_input_does_not_keep_optional_values_apart():
    edit = "owed : money[EURc]  range >=0EUR", "owed : money[EURc]  range >=1EUR"
    found, report = compared("applied_collect", edit)
    assert found.total and not found.changes and len(report["domain"]) == 1
