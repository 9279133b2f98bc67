"""Writes an answered call's two lines, from pieces of JSON that are each spelled only once."""

from collections.abc import Iterable
from functools import lru_cache, partial
from operator import getitem
from typing import Any

from rulec.core.names import written_name
from rulec.core.rule import AnyOutput, Input
from rulec.core.types import Answer
from rulec.evaluate.wire import dump, outputs_object, wire_value
from rulec.vectors.finder import Finder
from rulec.vectors.vector import Code, Memo, Vector

_MOST_ROWS = 8192  # whose pieces are kept


class Lines:
    def __init__(self, finder: Finder) -> None:
        self._finder, rule = finder, finder.rule
        self._inputs = [Memo(partial(self._input, given)) for given in rule.inputs]
        self._outputs = [Memo(partial(self._output, output)) for output in rule.outputs]
        self._names = Memo[str, str](dump)
        self._rows = lru_cache(_MOST_ROWS)(self._row)
        self._quoted = lru_cache(1)(dump)

    def of(self, vector: Vector, why: str, sent: dict[str, Any] | None) -> tuple[str, str]:
        """The call, and the record that `record_line` would give. `sent` replaces its `in`."""
        if vector.state is None:
            inputs = dump(self._finder.sent(vector))[1:-1]
            outputs = dump(outputs_object(self._finder.rule, vector.outputs))[1:-1]
        else:
            inputs = ",".join(map(getitem, self._inputs, vector.key))
            results = vector.state[len(vector.state) - len(self._outputs) :]
            outputs = ",".join(map(getitem, self._outputs, results))
        prose, fired = self._trace(vector.trace)
        head = dump(sent)[1:-1] if sent else f'"in":{{{inputs}}}'
        return (
            f'{{{head},"out":{{{outputs}}},"trace":[{prose}],"why":{self._quoted(why)}}}\n',
            f'{{"in":{{{inputs}}},"observed":{{{outputs}}},"trace":[{fired}]}}\n',
        )

    def _trace(self, rows: Iterable[int]) -> tuple[str, str]:
        pieces = [*filter(None, map(self._rows, rows))]
        if len(pieces) == 1:
            return pieces[0]
        return ",".join([each[0] for each in pieces]), ",".join([each[1] for each in pieces])

    def _row(self, number: int) -> tuple[str, str] | None:
        if (row := self._finder.runner.rows[number]).is_internal:
            return None
        table, label = self._names[written_name(row.table)], self._finder.rule.origin.label(row)
        labelled = f',"label":{dump(label)}' if label else ""
        return (
            f'"table {table[1:-1]} row {row.row}"',
            f'{{"table":{table},"row":{row.row}{labelled}}}',
        )

    def _input(self, given: Input, code: Code) -> str:
        return self._member(given, self._finder.coding.value(given.name, code))

    def _output(self, output: AnyOutput, result: object) -> str:
        compiled = self._finder.runner.compiled
        assert compiled
        return self._member(output, compiled.outputs[output.name].answer(result))

    def _member(self, port: Input | AnyOutput, value: Answer) -> str:
        sent = wire_value(value, port.type)
        return f"{self._names[port.name]}:{sent if type(sent) is int else dump(sent)}"
