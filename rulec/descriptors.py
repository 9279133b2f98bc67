"""Reads each target's descriptor, the file `targets/ID/target.toml`.

A descriptor is all that the rest of rulec knows of a target. It is data, so that the front end and
an idle build can read it without loading a generator. The classes below give its tables and keys.

Commands and file names are patterns. `{alias}` stands for the rule's alias, and any other `{name}`
for what the function of that name in the target's `words.py` makes of the alias.
"""

import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

FOLDER = os.path.join(os.path.dirname(__file__), "targets")
FILE_NAME = "target.toml"


class Limit(NamedTuple):
    """The target declines a rule that goes past this."""

    of: str  # a measure in `targets.declines`
    most: int
    reason: str


class Route(NamedTuple):
    """One way to call generated code. Its commands run in a copy of the generated folder."""

    target: str
    via: str  # the name of its table; `mcp` also makes the route `mcp-http`
    toolchain: str  # by default, the one that is named as the target is
    build: Sequence[str] = ()
    run: str = ""
    """Prints a line for each line of its input. For `mcp`, it starts the server."""
    build_function: str = ""
    run_function: str = ""
    """These two name functions in the target's `routes.py`, for what a command cannot say."""
    fails_on_stderr: bool = False  # for interpreters that warn and carry on
    needs_database: bool = False
    may_decline: bool = False  # whether missing code is a skip, and not a failure

    @property
    def id(self) -> str:
        return self.target if self.via in ("runner", "component") else f"{self.target}-{self.via}"


class Declarations(NamedTuple):
    """Regular expressions that find the interface in a published file; see build/publishing."""

    ports: Sequence[str]  # the inputs, fields and outputs, to which nothing may be added
    growing: Sequence[str] = ()  # enums and each `from`, to which more may be


class Descriptor(NamedTuple):
    routes: Sequence[Route]
    generator: str  # the class that writes its files, by its path from `rulec.targets`
    published: Mapping[str, Sequence[str]]
    """The files that a service gets, by route. They are listed, so that no runner is among them."""
    declarations: Mapping[str, Declarations]  # by the suffix of a published file
    limits: Sequence[Limit]  # a rule is declined for the first that it goes past
    rank: int = 100  # its position in reports
    keywords: str = ""
    builtins: str = ""  # in scope without an import, so a top-level name would hide them
    modules: str = ""  # standard ones, which a generated file of the same name would replace
    reserves_as: str = ""  # another target, whose words of these three kinds also count
    tools: Mapping[str, Any] = {}
    toolchains: Mapping[str, Any] = {}  # see toolchains/catalogue.py for the keys of these two
    borrows: Sequence[str] = ()  # patterns for the files of other targets that its generator uses
    layout: str = ""  # the class that fits its files to a destination, named as `generator` is
    types_module: Sequence[str] = ()  # the files of which a folder has one copy for all its rules
    shared_module: Sequence[str] = ()  # the files of a module of shared enums; see `shared_paths`
    callers_wire_modules: bool = False  # they must add such a module to their build, or name it
    global_suffixes: Sequence[str] = ()  # of functions that all rules in a destination can see
    numbers_enums: bool = False  # an enum's value is its position, which callers may have stored
    wraps_optionals: bool = False  # a plain value does not pass for an optional one


def _read(target: str) -> Descriptor:
    with open(os.path.join(FOLDER, target, FILE_NAME), "rb") as file:
        table = tomllib.load(file)
    routes = [
        Route(target, via, **{"toolchain": target, **route, "build": tuple(route.get("build", ()))})
        for name, route in table.pop("routes").items()
        for via in (("mcp", "mcp-http") if name == "mcp" else (name,))
    ]
    declarations = {suffix: Declarations(**it) for suffix, it in table.pop("declarations").items()}
    limits = [Limit(**limit) for limit in table.pop("limits", ())]
    return Descriptor(routes, declarations=declarations, limits=limits, **table)


def _discover() -> dict[str, Descriptor]:
    found = {}
    for target in sorted(os.listdir(FOLDER)):
        if os.path.isfile(os.path.join(FOLDER, target, FILE_NAME)):
            try:
                found[target] = _read(target)
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"targets/{target}/{FILE_NAME} is wrong: {error!r}") from error
    return dict(sorted(found.items(), key=lambda item: item[1].rank))


DESCRIPTORS = _discover()
"""By the target's id, in the order of reports."""


def _reserved(kind: str) -> dict[str, frozenset[str]]:
    own = {target: getattr(each, kind).split() for target, each in DESCRIPTORS.items()}
    return {t: frozenset(own[t] + own.get(each.reserves_as, [])) for t, each in DESCRIPTORS.items()}


KEYWORDS, BUILTINS, MODULES = map(_reserved, ("keywords", "builtins", "modules"))
"""Each has the reserved words of every target, by id."""
