"""The driver of Kani, against a script that answers as the source of Kani 0.64 does."""

import re

import pytest

from rulec.build import settings
from rulec.build.project import Project
from rulec.build.staleness import Staleness
from rulec.certificate.excerpt import excerpt_of
from rulec.modelcheck import kani
from rulec.modelcheck.certified import Certified
from rulec.modelcheck.checking import PLAN_SUFFIX, read_plan
from rulec.modelcheck.results import Broken, Finding
from rulec.modelcheck.workspace import Workspace
from rulec.toolchains import Completed, Resolver, Skip
from rulec.toolchains.catalogue import MODEL_CHECKER
from tests.modelcheck.support import FEE
from tests.targets.harness import checked, generate
from tests.toolchains.support import script

PASSES = " ** {} of 1 cover properties satisfied\nVERIFICATION:- SUCCESSFUL\n"
FAILS = "VERIFICATION:- FAILED\n"
WITH_LIST = f"""{FEE}elements lines
  fragile : bool
count k over lines where fragile range >=0 <=100
"""
KANI = f"""\
echo "$@" >> "$0.calls"
case "$*" in
  --version) echo kani 0.64.0 ;;
  *entry_1*playback*) echo '{FAILS}Concrete playback unit test: vec![7, 0]'; exit 1 ;;
  *entry_1*) echo '{FAILS}'; exit 1 ;;
  *) echo '{PASSES.format(1)}' ;;
esac"""


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Gives the commands that an installed Kani, which is not set up yet, has been given."""
    program = script(tmp_path / "cargo/bin/kani", KANI)
    script(program.with_name("rustc"), "echo rustc 1.85.0")
    (tmp_path / "cargo/.crates.toml").write_text('[v1]\n"kani-verifier 0.64.0 (registry)" = []\n')
    (log := program.with_name("kani.calls")).touch()
    monkeypatch.setenv("PATH", f"{program.parent}:/bin")
    monkeypatch.setenv("KANI_HOME", str(tmp_path / "kani"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: log.read_text().splitlines()


@pytest.mark.toolchain
def test_it_is_run_only_if_it_is_chosen_and_set_up(calls, tmp_path, monkeypatch):
    def chosen(**table):
        project = Project(settings.load({"toolchains": "host", **table}, {}))
        return Staleness(project).toolchain(MODEL_CHECKER)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "kani/kani-0.63.0/bin").mkdir(parents=True)
    assert "cargo kani setup" in chosen(model_checker="kani").reason
    (tmp_path / "kani/kani-0.64.0/bin").mkdir(parents=True)
    assert (chosen().name, calls()) == ("cbmc", [])
    assert "kani 0.64.0" in chosen(model_checker="kani").identity


@pytest.mark.toolchain
def test_bounds_are_the_harnesses_own_and_only_a_failure_is_played_back(calls, tmp_path, session):
    (tmp_path / "kani/kani-0.64.0/bin").mkdir(parents=True)
    toolchain = Resolver("host", "kani").resolve(MODEL_CHECKER)
    assert not isinstance(toolchain, Skip)
    result = checked(WITH_LIST.replace("base", "standard_tariff"))
    code = generate(result.rule, result.verdicts, "rust")
    plan = read_plan(code[f"fee{PLAN_SUFFIX}"])
    workspace = Workspace(code, plan, Certified(excerpt_of(result.rule), plan))
    with session.environment(toolchain) as environment:
        findings = kani.check(workspace, environment, 60)
        written = "".join(
            path.read_text() for path in sorted(environment.folder.glob("*/*_proof.rs"))
        )
    assert findings == [Finding("holds"), Finding("fails", drawn=(7,)), Finding("holds")]
    assert ["playback" in call for call in calls()[1:]] == [False, False, True, False]
    # Four elements; and for the harness that counts rows, the table's name.
    assert re.findall(r"unwind\((\d+)\)", written) == ["6", "17", "6"]


def kani_says(status, text):
    return kani.read_output(Completed(("kani",), status, text.encode(), b""), 60)


def test_it_proves_only_with_its_cover_reached():
    assert kani_says(0, PASSES.format(1)) == Finding("holds")
    assert kani_says(0, PASSES.format(0)) == Finding("vacuous")
    with pytest.raises(Broken):
        kani_says(0, "some other text")


@pytest.mark.parametrize(
    ("printed", "reason"),
    [
        (FAILS, "no counterexample"),
        (f"\nCBMC failed with status 152\n{FAILS}", "timed out after 60 s"),
        (f"\nCBMC failed with status 137\n{FAILS}", "lack of memory"),
        (f"\nCBMC failed\n{FAILS}CBMC appears to have run out of memory.", "lack of memory"),
        (f"\nCBMC failed with status 6\n{FAILS}", "failed with status 6"),
        (f"Failed Checks: unwinding assertion loop 0\n{FAILS}", "a loop is longer"),
    ],
)
def test_a_run_without_a_verdict_names_its_cause(printed, reason):
    finding = kani_says(1, printed)
    assert finding.kind == "undecided" and reason in finding.reason
