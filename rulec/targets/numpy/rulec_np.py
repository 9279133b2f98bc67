"""Runs a rule's plan on whole columns, in 64-bit integers.

    rule = rulec_np.load("box_fee.json")
    rule(size=["big", "small"], weight=np.array([900, 40]))["fee"]

This file is the same for every rule. In a plan, an expression is a constant, an array of
`items`, the name of a variable, or a list of an operator and its operands. A step binds a variable
(`let`), refuses the call (`refuse`), or picks one of its `rows` for each case and binds that row's
`columns` in order. A row's formula is worked out only for the cases that picked the row.
"""

import datetime
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FORMAT = 2

Column = NDArray[Any]


class RuleError(Exception):
    """What any rule raises when it gives no answer."""


class RuleInputError(RuleError, ValueError):
    """A case is outside what the rule was proved for. `row` is None if a whole column is wrong."""

    def __init__(self, what: str, value: object = None, row: int | None = None) -> None:
        super().__init__(what, value, row)
        self.what = what
        self.value = value
        self.row = row

    def __str__(self) -> str:
        place = "" if self.row is None else f"row {self.row}: "
        return place + self.what + ("" if self.value is None else f": {self.value!r}")


class RuleContradictionError(RuleError, AssertionError):
    """The rule gives a case two answers."""

    def __init__(self, what: str, row: int) -> None:
        super().__init__(what, row)
        self.what = what
        self.row = row

    def __str__(self) -> str:
        return f"row {self.row}: {self.what}"


class Fired(NamedTuple):
    """`rows[picked[i]]` is the trace entry of case i.

    A table in which several rows fire gives several of these, with None for a case that has none.
    """

    picked: Column
    rows: list[dict[str, Any] | None]


class Rule:
    def __init__(self, plan: Mapping[str, Any]) -> None:
        if plan.get("format") != _FORMAT:
            raise ValueError(
                f"the plan has format {plan.get('format')} and this rulec_np reads {_FORMAT}: "
                "generate both with one version of rulec"
            )
        self._inputs = list(map(_prepared, plan["inputs"]))
        self._outputs = list(map(_prepared, plan["outputs"]))
        self._steps = [{**it, "be": _with_arrays(it.get("be"))} for it in plan["steps"]]
        self._texts = {text: number for number, text in enumerate(plan["texts"])}
        about = plan.get("rule", {})
        self.name: str = about.get("name", "")
        self.version: str | None = about.get("version")
        self.digest: str = about.get("digest", "")
        self.inputs: list[str] = [port["name"] for port in plan["inputs"]]
        self.outputs: list[str] = [port["name"] for port in plan["outputs"]]
        self.machine: dict[str, Any] | None = plan["machine"]
        self.labels: dict[str, dict[str, str]] = plan.get("labels", {})

    def __call__(self, /, **columns: Any) -> dict[str, Column]:
        """A column for each output, from equally long columns for the inputs."""
        return self._answers(columns)

    def native(self, /, **columns: Any) -> dict[str, Column]:
        """As a call, but dates come as `datetime64[D]` and times as `timedelta64[m]`."""
        return self._answers(columns, is_native=True)

    def traced(self, /, **columns: Any) -> tuple[dict[str, Column], list[Fired]]:
        """The outputs, and the rows that gave them."""
        fired: list[Fired] = []
        return self._answers(columns, fired), fired

    def _answers(
        self, columns: Mapping[str, Any], fired: list[Fired] | None = None, is_native: bool = False
    ) -> dict[str, Column]:
        texts = self._texts.copy()
        cases = self._admitted(columns, texts)
        for step in self._steps:
            if "let" in step:
                cases[step["let"]] = cases.column(step["be"])
            elif "refuse" in step:
                _refuse(step, cases.column(step["if"]))
            elif fired is not None and any(step["rows"]):
                rows = [row and dict(row) for row in step["rows"]]
                fired.append(Fired(_decide(step, cases), rows))
            elif step["columns"]:
                _decide(step, cases)
        return {port["name"]: _written(port, cases, texts, is_native) for port in self._outputs}

    def _admitted(self, columns: Mapping[str, Any], texts: dict[str, int]) -> "_Cases":
        if unknown := [name for name in columns if name not in self.inputs]:
            raise RuleInputError(f"{unknown[0]} is not an input")
        if missing := [name for name in self.inputs if name not in columns]:
            raise RuleInputError(f"the column {missing[0]} is missing")
        given = {name: _as_column(name, columns[name]) for name in self.inputs}
        lengths = {name: len(column) for name, column in given.items()}
        if len(set(lengths.values())) > 1:
            raise RuleInputError("the columns must be equally long", lengths)
        cases = _Cases(max(lengths.values(), default=1))
        for port in self._inputs:
            cases.update(_read({**port, "texts": texts}, given[port["name"]]))
        return cases


def load(path: str | os.PathLike[str]) -> Rule:
    with open(path, encoding="utf-8-sig") as file:
        return Rule(json.load(file))


def _prepared(port: Mapping[str, Any]) -> dict[str, Any]:
    """With what would otherwise be worked out at each call."""
    names = np.array(port.get("values", ()), str)
    positions = {name: at for at, name in enumerate(port.get("values", ()))}
    enum = {"names": names, "order": names.argsort(), "sorted": np.sort(names)}
    return {**port, **enum, "positions": positions, "value": _with_arrays(port["value"])}


def _with_arrays(code: Any) -> Any:
    if isinstance(code, list):
        return list(map(_with_arrays, code))
    return np.array(code["items"], np.int64) if isinstance(code, dict) else code


# Evaluation


def _refuse(step: Mapping[str, Any], refused: Column) -> None:
    if refused.any():
        row = int(refused.argmax())
        if step["refuse"] == "input":
            raise RuleInputError(step["what"], row=row)
        raise RuleContradictionError(step["what"], row)


def _is_in(value: Column, *members: int) -> Any:
    if len(members) > 8:
        return np.isin(value, members)
    return reduce(np.logical_or, (value == member for member in members))


def _descend(items: Column, *point: Column) -> Any:
    """Each node is a column of the point, a limit, and the ways below it and from it on."""
    values = np.stack(np.broadcast_arrays(*point))
    at = np.zeros(values.shape[1:], np.int64)
    while (moving := np.flatnonzero(at >= 0)).size:
        node = at[moving]
        at[moving] = items[node + 2 + (values[items[node], moving] >= items[node + 1])]
    return -1 - at


_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply,
    # A divisor is positive wherever its quotient is used, but all cases are computed.
    "/": lambda left, right: left // np.maximum(right, 1),
    "%": lambda left, right: left % np.maximum(right, 1),
    "min": np.minimum, "max": np.maximum, "negate": np.negative, "abs": np.absolute,
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": np.equal, "!=": np.not_equal, "in": _is_in, "not": np.logical_not,
    "between": lambda value, low, high: (value >= low) & (value <= high),
    "item": lambda index, items: items.take(index),
    "descend": _descend,
    "rank": lambda value, items: items.searchsorted(value, side="right"),
    "and": lambda *parts: reduce(np.logical_and, parts),
    "or": lambda *parts: reduce(np.logical_or, parts),
    "if": lambda *parts: np.select(parts[:-1:2], parts[1::2], parts[-1]),
}  # fmt: skip


class _Cases(dict[str, Column]):
    """Each variable's column. A selection copies one from its parent when it is first read."""

    def __init__(self, size: int, parent: "tuple[_Cases, Column] | None" = None) -> None:
        self.size = size
        self._parent = parent

    def __missing__(self, name: str) -> Column:
        assert self._parent, name
        parent, positions = self._parent
        self[name] = parent[name].take(positions)
        return self[name]

    def select(self, positions: Column) -> "_Cases":
        return _Cases(len(positions), (self, positions))

    def column(self, code: Any) -> Column:
        return np.broadcast_to(self.value(code), self.size)

    def value(self, code: Any) -> Any:
        if isinstance(code, str):
            return self[code]
        if isinstance(code, list):
            return _OPERATORS[code[0]](*map(self.value, code[1:]))
        return _constant(code) if isinstance(code, int) else np.asarray(_with_arrays(code))


def _constant(code: int) -> Any:
    return np.bool_(code) if isinstance(code, bool) else np.int64(code)


_BLOCK = 1 << 15  # so many cases stay in the processor's cache while every row is tested


def _decide(step: Mapping[str, Any], cases: _Cases) -> Column:
    picked = np.empty(cases.size, np.intp)
    for start in range(0, cases.size, _BLOCK):
        block = np.arange(start, min(start + _BLOCK, cases.size))
        picked[start : start + _BLOCK] = _search(step["search"], cases.select(block))
    if (picked < 0).any():
        raise AssertionError(step["what"])
    for name, codes in step["columns"].items():
        cases[name] = _picked_values(codes, picked, cases)
    return picked


def _search(search: Mapping[str, Any], cases: _Cases) -> Column:
    """For each case the position of the first row that matches, or -1."""
    if "at" in search:
        return cases.column(search["at"])
    picked = np.full(cases.size, -1, np.intp)

    def look(where: Column, inner: Mapping[str, Any]) -> None:
        if len(positions := np.flatnonzero(where)):
            picked[positions] = _search(inner, cases.select(positions))

    if "if" in search:
        holds = cases.column(search["if"])
        look(holds, search["then"])
        look(~holds, search["else"])
    for part in search.get("first", ()):
        look(picked < 0, part)
    for position, test in reversed(search.get("tests", ())):
        np.copyto(picked, position, where=cases.value(test))
    return picked


def _picked_values(codes: list[Any], picked: Column, cases: _Cases) -> Column:
    # False gives way to the type of any other entry.
    constants = np.array([_constant(c if isinstance(c, int) else False) for c in codes])
    values: Column = constants.take(picked)
    first: dict[str, int] = {}
    alike = [
        -1 if isinstance(code, int) else first.setdefault(json.dumps(code), position)
        for position, code in enumerate(codes)
    ]
    if not first:
        return values
    formulas = np.array(alike).take(picked)
    order = formulas.argsort(kind="stable")
    ends = formulas.take(order).searchsorted([[at, at + 1] for at in first.values()])
    for position, (start, end) in zip(first.values(), ends, strict=True):
        computed = cases.select(order[start:end]).value(codes[position])
        values = values.astype(np.result_type(values, computed), copy=False)
        values[order[start:end]] = computed
    return values


def _written(
    port: Mapping[str, Any], cases: _Cases, texts: Mapping[str, int], is_native: bool
) -> Column:
    """An output. An optional one is a column of objects with None, unless it can hold NaT."""
    values = cases.column(port["value"])
    if is_native and port["kind"] in _NATIVE_TYPES:
        values = values.astype(_NATIVE_TYPES[port["kind"]])
        values[~cases.column(port.get("present", True))] = "NaT"
        return values
    if port["kind"] == "enum":
        values = port["names"].take(values)
    elif port["kind"] == "string":
        values = np.array([*texts, ""], object).take(values)  # an absent one may be any number
    elif port["kind"] == "date":
        values = values.astype("datetime64[D]").astype("U10")
    elif port["kind"] == "time":
        values = np.array([f"{n // 60:02}:{n % 60:02}" for n in values.tolist()], "U5")
    elif port["kind"] == "digits":
        values = np.array(
            [str(n).zfill(port["width"]) for n in values.tolist()], f"U{port['width']}"
        )
    if "present" not in port:
        return values.copy()
    values = values.astype(object)
    values[~cases.column(port["present"])] = None
    return values


# Admission. NumPy's own conversions would turn 1.5, True or "7" into an integer, so none is used
# until each cell's type has been seen.

_DTYPE_KINDS = {"int": "iu", "bool": "b"}
_CELL_TYPES = {"int": (int, np.integer), "bool": (bool, np.bool_)}
_NATIVE_TYPES = {"date": np.dtype("datetime64[D]"), "time": np.dtype("timedelta64[m]")}


def _as_column(name: str, given: Any) -> Any:
    if np.ma.isMaskedArray(given) and given.ndim == 1:  # a masked cell becomes NaT or None
        return given.filled(given.dtype.type("NaT")) if given.dtype.kind in "mM" else given.tolist()
    if hasattr(given, "__array__"):
        if np.ndim(given) == 1:
            return np.asarray(given)
    elif isinstance(given, Sequence) and not isinstance(given, str | bytes | bytearray):
        return given if isinstance(given, list) else list(given)
    raise RuleInputError(f"{name} must be a list or an array of one dimension")


def _read(port: Mapping[str, Any], column: Any) -> dict[str, Column]:
    """The input's variables. Raises for its first faulty cell."""
    cells, present = column, np.ones(len(column), np.bool_)
    if "present" in port and (not isinstance(column, np.ndarray) or column.dtype == object):
        present = np.fromiter((cell is not None for cell in column), np.bool_, len(column))
        cells = [cell for cell in column if cell is not None]
    elif "present" in port and _has_native_type(port, column):
        present = ~np.isnat(column)
        cells = column[present]
    values = _decoded(port, cells)
    if values is None:
        row = int(np.flatnonzero(present)[_first_fault(port, cells)])
        raise RuleInputError(port["what"], column[row], row)
    if "present" not in port:
        return {port["value"]: values}
    spread = np.full(len(column), port.get("min", 0), values.dtype)
    spread[present] = values
    return {port["value"]: spread, port["present"]: present}


def _first_fault(port: Mapping[str, Any], cells: Any) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _decoded(port, cells[low:middle]) is None else (middle, high)
    return low


def _decoded(port: Mapping[str, Any], cells: Any) -> Column | None:
    """The cells as the plan holds them, or None if any is not admitted."""
    kind = port["kind"]
    dtype = np.bool_ if kind == "bool" else np.int64
    if not len(cells):
        return np.empty(0, dtype)
    if _has_native_type(port, cells):
        return _in_range(port, _whole_units(cells, _NATIVE_TYPES[kind]))
    is_typed = isinstance(cells, np.ndarray) and cells.dtype.kind in _DTYPE_KINDS.get(kind, "U")
    if not is_typed and not all(_is_of_kind(each, kind) for each in set(map(type, cells))):
        return None
    if kind == "enum" and is_typed:
        found = port["order"].take(port["sorted"].searchsorted(cells), mode="clip")
        return found.astype(np.int64) if (port["names"].take(found) == cells).all() else None
    if kind == "digits" and is_typed:
        return _in_range(port, _spelled_numbers(cells, port["width"]))
    if kind not in _DTYPE_KINDS:
        return _looked_up(port, cells.tolist() if is_typed else cells)
    if kind == "int":
        return _in_range(port, cells if is_typed else np.array(list(map(int, cells)), object))
    return np.ascontiguousarray(cells, dtype)


def _in_range(port: Mapping[str, Any], numbers: Column | None) -> Column | None:
    if numbers is None or int(numbers.min()) < port["min"] or int(numbers.max()) > port["max"]:
        return None
    return np.ascontiguousarray(numbers, np.int64)


def _has_native_type(port: Mapping[str, Any], cells: Any) -> bool:
    native = _NATIVE_TYPES.get(port["kind"])
    return native is not None and isinstance(cells, np.ndarray) and cells.dtype.kind == native.kind


def _whole_units(cells: Column, unit: np.dtype[Any]) -> Column | None:
    """None if one is NaT or has a remainder, or if their unit is too coarse to mean one day."""
    if np.datetime_data(cells.dtype)[0] in ("Y", "M", "W", "generic"):
        return None
    counts = cells.astype(unit)
    return counts.astype(np.int64) if (counts.astype(cells.dtype) == cells).all() else None


def _spelled_numbers(cells: Column, width: int) -> Column | None:
    room = max(width, cells.dtype.itemsize // 4)
    codes = np.ascontiguousarray(cells, f"U{room}").view(np.uint32).reshape(-1, room)
    digits = codes[:, :width] - np.uint32(ord("0"))
    if digits.max() > 9 or codes[:, width:].any():
        return None
    numbers: Column = digits @ 10 ** np.arange(width - 1, -1, -1, dtype=np.int64)
    return numbers


def _is_of_kind(cell_type: type, kind: str) -> bool:
    passes_for_int = kind == "int" and issubclass(cell_type, bool | np.timedelta64)
    return issubclass(cell_type, _CELL_TYPES.get(kind, str)) and not passes_for_int


def _looked_up(port: Mapping[str, Any], texts: Sequence[str]) -> Column | None:
    if port["kind"] == "enum":
        known = port["positions"]
    elif port["kind"] == "string":
        known = port["texts"]
        for text in dict.fromkeys(texts):
            if not re.search(r"[\ud800-\udfff]", text):  # a lone surrogate is no text
                known.setdefault(str(text), len(known))
    else:
        read = ((text, _number(port, text)) for text in set(texts))
        known = {text: n for text, n in read if n is not None and port["min"] <= n <= port["max"]}
    try:
        return np.fromiter(map(known.__getitem__, texts), np.int64, len(texts))
    except KeyError:
        return None


def _number(port: Mapping[str, Any], text: str) -> int | None:
    """What some digits spell, a time's minutes since midnight, or a date's days since 1970."""
    if port["kind"] == "digits":
        return int(text) if re.fullmatch("[0-9]" * port["width"], text) else None
    if port["kind"] == "time":
        is_time = re.fullmatch("[0-9]{2}:[0-5][0-9]", text)
        return 60 * int(text[:2]) + int(text[3:]) if is_time else None
    if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    try:
        return (datetime.date.fromisoformat(text) - datetime.date(1970, 1, 1)).days
    except ValueError:
        return None
