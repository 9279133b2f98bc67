"""`rulec import --update`: the sheet's edits come in, and the author's stay."""

import random
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest

from tests.sources.support import codes, edit, read, snapshot, write

RULE = "post.rule"
ROWS = [
    ["Home", "up to 2 kg", 4.9],
    ["Home", "up to 5 kg", 6.9],
    ["Europe", "up to 2 kg", 9.5],
    ["Europe", "up to 5 kg", 14.5],
]
RISEN = [[zone, band, round(price * 1.04, 2)] for zone, band, price in ROWS]
PRICES = {"4.90EUR": "5.10EUR", "6.90EUR": "7.18EUR", "9.50EUR": "9.88EUR", "14.50EUR": "15.08EUR"}
WORLD = [["World", "up to 2 kg", 17.5], ["World", "up to 5 kg", 29.5]]


def save(rows, headings=("Zone", "Weight", "Price"), before=("Notes",)):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Rates"
    for row in (headings, *rows):
        sheet.append(row)
    for cell in sheet["C"]:
        cell.number_format = '0.00## "€"'
    for title in before:
        book.create_sheet(title, 0)["A1"] = "Ask Kim"
    book.save("post.xlsx")


def unpinned(text):
    return re.sub("sha256:[0-9a-f]+", "", text)


def risen(text):
    return re.sub(r"[\d.]+EUR\b", lambda found: PRICES.get(found[0], found[0]), text)


def rows_of(text=None):
    lines = (line for line in (text or read(RULE)).splitlines() if re.match(r"\w* *\|", line))
    return [" ".join(line.replace("|", " ").split()) for line in lines][1:]


def substitute(pattern, text):
    changed, count = re.subn(pattern, text, read(RULE))
    assert count
    write(RULE, changed)


@pytest.fixture
def update(rulec):
    """Starts from an imported rule. An update that asks must have written nothing."""
    save(ROWS)
    assert rulec("import", "xlsx", "post.xlsx", "--sheet", "Rates", "--out", RULE).status == 0

    def updated(rows, *answers, **layout):
        if rows:
            save(rows, **layout)
        before = snapshot()
        result = rulec("import", "--update", RULE, *(w for a in answers for w in ("--answer", a)))
        assert result.status != 2 or snapshot() == before
        return result

    return updated


@pytest.mark.parametrize(
    "dress",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("EUR  |\n", "EUR  |\r\n", 2) + "\n\n\n#  end  ",
        lambda text: text.replace("\n| Europe", "\n  # abroad\n|Europe", 1).replace(" : ", ": "),
        lambda text: text.replace("\n| Home", "\nlight | Home", 1).replace("R |\n", "R | # Kim\n"),
        lambda text: re.sub(r"\bprice\b", "fee", text).replace("weight", "load"),
        lambda text: text.replace("source sheet", "source card").replace("@sheet", "@card"),
        lambda text: text + "claim price > 1EUR\n",
    ],
)
def test_a_rise_changes_the_amounts_and_the_pin_and_no_other_byte(update, dress):
    write(RULE, before := dress(read(RULE)))
    result = update(RISEN, before=("Notes", "Cover"))
    assert result.status == 0, result.err
    assert unpinned(read(RULE)) == unpinned(risen(before)) != unpinned(before)
    assert "rows changed 4, added 0, removed 0" in result.out
    assert "1450EURc → 1508EURc" in result.out
    assert codes(RULE) == []
    files = snapshot()
    assert "rows changed 0" in update(None).out
    assert snapshot() == files


def test_rows_and_their_enum_values_come_and_go(update):
    assert "enum zone gains World" in update(ROWS + WORLD).out
    assert "enum zone = Home | Europe | World\n" in read(RULE)
    assert rows_of()[4:] == ["World <=2kg 17.50EUR", "World >2kg <=5kg 29.50EUR"]
    assert "added 0, removed 2" in update(ROWS[:2] + WORLD).out
    assert "enum zone = Home | World\n" in read(RULE)
    assert codes(RULE) == []


def test_a_row_after_the_last_line_keeps_the_line_ends(update):
    write(RULE, read(RULE).replace("\n", "\r\n").rstrip())
    assert update(ROWS + WORLD).status == 0
    assert read(RULE).count("\n") == read(RULE).count("\r\n") == read(RULE).count("\r")
    assert read(RULE).endswith("|")


def test_a_new_band_widens_the_range_unless_the_author_chose_another(update):
    heavy = [*ROWS[:2], ["Home", "up to 9 kg", 8.5], *ROWS[2:], ["Europe", "up to 9 kg", 19.5]]
    assert update(heavy).status == 0
    assert "range >=0kg <=9kg" in read(RULE)
    edit(RULE, "range >=0kg", "range >=1g")
    assert "`--answer weight:range=workbook`" in update(ROWS).err
    assert update(ROWS, "weight:range=workbook").status == 0
    assert "range >=0kg <=5kg" in read(RULE)


def test_renamed_values_keep_their_names(update):
    substitute(r"\bEurope\b", "eu")
    edit(RULE, "| eu\n", '| eu "Europe"\n')
    assert update(RISEN + WORLD).status == 0
    assert 'enum zone = Home | eu "Europe" | World\n' in read(RULE)
    assert rows_of()[2:4] == ["eu <=2kg 9.88EUR", "eu >2kg <=5kg 15.08EUR"]
    assert codes(RULE) == []


def test_a_value_that_the_author_replaced_by_another_does_not_get_its_rows(update):
    substitute(r"\bEurope\b", "Moon")
    substitute(r"(9|14).50EUR *\|", "99EUR | @sheet")
    heavy = [*ROWS[:2], ["Home", "up to 9 kg", 8.5], *ROWS[2:], ["Europe", "up to 9 kg", 19.5]]
    update(heavy)
    assert [row for row in rows_of() if "19.50" in row] == ["Europe >5kg <=9kg 19.50EUR"]


def test_the_authors_rows_and_clauses_stay(update):
    edit(RULE, "| Europe\n", "| Europe | Moon\n")
    own = "|Moon|-|99EUR|@sheet\n\nclause light -> price\n"
    own += "  when weight <10g\n  then 1EUR\n  overrides price\n"
    write(RULE, read(RULE) + own)
    result = update(RISEN + WORLD)
    assert result.status == 0, result.err
    assert "your own edits: 1" in result.out
    assert read(RULE).count(own.partition("\n")[0]) == read(RULE).count(own.partition("\n")[2]) == 1


@pytest.mark.parametrize(
    "answer, price",
    [
        ("price:3.price=rule", "9EUR"),
        ("price:3.price=workbook", "9.88EUR"),
        ("price:cells.all=rule", "9EUR"),
    ],
)
def test_an_amount_that_both_changed_is_asked_about(update, answer, price):
    substitute(r"9.50EUR *\|", "9EUR | @sheet")
    asked = update(RISEN)
    assert asked.status == 2
    assert "`price` for `Europe | <=2kg` is `9.88EUR`" in asked.err
    assert update(RISEN, answer).status == 0
    assert rows_of()[2:] == [f"Europe <=2kg {price} @sheet", "Europe >2kg <=5kg 15.08EUR"]


def test_an_amount_that_only_the_author_changed_stays(update):
    substitute(r"9.50EUR *\|", "9EUR | @sheet")
    assert update([*RISEN[:2], *ROWS[2:]]).status == 0
    assert rows_of()[1:3] == ["Home >2kg <=5kg 7.18EUR", "Europe <=2kg 9EUR @sheet"]


def test_a_row_with_a_comment_is_not_removed_unasked(update):
    edit(RULE, "14.50EUR |", "14.50EUR | # agreed with Kim")
    assert "`--answer price:row.4.keep=workbook`" in update(ROWS[:2]).err
    assert update(ROWS[:2], "price:row.4.keep=workbook").status == 0
    assert len(rows_of()) == 2


def test_examples_are_left_and_called_out_of_date(update):
    examples = "examples\n| zone | weight | -> price |\n| Home | 1kg | 4.90EUR |\n"
    write(RULE, read(RULE) + examples)
    result = update(RISEN)
    assert (result.status, codes(RULE)) == (1, ["E107"])
    assert "Examples that are now out of date, and were left as they are: 1." in result.out
    assert "490EURc → 510EURc" in result.out
    assert read(RULE).endswith(examples)


def test_a_finer_amount_does_not_change_the_type_unasked(update):
    finer = [[*ROWS[0][:2], 4.9125], *ROWS[1:]]
    assert "Callers depend on the type" in update(finer).err
    assert update(finer, "price:type=workbook").status == 0
    assert rows_of()[0] == "Home <=2kg 4.9125EUR"


@pytest.mark.parametrize(
    "rows, layout",
    [
        ([[*ROWS[0][:2], "ask us"], *ROWS[1:]], {}),
        ([[*row, 1] for row in ROWS], {"headings": ("Zone", "Weight", "Price", "Days")}),
        ([row[1:] for row in ROWS[:2]], {"headings": ("Weight", "Price")}),
    ],
)
def test_a_sheet_of_another_shape_is_not_merged(update, rows, layout):
    assert update(rows, **layout).status == 2


def test_fetching_and_pinning_first_loses_nothing(update, rulec):
    save(RISEN)
    assert rulec("source", "fetch", RULE).status == rulec("source", "pin", RULE).status == 0
    assert "rows changed 4" in update(None).out
    assert codes(RULE) == []


@pytest.mark.parametrize("also", [[], ["post.xlsx.fragments/Rates.tsv"]])
def test_a_rule_that_was_put_back_is_not_taken_for_edited(update, also):
    old = {path: read(path) for path in (RULE, *also)}
    assert update(RISEN).status == 0
    new = read(RULE)
    for path, text in old.items():
        write(path, text)
    if not also:
        assert update(None).status == 2
    assert update(None, *["price:cells.all=workbook"] * (not also)).status == 0
    assert read(RULE) == new


def test_without_the_earlier_draft_only_rows_that_the_copy_confirms_are_overwritten(update):
    Path("post.xlsx.fragments/post.imported").unlink()
    substitute(r"9.50EUR *\|", "9EUR | @sheet")
    asked = update(RISEN)
    assert (asked.status, asked.err.count("Which holds?")) == (2, 1)
    assert update(RISEN, "price:3.price=rule").status == 0
    assert [row.split()[-1] for row in rows_of()] == ["5.10EUR", "7.18EUR", "@sheet", "15.08EUR"]


def test_a_rule_that_cites_its_sheet_by_number_and_records_no_reading(update, rulec):
    shutil.rmtree("post.xlsx.fragments")
    substitute(r' *(# import:.*|"Rates" sha256.*)\n', "")
    edit(RULE, '"Rates"', "table2")
    assert rulec("source", "fetch", RULE).status == rulec("source", "pin", RULE).status == 0
    before = read(RULE)
    assert update(RISEN).status == 0
    assert (unpinned(read(RULE)), codes(RULE)) == (unpinned(risen(before)), [])


def test_another_cited_sheet_is_not_pinned_along(update, rulec):
    edit(RULE, "round half_up(1EURc)", 'round half_up(1EURc)  @sheet "Notes"')
    assert rulec("source", "fetch", RULE).status == rulec("source", "pin", RULE).status == 0
    save(RISEN)
    book = openpyxl.load_workbook("post.xlsx")
    book["Notes"]["A1"] = "Round down"
    book.save("post.xlsx")
    assert (update(None).status, codes(RULE)) == (1, ["E038"])


def test_a_range_with_a_last_row_does_not_hide_an_inserted_one(update, rulec):
    total = ["Average", "", 8.95]
    save([*ROWS, total])
    flags = "--sheet", "Rates", "--range", "A1:C5", "--out", RULE, "--force"
    assert rulec("import", "xlsx", "post.xlsx", *flags).status == 0
    assert update([*RISEN, total]).status == 0
    assert "`--range A1:C5` does not follow" in update([*RISEN, *WORLD, total]).err
    assert "added 2" in rulec("import", "--update", RULE, "--range", "A1:C7").out
    assert "--range A1:C7" in read(RULE)
    assert codes(RULE) == []


def test_a_new_footnote_is_shown_as_it_is_pinned(update):
    shown = update([*ROWS, [], ["Note: all prices exclude VAT."]]).out
    assert "all prices exclude VAT" in shown and "no row has" in shown
    assert codes(RULE) == []


def test_a_grid_gains_and_loses_a_column(rulec):
    grid = "Weight \\ Zone,Home,Europe\nup to 2 kg,£4.90,£9.50\nup to 5 kg,£6.90,£14.50\n"
    write("post.csv", grid)
    assert rulec("import", "csv", "post.csv", "--out", RULE).status == 0
    before = read(RULE)
    write("post.csv", grid.replace("pe\n", "pe,World\n").replace("50\n", "50,£30\n"))
    asked = rulec("import", "--update", RULE)
    assert (asked.status, read(RULE)) == (2, before)
    assert rulec(*shlex.split(asked.err.partition("run: rulec")[2])).status == 0
    assert "enum zone = Home | Europe | World\n" in read(RULE)
    assert (len(rows_of()), codes(RULE)) == (6, [])
    assert "rows changed 0" in rulec("import", "--update", RULE).out
    write("post.csv", grid)
    assert "no column `World`" in rulec("import", "--update", RULE).err
    substitute("# import: --column World.*\n", "")
    assert rulec("import", "--update", RULE).status == 0
    assert read(RULE) == before


def test_a_csv_file_in_another_folder(rulec):
    write("data/fees.csv", "Plan,Fee\nBasic,£5.50\nPlus,£9.50\n")
    assert rulec("import", "csv", "data/fees.csv", "--out", "rules/fees.rule").status == 0
    write("data/fees.csv", "Plan,Fee\nFree trial,£0.50\nBasic,£5.75\nPlus,£9.50\n")
    assert rulec("import", "--update", "rules/fees.rule").status == 0
    assert [row.split()[-1] for row in rows_of(read("rules/fees.rule"))] == [
        "0.50GBP",
        "5.75GBP",
        "9.50GBP",
    ]
    assert codes("rules/fees.rule") == []


@pytest.mark.parametrize("text", ["rule a\noutputs\n  ok : bool\nresult ok = true\n", "rule |"])
def test_a_rule_with_no_sheet_is_refused(rulec, text):
    write(RULE, text)
    assert rulec("import", "--update", RULE).status == 2


@pytest.mark.campaign
def test_an_unedited_rule_follows_any_run_of_edits_to_what_a_new_import_gives(update, rulec):
    choose = random.Random(4)
    for _ in range(12):
        zones = choose.sample(["Home", "Europe", "World", "Far East"], choose.randint(2, 4))
        limits = sorted(choose.sample([1, 2, 5, 9], choose.randint(2, 4)))
        prices = (4.9, 6.9, 9.5, 14.5)
        rows = [[z, f"up to {n} kg", choose.choice(prices)] for z in zones for n in limits]
        result = update(rows)
        assert result.status == 0, result.err
        assert rows_of() == rows_of(rulec("import", "xlsx", "post.xlsx", "--sheet", "Rates").out)
        assert codes(RULE) == []
