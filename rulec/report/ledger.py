"""The ledger: the one definition of each code. Its entries are the TOML files in `codes/`.

Numbers are never reused. A file is parsed only when one of its codes is wanted.
"""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from rulec.report.finding import Finding

Stage: TypeAlias = Literal["apply", "machine"]
"""A stage of a check that is skipped after an error: expanding `apply`, or proving a machine."""

_FOLDER = Path(__file__).with_name("codes")
_GROUPS = (
    "syntax",
    "declarations",
    "lists",
    "apply",
    "proofs",
    "examples",
    "machines",
    "contracts",
    "sources",
)


class Bilingual(Struct, frozen=True, forbid_unknown_fields=True):
    en: str
    ja: str

    def in_language(self, lang: str) -> str:
        return (self.ja if lang == "ja" else self.en).strip()


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """`rule`, saved in `encoding` beside its `companions`, gets the code under `budget`."""

    title: Bilingual
    explanation: Bilingual
    rule: str
    companions: dict[str, str] = {}
    budget: int | None = None
    encoding: str = "utf-8"
    tolerated_by: tuple[Stage, ...] = ()  # the stages that still run after this error
    is_undecided: bool = False  # this warning leaves a claim open, so a rule cannot allow it


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    heading: Bilingual
    codes: dict[str, Entry]


@cache
def _text(name: str) -> str:
    return (_FOLDER / f"{name}.toml").read_text("utf-8")


@cache
def _group(name: str) -> Group:
    return msgspec.convert(tomllib.loads(_text(name)), Group)


def groups() -> list[Group]:
    return [_group(name) for name in _GROUPS]


def entries() -> dict[str, Entry]:
    return {code: entry for group in groups() for code, entry in group.codes.items()}


@cache
def entry(code: str) -> Entry:
    for name in _GROUPS:
        if f"[codes.{code}]" in _text(name):
            return _group(name).codes[code]
    raise LookupError(f"{code} is not in the ledger")


def title(code: str, lang: str) -> str:
    return entry(code).title.in_language(lang)


def blocks(stage: Stage, findings: Iterable[Finding]) -> bool:
    """Only errors are looked up, so a check that passes reads none of the ledger."""
    return any(f.is_error and stage not in entry(f.code).tolerated_by for f in findings)
