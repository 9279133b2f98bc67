"""Computes a version's answers to records.

They come from its generated Python, run in this process, since the reference evaluator is some
twenty times slower. The evaluator repeats the first call that fires each combination of rows.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rulec.core.types import Type, as_text, from_text
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import Fired, labelled_trace, outputs_object, read_call
from rulec.lower import lower
from rulec.replay.forms import (
    Convert,
    Form,
    Values,
    carrying,
    converting,
    inputs_form,
    named,
    outputs_form,
)
from rulec.targets.python.spelling import PythonSpelling
from rulec.targets.units import unit_texts
from rulec.versions.version import Version

_MOST_REPEATED = 2_000
_COUNTED = ("date", "time")  # text on the wire, and integers in the generated code


class Answer(Struct, gc=False):
    outputs: Values | None  # None if there is no answer
    trace: Sequence[Fired] = ()
    why_not: str = ""
    admitted: bool = True


class Answerer:
    def __init__(self, version: Version, records: Form) -> None:
        self._rule = rule = version.rule
        self._evaluator = Evaluator(rule, version.verdicts)
        self._repeated: set[tuple[Fired, ...]] = set()
        self._form = inputs_form(rule)
        self._own = carrying(records, self._form)
        program = lower(rule, version.verdicts)
        spell = PythonSpelling(program)
        self._names = spell.names
        (types,) = spell.types_files(unit_texts(port.declared for port in program.ports))
        self._module = _loaded(spell.page("module.py"), _types=_loaded(types.content))
        self._traced = getattr(self._module, self._names.traced)
        self._records = {it.name: self._names.element[it] for it in program.lists}
        self._arguments = self._reading(self._form)
        self._several = len(rule.outputs) > 1
        self._to_wire = converting({at: _writing(o.type) for at, o in enumerate(rule.outputs)})

    def answer(self, call: Values) -> Answer:
        own = self._own(call)
        try:
            out, trace = self._traced(*self._arguments(own))
        except self._module.RuleInputError as refusal:
            return Answer(None, why_not=refusal.what, admitted=False)
        except self._module.RuleContradictionError as refusal:
            return Answer(None, why_not=refusal.what)
        answer = Answer(self._to_wire(out if self._several else (out,)), trace)
        if len(self._repeated) < _MOST_REPEATED and tuple(trace) not in self._repeated:
            self._repeat(own, answer)
        return answer

    def _repeat(self, call: Values, answer: Answer) -> None:
        rule, sent = self._rule, named(self._form, call)
        outcome = self._evaluator.run(read_call(rule, sent))
        given = [list(it) if isinstance(it, tuple) else it for it in answer.outputs or ()]
        ours = named(outputs_form(rule), given), answer.trace
        if ours != (outputs_object(rule, outcome.outputs), labelled_trace(rule.origin, outcome)):
            raise AssertionError(f"the generated code and the evaluator disagree on {sent}")
        if len(answer.trace) <= _MOST_REPEATED:
            self._repeated.add(tuple(answer.trace))

    def _reading(self, form: Form) -> Callable[[Values], Values]:
        """Wire values to arguments. What is malformed stays so, and the rule refuses it."""
        converts: dict[int, Convert | None] = {}
        for at, slot in enumerate(form):
            if slot.type is None:
                record = getattr(self._module, self._records[slot.name])
                converts[at] = _listing(record, self._reading(slot.fields))
            elif slot.type.kind == "enum":
                members = getattr(self._module, self._names.enum[slot.type.enum])
                converts[at] = _Members({member.value: member for member in members}).__getitem__
            elif slot.type.kind in _COUNTED:
                converts[at] = _from_text(slot.type)
        return converting(converts)


class _Members(dict[Any, Any]):
    def __missing__(self, other: Any) -> Any:
        return other


def _listing(element: Callable[..., Any], read: Callable[[Values], Values]) -> Convert:
    return lambda elements: [element(*read(each)) for each in elements]


def ordinal_of(type_: Type, text: Any) -> int | str | None:
    """The number of a date, a time or digits; None for none; else text that no rule takes."""
    if text is None:
        return None
    number = from_text(text, type_) if isinstance(text, str) else None
    return "" if number is None else number


def _from_text(type_: Type) -> Convert:
    return lru_cache(maxsize=1 << 14)(partial(ordinal_of, type_))


def _writing(type_: Type) -> Convert | None:
    if type_.is_list:
        each = _writing(replace(type_, is_list=False))
        return (lambda items: tuple(map(each, items))) if each else tuple
    if type_.kind == "enum":
        return lambda member: member and member._value_
    if type_.kind in _COUNTED:
        return lambda number: None if number is None else as_text(number, type_)
    return None


def _loaded(text: bytes, **imported: ModuleType) -> ModuleType:
    module = ModuleType(f"{__name__}.generated")
    vars(module).update(imported)
    exec(compile(text, "<generated>", "exec"), module.__dict__)
    return module
