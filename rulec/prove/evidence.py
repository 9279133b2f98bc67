"""The evidence that the proofs produce. internals/certificate.md specifies each part."""

from fractions import Fraction
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from rulec.intsets import IntSet
from rulec.solve import Tree

WireCall: TypeAlias = dict[str, Any]


class Reach(Struct, omit_defaults=True, gc=False):
    """Exactly one of the three is set."""

    call: WireCall | None = None
    dead: Tree | None = None
    unknown: bool = False


class SetEvidence(Struct):
    tree: Tree
    reach: list[Reach]


class Successors(Struct):
    next: list[str]
    tree: Tree


class StateEvidence(Struct):
    next: list[str]
    tree: Tree
    once: list[Successors]


class Strategy(Struct):
    next: str
    call: WireCall
    formulas: dict[str, tuple[dict[str, Fraction], Fraction]]  # the terms, then the constant
    proofs: dict[str, Tree]


class ClassEvidence(Struct, omit_defaults=True):
    held: dict[str, IntSet]
    states: dict[str, StateEvidence]
    finish: dict[str, WireCall]
    cuts: list[tuple[dict[str, int], Literal["<=", ">"], int]] = []
    strategies: dict[str, Strategy] = {}


class MachineEvidence(Struct):
    classes: list[ClassEvidence]
    undecided: list[str]


class Lemma(Struct):
    """No element of a list gives a positive weighted sum, so neither do the totals."""

    over: str
    weights: dict[str, Fraction]  # by the name of a sum, a count or a spread
    tree: Tree


class Evidence(Struct):
    """With the model, all that a certificate is made from."""

    sha256: str
    lines: dict[str, list[int]]  # by table: the line of each row
    sets: dict[str, SetEvidence]
    definitions: dict[str, dict[str, Tree]]
    machine: MachineEvidence | None = None
    contracts: list[dict[str, Any]] = []  # as the certificate gives them
    files: dict[
        str, str
    ] = {}  # the SHA-256 of each applied or imported file, at any depth, by path
    lemmas: dict[str, list[Lemma]] = {}  # by the definition whose proofs they serve
    trends: list[bool] = []  # whether each of the rule's was proved
