"""`rulec fmt` and `rulec source pin`, which edit files in place."""

import hashlib
import json
import os
from codecs import BOM_UTF8
from pathlib import Path

import pytest

from rulec.cli import main

TIDY = b"rule r\noutputs\n  b : bool\ndefine b : bool = n > 1\n"
UNTIDY = TIDY.replace(b" > ", b">")
BROKEN = b"rule   r\nenum e\n"
PIN = f"sha256:{hashlib.sha256(TIDY).hexdigest()[:16]}"


@pytest.fixture
def rulec(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RULEC_LANG", raising=False)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def save(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data)
    return Path(name)


def test_fmt_check_lists_and_writes_nothing(rulec):
    save("a.rule", TIDY)
    untidy = save("b.rule", UNTIDY)
    assert rulec("fmt", "--check", "a.rule") == (0, "", "")
    assert rulec("fmt", "--check", ".") == (1, "b.rule\n", "")
    status, out, _ = rulec("fmt", "--check", "--format=json", ".")
    assert (status, json.loads(out)) == (1, {"unformatted": ["b.rule"], "formatted": []})
    assert untidy.read_bytes() == UNTIDY


def test_fmt_rewrites_only_what_parses_and_would_change(rulec):
    broken, tidy, untidy = save("a.rule", BROKEN), save("b.rule", TIDY), save("c.rule", UNTIDY)
    inode = tidy.stat().st_ino
    status, out, err = rulec("fmt", "--format=json", ".")
    assert (status, json.loads(out)) == (1, {"unformatted": [], "formatted": ["c.rule"]})
    assert "E006" in err
    assert (broken.read_bytes(), tidy.stat().st_ino, untidy.read_bytes()) == (BROKEN, inode, TIDY)
    assert sorted(os.listdir()) == ["a.rule", "b.rule", "c.rule"]


def test_fmt_goes_on_after_a_missing_file(rulec):
    save("b.rule", UNTIDY)
    status, out, err = rulec("fmt", "a.rule", "b.rule")
    assert (status, out) == (2, "b.rule\n") and err.startswith("error: a.rule")


def test_fmt_keeps_permissions_and_links(rulec):
    real = save("real/a.rule", UNTIDY)
    real.chmod(0o640)
    Path("link.rule").symlink_to(real)
    assert rulec("fmt", "link.rule")[0] == 0
    assert Path("link.rule").is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (TIDY, 0o640)


def test_a_write_that_fails_leaves_the_file_whole(rulec, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    untidy = save("a.rule", UNTIDY)
    monkeypatch.setattr(os, "fsync", full_disk)
    assert rulec("fmt", "a.rule") == (2, "", "error: a.rule: No space left on device\n")
    assert (untidy.read_bytes(), os.listdir()) == (UNTIDY, ["a.rule"])


@pytest.mark.parametrize("before", ["", " sha256:0", f" sha256:{'F' * 64}"])
def test_pin_edits_nothing_but_the_digest(rulec, before):
    def caller(pin):
        text = f'rule  r\r\napply  延滞="../共通.rule"{pin}# sha256:00 \r\n\n\n# no line end'
        return BOM_UTF8 + text.encode()

    save("共通.rule", TIDY)
    path = save("in/a.rule", caller(before))
    assert rulec("source", "pin", "in") == (0, "in/a.rule\n", "")
    assert path.read_bytes() == caller(f" {PIN}")
    assert rulec("source", "pin", "in") == (0, "", "")


def test_pin_clears_the_finding(rulec):
    save("a.rule", b"rule a\noutputs\n  b : bool\nresult b = true\n")
    save("b.rule", b'rule b\noutputs\n  b : bool\napply a = "a.rule"\n')
    assert "E040" in rulec("check", "b.rule")[1]
    assert rulec("source", "pin", "b.rule")[0] == rulec("check", "b.rule")[0] == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('apply x = "gone.rule"', "gone.rule: No such file"),
        ('apply x = "b.rule"', "cannot apply itself"),
        ('source x = file "gone.csv"', "gone.csv: No such file"),
    ],
)
def test_pin_names_what_it_cannot_pin_and_pins_the_rest(rulec, line, cause):
    save("a.rule", TIDY)
    text = f'rule r\n{line}\napply a = "a.rule"'
    path = save("b.rule", text.encode())
    status, _, err = rulec("source", "pin", "b.rule")
    assert status == 2 and cause in err
    assert path.read_text() == f"{text} {PIN}"


def test_pin_leaves_a_file_that_does_not_parse(rulec):
    save("a.rule", TIDY)
    data = BROKEN + b'apply a = "a.rule"\n'
    path = save("b.rule", data)
    status, _, err = rulec("source", "pin", "b.rule")
    assert (status, path.read_bytes()) == (1, data) and "E006" in err
