"""Bytecode that is older than its source is never run."""

import py_compile
from pathlib import Path

from rulec.build import fingerprint


def test_stale_bytecode_is_dropped_once_for_each_look_at_the_sources(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "_PACKAGE", str(tmp_path))
    source = tmp_path / "module.py"
    source.write_text("A = 1")
    earlier = fingerprint.Fingerprints()
    earlier.drop_stale_bytecode()
    compiled = Path(py_compile.compile(str(source)))
    while source.stat().st_ctime_ns <= compiled.stat().st_ctime_ns:
        source.write_text("A = 2")
    earlier.drop_stale_bytecode()
    assert compiled.exists()
    fingerprint.Fingerprints().drop_stale_bytecode()
    assert not compiled.exists()
