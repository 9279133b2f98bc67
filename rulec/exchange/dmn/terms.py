"""A formula of the rule, as text, with the operators that FEEL's null passes through.

A rule cannot compute with an absent value. So a term that may be null has a second formula, which
says when it is. Its own value is then a stand-in, and `false` for a condition.
"""

from collections.abc import Iterable
from typing import NamedTuple

from rulec.documents.errors import Refused
from rulec.exchange.dmn.values import Sort

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, ATOM = range(8)
BOOLEAN, NUMBER = Sort("boolean"), Sort("number")
_BINDINGS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_LONGEST = 20_000  # some functions repeat an operand, so nested ones grow fast


class Term(NamedTuple):
    text: str
    sort: Sort
    binding: int = ATOM
    places: int | None = 0  # the decimals that it may have, if they end
    null: "Term | None" = None
    clock: "Term | None" = None  # the time of day that goes with a date

    def within(self, context: int) -> str:
        if len(self.text) > _LONGEST:
            raise Refused("a formula is too long")
        return f"({self.text})" if self.binding < context else self.text


TRUE, FALSE = Term("true", BOOLEAN), Term("false", BOOLEAN)


def most_places(terms: Iterable[Term]) -> int | None:
    places = [term.places for term in terms]
    return None if None in places else max(filter(None, places), default=0)


def _joined(op: str, terms: Iterable[Term | None], neutral: Term, decisive: Term) -> Term:
    kept = {term.text: term for term in terms if term and term.text != neutral.text}
    if decisive.text in kept:
        return decisive
    if len(kept) < 2:
        return next(iter(kept.values()), neutral)._replace(null=None)
    binding = AND if op == "and" else OR
    return Term(f" {op} ".join(term.within(binding) for term in kept.values()), BOOLEAN, binding)


def all_of(*terms: Term | None) -> Term:
    """True where each is true. Like the next two, it is never null."""
    return _joined("and", terms, TRUE, FALSE)


def any_of(*terms: Term | None) -> Term:
    return _joined("or", terms, FALSE, TRUE)


def negation(term: Term | None) -> Term:
    if term is None or term.text in ("true", "false"):
        return FALSE if term and term.text == "true" else TRUE
    return Term(f"not {term.within(ATOM)}", BOOLEAN, NOT)


def with_null(term: Term, *conditions: Term | None) -> Term:
    null = any_of(*conditions)
    return term._replace(null=None if null.text == "false" else null)


def strict(term: Term, *operands: Term) -> Term:
    """Null where an operand is."""
    nulls = [each.null for each in operands]
    if term.sort.kind == "boolean":
        term = all_of(*map(negation, nulls), term)
    return with_null(term, *nulls)


def conjunction(terms: list[Term]) -> Term:
    none_is_false = all_of(*(any_of(each.null, each) for each in terms))
    return with_null(all_of(*terms), all_of(any_of(*(t.null for t in terms)), none_is_false))


def disjunction(terms: list[Term]) -> Term:
    holds = any_of(*terms)
    return with_null(holds, all_of(any_of(*(each.null for each in terms)), negation(holds)))


def infix(left: Term, op: str, right: Term, sort: Sort = BOOLEAN) -> Term:
    """Of the values alone, whether or not they are null."""
    binding = _BINDINGS.get(op, COMPARISON)
    text = f"{left.within(binding + (binding == COMPARISON))} {op} {right.within(binding + 1)}"
    places = most_places([left, right])
    if op == "*" and left.places is not None and right.places is not None:
        places = left.places + right.places
    return Term(text, sort, binding, None if op == "/" else places)


def applied(function: str, *operands: Term | str, sort: Sort = NUMBER) -> Term:
    terms = [each for each in operands if isinstance(each, Term)]
    listed = ", ".join(each if isinstance(each, str) else each.within(CHOICE) for each in operands)
    return strict(Term(f"{function}({listed})", sort, ATOM, most_places(terms)), *terms)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.text in ("true", "false"):
        return then if condition.text == "true" else otherwise
    text = f"if {condition.within(OR)} then {then.within(OR)} else {otherwise.within(CHOICE)}"
    chosen = Term(text, then.sort, CHOICE, most_places([then, otherwise]))
    if then.clock and otherwise.clock:
        chosen = chosen._replace(clock=choice(condition, then.clock, otherwise.clock))
    elif then.clock or otherwise.clock:
        raise Refused("a choice between a date and a date with a time is not supported")
    if otherwise.null and otherwise.null.text == condition.text:  # it has been ruled out
        otherwise = otherwise._replace(null=None)
    if then.null and negation(then.null).text == condition.text:
        then = then._replace(null=None)
    in_then = all_of(condition, then.null or FALSE)
    return with_null(chosen, in_then, all_of(negation(condition), otherwise.null or FALSE))
