"""Pins: what `check` says of them (E037 to E039, W119), and what `pin` writes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from rulec.check import check_file
from tests.sources.support import (
    PARCEL,
    TARIFF,
    citing,
    codes,
    edit,
    parcel,
    pin,
    read,
    snapshot,
    write,
)
from tests.test_manual import block

RULE, COPY = "parcel_price.rule", "tariff.csv.fragments/table1.tsv"


@pytest.fixture
def fetched(rulec):
    write(RULE, PARCEL)
    write("tariff.csv", TARIFF)
    assert rulec("source", "fetch", RULE).status == 0


@pytest.fixture
def pinned(rulec, fetched):
    assert rulec("source", "pin", RULE).status == 0
    assert codes(RULE) == []


def test_the_console_of_the_manual(rulec):
    write(RULE, PARCEL)
    write("tariff.csv", TARIFF)
    for step in block("docs/sources.md", "console").split("$ rulec ")[1:]:
        command, _, shown = step.partition("\n")
        assert rulec(*command.split()) == (0, shown, "")
    assert rulec("check", RULE).status == 0
    assert rulec("source", "fetch", RULE) == rulec("source", "pin", RULE) == (0, "", "")


def test_missing_pins_come_with_the_lines_to_write(fetched):
    assert [(f.code, f.fix.kind, f.fix.text) for f in check_file(Path(RULE)).findings] == [
        ("E037", "pin_source", f'source tariff = file "tariff.csv" {pin(TARIFF)}'),
        ("E037", "pin_source", f"  table1 {pin(read(COPY))}"),
    ]


@pytest.mark.parametrize("path", ["tariff.csv", COPY])
def test_an_edit_makes_the_pin_stale_and_names_the_rows(rulec, pinned, path):
    edit(path, "April", "May")
    (finding,) = check_file(Path(RULE)).findings
    assert (finding.code, len(finding.rows)) == ("E038", 4)
    assert finding.fix.text.endswith(pin(read(path)))
    assert "line ends" not in rulec("check", RULE).out


@pytest.mark.parametrize("path", ["tariff.csv", COPY])
def test_a_stale_pin_that_differs_only_by_line_ends_says_so(rulec, pinned, path):
    edit(path, "\n", "\r\n")
    assert codes(RULE) == ["E038"]
    assert "Only its line ends differ" in rulec("check", RULE).out


def test_a_byte_order_mark_counts(pinned):
    write("tariff.csv", "\ufeff" + TARIFF)
    assert codes(RULE) == ["E038"]


@pytest.mark.parametrize("path", ["tariff.csv", COPY])
def test_a_missing_copy(pinned, path):
    Path(path).unlink()
    assert codes(RULE) == ["E039"]
    Path(path).mkdir()
    assert codes(RULE) == ["E039"]


def test_a_copy_that_is_not_text(rulec, pinned):
    write(COPY, read(COPY).encode("cp1252"))
    rulec("source", "pin", RULE)
    assert codes(RULE) == ["E039"]


def test_a_pin_that_nothing_cites(rulec, pinned):
    edit(RULE, "@tariff table1", "@tariff")
    assert codes(RULE) == ["W119"]
    assert rulec("check", RULE).status == 0


@pytest.mark.parametrize(
    ("declaration", "fragment"),
    [
        *(('file "a.csv"', each) for each in ("table0", "sheet1", '"../table1"', '"table1/../x"')),
        *(
            ('law "X" asof 2030-04-01', each)
            for each in ("", "table1", "第0条", "第十百条", '"第1条/../x"', '"附則(../x)"')
        ),
        *(('law ecfr "29 CFR 1" asof 2030-04-01', each) for each in ('"§1.9(a)"', '"../1.9"')),
        *((f'law "{each}" asof 2030-04-01', "第1条") for each in ("../..", "/x", "", "a?b")),
    ],
)
def test_a_malformed_citation_or_id_is_never_fetched(rulec, server, declaration, fragment):
    write("rules/a.csv", "1")
    write("rules/a.rule", citing(declaration.replace('.csv"', f'.csv" {pin("1")}'), fragment))
    before = snapshot()
    assert codes("rules/a.rule") == ["E037"]
    assert rulec("source", "fetch", "rules").status == 1
    assert rulec("source", "outdated", "rules").status == 1
    assert rulec("source", "pin", "rules").status == 2
    assert (snapshot(), server.asked) == (before, [])


@pytest.mark.parametrize("command", ["fetch", "pin", "outdated"])
def test_a_rule_that_does_not_parse(rulec, command):
    write(RULE, "rule\n")
    assert rulec("source", command, RULE).status == 1
    assert rulec("source", command, "absent.rule").status == 2


@pytest.mark.parametrize("line", ["  to   : zone", "round up(1GBPc)", "| 7.50GBP  |"])
def test_what_may_carry_a_citation(rulec, fetched, line):
    edit(RULE, "  @tariff table1", "")
    edit(RULE, line, f"{line}  @tariff 表1")
    assert rulec("source", "fetch", RULE).out == "tariff.csv.fragments/表1.tsv\n"
    assert codes(RULE) == ["E037", "E037"]
    rulec("source", "pin", RULE)
    assert codes(RULE) == []


def test_pin_changes_nothing_but_digests(rulec, fetched):
    untidy = PARCEL.replace('csv"', 'csv"   # 料金 sha256:0').replace("\n", " \r\n")
    write(RULE, f"\ufeff{untidy}")
    Path(RULE).chmod(0o640)
    assert rulec("source", "pin", RULE).status == 0
    wanted = untidy.replace('csv"', f'csv" {pin(TARIFF)}')
    wanted = wanted.replace("sha256:0 \r\n", f"sha256:0 \r\n  table1 {pin(read(COPY))}\r\n")
    assert (read(RULE), Path(RULE).stat().st_mode & 0o777) == (f"\ufeff{wanted}", 0o640)


def test_a_new_price_is_pinned_only_after_a_fetch_and_then_fails_the_row(rulec, pinned):
    edit("tariff.csv", "7.50", "7.80")
    before = snapshot()
    status, _, error = rulec("source", "pin", RULE)
    assert status == 2 and "run `rulec source fetch` first" in error and snapshot() == before
    assert rulec("source", "fetch", RULE).out == f"{COPY}\n"
    assert codes(RULE)[:2] == ["E038", "E038"]
    assert rulec("source", "pin", RULE).status == 0
    assert codes(RULE) == ["E116"]


def test_a_first_pin_is_not_written_beside_the_copy_of_an_older_document(rulec, fetched):
    edit("tariff.csv", "7.50", "7.80")
    assert rulec("source", "pin", RULE).status == 2
    assert read(RULE) == PARCEL


def test_nor_is_a_copy_left_over_from_an_older_document_pinned(rulec, pinned):
    write("tariff.csv.fragments/表1.tsv", read(COPY).replace("7.50", "7.00"))
    edit(RULE, "@tariff table1", "@tariff 表1")
    assert rulec("source", "pin", RULE).status == 2
    assert "E037" in codes(RULE)


def test_a_pin_that_cannot_be_written_is_named_and_the_others_are_written(rulec, fetched):
    edit(RULE, "source tariff", 'source terms = file "terms.pdf"\nsource tariff')
    status, out, error = rulec("source", "pin", RULE)
    assert (status, out) == (2, f"{RULE}\n") and "cannot pin terms.pdf" in error
    assert codes(RULE) == ["E039"]


CALLER = f"""\
rule basket
inputs
  n : length[cm]  range >=1cm <=160cm
outputs
  total : money[GBPc]  round up(1GBPc)
apply post = "shared/{RULE}"  @terms
  to = near
  size = n
  price -> total
""".replace("inputs", 'source terms = file "terms.txt"\ninputs')


def test_an_applied_rule_is_pinned_first_and_its_sources_are_checked_with_it(rulec):
    write("basket.rule", CALLER)
    write("terms.txt", "Terms")
    write(f"shared/{RULE}", PARCEL)
    write("shared/tariff.csv", TARIFF)
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    assert codes("basket.rule") == []
    edit("shared/tariff.csv", "7.50", "7.80")
    assert "E044" in codes("basket.rule") and "E038" in rulec("check", "basket.rule").out


def test_citations_are_named_in_what_is_generated_and_change_no_answer(rulec, pinned):
    write("plain.rule", PARCEL.replace("source", "# source").replace("@tariff table1", ""))
    assert rulec("vectors", RULE) == rulec("vectors", "plain.rule")
    assert [each["name"] for each in json.loads(rulec("api", RULE).out)["sources"]] == ["tariff"]
    assert rulec("gen", RULE, "--target", "python").status == 0
    assert "Cites: tariff = tariff.csv" in read(next(Path("generated").rglob("parcel_price.py")))


def test_check_never_uses_the_network(rulec, server):
    write("a.rule", parcel(url=f"{server.url}/tariff.csv"))
    write("b.rule", citing('law "X" asof 2030-04-01', "第1条"))
    write("c.rule", citing('law ecfr "29 CFR 1910" asof 2030-04-01', '"§1910.95"'))
    assert [set(codes(f"{name}.rule")) for name in "abc"] == [{"E039"}] * 3
    assert (rulec("check", ".").status, rulec("source", "pin", ".").status) == (1, 2)
    assert server.asked == []


def clone_on_windows():
    settings = ("user.name=A", "user.email=a@example.com", "core.autocrlf=true", "commit.gpgsign=0")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for command in ("init", "add .", "commit -m Rules", "clone . on_windows"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)


@pytest.mark.process
@pytest.mark.parametrize(("initialised", "found"), [(True, []), (False, ["E038"] * 3)])
def test_init_keeps_git_from_converting_line_ends(rulec, initialised, found):
    law = "rules/sources/law/X@2030-04-01/MainProvision-Article_1.xml"
    write("rules/tariff.csv", TARIFF)
    write(f"rules/{RULE}", PARCEL)
    rulec("source", "fetch", "rules")
    write(law, "<Article>\n</Article>\n")
    write("rules/law.rule", citing('law "X" asof 2030-04-01', "第1条"))
    assert rulec("source", "pin", "rules").status == 0
    if initialised:
        assert rulec("init").status == 0
    clone_on_windows()
    assert codes(f"on_windows/rules/{RULE}") + codes("on_windows/rules/law.rule") == found


@pytest.mark.process
@pytest.mark.parametrize(
    ("setting", "rule", "document"),
    [
        (".", "a.rule", "tariff.csv"),
        ("*.rule", "a.rule", "料金 [2030] #1.csv"),
        ("**/*.rule", "prices/a.rule", "sources/[a].csv"),
        ("rules", "rules/a.rule", "../docs/tariff.csv"),
    ],
)
def test_init_protects_each_cited_document_and_no_other_file(rulec, setting, rule, document):
    write("pyproject.toml", f'[tool.rulec]\nrules = ["{setting}"]\n')
    write(rule, citing(f'file "{document}"', ""))
    write(Path(rule).parent / document, TARIFF)
    write("other/tariff.csv", TARIFF)
    assert rulec("source", "pin", rule).status == rulec("init").status == 0
    attributes = read(".gitattributes")
    assert (rulec("init").status, read(".gitattributes")) == (0, attributes)
    clone_on_windows()
    assert codes(f"on_windows/{rule}") == []
    assert "\r\n" in read("on_windows/other/tariff.csv")


@pytest.mark.process
def test_init_follows_apply_and_names_what_it_cannot_protect(rulec):
    write("pyproject.toml", '[tool.rulec]\nrules = ["*.rule"]\n')
    write("caller.rule", 'rule caller\napply part = "lib/part.rule"\n')
    write("lib/part.rule", citing('file "tariff.csv"', ""))
    write("outside.rule", citing('file "../far.csv"', ""))
    write("broken.rule", "rule\n")
    write("waiting.rule", 'rule waiting\napply part = "lib/pipe"\n')
    os.mkfifo("lib/pipe")
    done = rulec("init")
    assert "lib/pipe cannot be read" in done.out
    assert "/lib/tariff.csv -text" in read(".gitattributes").splitlines()
    assert "../far.csv is outside this folder" in done.out
    assert "broken.rule cannot be read" in done.out
