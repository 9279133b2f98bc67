"""The state of a proof: what is known, what the rule has yet to refuse, and what is left open."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rulec.equivalence import terms as t
from rulec.equivalence.document import Expression, Step, inside
from rulec.equivalence.facts import Facts
from rulec.equivalence.formulas import related
from rulec.equivalence.meaning import Meaning, Refusal
from rulec.equivalence.smt import Model
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Value

_ZERO = Value(0)


class _Certified(NamedTuple):
    """What the certificate proves of every call that comes as far as a step."""

    step: Step
    names: list[str]  # that it reads
    condition: Callable[[], Term]


class Context:
    """There is one for the call, and one for an element of each list, which is inside that."""

    def __init__(
        self,
        meaning: Meaning,
        facts: Facts,
        waiting: Container[str],
        try_model: Callable[[Model], None],
        outer: "Context | None" = None,
    ) -> None:
        """Names are `waiting` until the program has worked them out. `try_model` replays a call."""
        self.facts, self._meaning, self._outer = facts, meaning, outer
        self._waiting, self._try_model = waiting, try_model
        self.refusals: list[Refusal] = []
        """The rule's, in order, that the program is not yet shown to match."""
        self.open: list[str] = outer.open if outer else []  # the claims that were not proved
        self._certified: list[_Certified] = []
        self._expected: set[Step] = set()

    def attempt(self, claim: Term) -> bool:
        return claim == 1 or self._counterexample(claim) == "impossible"

    def lemma(self, claim: Term) -> bool:
        """The proof can go on without it, but where it fails the two sides may well differ."""
        answer = "impossible" if claim == 1 else self._counterexample(claim)
        if not isinstance(answer, str):
            self._try_model(answer)
        return answer == "impossible"

    def require(self, claim: Term, what: str) -> None:
        if not self.lemma(claim):
            self.open.append(what)

    def _counterexample(self, claim: Term) -> Model | str:
        self.assume()
        return self.facts.counterexample(claim)

    def refuse(self, condition: Term, words: tuple[str, str]) -> None:
        """Where the program refuses, the rule's first refusal must be the same. Then it has not."""
        alike = [at for at, each in enumerate(self.refusals) if each.words == words]
        candidates = self.refusals[: alike[0] + 1] if alike else []
        # A later one with the same words may read what the program has yet to work out.
        if not (len(alike) > 1 and self.attempt(self._is_first(condition, words, candidates))):
            candidates = self.refusals[: alike[-1] + 1] if alike else []
            claim = self._is_first(condition, words, candidates)
            self.require(claim, f"the refusal “{words[1]}” is the rule's")
        self.facts.add(t.negation(condition), is_refusal=True)
        self._drop_impossible(candidates)

    @staticmethod
    def _is_first(condition: Term, words: tuple[str, str], refusals: list[Refusal]) -> Term:
        options = [(each.condition(), int(each.words == words)) for each in refusals]
        if [option for option in options if option[0] != 0][:1] == [(condition, 1)]:
            return 1
        return t.implies(condition, t.is_true(t.first(options, 0)))

    def _drop_impossible(self, refusals: Iterable[Refusal]) -> None:
        for each in refusals:
            if self.attempt(t.negation(each.condition())) and each in self.refusals:
                self.refusals.remove(each)

    def settle(self) -> None:
        """The program has refused all that it will, so the rule must refuse nothing more."""
        while self.refusals:
            claim = t.negation((refusal := self.refusals[0]).condition())
            self.require(claim, f"no call is answered that is to be refused: “{refusal.words[1]}”")
            self.refusals.remove(refusal)

    def reaches(self, step: Step) -> Term:
        """A condition under which the rule refuses nothing before the step."""
        if step not in self._expected:  # the refusals before it are not all in `refusals` yet
            return 0
        position = self._meaning.certificate.position[step]
        self._drop_impossible([each for each in self.refusals if each.position < position])
        earlier = [each.condition() for each in self.refusals if each.position < position]
        return t.all_of(self._outer.reaches(step) if self._outer else 1, *map(t.negation, earlier))

    def expect(self, step: Step, expressions: Iterable[Expression | None]) -> None:
        """Takes on a step, with what the certificate proves of these expressions' allocations."""
        self._expected.add(step)
        for part in inside(list(expressions)):
            if part[0] == "allocate":
                names = [name for _, name in part[1:]]
                self._certified.append(_Certified(step, names, partial(self._allocated, names)))

    def expect_spread(self, step: Step) -> None:
        self._certified.append(_Certified(step, step.reads, partial(self._spread, step)))

    def assume(self) -> None:
        """Makes a fact of each such thing, once the values that it speaks of are there."""
        if self._outer:
            self._outer.assume()
        for each in list(self._certified):
            is_ready = all(self._meaning.is_ready(name, self._waiting) for name in each.names)
            if is_ready and each in self._certified:
                self._certified.remove(each)
                self.facts.add(t.implies(self.reaches(each.step), each.condition()))

    def _allocated(self, names: list[str]) -> Term:
        total, part, whole = map(self._meaning.value, names)
        ordered = _rising(_ZERO, part, whole)
        return t.all_of(related(_ZERO, "<=", total), related(_ZERO, "<", whole), *ordered)

    def _spread(self, step: Step) -> Term:
        """No weight is negative and `whole` is their sum, so the shares stay within the total."""
        meaning = self._meaning
        before, after = meaning.states[step], meaning.advance(step).state
        weights = _rising(before["weighed"], after["weighed"], meaning.value(step.whole))
        shares = _rising(before["given"], after["given"], meaning.value(step.total))
        return t.all_of(*weights, *shares)


def _rising(*values: Value) -> Iterator[Term]:
    return (related(a, "<=", b) for a, b in pairwise(values))
