"""`[tool.rulec]`, and the doit variables that override it for one run."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from rulec.targets import TARGETS
from rulec.toolchains import MODES, Mode

_LISTS = ("rules", "targets")
_ON_OR_OFF = ("require_all", "strict", "cache_read_only")
NAMES = (*_LISTS, "build", "toolchains", *_ON_OR_OFF, "cache", "cluster", "images", "shard")
_SWITCHES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

_Choice = TypeVar("_Choice", bound=str)


class ProjectError(Exception):
    """The project cannot be built as it is set up. The message names the cause."""


class Shard(NamedTuple):
    number: int  # from 1
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"


@dataclass(frozen=True)
class Settings:
    rules: tuple[str, ...]
    targets: tuple[str, ...]
    build: Path
    toolchains: Mode
    require_all: bool
    strict: bool
    cache: str | None  # a folder or an fsspec URL
    cache_read_only: bool
    cluster: str | None  # a Dask scheduler's address
    images: str | None  # a registry
    shard: Shard | None
    overridden: frozenset[str]  # the names that were set for this run only


def hint(word: str, known: Collection[str]) -> str:
    """The end of a message about a word that is not one of `known`."""
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"


def read_table(pyproject: Path) -> dict[str, object] | None:
    """`[tool.rulec]` as written, or None if there is none."""
    try:
        document = tomllib.loads(pyproject.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise ProjectError(f"{pyproject}: {error}") from None
    match document:
        case {"tool": {"rulec": dict(table)}}:
            return table
        case {"tool": {"rulec": _}}:
            raise ProjectError(f"{pyproject}: tool.rulec must be a table")
        case {"tools": {"rulec": _}} | {"rulec": _}:
            raise ProjectError(f"{pyproject}: rulec's settings go under [tool.rulec]")
    return None


def load(table: Mapping[str, object], variables: Mapping[str, str]) -> Settings:
    for name in table:
        if name not in NAMES:
            raise ProjectError(f"[tool.rulec] has no setting {name!r}; {hint(name, NAMES)}")
    overrides = {name: _typed(name, text) for name, text in variables.items() if name in NAMES}
    values = {**table, **overrides}
    if "shard" in table:
        raise ProjectError("'shard' would leave rules out of every run; type it: doit shard=2/8")
    targets = _texts("targets", values.get("targets", list(TARGETS)))
    chosen = {_one_of("targets", target, TARGETS) for target in targets}
    return Settings(
        rules=_texts("rules", values.get("rules", ["rules"])),
        targets=tuple(target for target in TARGETS if target in chosen),
        build=_build_folder(values.get("build", "build")),
        toolchains=_one_of("toolchains", values.get("toolchains", "auto"), MODES),
        require_all=_switch("require_all", values.get("require_all", False)),
        strict=_switch("strict", values.get("strict", False)),
        cache=_address("cache", values.get("cache", "")),
        cache_read_only=_switch("cache_read_only", values.get("cache_read_only", False)),
        cluster=_address("cluster", values.get("cluster", "")),
        images=_address("images", values.get("images", "")),
        shard=_shard(variables["shard"]) if "shard" in variables else None,
        overridden=frozenset(overrides),
    )


def _typed(name: str, text: str) -> object:
    if name in _LISTS:
        return [item.strip() for item in text.split(",")]
    return _SWITCHES.get(text.lower(), text) if name in _ON_OR_OFF else text


def _texts(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, list) and all(isinstance(item, str) and item for item in value):
        return tuple(value)
    raise ProjectError(f"the setting {name!r} must be a list of names, not {value!r}")


def _one_of(name: str, value: object, choices: Collection[_Choice]) -> _Choice:
    for choice in choices:
        if choice == value:
            return choice
    raise ProjectError(f"the setting {name!r} cannot be {value!r}; {hint(str(value), choices)}")


def _switch(name: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise ProjectError(f"the setting {name!r} must be true or false, not {value!r}")


def _address(name: str, value: object) -> str | None:
    """An empty text turns it off, as in `doit cache=`."""
    if not isinstance(value, str):
        raise ProjectError(f"the setting {name!r} must be a text, not {value!r}")
    return value.strip() or None


def _shard(text: str) -> Shard:
    found = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if found and 1 <= int(found[1]) <= int(found[2]):
        return Shard(int(found[1]), int(found[2]))
    raise ProjectError(
        f"the setting 'shard' cannot be {text!r}; write one of 1/8 to 8/8 for eight shards"
    )


def _build_folder(value: object) -> Path:
    if not isinstance(value, str) or not value.strip():
        raise ProjectError(f"the setting 'build' must name a folder, not {value!r}")
    folder = Path(value).expanduser()
    if Path.cwd().is_relative_to(folder.resolve()):
        raise ProjectError(
            f"the setting 'build' is {value!r}, which holds the project; give it its own folder"
        )
    if folder.exists() and not folder.is_dir():
        raise ProjectError(f"the setting 'build' is {value!r}, which is a file")
    return folder
