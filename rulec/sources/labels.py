"""Which of a rule's names a document's label stands for: `zone_a` for "Zone A"."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

from rulec.documents.cells import normalised
from rulec.documents.headings import read_heading
from rulec.documents.labels import spelled_out

_T = TypeVar("_T", bound=Hashable)
_Words = tuple[str, ...]

_MOST_WORDS = 10
_WORD = re.compile(r"[a-zß-ž]+|\d+|[^\W\d_a-zß-ž]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_BRACKETS = re.compile(r" ?\([^()]*\)")
_LIST = re.compile(r" ?(?:[,;/、・\\]|\b(?:and|or)\b|&) ?")
_FILLERS = frozenset(["the", "of", "is", "has", "for"])
_NEGATIONS = frozenset(["no", "non", "not", "without", "outside", "except", "excluding", "other"])
_NEGATED_IN_JAPANESE = re.compile("^[非不無]|外|除[くき]|なし")


class Closeness(IntEnum):
    PART_OF_THE_NAME = 1  # "Near" for `zone_near`
    PART_OF_THE_LABEL = 2  # "Near zone" for `near`
    SAME_WORDS = 3  # "ZONE-A" or "Zone A (£)" for `zone_a`
    SAME = 4


class Match(NamedTuple, Generic[_T]):
    meaning: _T
    closeness: Closeness
    is_negated: bool = False  # "Non-member" for `member`


class Vocabulary(Generic[_T]):
    """Names, each with what it means."""

    def __init__(self, names: Iterable[tuple[str, _T]]) -> None:
        self._same: dict[str, list[_T]] = defaultdict(list)
        self._whole: dict[str, list[_T]] = defaultdict(list)
        self._parts: dict[str, set[_T]] = defaultdict(set)
        self._known: dict[str, list[Match[_T]]] = {}
        for name, meaning in dict.fromkeys(names):
            name = normalised(name)
            self._same[name.casefold()].append(meaning)
            words = _words(name)
            self._whole[_joined(words)].append(meaning)
            if _NEGATIONS.isdisjoint(words):
                for part, _ in _runs(words):
                    self._parts[part].add(meaning)

    def __call__(self, label: str) -> list[Match[_T]]:
        if (found := self._known.get(label)) is None:
            found = self._known[label] = list(dict.fromkeys(self._matches(label)))
        return found

    def _matches(self, label: str) -> list[Match[_T]]:
        plain = _BRACKETS.sub("", label)
        if found := self._alike(label, read_heading(label).words, plain):
            return found
        items = [item for item in _LIST.split(plain) if item]
        if len(items) > 1 and (found := [m for item in items for m in self._alike(item)]):
            return [] if _NEGATIONS.intersection(_words(plain)[:3]) else found
        return self._within(plain) or (self._within(label) if plain != label else [])

    def _within(self, label: str) -> list[Match[_T]]:
        words = _words(label)
        is_negated = not _NEGATIONS.isdisjoint(words)
        inside: list[Match[_T]] = []
        taken: set[int] = set()
        for run, indexes in _runs(words):
            if run in self._whole and taken.isdisjoint(indexes):
                taken.update(indexes)
                turns = is_negated or bool(_NEGATED_IN_JAPANESE.search(label.replace(run, "")))
                inside += (Match(m, Closeness.PART_OF_THE_LABEL, turns) for m in self._whole[run])
        owners = self._parts.get(_joined([w for w in words if w not in _NEGATIONS]), set())
        if inside or len(owners) != 1:
            return inside
        return [Match(meaning, Closeness.PART_OF_THE_NAME, is_negated) for meaning in owners]

    def _alike(self, *labels: str) -> list[Match[_T]]:
        for label in labels:
            if same := self._same.get(label.replace(" ", "_").casefold()):
                return [Match(meaning, Closeness.SAME) for meaning in same]
            if same := self._whole.get(_joined(_words(label))):
                return [Match(meaning, Closeness.SAME_WORDS) for meaning in same]
        return []


def _words(text: str) -> _Words:
    words = _WORD.findall(_HUMP.sub("_", spelled_out(text)).casefold())
    kept = [word for word in words if word not in _FILLERS] or words
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in kept)


def _joined(words: Iterable[str]) -> str:
    """`S 10` is `S10`, but `1 0` is not `10`."""
    return "".join(f"{word} " if word.isdigit() else word for word in words)


def _runs(words: _Words) -> Iterator[tuple[str, range]]:
    """Each run of the words, longest first. Japanese has no spaces, so a word's start is one."""
    words = words[:_MOST_WORDS]
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            yield _joined(words[start : start + length]), range(start, start + length)
    if words and words[0][0] >= "\u3040":
        for length in range(min(len(words[0]), _MOST_WORDS) - 1, 1, -1):
            yield words[0][:length], range(1)
