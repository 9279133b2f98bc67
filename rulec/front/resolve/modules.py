"""Loads a rule file and all that it applies and imports, each once, and resolves their names."""

import errno
import os
from collections.abc import Callable
from functools import cache
from pathlib import PurePath
from typing import TypeAlias

from msgspec import Struct

from rulec.front.resolve.calls import resolve_calls
from rulec.front.resolve.declarations import resolve_declarations
from rulec.front.resolve.items import resolve_items
from rulec.front.resolve.resolver import Resolver
from rulec.front.resolve.standard import SPELLINGS, STANDARD_MODULES
from rulec.front.resolve.symbols import Names, Symbol
from rulec.front.syntax import Parsed, parse
from rulec.front.syntax.tree import ContractImport

Reader: TypeAlias = Callable[[str], bytes]
"""Gives a file that a rule names, by its path from the rule's folder. Raises OSError."""

_DEEPEST = 50  # of files that apply one another; the loader recurses


class Module(Struct, eq=False):
    path: str  # the file of its spans
    data: bytes
    parsed: Parsed
    resolver: Resolver
    named: dict[str, "Module | OSError"] = {}  # what it imports and applies, by path as written
    cycle: tuple["Module", ...] = ()  # files that apply one another in a ring, this one among them

    @property
    def names(self) -> Names:
        return self.resolver.names

    def paths(self) -> dict[str, "Module"]:
        """Each file that it imports or applies, at any depth, by every path from its own folder."""
        found: dict[str, Module] = {}
        waiting = [("", self)]
        for at, caller in waiting:
            for written, module in caller.named.items():
                path = PurePath(os.path.normpath(PurePath(at).parent / written)).as_posix()
                if isinstance(module, Module) and path not in found:
                    found[path] = module
                    waiting += [(path, module)] * (not module.cycle)
        return found

    def reached(self) -> list["Module"]:
        """Each of those files once."""
        return [module for module in dict.fromkeys(self.paths().values()) if module is not self]


def _no_files(path: str) -> bytes:
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def load(data: bytes, read: Reader = _no_files, path: str = "") -> Module:
    """The files that it names are read from the folder of `path`."""
    return _Loader(read).module(path, data)


class _Loader:
    def __init__(self, read: Reader) -> None:
        self._read = read
        self._by_path: dict[str, Module] = {}
        self._by_content: dict[tuple[str, bytes], Module] = {}
        self._by_meaning: dict[tuple[object, ...], Module] = {}
        self._open: list[Module] = []  # each is applied by the one before it

    def module(self, path: str, data: bytes) -> Module:
        parsed = parse(data, path)
        file = parsed.partial
        module = Module(path, data, parsed, Resolver(file))
        self._by_content[os.path.normpath(path), data] = module
        self._open.append(module)
        named = {}
        for written in () if file.is_shared else file.named_paths:
            try:
                module.named[written] = other = self._named(module, written)
            except OSError as error:
                module.named[written] = error
                continue
            if other not in self._open:
                named[written] = other.resolver
                continue
            for member in (cycle := tuple(self._open[self._open.index(other) :])):
                member.cycle = cycle
        self._open.pop()
        if stands_alone(module):
            alike = self._by_meaning.setdefault((data, *module.named.values()), module)
            if alike is not module:
                self._by_content[os.path.normpath(path), data] = alike
                return alike
        paths = {path.text for path in file.standard_imports} & STANDARD_MODULES.keys()
        resolve_declarations(module.resolver, {path: _standard_enum(path) for path in paths}, named)
        resolve_items(module.resolver, named)
        resolve_calls(module.resolver)
        return module

    def _named(self, caller: Module, written: str) -> Module:
        # `..` stays in the path that is read, since after a link it does not undo the part before.
        path = str(PurePath(caller.path).parent / written)
        if path not in self._by_path:
            if len(self._open) > _DEEPEST:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
            data = self._read(path)
            known = self._by_content.get((os.path.normpath(path), data)) or self._reopened(data)
            self._by_path[path] = known or self.module(path, data)
        return self._by_path[path]

    def _reopened(self, data: bytes) -> Module | None:
        """A cycle is known by content, since it may come back under another path."""
        return next((module for module in self._open if module.data == data), None)


def stands_alone(module: Module) -> bool:
    """Whether its text and the modules that it names say all that it is, in whatever folder.

    Paths cannot tell that two are one file, as one may leave the first rule's folder and come back.
    """
    file = module.parsed.partial
    has_contract = any(isinstance(line, ContractImport) for line in file.imports)
    return not (module.cycle or file.sources or file.shapes or has_contract)


@cache
def _standard_enum(path: str) -> Symbol:
    """There is one symbol for it, so it is the same type in every rule that imports it."""
    text = f"rule standard\n{STANDARD_MODULES[path]}\n"
    enum, *values = load(text.encode(), path=f"std/{path}").names.symbols
    enum.members = dict(pair for words in SPELLINGS for pair in zip(words, values, strict=True))
    for symbol in (enum, *values):
        symbol.is_standard = True
    return enum
