"""Describes what rules share: the module that a file of `enums` becomes, and the units' types."""

from typing import NamedTuple

from rulec.origin.written import SharedFile, WrittenEnum
from rulec.targets.naming import EnumNames
from rulec.targets.scales import Scale


class SharedUnit(NamedTuple):
    """A unit's type in the types module."""

    name: str
    about: str  # what an integer of it is
    scale: Scale


class SharedModule(NamedTuple):
    file: SharedFile
    stem: str  # of its file's name
    name: str  # by which code refers to it
    names: EnumNames


class Imported(NamedTuple):
    """Where one of a rule's enums is declared."""

    module: SharedModule
    enum: WrittenEnum  # under its name there

    @property
    def type(self) -> str:
        return self.module.names.enum[self.enum.name]

    @property
    def label(self) -> str:
        return self.module.names.label[self.enum.name]

    def member(self, value: str) -> str:
        return self.module.names.member[self.enum.name, value]
