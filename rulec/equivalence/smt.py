"""Puts a question to Z3, as SMT-LIB text. Z3's Python objects would take longer than its search."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Literal, TypeAlias, assert_never

import z3

from rulec.equivalence.terms import CONDITIONS, Node, Term, options

Model: TypeAlias = Mapping[Node, int]
"""A value for each variable that the question has."""
Answer: TypeAlias = Model | Literal["impossible", "unknown"]

_WORK_FOR_A_STEP = 100
"""Z3's units of work (`rlimit`) for each step of the budget. About 3,000,000 take a second."""
_LEAST_WORK = 200_000_000
"""A budget that is lowered to hurry a search does not leave a proof undecided."""
_MOST_RLIMIT = 2**32 - 1
_ATTEMPTS = ((600, 6), (600, 2), (100, 6), (100, 2), (20, 6))
"""For each try at a question: it may take one part in so many of all the work, and goes to one of
Z3's two solvers for arithmetic."""


class Solver:
    def __init__(self, budget: int) -> None:
        self._work = self._left = max(budget * _WORK_FOR_A_STEP, _LEAST_WORK)
        self._context: z3.Context | None = None  # many proofs need none
        self.questions = self._counted = 0

    def close(self) -> None:
        """Frees Z3's megabytes at once, as a worker seldom collects garbage."""
        self._context, self._counted = None, 0

    def ask(self, conditions: Iterable[Term], nodes: Mapping[Node, bool], tries: int) -> Answer:
        """Can all hold? `nodes` has all that they read, and whether each keeps its definition."""
        script = _Script(nodes)
        text = script.text(conditions)
        self.questions += 1
        self._context = self._context or z3.Context()
        for seed, (parts, arithmetic) in enumerate(_ATTEMPTS[:tries]):
            if self._left <= 0:
                break
            solver = z3.SimpleSolver(ctx=self._context)
            work = min(self._work // parts, self._left, _MOST_RLIMIT)
            solver.set("rlimit", work, "random_seed", seed, "ctrl_c", False)
            solver.set("arith.solver", arithmetic)
            solver.from_string(text)
            verdict = solver.check()
            counted = solver.statistics().get_key_value("rlimit count")
            self._left, self._counted = self._left - (counted - self._counted), counted
            if verdict == z3.unsat:
                return "impossible"
            if verdict == z3.sat:
                model = solver.model()
                named = {name: node for node, name in script.names.items() if node.op == "variable"}
                found = ((named.get(each.name()), each) for each in model.decls())
                return {node: model[each].as_long() for node, each in found if node}
        return "unknown"


def _number(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _search(operand: str, starts: Sequence[int], values: Sequence[str]) -> str:
    """The value of the last start that is at most the operand, or else of the first."""
    if not (half := len(starts) // 2):
        return values[0]
    below = _search(operand, starts[:half], values[:half])
    above = _search(operand, starts[half:], values[half:])
    return f"(ite (< {operand} {_number(starts[half])}) {below} {above})"


class _Script:
    def __init__(self, nodes: Mapping[Node, bool]) -> None:
        in_order = sorted(nodes, key=lambda node: node.serial)  # so each follows its arguments
        self.names = {node: f"t{at}" for at, node in enumerate(in_order)}
        self._declared: list[str] = []
        self._bound: list[str] = []
        self._known: list[str] = []
        for node, name in self.names.items():
            is_open, is_condition = nodes[node], node.op in CONDITIONS
            if is_open and node.op not in ("variable", "root"):
                self._bound.append(f"(let (({name} {self._definition(node)})) ")
            else:
                self._declared.append(f"(declare-const {name} {'Bool' if is_condition else 'Int'})")
            if is_open and node.op == "root":
                square, above = self.number(node.args[0]), f"(+ {name} 1)"
                self._known += (
                    f"(<= (* {name} {name}) {square})",
                    f"(< {square} (* {above} {above}))",
                )
            if not is_condition and not (is_open and node.op == "sum"):
                self._known.append(f"(<= {_number(node.low)} {name} {_number(node.high)})")

    def text(self, conditions: Iterable[Term]) -> str:
        """With `let`, as Z3 keeps what `define-fun` says from one question to the next."""
        whole = " ".join([*self._known, *(self.truth(it) for it in conditions if it != 1)])
        closing = ")" * len(self._bound)
        return (
            f"{''.join(self._declared)}(assert {''.join(self._bound)}(and true {whole}){closing})"
        )

    def number(self, term: Term) -> str:
        if isinstance(term, int):
            return _number(term)
        return f"(ite {self.names[term]} 1 0)" if term.op in CONDITIONS else self.names[term]

    def truth(self, term: Term) -> str:
        return self.names[term] if isinstance(term, Node) else "true" if term else "false"

    def _definition(self, node: Node) -> str:
        spell: Callable[[Term], str] = self.truth if node.op in ("and", "not") else self.number
        args = [] if node.op == "first" else list(map(spell, node.args))
        match node.op:
            case "variable" | "root":
                raise AssertionError("it is declared")
            case "sum":
                weights, constant = node.data
                parts = (f"(* {_number(k)} {arg})" for k, arg in zip(weights, args, strict=True))
                return f"(+ {' '.join(parts)} {_number(constant)})"
            case "product":
                return f"(* {args[0]} {args[1]})"
            case "div" | "mod":
                whole, divisor = f"({node.op} {args[0]} {args[1]})", node.args[1]
                is_positive = isinstance(divisor, int) or divisor.low > 0
                return whole if is_positive else f"(ite (> {args[1]} 0) {whole} 0)"
            case "min":
                return f"(ite (<= {args[0]} {args[1]}) {args[0]} {args[1]})"
            case "first":
                opened = [f"(ite {self.truth(a)} {self.number(b)} " for a, b in options(node)]
                return "".join(opened) + self.number(node.args[-1]) + ")" * len(opened)
            case "item":
                runs = [next(run) for _, run in groupby(enumerate(node.data.terms), lambda x: x[1])]
                return _search(args[0], [at for at, _ in runs], [self.number(it) for _, it in runs])
            case "rank":
                cuts = node.data.terms
                return _search(args[0], [0, *cuts], list(map(str, range(len(cuts) + 1))))
            case "in":
                tests = (f"(<= {_number(a)} {args[0]} {_number(b)})" for a, b in node.data)
                return f"(or {' '.join(tests)} false)"
            case "and" | "not":
                return f"({node.op} {' '.join(args)})"
            case _:
                assert_never(node.op)
