"""The working in the page's form, in Chromium, is that of `rulec run --explain`."""

import pytest

from rulec.evaluate.wire import call_object
from rulec.report.inline import plain
from rulec.review.sections.common import integers_as_text
from rulec.working import working_of
from tests.review.test_browser import RULES, enter
from tests.versions.support import FEE, write
from tests.working.support import HARD, loaded, some_calls

pytestmark = pytest.mark.toolchain

# Loads a case as the page's own buttons do, and reads the lines back with their depths.
SHOWN = """globalThis.workingShown = (call) => {
  load(call);
  update();
  const depth = (node) =>
    node.id === "working" ? -1 : depth(node.parentNode) + (node.tagName === "UL");
  return [...working.querySelectorAll("span")].map((line) => [depth(line), line.textContent]);
};"""
OF_THE_CORPUS = [
    ("billing/tour_refund", "en"),
    ("pricing/coupon_choice", "ja"),
    ("shipping/label_text", "en"),
    ("shop/invoice", "en"),
    ("tax/jp_income_tax", "ja"),
]
CASES = [(path, "en") for path in HARD] + [(RULES / f"{n}.rule", it) for n, it in OF_THE_CORPUS]


@pytest.mark.parametrize(("path", "lang"), CASES, ids=lambda it: getattr(it, "stem", it))
def test_the_page_shows_the_same_working(opened, path, lang):
    (checked, answerer), calls = loaded(path), some_calls(path, 12)
    page = opened(path, "--lang", lang, script=SHOWN)
    sent = [integers_as_text(call_object(checked.rule, call)) for call in calls]
    shown = page.evaluate("calls => calls.map(workingShown)", sent)
    for call, lines in zip(calls, shown, strict=True):
        steps = working_of(answerer.plan, answerer.evaluator.run(call))
        assert lines and lines == [
            [it.depth, plain(it.text, lang)] for s in steps for it in s.lines
        ]


def test_the_working_follows_the_form_and_goes_with_the_answer(opened):
    page = opened(write("fee.rule", FEE), width=375)
    enter(page, to="far", weight="1999", value="10.01")
    assert "weight = 1999g matches <2000g" in page.inner_text("#working")
    enter(page, weight="heavy")
    assert page.inner_text("#working") == ""
