"""A file that several rules apply is checked once, and never answered for after an edit."""

import shutil
from pathlib import Path

from rulec.check import Memo, check, files_beside, stages

COMPOSITION = Path(__file__).parent.parent / "composition"


def test_a_memo_saves_checks_and_changes_no_result(tmp_path, monkeypatch):
    shutil.copytree(COMPOSITION, tmp_path, dirs_exist_ok=True)
    path, memo, checked_files = tmp_path / "nested.rule", Memo(), []
    real = stages._check

    def counted(module, *arguments, **options):
        checked_files.append(module.path)
        return real(module, *arguments, **options)

    def result(**options):
        checked_files.clear()
        checked = check(path.read_bytes(), files_beside(path), **options)
        return checked.findings, checked.rule, checked.evidence

    monkeypatch.setattr(stages, "_check", counted)
    first = result(memo=memo)
    assert len(checked_files) > 2
    assert result(memo=memo) == first and checked_files == [""]

    shared = tmp_path / "lib/common.rule"
    shared.write_text(shared.read_text("utf-8").replace('"Basic" <', '"Basic" < low <'), "utf-8")
    edited = result(memo=memo)
    assert len(checked_files) > 2 and edited == result() != first
