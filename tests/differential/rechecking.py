"""Both re-checkers, on a rule that is written out with the files that it names."""

from pathlib import Path

from rulec.toolchains.proofs import PROGRAM, built_proofs
from tests.recheck.support import Verdict, run
from tests.targets.harness import write_files


class Recheckers:
    """`place` is the Lean toolchain's, or None if there is none."""

    def __init__(self, folder, place):
        self._folder, self._place = Path(place.folder if place else folder), place
        self._program = place and built_proofs(place) / PROGRAM
        self._runs = 0

    def verdicts(self, source, beside, certificate, vectors=None):
        """By re-checker. Lean also runs its own meaning of the rule on `vectors`."""
        self._runs += 1
        folder = self._folder / str(self._runs)
        home = folder / "rules/rules"  # a rule may name `../`
        write_files(home, {**beside, "main.rule": source, "certificate.json": certificate})
        arguments = ["--rule", home / "main.rule", home / "certificate.json"]
        found = {"python": run(*arguments)}
        if self._place:
            if vectors:
                arguments[:0] = ["--vectors", write_files(folder / "vectors", vectors)]
            done = self._place.run([self._program, *arguments], timeout=60)
            found["lean"] = Verdict(done.status, done.stdout.decode(), done.stderr.decode())
        return found
