"""A theorem about Newton's method, from which Z3 can tell that a run of its steps finds a root.

Z3 cannot see through a chain of divisions by variables, but with the theorem all is linear.
tests/equivalence/test_terms.py has Z3 prove the theorem itself.
"""

from fractions import Fraction

from rulec.equivalence import terms as t
from rulec.equivalence.terms import Term

_FIRST_RATIO = 16


def step_theorem(square: Term, estimate: Term, ratio: Fraction) -> Term:
    """From above, a step stays above the root, and about squares the error, for a `ratio` >= 1."""
    root, other = t.root(square), t.div(square, estimate)
    improved, above = t.div(t.plus(estimate, other), 2), t.plus(root, 1)

    def is_within(term: Term, factor: Fraction) -> Term:
        return t.at_most(t.times(factor.denominator, term), t.times(factor.numerator, above))

    return t.implies(
        t.all_of(t.less(0, square), t.at_most(root, estimate)),
        t.all_of(
            t.at_most(other, t.plus(root, 2)),
            t.at_most(root, improved),
            t.implies(is_within(estimate, ratio), is_within(improved, _next(ratio))),
            t.implies(t.equal(estimate, above), t.equal(improved, root)),
        ),
    )


def _next(ratio: Fraction) -> Fraction:
    return (ratio + 1 / ratio) / 2


def newton_step(square: Term, estimate: Term, ratios: dict[Term, Fraction]) -> None:
    """Gives the step from this estimate its theorem. `ratios` has a guess for each earlier one."""
    other = t.div(square, estimate)
    improved = t.div(t.plus(estimate, other), 2)
    ratio = ratios.get(estimate) or Fraction(min(max(t.high(estimate), 1), _FIRST_RATIO))
    ratios[improved] = _next(ratio)
    for atom in (*t.atoms(other), *t.atoms(improved)):
        atom.lemma, atom.is_cut = step_theorem(square, estimate, ratio), True
