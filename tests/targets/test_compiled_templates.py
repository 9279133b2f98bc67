"""Kept templates never change what is generated."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulec

pytestmark = pytest.mark.process

PACKAGE = Path(rulec.__file__).parent
TEMPLATE = "rulec/targets/ruby/module.rb.jinja"
GENERATE = ["gen", "rulec/build/sample.rule", "--target", "ruby", "--out", "out"]


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "rulec")
    return tmp_path


def generated(copy):
    environment = os.environ | {"XDG_CACHE_HOME": str(copy / "cache")}
    subprocess.run(
        [sys.executable, "-m", "rulec", *GENERATE], cwd=copy, env=environment, check=True
    )
    return "".join(path.read_text("utf-8") for path in sorted(copy.glob("out/ruby/*")))


def kept(copy):
    return list(copy.glob("cache/rulec/templates/*"))


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def test_kept_and_damaged_templates_give_the_same_code(copy):
    first = generated(copy)
    written = {path: path.stat().st_mtime_ns for path in kept(copy)}
    assert written
    assert generated(copy) == first
    assert {path: path.stat().st_mtime_ns for path in kept(copy)} == written
    for length in (200, 20):
        for path in kept(copy):
            path.write_bytes(path.read_bytes()[:length])
        assert generated(copy) == first


def test_an_edited_template_or_filter_is_used(copy):
    generated(copy)
    append(copy / TEMPLATE, '# {{ "planted" | comment }}\n')
    assert "# planted\n" in generated(copy)
    append(copy / "rulec/targets/text.py", "comment = str.upper\n")
    assert "# PLANTED\n" in generated(copy)


def test_nothing_is_kept_where_others_can_write(copy):
    folder = copy / "cache/rulec/templates"
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    assert "module" in generated(copy)
    assert kept(copy) == []
