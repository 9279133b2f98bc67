"""Which of a target's files a service gets, and the names that they take up there."""

from collections.abc import Mapping

from rulec.build.settings import Destination
from rulec.targets.go import words as go
from rulec.targets.java import words as java
from rulec.targets.python.spelling import module_name
from rulec.targets.swift import words as swift

_NUMPY_EVALUATOR = "rulec_np.py"


def own_files(route: str, alias: str) -> list[str]:
    """Listed, so that a new kind of runner or harness is never published by default."""
    return {
        "python": [f"{module_name(alias)}.py"],
        "numpy": [f"{alias}.json", _NUMPY_EVALUATOR],
        "typescript": [f"{alias}.ts"],
        "javascript": [f"{alias}.mjs"],
        "rust": [f"{alias}.rs"],
        "ruby": [f"{alias}.rb"],
        "php": [f"{alias}.php"],
        "go": [f"{go.package_name(alias)}/{go.file_name(alias)}"],
        "swift": [swift.file_name(alias)],
        "java": [f"{java.class_name(alias)}.java"],
        "sql": [f"{alias}.sql"],
        "sql-function": [f"{alias}_function.sql"],
        "wasm": [f"{alias}.component.wasm", f"{alias}.wit"],
    }[route]


def files_for(place: Destination, alias: str, generated: Mapping[str, bytes]) -> dict[str, bytes]:
    """By their paths below the destination."""
    chosen = {name: generated[name] for name in own_files(place.route, alias)}
    if place.package:
        line = f"\n\npackage {place.package};\n\n".encode()
        return {name: code.replace(b"\n\n", line, 1) for name, code in chosen.items()}
    return chosen


def is_shared(path: str, alias: str) -> bool:
    """Whether every rule gives the same file."""
    return path.rpartition("/")[2] == _NUMPY_EVALUATOR != f"{alias}.py"


def names_taken(route: str, alias: str) -> list[str]:
    """Two rules cannot share a destination if these meet.

    Packages, classes and namespaces drop an alias's underscores and change its case, as some file
    systems do. Swift's functions are seen by the whole module.
    """
    stem = alias.replace("_", "").casefold()
    return [stem, f"{stem}traced", f"{stem}record"] if route == "swift" else [stem]
