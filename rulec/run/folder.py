"""Finds the rules in a folder that `rulec gen` wrote."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from rulec.targets import TARGETS
from rulec.targets.header import HEADER_BYTES, alias_in, declined_in


class Generated(Struct):
    """The targets that a rule has code for, and those that its code says have none."""

    targets: set[str] = set()
    declined: set[str] = set()


def generated_rules(folder: Path) -> dict[str, Generated]:
    """By alias. Vectors alone, or code alone, make an entry."""
    rules = defaultdict[str, Generated](Generated)
    for path in (folder / "vectors").glob("[!.]*.jsonl"):
        rules[path.name.partition(".")[0]] = Generated()
    for target in TARGETS:
        for path in (folder / target).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                with path.open("rb") as file:
                    header = file.read(HEADER_BYTES)
                if alias := alias_in(header):
                    rules[alias].targets.add(target)
                    rules[alias].declined.update(declined_in(header))
    return dict(sorted(rules.items()))
