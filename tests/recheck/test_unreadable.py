"""Input that is no certificate gets exit 2 and one line, never a traceback."""

import hashlib
import json
import random

import pytest

from tests.recheck.support import (
    RULES,
    certificate_bytes,
    certified,
    run,
    run_on_bytes,
    text_of,
)
from tools import recheck

DEEP_EXPRESSION = b'["+",["name","price"],' * 5000 + b'["name","price"]' + b"]" * 5000
DAMAGE = {
    "empty": (lambda good: b"", "not JSON"),
    "binary": (lambda good: bytes(range(256)), "not JSON"),
    "truncated": (lambda good: good[: len(good) // 2], "not JSON"),
    "two objects": (lambda good: good + good, "not JSON"),
    "a list": (lambda good: b"[]", "malformed"),
    "deep": (lambda good: b"[" * 200_000, "deeply nested"),
    "deep expression": (lambda good: good.replace(b'["name","price"]', DEEP_EXPRESSION, 1), "deep"),
    "repeated key": (lambda good: b'{"steps":[],' + good[1:], "same key twice"),
    "version 2": (lambda good: good.replace(b'"version":1', b'"version":2'), "only version 1"),
    "another shape": (lambda good: b'{"format":"rulec-certificate","version":2}', "only version 1"),
    "version true": (lambda good: good.replace(b'"version":1', b'"version":true'), "expected int"),
    "a float": (lambda good: good.replace(b'"version":1', b'"version":1.0'), "not an integer"),
    "other format": (lambda good: good.replace(b"rulec-certificate", b"x"), "only version 1"),
    "an exponent": (lambda good: good.replace(b'"20000"', b'"1e999999999"'), "a rational"),
    "over zero": (lambda good: good.replace(b'"20000"', b'"1/0"'), "a rational"),
    "endless digits": (lambda good: b"9" * 1_000_000, "not JSON"),
}


def good_certificate():
    return json.dumps(certified(text_of("parcel")), separators=(",", ":")).encode()


def assert_unreadable(verdict, cause):
    assert (verdict.status, verdict.out) == (2, "")
    assert len(verdict.err.splitlines()) == 1
    assert cause in verdict.err


@pytest.mark.process
@pytest.mark.parametrize("name", DAMAGE)
def test_damaged_json(rechecker, name):
    damage, cause = DAMAGE[name]
    verdict = rechecker.on_bytes(damage(good_certificate()))
    assert_unreadable(verdict, cause if rechecker.name == "python" else "unreadable: ")


def test_a_certificate_over_the_limit(monkeypatch):
    monkeypatch.setattr(recheck, "MAX_CERTIFICATE_BYTES", 2**20)
    assert_unreadable(run_on_bytes(good_certificate() + b" " * 2**20), "larger than 1 MiB")


def test_a_missing_file(tmp_path):
    assert_unreadable(run(tmp_path / "absent.json"), "absent.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_certificate_saved_by_a_windows_shell_is_read(encoding):
    source = (RULES / "spellings.rule").read_bytes()
    saved = certificate_bytes(source).decode().encode(encoding)
    assert run_on_bytes(saved, source).out.startswith("ok")


@pytest.mark.process
def test_a_rule_that_is_not_utf_8(rechecker):
    source = text_of("parcel").encode("utf-16")
    certificate = certified(text_of("parcel"))
    certificate["rule"]["sha256"] = hashlib.sha256(source).hexdigest()
    assert_unreadable(rechecker.on_bytes(json.dumps(certificate).encode(), source), "not UTF-8")


@pytest.mark.process
@pytest.mark.parametrize("name", ["x\nok parcel\ud800", "ok parcel"])
def test_a_name_cannot_pose_as_success(rechecker, name):
    certificate = certified(text_of("parcel"))
    certificate["rule"]["name"] = name
    assert not any(line.startswith("ok") for line in rechecker.on(certificate).out.splitlines())


def places(item):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(item, dict | list):
        for key in item if isinstance(item, dict) else range(len(item)):
            yield item, key
            yield from places(item[key])


@pytest.mark.parametrize("path", sorted(RULES.glob("*.rule")), ids=lambda path: path.stem)
@pytest.mark.campaign
def test_junk_in_any_place_gets_a_verdict(path):
    chance, text = random.Random(path.stem), text_of(path.stem)
    junk = [None, True, -1, 10**30, "", "x", "-1", [], [[]], {}, ["name", "x"]]
    statuses = set()
    for _ in range(25):
        certificate = certified(text)
        container, key = chance.choice(list(places(certificate))[3:])
        container[key] = chance.choice(junk)
        verdict = run_on_bytes(json.dumps(certificate).encode(), text.encode())
        assert verdict.status == 0 or len((verdict.out + verdict.err).splitlines()) == 1
        statuses.add(verdict.status)
    assert statuses >= {1, 2}
