"""Renames each internal value of the old version after the one that plays its part in the new.

Internal names are numbered, so one added row changes what they mean. After this pass a name that
both versions have marks two values that are worth comparing. No proof rests on the choice: a poor
one only leaves more to the solver.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from rulec.core.dataflow import expressions_in, names_bound, names_read
from rulec.core.expressions import Binary, Compare, subexpressions
from rulec.core.names import is_internal, written_name
from rulec.core.rule import AnyOutput, ListOutput, Walk
from rulec.core.tables import DefinitionSet, RowId
from rulec.core.transform import renamed
from rulec.diff.edits import paired_rows
from rulec.diff.patterns import pattern
from rulec.origin.unexpanded import Unexpanded
from rulec.origin.written import WrittenRule


def in_names_of(old: WrittenRule, new: WrittenRule) -> WrittenRule:
    """The old version, with the same meaning and the same rows."""
    if not any(map(is_internal, old.types())):
        return old
    partners = _Matcher(old, new).run()

    def rename(name: str) -> str:
        return partners.get(name, f"{name}.gone") if is_internal(name) else name

    def in_walk(walk: Walk) -> Walk:
        each = tuple(renamed(item, rename, rename) for item in walk.each)
        return Walk(
            walk.over, each, tuple(renamed(item, rename, rename) for item in walk.reductions)
        )

    def reporting(output: AnyOutput) -> AnyOutput:
        if isinstance(output, ListOutput):
            return replace(output, items=tuple(map(rename, output.items)))
        return replace(output, value=rename(output.value))

    body = (in_walk(it) if isinstance(it, Walk) else renamed(it, rename, rename) for it in old.body)
    outputs = map(reporting, old.outputs)
    quotients = {name: (rename(a), rename(b)) for name, (a, b) in old.origin.quotients.items()}
    guards = {
        rename(name): replace(guard, unguarded=rename(guard.unguarded))
        for name, guard in old.origin.guards.items()
    }
    origin = replace(old.origin, quotients=quotients, guards=guards)
    return replace(old, body=tuple(body), outputs=tuple(outputs), origin=origin)


class _Values:
    """Those of one version."""

    def __init__(self, rule: WrittenRule, numbers: dict[Hashable, int]) -> None:
        self.rule, self.types = rule, rule.types()
        self.items = {name: item for item in rule.items() for name in names_bound(item)}
        self.free = set(filter(is_internal, self.items))
        # Equal for internal values that are worked out in one way from the same written names.
        self.signatures: dict[str, int] = {}
        for item in rule.items():
            if is_internal((names := names_bound(item))[0]):
                skeleton, reads = pattern(item)
                read = tuple(self.signatures.get(name, name) for name in reads)
                for at, name in enumerate(names):
                    self.signatures[name] = numbers.setdefault((skeleton, read, at), len(numbers))

    def free_reads(self, name: str) -> list[str]:
        return [each for each in dict.fromkeys(names_read(self.items[name])) if each in self.free]

    def sort(self, name: str) -> Hashable:
        """What two values must have in common to be paired. Each goes on serving its own name."""
        type_, owner = self.types[name], written_name(name)
        return owner, type(self.items[name]), type_.is_numeric or type_.kind, type_.optional

    def shape(self, name: str) -> Hashable:
        """Its operations, without figures or names."""
        nodes = (
            node for whole in expressions_in(self.items[name]) for node in subexpressions(whole)
        )
        operations = (it.op if isinstance(it, Binary | Compare) else type(it) for it in nodes)
        return self.sort(name), tuple(operations)

    def sets_of_rows(self) -> dict[RowId, DefinitionSet]:
        """The sets with internal columns, by each written row in them."""
        expanded = (group for group in self.rule.sets() if is_internal(group.outputs[0].name))
        return {it.written: g for g in expanded for it in g.row_ids() if not it.is_internal}


class _Matcher:
    def __init__(self, old: WrittenRule, new: WrittenRule) -> None:
        numbers: dict[Hashable, int] = {}
        self._old, self._new = _Values(old, numbers), _Values(new, numbers)
        self._partners: dict[str, str] = {}
        written = (name for name in self._new.items if not is_internal(name))
        self._waiting = deque((name, name) for name in written if name in self._old.items)

    def run(self) -> dict[str, str]:
        """First what is alike, then what stands for paired rows, and then what those read."""
        old, new = self._old, self._new
        self._pair_by(
            *([(n, (it.sort(n), s)) for n, s in it.signatures.items()] for it in (old, new))
        )
        self._pair_rows()
        for name, parts in new.rule.origin.quotients.items():
            self._pair_in_order(old.rule.origin.quotients.get(name, ()), parts)
        listed = {it.name: it.items for it in old.rule.outputs if isinstance(it, ListOutput)}
        for output in (it for it in new.rule.outputs if isinstance(it, ListOutput)):
            self._pair_in_order(listed.get(output.name, ()), output.items)
        while self._waiting:
            was, now = self._waiting.popleft()
            for likeness in (_Values.shape, _Values.sort):
                self._pair_by(
                    [(name, likeness(old, name)) for name in old.free_reads(was)],
                    [(name, likeness(new, name)) for name in new.free_reads(now)],
                )
        return self._partners

    def _pair_rows(self) -> None:
        sides = self._old, self._new
        before, after = (side.sets_of_rows() for side in sides)
        olds, news = (
            {table.name: table for group in Unexpanded(side.rule).sets for table in group.tables}
            for side in sides
        )
        for name in dict.fromkeys(row.table for row in after if row.table in olds):
            texts = (side.rule.origin.tables[name].rows for side in sides)
            for number, was in paired_rows(olds[name], news[name], *texts).items():
                if (one := before.get(RowId(name, was.number))) and (
                    other := after.get(RowId(name, number))
                ):
                    self._pair_by(
                        [(it.name, written_name(it.name)) for it in one.outputs],
                        [(it.name, written_name(it.name)) for it in other.outputs],
                    )

    def _pair_by(
        self, olds: Iterable[tuple[str, Hashable]], news: Iterable[tuple[str, Hashable]]
    ) -> None:
        """Pairs the names that have equal keys."""
        alike: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for at, keyed in enumerate((olds, news)):
            for name, key in keyed:
                alike[key][at].append(name)
        for names in alike.values():
            self._pair_in_order(*names)

    def _pair_in_order(self, olds: Iterable[str], news: Iterable[str]) -> None:
        old, new = self._old, self._new
        for was, now in zip(olds, news, strict=False):
            if was in old.free and now in new.free and old.sort(was) == new.sort(now):
                old.free.remove(was)
                new.free.remove(now)
                self._partners[was] = now
                self._waiting.append((was, now))
