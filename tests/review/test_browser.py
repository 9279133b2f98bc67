"""The HTML page, in Chromium. Expected answers are worked out from the rules' text."""

import json
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import read_call
from rulec.vectors import build_suite
from tests.review.test_composition import COMPOSED, NAMES
from tests.review.test_formulas import RULE
from tests.versions.support import FEE, write

pytestmark = pytest.mark.toolchain

RULES = Path(__file__).parents[2] / "rules"
KINDS = [
    "billing/payment_due",
    "billing/tour_refund",
    "finance/ledger_limits",
    "law/mailing_consent",
    "lifecycles/rental_deposit",
    "pricing/aws_api_gateway",
    "pricing/cart_delivery",
    "pricing/coupon_choice",
    "shipping/label_text",
    "tax/jp_income_tax",
    "utilities/standing_charge",
]


def enter(page, **entries):
    for name, value in entries.items():
        control = page.locator(f"form [data-name={name}]")
        is_choice = control.evaluate("node => node.tagName") == "SELECT"
        (control.select_option if is_choice else control.fill)(value)


def answers(page):
    return [text.replace("\xa0", " ") for text in page.locator("#result dd").all_inner_texts()]


def fired(page):
    return page.locator("tr.fired").evaluate_all("rows => rows.map(row => row.id)")


def test_the_form_answers_and_marks_the_row(opened):
    page = opened(write("fee.rule", FEE))
    enter(page, to="far", weight="1999", value="10.01")
    assert (answers(page), fired(page)) == (["7.20 EUR"], ["row-0-2"])
    enter(page, weight="２,０００")
    assert (answers(page), fired(page)) == (["9.20 EUR"], ["row-0-3"])


@pytest.mark.parametrize("weight", ["", "0", "20001", "1.5", "1,5", "1e3", "heavy"])
def test_a_bad_entry_leaves_no_answer_on_show(opened, weight):
    page = opened(write("fee.rule", FEE))
    assert answers(page)
    enter(page, weight=weight)
    assert (answers(page), fired(page)) == ([], [])
    assert page.locator("[aria-invalid=true]").get_attribute("data-name") == "weight"
    assert page.locator("#plot svg").count() == 0


def test_the_plot_steps_where_the_row_changes(opened):
    page = opened(write("fee.rule", FEE))
    enter(page, to="far", weight="5", value="0")
    page.locator("#plot select").nth(1).select_option(label="weight")
    stretches = page.locator("#plot path.current").get_attribute("d").split("M")[1:]
    levels = [{p.split()[1].removesuffix("h0") for p in each.split("L")} for each in stretches]
    (low,), (high,) = levels
    assert float(high) < float(low)


def test_a_changed_price_is_shown_with_the_one_before(opened):
    old, new = write("old.rule", FEE), write("new.rule", FEE.replace("9EUR", "9.50EUR"))
    page = opened(new, "--since", old)
    assert "goes up" in page.inner_text("header")
    enter(page, to="far", weight="2000", value="0")
    assert answers(page) == ["9.50 EUR", "before: 9.00 EUR (+0.50 EUR)"]
    enter(page, weight="1999")
    assert answers(page) == ["7.00 EUR", "as before"]
    assert page.locator("#plot path.previous").count() == 1


def test_a_machine_is_drawn_and_can_be_stepped(opened):
    path = RULES / "lifecycles/sylius_payment.rule"
    page, machine = opened(path), check_file(path).rule.machine
    assert machine.initial in page.locator("#states svg").text_content()
    page.locator("tr[id^=row-] button").first.click()
    following = answers(page)[0]
    page.get_by_role("button", name="Go on from the new state").click()
    assert page.locator(f"form [data-name={machine.carry_in}]").input_value() == following


@pytest.mark.parametrize("name", KINDS)
def test_each_rows_case_fires_the_rows_that_the_evaluator_does(opened, name):
    path = RULES / f"{name}.rule"
    page, checked = opened(path, width=375), check_file(path)
    assert answers(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    data = json.loads(page.locator("#data").text_content())
    evaluator = Evaluator(checked.rule, checked.verdicts)

    def place(row):
        return f"row-{data['tables'].index(row.written.table)}-{row.row}"

    for group in checked.rule.sets():
        for row, reach in zip(
            group.row_ids(), checked.evidence.sets[group.name].reach, strict=True
        ):
            if reach.call and not row.is_internal:
                page.locator(f"#{place(row)} button").first.dispatch_event("click")
                rows = evaluator.run(read_call(checked.rule, reach.call)).rows
                expected = {place(each) for each in rows if not each.is_internal}
                assert place(row) in expected and set(fired(page)) == expected


def test_the_form_takes_each_new_kind_of_input_and_shows_a_list(opened):
    page = opened(write("mixed.rule", RULE))
    assert answers(page) == ["5.70 EUR", "heavy; late", "2000-06-30"]
    assert fired(page) == ["row-0-1", "row-0-2", "row-1-1", "row-2-1", "row-2-2", "row-3-3"]
    enter(page, mark="B", postcode="25001", start="21:59", weight="1.9", hourly="10.50 EUR/h")
    assert answers(page)[:2] == ["5.60 EUR", "no items"]
    for name, entry in ("postcode", "2500"), ("postcode", "00999"), ("weight", "1.95"):
        enter(page, **{"postcode": "01000", "weight": "2", name: entry})
        assert page.locator("[aria-invalid=true]").get_attribute("data-name") == name
        assert answers(page) == []
    enter(page, mark="1st class", weight="9", limit="8001")
    refusal = page.inner_text("#result").replace("\xa0", " ")
    assert "It must hold that weight + limit ≤ 17 kg or mark = B" in refusal
    assert (answers(page), fired(page)) == ([], [])


def test_a_list_is_compared_with_the_one_before(opened):
    text = RULE.partition("examples")[0]
    new = write("new.rule", text.replace(">=22:00", ">=21:00"))
    page = opened(new, "--since", write("old.rule", text))
    enter(page, start="21:30", weight="9", limit="0")
    assert answers(page)[2:4] == ["heavy; late", "before: heavy"]
    enter(page, start="22:30")
    assert answers(page)[2:4] == ["heavy; late", "as before"]


def test_a_rules_text_stays_text(opened):
    hostile = "</script><img src=x onerror=alert(1)><!-- ${x} &amp;"
    text = f"""# {hostile}
rule notes v1
description "{hostile}"
inputs
  on : bool
outputs
  note : string
table notes
| on    | -> note |
| true  | "{hostile}" |  # {hostile}
| false | "" |
"""
    page = opened(write("notes.rule", text))
    enter(page, on="true")
    assert answers(page) == [hostile] and hostile in page.inner_text("header")
    assert page.locator("img").count() == 0


def test_japanese(opened):
    page = opened(RULES / "tax/jp_income_tax.rule", "--lang", "ja")
    assert page.get_attribute("html", "lang") == "ja" and answers(page)[0].endswith("円")
    assert not any(title.isascii() for title in page.locator("h2").all_inner_texts())


# Loads a case as the page's own buttons do, and reads back what the form then works out.
ANSWER_ON_THE_WIRE = """globalThis.answerOnTheWire = (call) => {
  load(call);
  const read = (some) => some.map((each) => each.read());
  const entered = lists.map(({ items }) => items.map((it) => read(it.fields)));
  const given = { inputs: read(fields), lists: entered };
  const { outputs, trace } = answerOf("current", given);
  const wire = (port, it) =>
    Array.isArray(it) ? it.map((each) => wire(port, each))
    : typeof it !== "bigint" ? it : port.kind === "number" ? String(it) : entryOf(port, it);
  const x = given.inputs.findIndex((it) => typeof it === "bigint");
  const plotted = data.outputs.flatMap((port, y) => {
    if (x < 0 || port.kind !== "number" || port.isList) return [];
    const version = data.versions.current;
    const exact = new Run(version, given.inputs[x], given.inputs[x]).output(given, x, y);
    const step = fractionOf(version.rule.outputs[y].type.step ?? "1");
    return [[port.name, exact && String(floorOf(quotient(exact.centre, step)))]];
  });
  const answer = data.outputs.map((port, at) => [port.name, wire(port, outputs[at])]);
  return [answer, trace.map((it) => [it.table, Number(it.row)]), plotted];
};"""


@pytest.mark.parametrize("name", NAMES)
def test_the_form_and_the_plots_own_run_agree_with_the_vectors(opened, name):
    page, checked = (
        opened(COMPOSED / name, width=375, script=ANSWER_ON_THE_WIRE),
        check_file(COMPOSED / name),
    )
    assert answers(page) and page.evaluate("document.documentElement.scrollWidth") <= 375
    suite = build_suite(checked.rule, checked.verdicts)
    lines = suite[f"{checked.rule.origin.alias}.expected.jsonl"].splitlines()
    vectors = [json.loads(line, parse_int=str) for line in lines]
    found = page.evaluate("calls => calls.map(answerOnTheWire)", [v["in"] for v in vectors])
    assert len(found) > 3
    for vector, (outputs, trace, plotted) in zip(vectors, found, strict=True):
        assert dict(outputs) == vector["observed"] == vector["observed"] | dict(plotted)
        assert trace == [[each["table"], int(each["row"])] for each in vector["trace"]]


def test_each_list_has_its_own_items(opened):
    page = opened(COMPOSED / "applied_list.rule")
    assert answers(page) == ["33.90 EUR", "0.33 EUR; 0.67 EUR"]
    page.get_by_role("button", name="Add an item to fees").click()
    page.locator("form [data-name=fee]").last.fill("1.10")
    page.get_by_role("button", name="Remove").first.click()
    assert answers(page) == ["25.00 EUR", "1.00 EUR"]


def test_display_names_are_shown_and_a_range_limits_the_choices(opened):
    page = opened(COMPOSED / "ordered.rule")
    choices = page.locator("form [data-name=own] option:enabled").all_inner_texts()
    assert choices == ["Low", "medium", "High risk"]
    enter(page, own="high")
    assert answers(page) == ["High risk", "no", "High risk"]


def test_a_guard_says_why_it_refuses(opened):
    page = opened(COMPOSED / "guarded.rule")
    enter(page, width="101", height="100")
    assert "It must hold that area > 0 and area ≤ 10,000." in page.inner_text("#result")
