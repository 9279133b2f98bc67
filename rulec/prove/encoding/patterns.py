"""Chooses the shapes of list in which to look for a call, and says whether they leave none out.

A list is a few distinct elements, each repeated some number of times.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, TypeAlias, assert_never

from rulec.core.dataflow import names_read
from rulec.core.rule import Count, Extreme, Fold, Reduction, Spread, Sum, Tally
from rulec.prove.encoding.model import Scope
from rulec.prove.encoding.numbering import Vocabulary

Pattern: TypeAlias = tuple[int, ...]
"""For each distinct element, the most times that it may occur. It occurs at least once."""

Shape: TypeAlias = tuple[Pattern, ...]
"""A pattern for each of a rule's lists."""

_LONGEST_WITNESS = 5000
_MOST_FURTHER = 3  # distinct elements, after the first
_MOST_SHAPES = 30


class Plan(NamedTuple):
    shapes: list[tuple[Shape, ...]]  # for one call, or for each of two; the shortest come first
    is_complete: bool  # if no call of these shapes answers a question, then no call does


def plan(
    words: Vocabulary,
    scope: Scope,
    about: Collection[str] | None,
    differing: str | None = None,
    given: Mapping[str, Pattern] = {},
) -> Plan:
    """For a question `about` these values, or any. With `differing`, it is about two calls.

    The question may have `given` the pattern of some lists.
    """
    lists = [_List(words, scope, each.name, differing) for each in words.rule.lists]
    read = None if about is None else _bearing(words, about)
    choices: list[list[tuple[Pattern, ...]]] = []
    is_complete, sides = True, 1 if differing is None else 2
    for each in lists:
        is_idle = read is not None and each.may_be_empty and read.isdisjoint(each.results)
        only = given.get(each.name, () if is_idle else None)
        patterns = each.patterns() if only is None else [only]
        is_complete &= only is not None or each.is_complete()
        pairs = itertools.product(patterns, repeat=2)
        choices.append(list(pairs) if each.name == differing else [(p,) * sides for p in patterns])
    chosen = list(itertools.islice(_combined(choices), _MOST_SHAPES + 1))
    if len(chosen) > _MOST_SHAPES:
        # Lists that must all be long are tried in step.
        steps = range(max(map(len, choices)))
        in_step = (tuple(own[min(at, len(own) - 1)] for own in choices) for at in steps)
        chosen, is_complete = list(dict.fromkeys([*chosen, *in_step])), False
    chosen.sort(key=lambda parts: sum(max(map(len, pair)) for pair in parts))
    shapes = [
        tuple(tuple(pair[side] for pair in parts) for side in range(sides)) for parts in chosen
    ]
    return Plan(shapes, is_complete)


def _combined(
    choices: list[list[tuple[Pattern, ...]]],
) -> Iterator[tuple[tuple[Pattern, ...], ...]]:
    """One choice for each list, the earlier choices first."""
    for last in range(max(map(len, choices), default=1)):
        for picks in itertools.product(*(range(min(last + 1, len(own))) for own in choices)):
            if max(picks, default=0) == last:
                yield tuple(own[at] for own, at in zip(choices, picks, strict=True))


def _bearing(words: Vocabulary, about: Collection[str]) -> set[str]:
    """The values that bear on the question, or on whether a call is refused."""
    rule = words.rule
    walked = (x for w in rule.walks() for x in (*w.each, *w.reductions))
    read = (n for x in walked if isinstance(x, Spread | Reduction) for n in names_read(x))
    return words.dataflow.upstream([*about, *read, *(guard.name for guard in rule.guards())])


class _List:
    def __init__(self, words: Vocabulary, scope: Scope, name: str, differing: str | None) -> None:
        self._words, self.name, self._differing = words, name, differing
        rule, self._needs_element = words.rule, name in scope.lists
        self._longest, self._reductions = rule.longest_list(name), rule.reductions(name)
        self.results = [each.name for each in self._reductions]
        self._has_spread = any(isinstance(x, Spread) for w in rule.walks(name) for x in w.each)
        self._tallies = [each for each in self._reductions if isinstance(each, Tally)]
        passed = [t for t in self._tallies if scope.has_passed(t.name, words.positions[t.name])]
        self._fewest = max([0, *(int(t.range.low) for t in passed if isinstance(t, Count))])
        self.may_be_empty = not self._needs_element and all(
            tally.range.low <= 0 <= tally.range.high for tally in passed
        )

    def patterns(self) -> list[Pattern]:
        longest = _LONGEST_WITNESS if self._longest is None else self._longest
        found: list[Pattern] = [()] * self.may_be_empty + [(1,)]
        further = range(1, _MOST_FURTHER + 1) if self._has_use_for_more() else ()
        # The shares of a spread are exact only if no element is repeated.
        if self._has_spread or not self._tallies:
            found += [(1,) * (1 + count) for count in further]
        if self._tallies:
            found += [(1, *[min(longest, _LONGEST_WITNESS)] * count) for count in further]
        return [
            p for p in found if len(p) <= longest and sum(p) >= min(self._fewest, _LONGEST_WITNESS)
        ]

    def _has_use_for_more(self) -> bool:
        """Any answer of a lone fold is already given by one element, unless another reads it."""
        if len(self._reductions) == 1 and isinstance(self._reductions[0], Fold):
            return len(self._words.rule.walks(self.name)) > 1
        return bool(self._reductions)

    def is_complete(self) -> bool:
        """Whether some pattern has each first element and set of results that some list has.

        After the first, elements that add nothing can go, and those that add alike can be one
        element repeated. Two calls that share a list have two sets of results to keep.
        """
        words, differing, kept = self._words, self._differing, list(self._reductions)
        if differing and words.per_element.get(differing) == self.name:
            return False  # such calls may also differ after their first elements
        for each in kept:
            match each:
                case Fold():
                    return len(kept) == 1 and differing is None and not self._needs_element
                case Count() | Sum() | Extreme():
                    pass
                case _:
                    assert_never(each)
        if self._longest is not None and self._longest <= 1 + _MOST_FURTHER:
            return True
        sums = [each for each in kept if isinstance(each, Sum)]
        if self._has_spread or any(each.is_signed for each in sums):
            return False
        if differing and differing != self.name:
            moved = words.dataflow.downstream([differing])
            kept += [each for each in kept if each.name in moved]
        tallies = [each for each in kept if isinstance(each, Tally)]
        if not sums and (self._longest or 0) <= _LONGEST_WITNESS:
            needed = (1 << len(tallies)) - 1
        else:
            needed = sum(int(each.range.high * words.extents[each.name].scale) for each in tallies)
        return needed + sum(isinstance(each, Extreme) for each in kept) <= _MOST_FURTHER
