"""The parts that "up to date" rests on."""

import os
import time
from itertools import product

import pytest

from rulec.build import files, snapshot
from rulec.build.folder import BuildFolder
from rulec.build.jobs import Outcome
from rulec.build.journal import Journal, Record
from rulec.front.syntax import MAX_FILE_BYTES


def journal_of(tmp_path):
    folder = BuildFolder(tmp_path)
    with folder.locked():
        return Journal(folder)


def save(tmp_path, records):
    journal = journal_of(tmp_path)
    journal.replace("fee", records)
    journal.save()


def test_a_stamp_is_withheld_while_a_second_write_could_hide(tmp_path, monkeypatch):
    output = tmp_path / "output"
    output.write_text("700")
    assert files.stamp([str(output)]) == ""
    monkeypatch.setattr(time, "time_ns", lambda: 2**63)
    stamp, before = files.stamp([str(output)]), output.stat()
    while output.stat().st_ctime_ns == before.st_ctime_ns:
        output.write_text("800")
        os.utime(output, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert stamp and files.stamp([str(output)]) not in ("", stamp)


@pytest.mark.process
def test_damage_is_seen_once_stamps_are_saved(built):
    built.append("dodo.py", "import time\ntime.time_ns = lambda: 2**63\n")
    built.run()
    assert {bool(record.stamp) for record in journal_of(built.build).of("fee").values()} == {True}
    module = min((built.build / "fee/sql").glob("*.sql"))
    before = module.stat()
    module.write_bytes(module.read_bytes().replace(b"700", b"800"))
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built.run()["ran"] == ["gen:fee:sql"]


def test_no_flipped_bit_in_the_journal_changes_a_record(tmp_path):
    records = {name: Record({"a": "1"}, {"b": "2"}, Outcome(warnings=3), ()) for name in "xy"}
    save(tmp_path, records)
    (path,) = BuildFolder(tmp_path).records.iterdir()
    sound, losses = path.read_bytes(), 0
    for at, bit in product(range(len(sound)), range(8)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << bit]) + sound[at + 1 :])
        survivors = journal_of(tmp_path).of("fee")
        assert survivors in ({}, records)
        losses += survivors != records
    assert losses > 100
    save(tmp_path, records)
    assert journal_of(tmp_path).of("fee") == records


def test_records_of_another_format_count_as_none(tmp_path):
    save(tmp_path, {"x": ["key", "outputs"]})
    assert journal_of(tmp_path).of("fee") == {}


def test_enough_of_an_oversized_rule_is_read_for_it_to_be_refused():
    assert snapshot.MOST_BYTES > MAX_FILE_BYTES
