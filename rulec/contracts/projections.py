"""Resolves a `from` clause against its contract (E120, E121)."""

from collections import defaultdict
from typing import NamedTuple, cast

from msgspec.structs import replace

from rulec import intsets
from rulec.contracts import fixed_forms, ordinals
from rulec.contracts.contract import Contract, Field, Reading, short_name
from rulec.contracts.model import Model
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Path
from rulec.core.expressions import Absent, Constant, Number, Text, Truth, constant
from rulec.core.projections import Filter, FilteredKind, Projection
from rulec.core.rule import Input
from rulec.core.spelling import spell_type
from rulec.core.tables import Anything, Bound, Bounds, Cell, Members, Prefixes
from rulec.core.types import day_text
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, covering, nearest
from rulec.front.syntax.lexer import Token
from rulec.intsets import IntSet
from rulec.origin.written import WrittenRule
from rulec.report.finding import Prose, Span, abridged, say
from rulec.solve import Budget

_SUITING = {
    "bool": {"bool"},
    "enum": {"string", "enum"},
    "string": {"string", "enum"},
    "date": {"string"},
    "time": {"string"},
    "digits": {"string"},
}
_OF_EMPTY_LIST = {"any": False, "all": True, "count": 0}
_KINDS_BUDGET = 40_000


class Projected(NamedTuple):
    given: Input  # with its projection
    path: Path
    fields: tuple[Field, ...]  # one for each key of the path
    span: Span

    @property
    def projection(self) -> Projection:
        assert self.given.projection
        return self.given.projection


def resolve(
    rule: WrittenRule, given: Input, written: tree.Projection, contract: Contract
) -> Projected:
    shape, *keys = written.path
    path: Path = ()
    fields: list[Field] = []
    for at, key in enumerate(keys):
        owner = ".".join(token.text for token in written.path[: at + 1])
        if fields and fields[-1].kinds == {"list"}:
            label = say("`{owner}` is a list", owner=owner)
            note = say("Reach its elements with `any`, `all` or `count`, and `where`.")
            raise Fault("E121", key.span, label, note)
        fields.append(_field(contract, path, key, owner))
        path += (fields[-1].keys[0],)
    leaf = fields[-1] if fields else Field((), frozenset(["object"]))
    span = covering(written.keyword, written.path[-1].span)
    _check_type(given, written.form, leaf, span)
    words = _words(rule, given, leaf) if written.form == "field" else ()
    default, absent_within = None, len(path)
    if contract.has_defaults:
        default = _OF_EMPTY_LIST.get(written.form, leaf.default)
        absent_within = len(path) - (not leaf.may_be_unset) if given.type.optional else 0
    projection = Projection(
        written.form,  # type: ignore[arg-type]
        shape.text,
        tuple(field.keys for field in fields),
        absent_within,
        default,
        words,
        _filter(written, written.where, contract, path) if written.where else None,
        quotes_integers=contract.has_defaults,
    )
    return Projected(replace(given, projection=projection), path, tuple(fields), span)


def _field(contract: Contract, path: Path, key: Token, owner: str) -> Field:
    if key.text in (known := contract.names(path)):
        return contract.field(path, key.text)
    names = known
    if contract.has_defaults:  # each field once, though it has two names
        names = list(dict.fromkeys(contract.field(path, name).keys[0] for name in known))
    notes = [say("The fields there are: {names}.", names=abridged(names))] if names else []
    label = say("`{owner}` has no field `{name}`", owner=owner, name=key.text)
    raise Fault("E121", key.span, label, *notes, *nearest(key.text, names), *contract.unfollowed())


def _check_type(given: Input, form: str, leaf: Field, span: Span) -> None:
    type_ = spell_type(given.type)
    suiting = _SUITING.get(given.type.kind, {"integer"}) if form == "field" else {"list"}
    gives = "number" if form == "count" else "bool"
    if form != "field" and given.type.kind != gives:
        label = say("`{form}` gives a `{gives}`, not `{type}`", form=form, gives=gives, type=type_)
        raise Fault("E120", span, label)
    if misfits := sorted(leaf.kinds - suiting):
        note = say("This needs {kind}.", kind=_named(max(suiting)))
        raise _misfit(span, _named(misfits[0]), note)
    if given.type.kind == "date" and "date-time" in leaf.formats:
        note = say("A date is sent as YYYY-MM-DD, with `format: date`.")
        raise _misfit(span, say("a date with a time"), note)
    others = leaf.formats & {"date", "date-time", "time"}
    if given.type.kind in fixed_forms.KINDS and others and not leaf.has_pattern:
        note = say("Say how it is sent with a `pattern`: {text}", text=fixed_forms.pattern(given))
        raise _misfit(span, say("a string in the format `{name}`", name=min(others)), note)


def _misfit(span: Span, kind: Prose, *notes: Prose) -> Fault:
    return Fault("E120", span, say("the contract has {kind} here", kind=kind), *notes)


def _named(kind: str) -> Prose:
    return {
        "integer": say("an integer"),
        "number": say("a number that may have a fraction"),
        "string": say("a string"),
        "bool": say("a boolean"),
        "enum": say("an enum"),
        "bytes": say("bytes"),
        "list": say("a list"),
    }.get(kind, say("an object"))


def _words(rule: WrittenRule, given: Input, leaf: Field) -> tuple[tuple[str | int, str], ...]:
    if given.type.kind != "enum":
        first = dict(reversed(leaf.enum))
        aliases = ((name, first[number]) for number, name in leaf.enum if name != first[number])
        return (*first.items(), *aliases)
    values = rule.origin.enums[given.type.enum].values
    meaning = {value.alias: value.name for value in values} | {v.name: v.name for v in values}
    if not leaf.enum:
        return tuple(meaning.items())
    by_number = defaultdict(list)
    for number, name in leaf.enum:
        by_number[number].append(name)
    words: dict[str | int, str] = {}
    for number, names in by_number.items():
        spellings = (*names, *(short_name(leaf.enum_name, name) for name in names))
        if meant := [meaning[name] for name in spellings if name in meaning]:
            words |= dict.fromkeys([*names, number], meant[0])
    return tuple(words.items())


def _filter(
    written: tree.Projection, where: tree.Condition, contract: Contract, path: Path
) -> Filter:
    owner = ".".join(token.text for token in written.path) + "[]"
    field, cell = _field(contract, (*path, 0), where.subject, owner), where.cell
    if cell.limits or cell.formula:
        raise Fault("E120", where.subject.span, say("`where` takes no name or formula"))
    misfits = sorted(field.kinds & {"bytes", "object", "list"})
    if misfits or (contract.has_defaults and field.default is None):
        kind = _named(misfits[0]) if misfits else say("a field whose default is no integer")
        raise Fault("E120", where.subject.span, say("`where` cannot test {kind}", kind=kind))
    members = [_raw(token, field, cell.kind == "prefixes") for token in cell.values]
    bounds = [(bound, _raw(bound.value, field)) for bound in cell.bounds]
    read: Cell = Anything()
    if cell.kind == "bounds":
        for bound, value in bounds:
            if not isinstance(value, Number):
                raise Fault("E120", bound.value.span, say("`where` compares only numbers"))
        read = Bounds(tuple(Bound(b.op, b.value.number) for b, _ in bounds))
    elif cell.kind == "prefixes":
        read = Prefixes(tuple(token.unquoted for token in cell.values))
    elif cell.kind != "anything":
        read = Members(tuple(dict.fromkeys(members)), cell.kind == "excluded")
    tests_unset = field.may_be_unset and Absent() in members
    default = None if tests_unset else field.default
    if not contract.has_defaults:
        kinds, needs_object = _schema_kinds(contract, (*path, 0, field.keys[0]))
        return Filter(field.keys, read, kinds=kinds, needs_object=needs_object)
    is_numeric = bool(field.kinds & {"integer", "number"})
    kinds = cast(tuple[FilteredKind, ...], (*field.kinds, *["null"] * tests_unset))
    return Filter(field.keys, read, default, field.enum, is_numeric, kinds, needs_object=True)


def _schema_kinds(contract: Contract, path: Path) -> tuple[tuple[FilteredKind, ...], bool]:
    """The kinds of an element's field, and whether the element must be an object.

    A declared `type` may hold in one branch only. So a kind is left out only if the prover finds
    that no message has it, in a reading that allows all that the contract does.
    """
    reading = Reading([path])
    for _ in reading.passes():
        allowed = contract.allowed(reading)
    model, words = Model(allowed, reading), reading.words
    element, field = ordinals.variable(path[:-1]), ordinals.variable(path)
    present = words.other_than(ONLY_MISSING)

    def may_be(value: IntSet, holder: IntSet = present) -> bool:
        return not model.refutes({element: holder, field: value}, Budget(_KINDS_BUDGET))

    needs_object = not may_be(ordinals.ABSENT, intsets.subtract(present, ONLY_OBJECT))
    if may_be(ordinals.joined(ONLY_OBJECT, ordinals.LISTS)):
        return (), needs_object
    number: FilteredKind = "number" if may_be(intsets.only(ordinals.FRACTION)) else "integer"
    candidates: dict[FilteredKind, IntSet] = {
        "bool": ordinals.BOOLS,
        number: ordinals.NUMBERS,
        "string": words.texts,
        "null": ordinals.ABSENT,
    }
    return tuple(kind for kind, values in candidates.items() if may_be(values)), needs_object


def _raw(token: Token, field: Field, is_prefix: bool = False) -> Constant:
    """A value of a filter, which is compared with the field as it is sent."""
    if token.type == "NONE":
        return constant(None)
    if token.type == "NUMBER" and (token.unit or token.number.denominator != 1):
        note = say("`where` compares the field as it is sent, so it takes a plain integer.")
        raise Fault(
            "E120", token.span, say("`{text}` is not a plain integer", text=token.text), note
        )
    value: Constant = Text(day_text(int(token.number)) if token.type == "DATE" else token.unquoted)
    kinds = {"string", "enum"}
    if token.type == "NUMBER":
        value, kinds = Number(token.number), {"integer", "number"}
    elif token.type in ("TRUE", "FALSE"):
        value, kinds = Truth(token.type == "TRUE"), {"bool"}
    if field.kinds and not field.kinds & kinds:
        raise _misfit(token.span, _named(min(field.kinds)))
    listed = {name for _, name in field.enum} if field.enum else field.words
    if listed is None or not isinstance(value, Text):
        return value
    if not any(
        word.startswith(value.value) if is_prefix else word == value.value for word in listed
    ):
        label = say("the field's enum has no value `{text}`", text=token.unquoted)
        raise Fault("E120", token.span, label, *nearest(token.unquoted, sorted(listed)))
    return value
