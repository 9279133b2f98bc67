import json
import subprocess
from pathlib import Path

import pytest

from rulec.report import ledger
from tests.cli.support import SOUND, WITH_GAP

UNUSED_INPUT = SOUND.replace("outputs", "  spare : bool\noutputs")


def write(name, source):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(source, "utf-8")


def first_table(rows):
    declarations = SOUND.replace("<=9", "<=99").partition("table")[0]
    return f"{declarations}table size\npolicy first\n| n | -> big |\n{rows}"


def field(ran, name):
    return [json.loads(line)[name] for line in ran.out.splitlines()]


def commit():
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Base", "--no-gpg-sign"]):
        subprocess.run(["git", *identity, *command], check=True)


def test_a_sound_rule_says_what_was_proved_and_in_json_nothing(rulec):
    write("a.rule", SOUND)
    ran = rulec("check", "a.rule")
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.startswith("proved (1 of 1): no gap")
    assert rulec("check", "a.rule", "--format=json") == (0, "", "")


def test_a_folder_is_its_rules_in_order_each_once(rulec):
    for name in ("r/b.rule", "r/a/c.rule", "r/D.RULE", "r/notes.txt"):
        write(name, WITH_GAP)
    ran = rulec("check", "r", "r/b.rule", "--format", "json")
    assert ran.status == 1
    assert field(ran, "file") == ["r/D.RULE", "r/a/c.rule", "r/b.rule"]


def test_an_unreadable_file_does_not_stop_the_others(rulec):
    write("gap.rule", WITH_GAP)
    ran = rulec("check", "--terse", "missing.rule", "gap.rule")
    assert ran.status == 2
    finding, *summary = ran.out.splitlines()
    assert finding.startswith("gap.rule:6:7: error[E101]: ")
    assert summary[:2] == ["not checked: missing.rule", "not proved: gap.rule (E101)"]


def test_the_language_changes_only_the_prose(rulec):
    write("a.rule", WITH_GAP)
    english, japanese = (
        json.loads(rulec("check", "a.rule", "--format=json", "--lang", lang).out)
        for lang in ("en", "ja")
    )
    assert {key for key in english if english[key] != japanese[key]} == {"title", "notes", "spans"}


def test_harmless_shadowing_is_counted_once_unless_it_is_asked_for(rulec):
    rows = "".join(f"| {n} | true |\n" for n in range(25))
    write("a.rule", first_table(f"{rows}| - | false |\n"))
    write("b.rule", Path("a.rule").read_text())
    count, verdict = rulec("check", ".").out.splitlines()
    assert count == "harmless overlaps under `policy first`: 50; --show-shadow lists them"
    assert verdict.startswith("proved (2 of 2)")
    assert rulec("check", ".", "--format=json") == (0, "", "")
    listed = rulec("check", "a.rule", "--show-shadow").out
    assert listed.count("[W105]") == 25
    assert "harmless overlaps" not in listed


def test_text_caps_the_shadows_that_matter_and_json_lists_them_all(rulec):
    rows = "".join(f"| {n}, {n + 50} | true |\n" for n in range(25))
    write("a.rule", first_table(f"{rows}| <50 | false |\n| - | true |\n"))
    for flags in ([], ["--terse"]):
        ran = rulec("check", "a.rule", *flags)
        assert (ran.status, ran.out.count("[W105]")) == (0, 20)
        assert "a.rule: 5 more of W105 are not shown" in ran.out
        assert "errors: 0, warnings: 25" in ran.out
    assert field(rulec("check", "a.rule", "--format=json"), "code") == ["W105"] * 25


@pytest.mark.parametrize("code", ["E109", "E128"])
def test_a_budget_that_runs_out_is_a_failure(rulec, code):
    entry = ledger.entries()[code]
    write("a.rule", entry.rule)
    assert rulec("check", "a.rule").status == 0
    ran = rulec("check", "a.rule", "--budget", str(entry.budget))
    assert ran.status == 1
    assert f"not proved: a.rule ({code})" in ran.out


def test_what_was_left_undecided_is_said_in_every_form(rulec):
    write("a.rule", ledger.entries()["W114"].rule.replace(">=2 ", "2   ") + "| >2 | true |\n")
    remark = "a.rule: a call that fires row 2 of `t` was neither found nor ruled out\n"
    remark += "a.rule: narrower ranges for the inputs behind its columns may settle that\n"
    assert remark in rulec("check", "a.rule").out
    assert remark in rulec("check", "a.rule", "--terse").out
    assert rulec("check", "a.rule", "--format=json").err == remark


@pytest.mark.process
def test_diff_base_hides_a_finding_that_only_moved(rulec):
    write("r/a.rule", UNUSED_INPUT)
    commit()
    write("r/a.rule", "# moved down\n" + UNUSED_INPUT.replace("  spare", "  other : bool\n\tspare"))
    write("r/b.rule", UNUSED_INPUT)
    ran = rulec("check", "r", "--diff-base", "HEAD", "--format", "json")
    assert ran.status == 0
    assert (field(ran, "file"), field(ran, "line")) == (["r/a.rule", "r/b.rule"], [5, 4])


@pytest.mark.process
def test_diff_base_follows_a_pair_of_rows_by_its_key(rulec):
    shadowed = ledger.entries()["W105"].rule
    write("a.rule", shadowed)
    commit()
    write("a.rule", shadowed.replace("| <=5", "| 0 | false |\n| <=5"))
    assert field(rulec("check", "a.rule", "--format=json"), "code") == ["W105"]
    assert rulec("check", "a.rule", "--diff-base=HEAD", "--format=json").out == ""


@pytest.mark.process
def test_a_hidden_error_still_fails_and_is_counted(rulec):
    write("a.rule", WITH_GAP)
    commit()
    remark = "not shown, because HEAD has them too (errors: 1, warnings: 0)\n"
    assert rulec("check", "a.rule", "--diff-base=HEAD", "--format=json") == (1, "", remark)
    ran = rulec("check", "a.rule", "--diff-base=HEAD")
    assert ran.out.startswith("not proved: a.rule (E101)\n")
    assert ran.out.endswith(remark)


@pytest.mark.process
def test_another_gap_in_the_same_table_is_new(rulec):
    write("a.rule", WITH_GAP)
    commit()
    write("a.rule", WITH_GAP.replace("5", "7"))
    assert field(rulec("check", "a.rule", "--diff-base=HEAD", "--format=json"), "code") == ["E101"]


@pytest.mark.process
def test_another_fault_at_the_same_place_is_new(rulec):
    write(
        "a.rule",
        "rule a\ninputs\nn : length[m] range <=5kg\noutputs\nok : bool\nresult ok = n > 0m",
    )
    commit()
    assert rulec("check", "a.rule", "--diff-base=HEAD", "--format=json").out == ""
    write(
        "a.rule", Path("a.rule").read_text().replace("length[m]", "length[cm]").replace("0m", "0cm")
    )
    assert field(rulec("check", "a.rule", "--diff-base=HEAD", "--format=json"), "code") == ["E103"]


@pytest.mark.process
def test_diff_base_outside_a_repository_says_so(rulec, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    write("a.rule", SOUND)
    ran = rulec("check", "a.rule", "--diff-base=HEAD")
    assert ran.status == 2
    assert "git finds no revision 'HEAD'" in ran.err


@pytest.mark.process
def test_diff_base_reads_an_applied_rule_at_that_revision_too(rulec):
    caller = ledger.entries()["E041"]
    write("r/a.rule", caller.rule.replace('"sizing', '"../sizing') + "  n = 7\n")
    write("sizing.rule", caller.companions["sizing.rule"])
    commit()
    write("sizing.rule", caller.companions["sizing.rule"] + "# edited\n")
    ran = rulec("check", "r/a.rule", "--diff-base=HEAD", "--format=json")
    assert field(ran, "code") == ["E040"]


@pytest.mark.process
def test_an_unknown_revision_is_an_error_even_for_a_sound_rule(rulec):
    write("a.rule", SOUND)
    commit()
    for revision in ("v9", "--all"):
        ran = rulec("check", "a.rule", f"--diff-base={revision}")
        assert (ran.status, ran.out) == (2, "")
        assert f"no revision '{revision}'" in ran.err


@pytest.mark.parametrize("command", ["certificate", "vectors", "coverage", "gen", "doc", "api"])
def test_other_commands_check_within_the_budget_too(rulec, command):
    write("a.rule", ledger.entries()["E109"].rule)
    ran = rulec(command, "a.rule", "--budget", "1")
    assert (ran.status, "E109" in ran.err) == (1, True)
    assert rulec(command, "a.rule", "--budget", "3000000").status == 0
