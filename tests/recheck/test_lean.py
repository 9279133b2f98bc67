"""The Lean project: its theorems rest on Lean alone, and its meaning of a rule is ours."""

import json
import re
import shutil
import unicodedata
from functools import cache

import pytest

from rulec.certificate import certify
from rulec.check import check, files_beside
from rulec.toolchains import proofs
from rulec.toolchains.contents import contents_of
from rulec.vectors import build_suite
from tests.recheck.support import RULES, certified, text_of
from tools.corpus import CORPUS

pytestmark = pytest.mark.toolchain

PROJECT_RULES = RULES.parents[2] / "rules"
PATHS = sorted([*RULES.glob("*.rule"), *CORPUS])
LEANS_OWN = {"propext", "Classical.choice", "Quot.sound"}
ESCAPES = r"\b(sorry|admit|axiom|native_decide|implemented_by|extern|csimp|unsafe|opaque|debug)\b"


def code_of(name):
    text = (proofs.PROOFS / name).read_text("utf-8")
    return re.sub(r'(?s)/-.*?-/|--[^\n]*|"(?:\\.|[^"\\\n])*"', "", text)


def axioms_of(place, names, header):
    """What Lean says that each theorem rests on."""
    asked = "\n".join([header, *(f"#print axioms {name}" for name in names)])
    (place.folder / "Axioms.lean").write_text(asked, "utf-8")
    library = str(proofs.built_proofs(place) / proofs.LIBRARY)
    done = place.run(["lean", "Axioms.lean"], env={"LEAN_PATH": library})
    assert done.ok, done.describe()
    answer = r"'(\S+)' (?:depends on axioms: \[([^\]]*)\]|does not depend on any axioms)"
    found = {
        n: set(a.replace(",", " ").split()) for n, a in re.findall(answer, done.stdout.decode())
    }
    assert len(found) == len(names)
    return found


def test_headline_theorems_rest_on_lean_s_own_axioms(lean_environment):
    names = re.findall(r"(?m)^theorem (\S+)", code_of("Rulec/Theorems.lean"))
    assert names
    for name, axioms in axioms_of(lean_environment, names, "import Rulec\nopen Rulec").items():
        assert axioms <= LEANS_OWN, name


def test_a_planted_shortcut_shows_among_the_axioms(lean_environment):
    planted = """
axiom wish : False
theorem skipped : 1 = 2 := sorry
theorem assumed : 1 = 2 := wish.elim
theorem compiled : 1 + 1 = 2 := by native_decide
"""
    found = axioms_of(lean_environment, ["skipped", "assumed", "compiled"], planted)
    assert all(axioms - LEANS_OWN for axioms in found.values())


def test_nothing_puts_other_code_in_place_of_what_is_proved():
    files = [name for name in contents_of(proofs.PROOFS) if name.endswith(".lean")]
    assert files
    assert [(name, word) for name in files for word in re.findall(ESCAPES, code_of(name))] == []
    assert [n for n in files if n.startswith("Rulec") and "partial " in code_of(n)] == []


@cache
def products(path):
    checked = check(path.read_bytes(), files_beside(path))
    return certify(checked.rule, checked.evidence), build_suite(checked.rule, checked.verdicts)


@pytest.fixture(scope="module")
def visible(lean):
    """The rules' folders, copied to where a container sees them."""
    copy = lean.scratch / "project"
    for folder in (RULES, PROJECT_RULES):
        shutil.copytree(folder, copy / folder.relative_to(PROJECT_RULES.parent))
    return lambda path: copy / path.relative_to(PROJECT_RULES.parent)


def with_vectors(lean, rule, certificate, suite):
    folder = rule.with_suffix(".vectors")
    folder.mkdir(exist_ok=True)
    for name, content in {**suite, "certificate": certificate}.items():
        (folder / name).write_bytes(content)
    return lean.run("--strict", "--rule", rule, "--vectors", folder, folder / "certificate")


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_it_accepts_each_rule_and_gives_our_answers(lean, visible, path):
    verdict = with_vectors(lean, visible(path), *products(path))
    assert (verdict.status, verdict.err) == (0, ""), verdict
    assert "is missing" not in verdict.out
    assert re.search(r"agrees on [1-9]\d* answers", verdict.out)


def test_a_planted_wrong_answer_is_told(lean, visible):
    path = RULES / "parcel.rule"
    certificate, suite = products(path)
    first, rest = suite["parcel.expected.jsonl"].split(b"\n", 1)
    answer = json.loads(first)
    answer["observed"] = {name: value + 1 for name, value in answer["observed"].items()}
    wrong = {"parcel.expected.jsonl": json.dumps(answer).encode() + b"\n" + rest}
    assert with_vectors(lean, visible(path), certificate, suite | wrong).check == "vectors"


def test_a_planted_wrong_list_is_told(lean, visible):
    path = RULES / "policies.rule"
    certificate, suite = products(path)
    answers = map(json.loads, suite["policies.expected.jsonl"].splitlines())
    answer, members = next(
        (answer, value)
        for answer in answers
        for value in answer["observed"].values()
        if isinstance(value, list) and value != value[::-1]
    )
    members.reverse()
    wrong = {"policies.expected.jsonl": json.dumps(answer).encode()}
    assert with_vectors(lean, visible(path), certificate, suite | wrong).check == "vectors"


def test_it_says_that_the_text_is_left_to_recheck_py(lean):
    text = unicodedata.normalize("NFD", text_of("offers").replace("worth", "wórth"))
    for given in (text, None):
        verdict = lean.on(certified(text), given, "--strict")
        assert verdict.leaves_the_text
        assert sum("text" in line for line in verdict.out.splitlines()) == 1
