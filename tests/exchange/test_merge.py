"""An exported workbook that comes back after its rule has changed too."""

import io
import random
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from rulec.documents.errors import Refused
from rulec.exchange.draft import formatted
from rulec.exchange.merge.rules import read_rule
from rulec.exchange.sheets.files import Document, import_xlsx
from rulec.exchange.sheets.options import Options
from rulec.exchange.sheets.round_trip import Merging, workbook_of
from tests.sources.support import read, write

HEAD = """\
rule post v1
inputs
  items : number  range >=0 <=999
outputs
  fee : money[EURc]  round up(1EURc)
table bands
policy first
| items | -> fee |
"""
FEW, SOME, MANY = "few|<=5|2.50EUR|", "some|<=50|4EUR|# agreed", "|-|8EUR|"
ROWS = [["<=5", 2.5], ["<=50", 4], ["-", 8]]


def rule(*rows, head=HEAD):
    return formatted((head + "\n".join(rows)).encode()).decode()


def fill(path, rows):
    book = openpyxl.load_workbook(path)
    book["bands"].delete_rows(2, 99)
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(row, 1):
            book["bands"].cell(number, column, value)
    book.save(path)


@pytest.fixture
def merge(rulec):
    """Gives the rule afterwards, or the questions."""
    write("post.rule", rule(FEW, SOME, MANY))
    assert rulec("export", "xlsx", "post.rule").status == 0

    def merged(sheet, now=None, *answers):
        fill("post.xlsx", sheet)
        write("post.rule", before := now or rule(FEW, SOME, MANY))
        flags = [word for answer in answers for word in ("--answer", answer)]
        printed = rulec("import", "xlsx", "post.xlsx", *flags)
        status, _, error = rulec("import", "xlsx", "post.xlsx", "--out", "post.rule", *flags)
        if status:
            assert (status, printed.status, printed.out, read("post.rule")) == (2, 2, "", before)
            return error
        assert (printed.out, error) == (read("post.rule"), "")
        return printed.out

    return merged


DEARER = [["<=5", 2.5], ["<=50", 4.5], ["-", 8]]
SOME_DEARER = SOME.replace("4EUR", "4.5EUR")


@pytest.mark.parametrize(
    ("sheet", "now", "expected"),
    [
        (
            DEARER,
            [FEW, SOME.replace("50", "60"), MANY],
            [FEW, SOME_DEARER.replace("50", "60"), MANY],
        ),
        (DEARER, [FEW, SOME_DEARER, "|-|9EUR|"], [FEW, SOME_DEARER, "|-|9EUR|"]),
        (DEARER, ["|0|0EUR|", FEW, SOME, MANY], ["|0|0EUR|", FEW, SOME_DEARER, MANY]),
        (DEARER, [SOME, MANY], [SOME_DEARER, MANY]),
        (DEARER, [SOME, "# small", FEW, MANY], [SOME_DEARER, "# small", FEW, MANY]),
        (DEARER, [FEW, "mid|<=50|4EUR|", MANY], [FEW, "mid|<=50|4.5EUR|", MANY]),
        (ROWS[::-1], [FEW, SOME_DEARER, MANY], [MANY, SOME_DEARER, FEW]),
        (ROWS[1:], [FEW, SOME_DEARER, MANY], [SOME_DEARER, MANY]),
        (ROWS[1:], [SOME, "|-|9EUR|"], [SOME, "|-|9EUR|"]),
        (
            [[0, 0], *ROWS],
            [FEW, SOME, "|<=99|6EUR|", MANY],
            ["|0|0EUR|", FEW, SOME, "|<=99|6EUR|", MANY],
        ),
        ([[0, 0], *DEARER], ["z|0|0EUR|", FEW, SOME, MANY], ["z|0|0EUR|", FEW, SOME_DEARER, MANY]),
        (
            [["<=6", 2.5], ["<=60", 4], ["-", 8]],
            [FEW, SOME, MANY],
            ["few|<=6|2.50EUR|", SOME.replace("50", "60"), MANY],
        ),
    ],
)
def test_changes_on_both_sides_are_kept(merge, sheet, now, expected):
    assert merge(sheet, rule(*now)) == rule(*expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<=999", "<=5000"),
        ("post v1", "post v2 # new"),
        ("post", "mail"),
        ("bands", "tiers"),
        ("fee", "price"),
    ],
)
def test_text_outside_the_rows_stays_as_it_is_now(merge, old, new):
    head = HEAD.replace(old, new)
    assert merge(DEARER, rule(FEW, SOME, MANY, head=head)) == rule(
        FEW, SOME_DEARER, MANY, head=head
    )


def test_line_ends_and_a_byte_order_mark_stay(merge):
    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert merge(DEARER, windows(rule(FEW, SOME, MANY))) == windows(rule(FEW, SOME_DEARER, MANY))


def test_a_column_that_the_rule_gained(merge):
    def wider(*rows):
        head = HEAD.replace("| items", "| vip | items").replace("inputs", "inputs\n  vip : bool")
        return rule(*(row.replace("|", "|false|", 1) for row in rows), head=head)

    assert merge(DEARER, wider(FEW, SOME, MANY)) == wider(FEW, SOME_DEARER, MANY)
    assert "bands!A2: this row has no cell for" in merge([[0, 0], *ROWS], wider(FEW, SOME, MANY))


CHEAPER = SOME.replace("4EUR", "3EUR")
SPLIT = [ROWS[0], ["<=20", 3], ["<=60", 4], ROWS[2]]


@pytest.mark.parametrize(
    ("sheet", "now", "named", "outcomes"),
    [
        (
            DEARER,
            [FEW, CHEAPER, MANY],
            "bands!B3 is `4.5EUR`",
            {"B3=workbook": [FEW, SOME_DEARER, MANY], "B3=rule": [FEW, CHEAPER, MANY]},
        ),
        (
            DEARER,
            [FEW, MANY],
            "bands!A3",
            {"some.keep=workbook": [FEW, SOME_DEARER, MANY], "some.keep=rule": [FEW, MANY]},
        ),
        (
            ROWS[::2],
            [FEW, CHEAPER, MANY],
            "deleted in the workbook",
            {"some.keep=workbook": [FEW, MANY], "some.keep=rule": [FEW, CHEAPER, MANY]},
        ),
        (
            SPLIT,
            [FEW, SOME, MANY],
            "bands!A3 or bands!A4",
            {
                "some=3": [FEW, "some|<=20|3EUR|# agreed", "|<=60|4EUR|", MANY],
                "some=4": [FEW, "|<=20|3EUR|", "some|<=60|4EUR|# agreed", MANY],
                "some=deleted": [FEW, "|<=20|3EUR|", "|<=60|4EUR|", MANY],
            },
        ),
        (
            [ROWS[0], ROWS[1], *ROWS[1:]],
            [FEW, SOME, MANY],
            "bands!A3 or bands!A4",
            {"some=4": [FEW, "|<=50|4EUR|", SOME, MANY]},
        ),
        (
            [ROWS[0], ["<=20", 4], ["<=50", 5], ROWS[2]],
            [FEW, SOME, MANY],
            "bands!A3 or bands!A4",
            {"some=3": [FEW, "some|<=20|4EUR|# agreed", "|<=50|5EUR|", MANY]},
        ),
        (
            [ROWS[0], ["<=70", 6], ROWS[2]],
            [FEW, SOME, MANY],
            "bands!A3",
            {"some=3": [FEW, "some|<=70|6EUR|# agreed", MANY]},
        ),
        (
            [*ROWS[:2], ["-", 9]],
            [FEW, SOME, "|<=99|6EUR|", "|>99|8EUR|"],
            "On which line",
            {"row.4.line=12": [FEW, SOME, "|<=99|6EUR|", "|>99|9EUR|"]},
        ),
        (
            [[0, 0], *ROWS],
            ["|0|1EUR|", FEW, SOME, MANY],
            "bands!B2",
            {"B2=workbook": ["|0|0EUR|", FEW, SOME, MANY]},
        ),
        (
            [[0, 0], *ROWS],
            ["|<=1|1EUR|", FEW, SOME, MANY],
            "the first row that matches wins",
            {
                "rows.order=workbook": ["|0|0EUR|", "|<=1|1EUR|", FEW, SOME, MANY],
                "rows.order=rule": ["|<=1|1EUR|", "|0|0EUR|", FEW, SOME, MANY],
            },
        ),
        (
            ROWS[::-1],
            [SOME, FEW, MANY],
            "rows were moved",
            {"rows.order=workbook": [MANY, SOME, FEW], "rows.order=rule": [SOME, FEW, MANY]},
        ),
    ],
)
def test_a_question_names_the_place_and_each_answer_settles_it(merge, sheet, now, named, outcomes):
    question = merge(sheet, rule(*now))
    assert named in question
    for answer, expected in outcomes.items():
        assert f"`--answer bands:{answer}`" in question
        assert merge(sheet, rule(*now), f"bands:{answer}") == rule(*expected)


def test_limits_that_shift_by_a_row_do_not_take_the_labels_along(merge):
    shifted = [["<=50", 2.5], ["<=500", 4], ROWS[2]]
    assert merge(shifted).count("error:") == 2
    answered = merge(shifted, None, "bands:few=2", "bands:some=3")
    assert answered == merge(shifted, None, "bands:rows.moved=no")
    assert answered == rule("few|<=50|2.50EUR|", "some|<=500|4EUR|# agreed", MANY)


def test_an_answer_that_fits_no_question_is_refused(merge):
    assert "nothing is asked about `bands:B9`" in merge(DEARER, None, "bands:B9=rule")
    assert "`9` is no row" in merge(SPLIT, None, "bands:some=9")


def test_edits_to_a_table_that_is_gone_are_not_dropped_unasked(merge):
    now = rule(head=HEAD[: HEAD.index("table")] + "result fee = 1EUR")
    assert "bands:table.keep=rule" in merge(DEARER, now)
    assert merge(ROWS, now) == merge(DEARER, now, "bands:table.keep=rule") == now


def test_a_rule_that_does_not_parse_is_not_replaced(merge):
    assert "mend that first: line 1" in merge(DEARER, "<<<<<<< HEAD\n" + rule(FEW, SOME, MANY))


def without_provenance(path):
    """As the first exports were."""
    book = openpyxl.load_workbook(path)
    book["rulec"]["B1"] = None
    book.save(path)


def test_where_the_rule_is_looked_for(rulec):
    wider = rule(FEW, SOME, MANY).replace("999", "5000")
    write("rules/post.rule", rule(FEW, SOME, MANY))
    rulec("export", "xlsx", "rules/post.rule", "--out", "sent/prices.xlsx")
    write("rules/post.rule", wider)
    write("mail/in/back.xlsx", Path("sent/prices.xlsx").read_bytes())
    assert rulec("import", "xlsx", "mail/in/back.xlsx") == (0, wider, "")
    shutil.copytree("sent", "moved/sent")
    shutil.move("rules", "moved/rules")
    assert rulec("import", "xlsx", "moved/sent/prices.xlsx") == (0, wider, "")

    without_provenance("sent/prices.xlsx")
    status, out, note = rulec("import", "xlsx", "sent/prices.xlsx")
    assert (status, out) == (0, rule(FEW, SOME, MANY)) and "not merged" in note
    assert (
        rulec("import", "xlsx", "sent/prices.xlsx", "--rule", "moved/rules/post.rule").out == wider
    )
    write("sent/a.rule", wider)
    assert rulec("import", "xlsx", "sent/prices.xlsx") == (0, wider, "")
    write("sent/b.rule", wider)
    assert "Give `--rule RULE`" in rulec("import", "xlsx", "sent/prices.xlsx").err


def test_another_rule_is_not_merged_into(rulec, merge):
    write("other.rule", other := rule(FEW, MANY).replace("post", "other"))
    status, _, error = rulec("import", "xlsx", "post.xlsx", "--out", "other.rule", "--force")
    assert (status, read("other.rule")) == (2, other) and "--rule other.rule" in error


def test_an_edit_to_the_kept_text_is_not_lost(merge):
    book = openpyxl.load_workbook("post.xlsx")
    (cell,) = (cell for cell in book["rulec"]["A"] if "<=999" in (cell.value or ""))
    cell.value = cell.value.replace("999", "5000")
    book.save("post.xlsx")
    assert merge(DEARER) == rule(FEW, SOME_DEARER, MANY).replace("999", "5000")
    assert "was edited, and so was the rule" in merge(DEARER, rule(FEW, MANY))


def changed(rows, chance, fresh):
    """After a few edits of one cell, insertions, copies, deletions and sorts. Rows keep a name."""
    rows, edited = [list(row) for row in rows], set()
    for _ in range(chance.randint(0, 2)):
        at, kind = chance.randrange(len(rows)), chance.choice("eeicds")
        if kind == "e" and rows[at][0] not in edited:
            edited.add(rows[at][0])
            rows[at][chance.choice((1, 2))] = next(fresh)
        elif kind in "ic":
            cells = rows[at][1:] if kind == "c" else [next(fresh), next(fresh)]
            edited.add(rows[at][0] if kind == "c" else "")
            rows.insert(chance.randint(0, len(rows)), ["", *cells])
            edited.add("")
        elif kind == "d" and not any(row[1:] == rows[at][1:] for row in rows[:at] + rows[at + 1 :]):
            del rows[at]
        elif kind == "s":
            chance.shuffle(rows)
    return rows


@pytest.mark.campaign
def test_random_edits_are_merged_rightly_or_asked_about():
    def text(rows):
        return rule(*(f"{name}|{items}|{fee}EUR|" for name, items, fee in rows)).encode()

    base = [[f"r{n}", n, 10 + n] for n in range(5)]
    exported, merges = workbook_of(text(base)), 0
    for seed in range(120):
        chance, fresh = random.Random(seed), iter(range(100, 999))
        sheet, now = changed(base, chance, fresh), changed(base, chance, fresh)
        book = openpyxl.load_workbook(io.BytesIO(exported))
        book["bands"].delete_rows(2, 9)
        for row in sheet:
            book["bands"].append(row[1:])
        book.save(file := io.BytesIO())
        merging = Merging(lambda _, now=now: read_rule(text(now), ""), {})
        try:
            result = import_xlsx(Document(file.getvalue(), "x.xlsx"), Options(), merging).rule
        except Refused as refusal:
            assert "--answer" in str(refusal)
            continue
        merges += 1
        found = re.findall(r"(?m)^(\w*) *\| (\d+) +\| (\d+)EUR", result.decode())
        rows = [[name, int(items), int(fee)] for name, items, fee in found]
        new_values = {value for row in sheet + now for value in row[1:] if value >= 100}
        assert new_values <= {value for row in rows for value in row}, seed
        for name, *was in base:
            sides = [row[1:] for row in sheet + now if row[0] == name]
            expected = [[name, *map(max, was, *sides)]] if len(sides) == 2 else []
            assert [row for row in rows if row[0] == name] == expected, seed
    assert merges > 60
