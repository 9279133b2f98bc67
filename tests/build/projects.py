"""Temporary projects, driven by the real doit."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import rulec

RULES = Path(__file__).parent / "rules"
REPOSITORY = Path(rulec.__file__).parent.parent
DOIT = [sys.executable, "-m", "doit"]
TARGETS = ["python", "sql"]
SOURCES = (".rule", ".json")
# Only the route that is named after each target, which needs no server and no compiler.
DODO = f"""\
import rulec.pipeline
from rulec.run import ROUTES

for route in ROUTES.keys() - {TARGETS}:
    del ROUTES[route]
rulec.pipeline.install()
"""
# rulec goes by `stat` only for files that are older than this. A test cannot wait two seconds.
FINE_CLOCK = "from rulec.build import files\nfiles._CLOCK_GRAIN_NS = 20_000_000\n"
# Stamps are checked in forks only for hundreds of rules, and only where there are cores for them.
ALWAYS_FORKS = """\
from rulec.build import pool
pool._LEAST_ITEMS_FOR_A_FORK, pool.core_count = 1, lambda: 2
"""
TIMEOUT = 300


def rule(name):
    return (RULES / f"{name}.rule").read_text()


def tasks_of(rule_id):
    single = ("parse", "prove", "certificate", "equivalence", "vectors", "coverage", "doc")
    return {
        *(f"{stage}:{rule_id}" for stage in single),
        f"recheck:{rule_id}:python",
        *(f"{stage}:{rule_id}:{target}" for stage in ("gen", "test") for target in TARGETS),
    }


def stages(names):
    return {name.partition(":")[0] for name in names}


def ids(names):
    return {name.split(":")[1] for name in names}


class Project:
    def __init__(self, root):
        self.root = root
        self.build = root / "build"
        # Only this Python's tools, so that results do not depend on what the machine has.
        self.environment = {**os.environ, "PATH": str(root / "bin")}

    def set_up(self, **rules):
        self.write("dodo.py", DODO)
        self.configure()
        for name, text in rules.items():
            self.write(f"rules/{name}.rule", text)
        return self

    def configure(self, **settings):
        settings = {"targets": TARGETS, "toolchains": "host", **settings}
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
        self.write("pyproject.toml", "\n".join(["[tool.rulec]", *lines, ""]))

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def append(self, path, text):
        self.write(path, (self.root / path).read_text() + textwrap.dedent(text))

    def copy_rulec(self):
        """The project then imports its own copy, in which a test can plant a change."""
        for name in ("rulec", "tools", "toolchains", "proofs"):
            hidden = shutil.ignore_patterns(".*")
            shutil.copytree(REPOSITORY / name, self.root / name, ignore=hidden)
        for compiled in self.root.rglob("*.pyc"):
            compiled.touch()  # one that is older than its source would be compiled again

    def plant(self, stage, statement):
        """Makes the copy run a statement before each action of this stage."""
        planted = (
            f"\nreal = run\ndef run(job):\n    import os\n    {statement}\n    return real(job)\n"
        )
        self.append(f"rulec/build/actions/{stage}.py", planted)

    def start(self, *arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        return subprocess.Popen(
            [*DOIT, *arguments], cwd=self.root, env=self.environment, encoding="utf-8", **streams
        )

    def doit(self, *arguments, status=0):
        process = self.start(*arguments)
        output, _ = process.communicate(timeout=TIMEOUT)
        assert process.returncode == status, output
        assert "Traceback" not in output, output
        return output

    def run(self, *arguments, status=0):
        """Gives the report, with what was printed as `output`. One worker costs less to start."""
        output = self.doit("run", "-n", "1", *arguments, status=status)
        return {**self.report(), "output": output}

    def report(self):
        return json.loads((self.build / "report.json").read_text())

    def statuses(self):
        lines = self.doit("list", "--all", "--status", "--quiet").splitlines()
        return {line[2:].strip(): line[0] for line in lines}

    def outputs(self):
        """Everything in the build folder that must not depend on how it came about."""
        return {
            path.relative_to(self.build).as_posix(): path.is_file() and path.read_bytes()
            for path in self.build.rglob("*")
            if path.relative_to(self.build).parts[0] not in (".state", "report.json")
        }

    def inputs(self):
        found = (path for path in (self.root / "rules").rglob("*") if path.suffix in SOURCES)
        paths = [self.root / "pyproject.toml", *sorted(found)]
        return tuple((path.relative_to(self.root), path.read_bytes()) for path in paths)
