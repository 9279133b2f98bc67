"""Writes the Rust that an engine is given: the generated files, and a second copy with probes."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from rulec.modelcheck.certified import Certified
from rulec.modelcheck.probes import probed
from rulec.modelcheck.results import Broken
from rulec.targets import shared_paths, types_paths
from rulec.targets.rust.proof_plan import ProofPlan

_ATTRIBUTE = re.compile(r"^#\[kani::\w+(?:\(\d+\))?\]", re.MULTILINE)
_HARNESS = re.compile(r"^#\[kani::proof\]\s*(?:#\[.*\]\s*)*(?:pub )?fn (\w+)", re.MULTILINE)
_COMPARED_TEXT = re.compile(r'(?:[=!]= |Some\(|starts_with\()"((?:\\.|[^"\\])*)"')
REFUSAL = re.compile(r'\{ what: "(?:\\.|[^"\\\n])*"')
_VECTOR = re.compile(r": Vec<")

PLAIN, PROBED = "plain", "probed"
ROOT = "harnesses.root.rs"  # no alias has a dot


class Harness(NamedTuple):
    name: str
    copy: str
    """The folder that it runs in."""
    function: str


class Workspace:
    def __init__(self, files: Mapping[str, bytes], plan: ProofPlan, certified: Certified) -> None:
        self.loop_bound = plan.longest_loop
        self._longest_text = max(plan.string_bound, plan.longest_text)
        self._file = f"{plan.rule.origin.alias}.rs"
        self.proof_file = f"{plan.rule.origin.alias}_proof.rs"
        module, proof = _text(files, self._file), _text(files, self.proof_file)
        self._lines = {self._file: module.count("\n"), self.proof_file: proof.count("\n")}
        self._shared = {name: _text(files, name) for name in shared_modules(plan)}
        # Room for a few copies of each list and each Vec, at 16 bytes for an optional value.
        fields = sum(plan.list_bounds[each.name] * len(each.fields) for each in plan.rule.lists)
        vectors = len(_VECTOR.findall(module)) * (self.loop_bound + 1)
        self.stack_bytes = 256 + 32 * (fields + vectors)
        self._proof = _ATTRIBUTE.sub("", proof)
        self.allowed_refusals = set(REFUSAL.findall(proof))
        self._modules = {PLAIN: module}
        self._counts_rows = plan.rows
        found = _HARNESS.findall(proof)
        if missing := [name for name in (plan.answers, *plan.rows) if name not in found]:
            raise Broken(f"{self.proof_file} lacks the harness {missing[0]}; generate it again")
        self.harnesses = [Harness(name, PLAIN, name) for name in found]
        if certified.sets:
            self._modules[PROBED] = probed(module, certified, plan.comments)
            name = f"{plan.answers.removesuffix('_answers')}_certified"
            self.harnesses.append(Harness(name, PROBED, plan.answers))

    def write(self, folder: Path, entry: str, adapt: Callable[[str], str] = str) -> None:
        """In each copy, Kani's attributes give way to a function `entry_N` for each harness.

        `entry` is its text, with `{index}`, `{function}` and `{unwind}`, a bound on its loops.
        `adapt` changes each file.
        """
        for copy, module in self._modules.items():
            entries = [
                entry.format(index=index, function=harness.function, unwind=self._unwind(harness))
                for index, harness in enumerate(self.harnesses)
                if harness.copy == copy
            ]
            (folder / copy).mkdir(exist_ok=True)
            for name, text in {**self._shared, self._file: module}.items():
                (folder / copy / name).write_text(adapt(text), "utf-8")
            proof = "\n".join([self._proof, *entries])
            (folder / copy / self.proof_file).write_text(adapt(proof), "utf-8")

    @property
    def longest_comparison(self) -> int:
        """A bound on the loop that compares two texts."""
        return max(map(self._unwind, self.harnesses))

    def _unwind(self, harness: Harness) -> int:
        """Comparing texts is a loop too. A harness that counts rows compares the tables' names."""
        rust = self._proof if harness.name in self._counts_rows else self._modules[harness.copy]
        lengths = (len(text.encode()) for text in _COMPARED_TEXT.findall(rust))
        return max([self.loop_bound, self._longest_text, *lengths]) + 2

    def write_root(self, folder: Path, start: str, end: str = "") -> None:
        """Writes a crate's root: the file `start` of this package, each copy, and then `end`."""
        copies = "".join(f'#[path = "{it}/{self.proof_file}"] mod {it};\n' for it in self._modules)
        (folder / ROOT).write_text(resource(start) + copies + end, "utf-8")

    def is_generated(self, location: str) -> bool:
        """Whether `FILE:LINE` is in the user's files, and not in what was added to them."""
        file, _, line = location.rpartition(":")
        return int(line) <= self._lines.get(file, 0)


def shared_modules(plan: ProofPlan) -> list[str]:
    """The files that the rule's module needs beside it."""
    aliases = (file.alias for file in plan.rule.origin.shared.values())
    return [*types_paths("rust"), *shared_paths("rust", aliases)]


def resource(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _text(files: Mapping[str, bytes], name: str) -> str:
    try:
        return files[name].decode("utf-8-sig").replace("\r\n", "\n")
    except (KeyError, UnicodeDecodeError):
        raise Broken(f"{name} is missing or is not UTF-8; generate it again") from None
