"""Finds the rules in a folder that `rulec gen` wrote."""

from pathlib import Path

from rulec.targets import TARGETS
from rulec.targets.header import HEADER_BYTES, alias_in


def generated_rules(folder: Path) -> dict[str, set[str]]:
    """The targets that each alias has code for. Vectors alone, or code alone, make an entry."""
    rules: dict[str, set[str]] = {
        path.name.partition(".")[0]: set() for path in (folder / "vectors").glob("[!.]*.jsonl")
    }
    for target in TARGETS:
        for path in (folder / target).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                with path.open("rb") as file:
                    if alias := alias_in(file.read(HEADER_BYTES)):
                        rules.setdefault(alias, set()).add(target)
    return dict(sorted(rules.items()))
