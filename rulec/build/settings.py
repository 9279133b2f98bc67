"""Reads `[tool.rulec]`, and the doit variables that override it for one run."""

import codecs
import difflib
import posixpath
import re
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from rulec import DEFAULT_BUDGET
from rulec.build import ProjectError
from rulec.build.roots import PYPROJECT
from rulec.descriptors import DESCRIPTORS
from rulec.paths import as_committed
from rulec.targets import TARGETS
from rulec.toolchains import MODES, Mode
from rulec.toolchains.catalogue import MODEL_CHECKERS

_LISTS = ("rules", "targets")
_ON_OR_OFF = ("require_all", "strict", "cache_read_only")
_CHOICES = ("toolchains", "model_checker")
NAMES = (*_LISTS, "build", "budget", *_CHOICES, *_ON_OR_OFF, "cache", "cluster", "images", "shard")
_TABLES = ("folders", "publish")  # which no variable can spell
PUBLISHABLE = {route: target for target in TARGETS for route in DESCRIPTORS[target].published}
"""The routes whose code can be published, each with its target."""
MANIFEST = "rulec-published.json"

_MAVEN_LAYOUT = re.compile(r"(?:^|/)src/[^/]+/java/(.+)")
_VERSION = r"\.".join(["(?:0|[1-9][0-9]{0,8})"] * 3)  # every package manager takes this form
_SWITCHES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_KINDS = {dict: "a table", bool: "true or false", str: "a text"}

_Choice = TypeVar("_Choice", bound=str)
_Value = TypeVar("_Value")


class Shard(NamedTuple):
    number: int  # from 1
    total: int


class Destination(NamedTuple):
    route: str  # the test that the code must pass
    folder: str
    package: str = ""  # Java's
    name: str = ""  # with `version`, it makes the folder an installable package
    version: str = ""


class Folder(NamedTuple):
    """Settings for the rules below each folder that matches. None leaves a choice to others."""

    pattern: str
    targets: tuple[str, ...] | None
    publish: tuple[Destination, ...] | None  # from the folder that matches


@dataclass(frozen=True)
class Settings:
    rules: tuple[str, ...]
    targets: tuple[str, ...]
    build: Path
    toolchains: Mode
    model_checker: str
    budget: int
    require_all: bool
    strict: bool
    cache: str | None  # a folder or an fsspec URL
    cache_read_only: bool
    cluster: str | None  # a Dask scheduler's address
    images: str | None  # a registry
    shard: Shard | None
    folders: tuple[Folder, ...]  # the first is the project's root
    overridden: frozenset[str]  # the names that were set for this run only

    @property
    def publishes(self) -> bool:
        """Or did so once, and may have files to take back."""
        return any(folder.publish for folder in self.folders) or Path(MANIFEST).exists()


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
    except UnicodeDecodeError as error:
        has_mark = error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        found = "UTF-16 with a byte order mark (BOM)" if has_mark else f"not UTF-8 ({error})"
        raise ProjectError(f"{pyproject} is {found}; save it as UTF-8 without a BOM") from None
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


def of_project(variables: Mapping[str, str]) -> Settings:
    """The settings of the project in the current folder."""
    return load(read_table(Path(PYPROJECT)) or {}, variables)


def is_near_miss(name: str, text: str) -> bool:
    """Whether a variable looks like a misspelt setting, by its name and by its value.

    A path or an address can be any text, so for those settings the value tells nothing.
    """
    if re.sub("[-_]", "", name.lower()) in (known.replace("_", "") for known in NAMES):
        return True
    by_value = ("targets", "shard", *_CHOICES, *_ON_OR_OFF)
    for known in difflib.get_close_matches(name.lower(), by_value, cutoff=0.7):
        with suppress(ProjectError):
            return bool(load({}, {known: text}))
    return False


def load(table: Mapping[str, object], variables: Mapping[str, str]) -> Settings:
    _refuse_unknown("[tool.rulec]", table, (*NAMES, *_TABLES))
    overrides = {name: _typed(name, text) for name, text in variables.items() if name in NAMES}
    values = {**table, **overrides}
    if "shard" in table:
        raise ProjectError("'shard' would leave rules out of every run; type it: doit shard=2/8")
    root = Folder(".", None, _destinations("publish", table.get("publish", {})))
    folders = _of_kind("folders", table.get("folders", {}), dict)

    def switch(name: str) -> bool:
        return _of_kind(name, values.get(name, False), bool)

    def address(name: str) -> str | None:
        """An empty text turns it off, as in `doit cache=`."""
        return _of_kind(name, values.get(name, ""), str).strip() or None

    return Settings(
        rules=_texts("rules", values.get("rules", ["rules"])),
        targets=_targets("targets", values.get("targets", list(TARGETS))),
        build=_build_folder(values.get("build", "build")),
        toolchains=_one_of("toolchains", values.get("toolchains", "auto"), MODES),
        model_checker=_one_of(
            "model_checker", values.get("model_checker", MODEL_CHECKERS[0]), MODEL_CHECKERS
        ),
        budget=_steps(values.get("budget", DEFAULT_BUDGET)),
        require_all=switch("require_all"),
        strict=switch("strict"),
        cache=address("cache"),
        cache_read_only=switch("cache_read_only"),
        cluster=address("cluster"),
        images=address("images"),
        shard=_shard(variables["shard"]) if "shard" in variables else None,
        folders=(root, *(_folder(pattern, value) for pattern, value in folders.items())),
        overridden=frozenset(overrides),
    )


def _refuse_unknown(where: str, table: Mapping[str, object], known: Collection[str]) -> None:
    for name in table:
        if name not in known:
            raise ProjectError(f"{where} has no setting {name!r}; {hint(name, known)}")


def _of_kind(name: str, value: object, kind: type[_Value]) -> _Value:
    if isinstance(value, kind):
        return value
    raise ProjectError(f"the setting {name!r} must be {_KINDS[kind]}, not {value!r}")


def _targets(name: str, value: object) -> tuple[str, ...]:
    chosen = {_one_of(name, target, TARGETS) for target in _texts(name, value)}
    return tuple(target for target in TARGETS if target in chosen)


def _relative_path(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise ProjectError(f"the setting {name!r} must name a folder, not {value!r}")
    if value.startswith(("/", "~")) or "\\" in value:
        raise ProjectError(f"the setting {name!r} must be a relative path with /, not {value!r}")
    return posixpath.normpath(as_committed(value))


def _folder(pattern: str, value: object) -> Folder:
    name = f'folders."{pattern}"'
    table = _of_kind(name, value, dict)
    _refuse_unknown(f"[tool.rulec.{name}]", table, ("targets", "publish"))
    if "**" in pattern:
        raise ProjectError(f"{name} cannot have **; an entry covers all that is below its folder")
    return Folder(
        _relative_path("folders", pattern),
        _targets(f"{name}.targets", table["targets"]) if "targets" in table else None,
        _destinations(f"{name}.publish", table["publish"]) if "publish" in table else None,
    )


def _destinations(name: str, value: object) -> tuple[Destination, ...]:
    table = _of_kind(name, value, dict)
    _refuse_unknown(name, table, PUBLISHABLE)
    return tuple(
        _destination(f"{name}.{route}", route, destination)
        for route, destinations in table.items()
        for destination in (destinations if isinstance(destinations, list) else [destinations])
    )


def _destination(name: str, route: str, value: object) -> Destination:
    table = value if isinstance(value, dict) else {"to": value}
    keys = ("to", "name", "version", *["package"] * (route == "java"))
    _refuse_unknown(name, table, keys)
    folder = _relative_path(name, table.get("to"))
    package = _java_package(name, folder, table) if route == "java" else ""
    return Destination(route, folder, package, *_name_and_version(name, route, table))


def _name_and_version(setting: str, route: str, table: Mapping[str, object]) -> tuple[str, str]:
    if not table.keys() & {"name", "version"}:
        return "", ""
    from rulec.targets.layout import layout_class

    layout = layout_class(PUBLISHABLE[route])
    if not layout.PACKAGE_NAME:
        raise ProjectError(f"{route} has no packages, so {setting!r} takes no name or version")
    forms = {"name": (layout.PACKAGE_NAME, layout.EXAMPLE_NAME), "version": (_VERSION, "1.2.0")}
    for key, (form, example) in forms.items():
        if not (isinstance(value := table.get(key), str) and re.fullmatch(form, value)):
            given = "" if value is None else f", not {value!r}"
            raise ProjectError(f'the setting {setting!r} needs a {key} such as "{example}"{given}')
    return str(table["name"]), str(table["version"])


def _java_package(name: str, folder: str, table: Mapping[str, object]) -> str:
    from rulec.targets.java.words import is_package_name

    usual = _MAVEN_LAYOUT.search(folder)
    package = table.get("package", usual[1].replace("/", ".") if usual else "")
    if not isinstance(package, str) or (package and not is_package_name(package)):
        raise ProjectError(f"the setting {name!r} gives {package!r}, which is no Java package")
    return package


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


def _steps(value: object) -> int:
    with suppress(ValueError):
        if (steps := int(str(value))) > 0:
            return steps
    raise ProjectError(f"the setting 'budget' must be a whole number above 0, not {value!r}")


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
