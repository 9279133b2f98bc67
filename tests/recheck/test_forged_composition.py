"""Forgeries that use lists, guards, lemmas, claims and other files are refused."""

import copy

import pytest

from tests.recheck.composed import certified, edited, text_of, verdict_on
from tests.recheck.support import step

HEAD = """rule forged
inputs
  d : number range >=0 <=5
elements xs
  x : number range >=1 <=5
elements ys
  y : number range >=1 <=5
outputs
  out : number round down(1)
result out = 1
"""


def to_the_end(certificate, name, phase="after", **more):
    moved = step(certificate, name)
    certificate["steps"].remove(moved)
    moved.pop("pass", None)
    certificate["steps"].append(moved | {"phase": phase} | more)


def before(certificate, name, other):
    moved, steps = step(certificate, name), certificate["steps"]
    steps.remove(moved)
    steps.insert(steps.index(step(certificate, other)), moved)


def assert_refused(verdict, check, why=""):
    assert verdict.check == check and why in verdict.out, verdict


# ---- What is known of an element says nothing once the list may be empty

OF_ELEMENTS = {
    "guard": ("d", "define g : number = d - x range >=0\n"),
    "bound": ("s", "sum s over xs of x range <=9\ndefine later : number = s - x\n"),
    "max": ("s", "max s over xs of x empty 0\ndefine later : number = s - x\n"),
}


def positive_for_each(kind):
    """A true certificate that a value which runs once is positive, as each element sees it."""
    name, above = OF_ELEMENTS[kind]
    text = f"{HEAD}{above}derive h : number = {name} + 0 * x range >=1 <=9\n"
    certificate = certified(text)
    step(certificate, "h")["expression"] = ["name", name]
    assert step(certificate, "h")["proofs"]["below"] and verdict_on(certificate).status == 0
    return certificate, edited(text, " + 0 * x", "")


@pytest.mark.parametrize("kind", OF_ELEMENTS)
def test_a_step_that_runs_once_cannot_use_it(kind):
    certificate, _ = positive_for_each(kind)
    to_the_end(certificate, "h")
    assert_refused(verdict_on(certificate), "scope")


@pytest.mark.parametrize("kind", OF_ELEMENTS)
def test_a_pass_over_another_list_cannot_use_it(kind):
    certificate, _ = positive_for_each(kind)
    to_the_end(certificate, "h", "each", **{"pass": len(certificate["passes"])})
    certificate["passes"].append("ys")
    assert_refused(verdict_on(certificate), "scope")


@pytest.mark.parametrize("kind", OF_ELEMENTS)
def test_a_step_cannot_move_into_the_pass_to_use_it(kind):
    assert_refused(verdict_on(*positive_for_each(kind)), "text", "when h runs")


def test_a_fact_of_elements_is_out_of_scope_even_if_it_names_none():
    text = f"{HEAD}define g : number = d + 0 * x range >=1\nderive h : number = d range >=0 <=5\n"
    certificate = certified(text)
    to_the_end(certificate, "h")
    step(certificate, "h")["claim"][0] = "1"
    step(certificate, "h")["proofs"]["below"] = [["absurd", [[2, 1]], [[0, 1]]]]
    assert_refused(verdict_on(certificate), "scope", "given fact")


def test_an_obligation_cannot_move_into_a_pass():
    text = f"{HEAD}define z : number = x * 2\nclaim d < 9\n"
    certificate = certified(text)
    proof = step(certificate, "always.check")
    proof |= {"phase": "each", "pass": 0}
    before(certificate, "always.check", "z")
    assert verdict_on(certificate).status == 0
    assert_refused(verdict_on(certificate, text), "text", "does not prove that this claim holds")


def test_a_bound_is_not_known_in_its_own_pass():
    certificate, _ = positive_for_each("bound")
    for name in ("later", "h"):
        step(certificate, name)["pass"] = 0
    assert_refused(verdict_on(certificate), "phase")


def test_a_signed_sum_bounds_no_element():
    certificate, _ = positive_for_each("bound")
    certificate["elements"][0]["fields"][0]["range"][0] = "-1"
    step(certificate, "later")["extent"][1] = "10"
    assert_refused(verdict_on(certificate), "int64", "no count")


def test_a_max_of_some_elements_bounds_none():
    text = HEAD + "define big : bool = x > 2\nmax s over xs of x empty 0\n"
    certificate = certified(text + "derive h : number = s - x range >=0 <=9\n")
    step(certificate, "s")["where"] = "big"
    assert verdict_on(certificate).check in ("scope", "absurd")


def test_the_empty_answer_of_a_fold_cannot_use_a_guard_of_elements():
    text = (
        "rule f\nenum u = p | q\ninputs\n  d : number range >=0 <=5\n"
        "elements xs\n  x : number range >=1 <=5\noutputs\n  out : number round down(1)\n"
        "define g : number = d - x range >=0\ntable t\n| x | -> w : u |\n| - | p |\n"
        "fold w over xs\n  p -> take_first allocate(d, d, d)\n  empty -> 0\n  exhausted -> held\n"
    )
    certificate = certified(text)
    fold = step(certificate, "out")
    fold["empty"], fold["arms"][0]["value"] = fold["arms"][0]["value"], fold["empty"]
    assert_refused(verdict_on(certificate), "scope")


# ---- Guards

GUARD, BELOW = "define g : number = d range >=1\n", "derive h : number = d range >=1 <=5\n"


def test_an_earlier_step_cannot_use_a_guard():
    certificate = certified(HEAD + GUARD + BELOW)
    before(certificate, "h", "g.range")
    assert_refused(verdict_on(certificate), "scope")


@pytest.mark.parametrize(
    "below", [BELOW, "define h : number = 1 / d\n", "table h\n| d | -> t : bool |\n| >0 | true |\n"]
)
def test_a_guard_cannot_move_above_what_is_written_first(below):
    certificate = certified(HEAD + GUARD + below)
    assert verdict_on(certificate, HEAD + GUARD + below).status == 0
    assert_refused(verdict_on(certificate, f"{HEAD}\n{below}{GUARD}"), "text")


def test_a_guard_cannot_move_into_a_pass():
    text = f"{HEAD}define z : number = x * 2\n{GUARD}"
    certificate = certified(text)
    to_the_end(certificate, "g.range", "each")
    assert verdict_on(certificate).status == 0
    assert_refused(verdict_on(certificate, text), "text", "the range of g")


def test_a_guard_cannot_be_dropped_or_added():
    certificate = certified(HEAD + GUARD)
    guard = step(certificate, "g.range")
    certificate["steps"].append(guard | {"name": "g.again"})
    assert_refused(verdict_on(certificate, HEAD + GUARD), "text", "the range of g")
    certificate["steps"] = [it for it in certificate["steps"] if it["step"] != "guard"]
    assert_refused(verdict_on(certificate, HEAD + GUARD), "text", "leaves out")


def test_only_a_claim_may_be_undecided():
    text = f"{HEAD}define q : number = 1 / (d + 1)\n"
    certificate = certified(text)
    step(certificate, "q.check")["proofs"] = {}
    assert_refused(verdict_on(certificate), "claim", "missing")
    step(certificate, "q.check")["name"] = "always.check"
    assert_refused(verdict_on(certificate, text), "text", "a divisor is not zero")


MACHINE = """rule door
enum state = open | shut
inputs
  now  : state
  size : number range >=0 <=9
outputs
  later : state
define g : number = size range <=9
table moves
| now | -> later |
| -   | shut     |
machine m over moves
  carry now -> later
  held size
  initial open
  final shut
"""


def test_a_call_does_not_finish_for_held_values_that_a_guard_refuses():
    certificate = certified(edited(MACHINE, "size range <=9", "size"))
    guard = step(certified(edited(MACHINE, "size range <=9", "size range <=8")), "g.range")
    certificate["steps"].append(guard)
    assert_refused(verdict_on(certificate), "finish", "every size")


def test_a_strategy_must_pass_each_guard():
    certificate = certified(edited(MACHINE, "size range <=9", "size"))
    [whole] = certificate["machine"]["classes"]
    strategy = {"next": "shut", "call": {"now": "open"}, "formulas": {}}
    whole["strategies"] = {"open": strategy | {"proofs": {"next": [["empty", "later"]]}}}
    whole["finish"] = {}
    assert verdict_on(certificate).status == 0
    certificate["steps"].append(step(certified(MACHINE), "g.range"))
    assert_refused(verdict_on(certificate), "finish", "condition:g.range")


# ---- Lemmas

TOTALS = HEAD + (
    "define twice : number = x * 2\nsum one over xs of x range <=50\n"
    "sum two over xs of twice range <=100\nsum other over ys of y range <=50\n"
    "max top over xs of x empty 0\nclaim one <= two\n"
)


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"weights": {"one": "3", "two": "-1"}}, "absurd"),
        ({"weights": {"one": "-1", "two": "1"}}, "absurd"),
        ({"weights": {"one": "1", "other": "-1"}}, "lemma"),
        ({"weights": {"one": "1", "top": "-1"}}, "lemma"),
        ({"weights": {"one": "1", "d": "-1"}}, "lemma"),
        ({"weights": {}}, "lemma"),
        ({"over": "ys"}, "lemma"),
        ({"tree": []}, "tree"),
    ],
)
def test_a_wrong_lemma(change, check):
    certificate = certified(TOTALS)
    step(certificate, "always.check")["lemmas"][0] |= change
    assert_refused(verdict_on(certificate), check)


def test_a_lemma_cannot_speak_of_a_later_total():
    certificate = certified(TOTALS)
    step(certificate, "result")["lemmas"] = step(certificate, "always.check")["lemmas"]
    assert_refused(verdict_on(certificate), "lemma", "no earlier total")


def test_a_step_of_a_pass_has_no_lemma():
    certificate = certified(TOTALS)
    step(certificate, "twice")["lemmas"] = step(certificate, "always.check")["lemmas"]
    assert_refused(verdict_on(certificate), "lemma", "runs once")


def test_a_count_of_false_is_no_total():
    text = HEAD + "define big : bool = x > 2\ncount all over xs range <=9\n"
    certificate = certified(text + "count some over xs where big range <=9\nclaim some <= all\n")
    step(certificate, "all")["counted"] = ["bool", False]
    assert_refused(verdict_on(certificate), "lemma")


# ---- Passes, spreads and reductions

COUNTS = HEAD + "count a over xs range <=3\ncount b over ys range <=4\n"


def test_swapped_passes():
    certificate = certified(TOTALS)
    certificate["passes"].reverse()
    assert_refused(verdict_on(certificate), "phase")


def test_swapped_passes_that_read_no_field():
    certificate = certified(COUNTS)
    certificate["passes"].reverse()
    assert verdict_on(certificate).status == 0
    assert_refused(verdict_on(certificate, COUNTS), "text", "count a")


@pytest.mark.parametrize("passes", [["xs"], ["xs", "zs"], ["xs", "ys", "xs"]])
def test_passes_that_do_not_fit_the_steps(passes):
    assert_refused(verdict_on(certified(COUNTS) | {"passes": passes}), "phase")


def test_an_internal_count_cannot_be_added():
    certificate = certified(COUNTS)
    certificate["steps"].append(step(certificate, "b") | {"name": "b.short", "range": ["0", "1"]})
    assert_refused(verdict_on(certificate, COUNTS), "text", "b.short")


@pytest.mark.parametrize(
    ("name", "change", "check"),
    [
        ("extra.weights", {"range": ["0", "9000099"]}, "text"),
        ("extra.weights", {"range": ["1", "9000100"]}, "text"),
        ("extra.weights", {"range": ["0", str(2**62)]}, "int64"),
        ("extra.share", {"whole": "balance"}, "types"),
        ("extra.share", {"total": "extra.2"}, "phase"),
        ("lowest.found", {"step": "max"}, "text"),
        ("lowest.found", {"empty": ["name", "amount"]}, "phase"),
        ("latest", {"where": "day"}, "types"),
        ("latest", {"where": None}, "text"),
        ("entries", {"range": ["0", str(2**62)]}, "int64"),
    ],
)
def test_a_forged_step(name, change, check):
    certificate = certified(text := text_of("ledger"))
    step(certificate, name).update(change)
    assert_refused(verdict_on(certificate, text), check)


def test_an_output_over_another_list():
    certificate = certified(text_of("applied_list"))
    certificate["outputs"][1]["over"] = "fees"
    assert_refused(verdict_on(certificate), "phase")


# ---- The text

EDITS = [
    ("ordered", "claim worst >= own\n", "claim worst >= own\nclaim worst > own\n", "claim holds"),
    ("ordered", "worst >= own", "worst > own", "claim holds"),
    ("ordered", "risk  range >=medium", "risk  range >=high", "loading stays in its range"),
    ("ordered", "never falls", "never rises", "the trends"),
    ("ordered", "limit rises", "limit rises when own > low", "the trends"),
    ("ordered", "claim accepted never falls as limit rises", "", "the trends"),
    ("ordered", "range <severe", "range <high", "the constraints"),
    ("ordered", "risk?  range >low", "risk?", "the constraints"),
    ("ordered", "range <=high", "range <high", "the range of hazard"),
    ("ordered", "limit   : risk", "limit   : risk range >low", "the constraints"),
    (
        "ordered",
        '"Low" < medium < high "High risk" <',
        "| medium | high |",
        "not of an ordered type",
    ),
    ("ordered", "| >=medium |", "| >medium  |", "loadings row 2"),
    ("ordered", "<=limit", "<limit", "acceptance row 1"),
    ("ordered", "where active", "where active = false", "on_site"),
    ("ordered", "empty low", "empty medium", "on_site"),
    ("ordered", "max on_site", "min on_site", "on_site"),
    ("ledger", "where kind = credit", "where kind = debit", "sum balance"),
    ("ledger", "range >=-1000EUR", "range >=-999EUR", "the range of balance"),
    ("ledger", "empty floor", "empty 0EUR", "lowest"),
    ("ledger", "  range >=-500EUR", "", "lowest"),
    ("ledger", "abs(amount) + 1EURc", "abs(amount) + 2EURc", "no such spread"),
    ("ledger", "else bonus", "else bonus * 2", "no such spread"),
    ("ledger", "step 0.5][]", "step 0.5]", "output extra"),
    ("guarded", "range >0 <=10_000", "range >=0 <=10_000", "the range of area"),
    ("guarded", "range <0.5", "range <=0.5", "the range of ratio"),
    ("guarded", "  range <0.5", "", "the range of ratio"),
    ("guarded", "| <10   |", "| <=10  |", "columns"),
    ("guarded", "area / people", "area / people / 2", "sharing row 2"),
    ("two_folds", "poor        -> stop", "poor        -> next", "divisor"),
    ("two_folds", "budget / 1EUR / held", "budget / 2EUR / held", "affordable"),
    ("two_folds", "by score", "by 0 - score", "the fold's arms"),
    ("per_line", "claim tax <= price", "claim tax < price", "claim holds"),
    ("per_line", "range <=100%", "range <=99%", "part stays in its range"),
    ("per_line", "net = price", "net = 1EUR", "what net is bound to"),
    ("applied_list", "items = fees", "items = goods", "two lists"),
    ("applied_list", "units = 1", "units = 2", "what units is bound to"),
    ("applied_collect", "late -> overdue", "late -> large", "the items of flags"),
    ("applied_collect", "range <=10EUR", "range <=9EUR", "fees stays in its range"),
    ("applied_collect", "range <=30EUR", "range <=29EUR", "penalty stays in its range"),
    ("nested", "none -> 0kpt", "none -> 1kpt", "what earned is bound to"),
    ("nested", "small -> light, large -> heavy", "small -> heavy, large -> light", "kind"),
    ("nested", "-> grade", "-> rank", "enum rank"),
]


@pytest.mark.parametrize(("name", "old", "new", "named"), EDITS)
def test_an_edited_rule_is_told_from_its_old_certificate(name, old, new, named):
    text = text_of(name)
    assert_refused(verdict_on(certified(text), edited(text, old, new)), "text", named)


@pytest.mark.parametrize("name", ["ordered", "per_line", "applied_list", "applied_collect"])
def test_no_claim_can_be_dropped(name):
    certificate = certified(text := text_of(name))
    claims = [it for it in certificate["steps"] if it.get("name", "").startswith("always.check")]
    assert claims
    for claim in claims:
        forged = copy.deepcopy(certificate)
        step(forged, claim["name"]).update({"step": "define", "claim": None})
        assert verdict_on(forged).status == 0
        assert_refused(verdict_on(forged, text), "text", "does not prove")


def test_no_trend_can_be_dropped():
    text = text_of("ordered")
    assert_refused(verdict_on(certified(text) | {"trends": []}, text), "text", "the trends")


FILE_EDITS = [
    ("nested", "common", "1000pt", "100pt", "what points is bound to"),
    ("nested", "common", "web, phone", "web", "group remote"),
    ("nested", "common", "| store | phone", "| phone | store", "enum channel"),
    ("nested", "common", '< plus "Plus ★" <', "| plus |", "line"),
    ("nested", "common", "enums common", "rule common", "not a file of enums"),
    ("nested", "tier_of", "| elite ", "| plus  ", "now:status:levels row 3"),
    ("nested", "rebate", "small < large", "small | large", "large"),
    ("per_line", "line_tax", "  range <=1000EUR", "", "vat:due"),
    ("applied_list", "totals", "<=50_000EUR", "<=60_000EUR", "the range of main:goods"),
    ("applied_collect", "checks", "up(10EURc)", "down(10EURc)", "output penalty"),
]


@pytest.mark.parametrize(("name", "file", "old", "new", "named"), FILE_EDITS)
def test_an_edited_file_is_told_with_or_without_a_new_digest(name, file, old, new, named):
    text, files = text_of(name), {f"lib/{file}.rule": edited(text_of(f"lib/{file}"), old, new)}
    unforged = verdict_on(certified(text), text, files=files, forges_digests=False)
    assert_refused(unforged, "digest", file)
    assert_refused(verdict_on(certified(text), text, files=files), "text", named)


@pytest.mark.parametrize("file", ["common", "rebate", "tier_of"])
def test_a_file_without_a_pin_is_not_taken_on_trust(file):
    text, path = text_of("nested"), f"lib/{file}.rule"
    assert_refused(verdict_on(certified(text), text, files={path: None}), "digest", "missing")
    certificate = certified(text)
    del certificate["files"][path]
    assert_refused(verdict_on(certificate, text), "digest", file)


@pytest.mark.parametrize("name", ["nested", "per_line"])
def test_the_digests_cannot_be_left_out(name):
    certificate = certified(text := text_of(name))
    del certificate["files"]
    assert_refused(verdict_on(certificate, text), "digest", "no digest")


def test_no_file_can_be_added():
    certificate = certified(text := text_of("nested"))
    certificate["files"]["lib/other.rule"] = "0" * 64
    assert_refused(verdict_on(certificate, text), "text", "the files")
