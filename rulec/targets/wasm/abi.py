"""Lays values out by the canonical ABI: as core values, and in memory."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rulec.lower.operations import ValueType
from rulec.lower.ports import Port

MAX_FLAT_PARAMETERS = 16
"""Past this many core values, the arguments come in memory."""


class Slot(NamedTuple):
    """One core value."""

    suffix: str  # of the local that holds it
    size: int  # in bytes, and also its alignment
    offset: int = 0

    @property
    def core_type(self) -> str:
        return "i64" if self.size == 8 else "i32"

    @property
    def load(self) -> str:
        width = f"{8 * self.size}_u" if self.size < 4 else ""
        return f"{self.core_type}.load{width} offset={self.offset}"

    @property
    def store(self) -> str:
        width = 8 * self.size if self.size < 4 else ""
        return f"{self.core_type}.store{width} offset={self.offset}"


class Layout(NamedTuple):
    slots: tuple[Slot, ...]
    size: int
    alignment: int


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _scalar(size: int, suffix: str = "") -> Layout:
    return Layout((Slot(suffix, size),), size, size)


def record(fields: Iterable[Layout]) -> Layout:
    """The slots of all the fields, in order."""
    slots: list[Slot] = []
    end, alignment = 0, 1
    for field in fields:
        start = aligned(end, field.alignment)
        slots += (slot._replace(offset=start + slot.offset) for slot in field.slots)
        end, alignment = start + field.size, max(alignment, field.alignment)
    return Layout(tuple(slots), aligned(end, alignment), alignment)


SPAN = record([_scalar(4), _scalar(4, ".length")])
"""A string or a list."""
BYTE = _scalar(1)


def layout(type_: ValueType, enum_sizes: Mapping[str, int]) -> Layout:
    if type_.is_list:
        return SPAN
    if type_.optional:
        return record([_scalar(1, ".present"), layout(type_.required, enum_sizes)])
    if type_.enum:
        return _scalar(next(size for size in (1, 2, 4) if enum_sizes[type_.enum] <= 256**size))
    return {"int": _scalar(8), "bool": BYTE, "string": SPAN}[type_.kind]


def port_layout(port: Port, enum_sizes: Mapping[str, int]) -> Layout:
    return SPAN if port.is_list else layout(port.type, enum_sizes)
