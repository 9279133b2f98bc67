"""The parts that "up to date" rests on."""

import os
import time

import pytest

from rulec.build import files, snapshot
from rulec.build.jobs import Outcome
from rulec.build.journal import Journal, Record
from rulec.front.syntax import MAX_FILE_BYTES


def records_in(path):
    journal = Journal(path)
    return {name: journal[name] for name in journal.names()}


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
    assert all(record.stamp for record in records_in(built.build / ".state/journal").values())
    module = min((built.build / "fee/sql").glob("*.sql"))
    before = module.stat()
    module.write_bytes(module.read_bytes().replace(b"700", b"800"))
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built.run()["ran"] == ["gen:fee:sql"]


def test_no_flipped_byte_in_the_journal_changes_a_record(tmp_path):
    path = tmp_path / "journal"
    records = {name: Record({"a": "1"}, {"b": "2"}, Outcome(warnings=3), ()) for name in "xy"}
    Journal(path).remember(records)
    sound, losses = path.read_bytes(), 0
    assert records_in(path) == records
    header = range(128)  # and every byte of the pages that is not padding
    for at in (at for at, byte in enumerate(sound) if byte or at in header):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        survivors = records_in(path)
        assert all(records[name] == record for name, record in survivors.items())
        losses += survivors != records
        Journal(path).remember({"z": records["x"]})
        assert records_in(path)["z"] == records["x"]
    assert losses > 100


def test_a_journal_of_another_format_is_replaced(tmp_path):
    (path := tmp_path / "journal").write_bytes(b'rulec journal 1\n0badf00d ["x",null]\n' * 50)
    assert records_in(path) == {}
    Journal(path).remember({"x": (record := Record({}, {}, Outcome(), ()))})
    assert records_in(path) == {"x": record}


def test_enough_of_an_oversized_rule_is_read_for_it_to_be_refused():
    assert snapshot.MOST_BYTES > MAX_FILE_BYTES
