"""Whatever has happened to a project, its build folder and its cache, a run ends as a clean one.

RULEC_SEEDS=50, or RULEC_SEEDS=10:50, tries other histories.
"""

import hashlib
import os
import re
import shutil
import signal
from random import Random

import pytest

from rulec.build.folder import MARKER
from tests.build.projects import ALWAYS_FORKS, FINE_CLOCK, TIMEOUT, rule

SEEDS = range(*map(int, os.environ.get("RULEC_SEEDS", "1").split(":")))
ROUNDS = 5
CACHE = "cache=cache"
NAMES = ["fee", "door", "caller", "tier", "shop/fee", "door/back"]
# The run dies just before its Nth change to any file, in the build folder or in the cache.
KILL_SWITCH = """
import itertools, os, sys
changes, fatal = itertools.count(), int(os.environ.get("FATAL_CHANGE", -1))

def count(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.rename", "os.remove", "os.rmdir")) and next(changes) == fatal:
        os.kill(os.getpid(), 9)

sys.addaudithook(count)
"""


class History:
    """Each method whose name starts with `event_` is one thing that can happen."""

    def __init__(self, project, seed):
        self.project, self.random = project, Random(seed)
        self.commits = [project.inputs()]

    def _some(self, folder, pattern="*", count=1):
        paths = sorted(p for p in (self.project.root / folder).rglob(pattern) if p.is_file())
        return self.random.sample(paths, min(count, len(paths)))

    def _rewrite(self, pattern, replacements):
        """Keeps the file's time, as some tools do."""
        paths = [p for p in self._some("rules", count=99) if re.search(pattern, p.read_text())]
        for path in paths[:1]:
            before = path.stat()
            path.write_text(re.sub(pattern, self.random.choice(replacements), path.read_text()))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def _spoil(self, path):
        data = path.read_bytes()
        at = self.random.randrange(len(data) or 1)
        flipped = data[:at] + bytes(byte ^ 1 for byte in data[at : at + 1]) + data[at + 1 :]
        if (spoilt := self.random.choice([flipped, flipped, data[:at], None])) is None:
            path.unlink()
        else:
            path.write_bytes(spoilt)

    def _free_name(self):
        paths = (self.project.root / f"rules/{name}.rule" for name in NAMES)
        free = [path for path in paths if not path.exists()]
        for path in self.random.sample(free, min(1, len(free))):
            path.parent.mkdir(exist_ok=True)
            yield path

    def event_edit_a_cell(self):
        self._rewrite(r"[789]00EURc", ["700EURc", "800EURc", "900EURc"])

    def event_open_or_close_a_gap(self):
        self._rewrite(r">200[01]g", [">2000g", ">2001g"])

    def event_edit_the_contract(self):
        self._rewrite(r'"gol[dD]"', ['"gold"', '"golD"', ' "gold"'])

    def event_edit_a_comment(self):
        self._rewrite(r" v1.*", [" v1", " v1 # a note"])

    def event_add_a_rule(self):
        pin = hashlib.sha256(rule("fee").encode()).hexdigest()[:16]
        for path in self._free_name():
            path.write_text(rule(self.random.choice(NAMES[:4])).replace("DIGEST", pin))

    def event_rename_a_rule(self):
        for old, new in zip(self._some("rules", "*.rule"), self._free_name(), strict=False):
            old.rename(new)

    def event_swap_two_rules(self):
        paths = self._some("rules", "*.rule", 2)
        for path, text in zip(paths, [p.read_text() for p in reversed(paths)], strict=True):
            path.write_text(text)

    def event_delete_a_rule(self):
        for path in self._some("rules", "*.rule", 2)[1:]:
            path.unlink()

    def event_choose_targets(self):
        self.project.configure(targets=self.random.choice([["python"], ["sql"], ["python", "sql"]]))

    def event_switch_branches(self):
        shutil.rmtree(self.project.root / "rules")
        for path, content in self.random.choice(self.commits):
            self.project.write(path, content.decode())

    def event_damage_outputs(self):
        for path in self._some("build", count=3):
            if path.name != MARKER:  # with that and the state gone, the folder is not rulec's
                self._spoil(path)

    def event_damage_the_state(self):
        for path in self._some("build/.state", "[0-9a-fs]*"):
            self._spoil(path)

    def event_damage_the_cache(self):
        paths = self._some("cache", "[0-9a-f]*", 20)
        for path, other in zip(paths[::2], paths[1::2], strict=False):
            shutil.copy(path, other)
            self._spoil(path)

    def event_start_from_nothing(self):
        shutil.rmtree(self.project.build, ignore_errors=True)

    def event_build_a_part(self):
        self._run(self.random.choice(["prove", "gen:*:*", "vectors"]))

    def _run(self, *arguments):
        with self.project.start("-n", "1", CACHE, *arguments) as run:
            output, _ = run.communicate(timeout=TIMEOUT)
        assert run.returncode in (0, 1, -signal.SIGKILL) and "Traceback" not in output, output
        return run.returncode

    def next_round(self):
        events = sorted(name for name in dir(self) if name.startswith("event_"))
        for event in self.random.sample(events, 4):
            print(event)
            getattr(self, event)()
        self.project.environment["FATAL_CHANGE"] = str(self.random.randrange(60))
        print("a run that may be killed:", self._run())
        del self.project.environment["FATAL_CHANGE"]
        self.commits.append(self.project.inputs())
        for event in self.random.sample(events, 1):
            print(event)
            getattr(self, event)()
        return self._run()


@pytest.mark.process
@pytest.mark.parametrize("seed", SEEDS)
def test_every_history_ends_as_a_clean_build(fresh, clean_build, seed):
    fresh.append("dodo.py", FINE_CLOCK + ALWAYS_FORKS + KILL_SWITCH)
    (fresh.root / "rules/door.rule").unlink()
    fresh.write("rules/tier.rule", rule("tier"))
    fresh.write("rules/tier.json", '{"enum": ["basic", "gold"]}')
    fresh.run(CACHE)
    history = History(fresh, seed)
    for _ in range(ROUNDS):
        status = history.next_round()
        clean = clean_build(fresh.inputs())
        assert fresh.outputs() == clean.outputs()
        ours, theirs = fresh.report(), clean.report()
        for key in ("complete", "failed", "blocked", "warnings", "undecided", "trusted"):
            assert ours[key] == theirs[key]
        assert len(ours["ran"] + ours["restored"]) + ours["up_to_date"] == len(theirs["ran"])
        assert status == bool(theirs["failed"])
