"""Damaged rules for the parser and the checker, and damaged certificates for the re-checkers."""

import copy
import hashlib
import json
from functools import cache
from pathlib import Path
from random import Random

from msgspec.structs import replace

from rulec.certificate import certify
from rulec.check import check, files_beside
from rulec.front.syntax import parse
from rulec.front.syntax.formatter import format_rule
from rulec.report import json_lines, text
from tests.differential.samples import Sample
from tests.front.syntax.mutations import mistyped
from tests.front.test_mutations import assert_nothing_is_lost
from tests.recheck.test_mutants import mutant
from tests.recheck.test_unreadable import places
from tools.corpus import CORPUS

_TESTS = Path(__file__).parents[1]
_MOST_BYTES = 8000
SOUND_RULES = [
    path
    for path in (
        *CORPUS,
        *sorted(_TESTS.glob("*/rules/*.rule")),
        *sorted(_TESTS.glob("targets/cases/*.rule")),
    )
    if path.stat().st_size < _MOST_BYTES
]
_JUNK = [
    None,
    True,
    False,
    0,
    1,
    -1,
    2**63,
    10**30,
    "",
    "x",
    "0",
    "-1",
    "1/3",
    "\ud800",
    [],
    [[]],
    {},
]
_FALSE_CLAIMS = {"E101", "E105", "E124", "E125", "E126", "E127"}


def _checked(data, path):
    """With the files that the check read."""
    beside = {}

    def read(name):
        beside[name] = files_beside(path)(name)
        return beside[name]

    return check(data, read), beside


def _damaged_bytes(data, random):
    start = random.randrange(len(data))
    end = start + random.choice([0, 1, 2, 30])
    piece = random.choice([b"", random.randbytes(2), data[start:end] * 300, b"(" * 200, b"9" * 40])
    return data[:start] + piece + data[end:] * (random.random() < 0.9)


def fuzz_rule(seed, recheckers, log):
    """No damage crashes the check or drops a part unreported. What still passes is re-checked."""
    random = Random(seed)
    path = random.choice(SOUND_RULES)
    source = path.read_bytes()
    if seed % 4:
        data = (mutant if seed % 4 == 1 else mistyped)(source.decode(), random).encode()
    else:
        data = _damaged_bytes(source, random)
    log.subject = Sample(data.decode(errors="surrogateescape"), {})
    checked, beside = _checked(data, path)
    log.counts["damaged rules"] += 1
    for lang in ("en", "ja"):
        text.render(checked.findings, "a.rule", data, lang).encode()
        json_lines.render(checked.findings, "a.rule", lang).encode()
    if (tree := parse(data).tree) is not None:
        tidy = format_rule(data)
        assert format_rule(tidy) == tidy, "formatting twice changes the text"
    if checked.ok:
        assert_nothing_is_lost(tree, checked.rule)
        assert _checked(tidy, path)[0].rule == checked.rule, "formatting changes the model"
        log.subject = log.subject._replace(beside=beside)
        certificate = certify(checked.rule, checked.evidence)
        for name, verdict in recheckers.verdicts(data, beside, certificate).items():
            assert verdict.status == 0, f"the {name} re-checker refuses: {verdict}"
        log.counts["damaged rules that still pass, and were re-checked"] += 1


@cache
def _original(path):
    return _checked(path.read_bytes(), path)


def _damaged_json(certificate, random):
    document = json.loads(certificate)
    everywhere = list(places(document))
    container, key = random.choice(everywhere)
    value = container[key]
    match random.randrange(5):
        case 0:
            del container[key]
        case 1:
            other, its_key = random.choice(everywhere)
            container[key] = copy.deepcopy(other[its_key])
        case 2 if isinstance(container, list):
            container.insert(random.randrange(len(container)), copy.deepcopy(value))
        case 3 if str(value).lstrip("-").isdecimal():
            container[key] = type(value)(int(value) + random.choice([-1, 1]))
        case _:
            container[key] = random.choice(_JUNK)
    return json.dumps(document).encode()


def fuzz_certificate(seed, recheckers, log):
    """Every damaged certificate gets a verdict, and no crash."""
    random = Random(seed)
    path = random.choice(SOUND_RULES)
    checked, beside = _original(path)
    if not checked.ok:
        return
    damage = _damaged_json if seed % 5 else _damaged_bytes
    certificate = damage(certify(checked.rule, checked.evidence), random)
    source = path.read_bytes()
    log.subject = Sample(source.decode(), beside | {"certificate.json": certificate})
    for name, verdict in recheckers.verdicts(source, beside, certificate).items():
        assert verdict.status == 0 or verdict.check, f"the {name} re-checker crashes: {verdict}"
        log.counts[f"damaged certificates read by the {name} re-checker"] += 1


def fuzz_forgery(seed, recheckers, log):
    """A rule that is edited to have a witnessed fault is certified with its old evidence."""
    random = Random(seed)
    path = random.choice(SOUND_RULES)
    original, _ = _original(path)
    edited = mutant(path.read_bytes().decode(), random)
    log.subject = Sample(edited, {})
    checked, beside = _checked(edited.encode(), path)
    faults = [f for f in checked.findings if f.code in _FALSE_CLAIMS]
    if not (original.ok and any(f.witness.call or f.witness.trace for f in faults)):
        return
    digest = hashlib.sha256(edited.encode()).hexdigest()
    try:
        certificate = certify(checked.rule, replace(original.evidence, sha256=digest))
    except (KeyError, IndexError, ValueError):  # the old evidence has other names or rows
        return
    log.subject = Sample(edited, beside | {"certificate.json": certificate})
    for name, verdict in recheckers.verdicts(edited.encode(), beside, certificate).items():
        assert verdict.status in (1, 2), f"the {name} re-checker accepts a false claim: {verdict}"
        log.counts[f"forgeries refused by the {name} re-checker"] += 1


FUZZERS = (fuzz_rule, fuzz_certificate, fuzz_forgery)
