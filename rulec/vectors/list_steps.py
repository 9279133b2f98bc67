"""What a circuit does with lists, and the ways in which generated code could get that wrong.

The first axis of an array goes through a list's distinct elements. `repeats` says how many times
each stands in the list, which may be none.
"""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

DISTINCT_ELEMENTS = 3
PLACES = np.arange(DISTINCT_ELEMENTS)[:, None]


def pattern(flags: Array) -> Array:
    """A number that tells which elements have the flag."""
    return np.asarray((flags * 2**PLACES).sum(0))


def at_most(repeats: Array, length: Array | int) -> Array:
    """The repeats of the list when it is cut to this length."""
    return np.asarray(np.diff(np.minimum(repeats.cumsum(0), length), axis=0, prepend=0))


def but_first(repeats: Array) -> Array:
    return np.asarray(repeats - at_most(repeats, 1))


def but_last(repeats: Array) -> Array:
    return at_most(repeats, np.maximum(repeats.sum(0) - 1, 0))


def first_two(repeats: Array) -> Array:
    return at_most(repeats, 2)


def first_only(repeats: Array) -> Array:
    return at_most(repeats, 1)


def last_only(repeats: Array) -> Array:
    return np.asarray(repeats - but_last(repeats))


CUTS = but_first, but_last, first_only, first_two, last_only
"""Each leaves out some elements, as a faulty loop might."""


def until(stops: Array, repeats: Array) -> Array:
    """How many elements there are, up to and including the first that stops."""
    reached = np.cumsum(stops, 0) == stops
    return np.asarray((np.where(stops, 1, repeats) * reached).sum(0))


def all_pass(passes: Array, repeats: Array) -> Array:
    return np.asarray(((passes != 0) | (repeats == 0)).all(0))


def extreme(sign: int, column: Array, counts: Array, empty: Array) -> Array:
    """With a sign of 1 the greatest of the elements that count, and with -1 the least."""
    found = sign * np.where(counts, sign * column, -np.inf).max(0)
    return np.where(counts.any(0), found, empty)


def best(chosen: Array, key: Array, value: Array) -> Array:
    """The value of the first chosen element of those with the greatest key."""
    first = np.where(chosen, key, -np.inf).argmax(0)
    return np.asarray(np.broadcast_to(value, chosen.shape)[first, np.arange(len(first))])


def none_twice(taken: Array, unique: Array, repeats: Array) -> Array:
    return np.asarray(~(unique & (np.cumsum(taken * repeats, 0) > 1)).any(0))


def shares(total: Array, weight: Array, whole: Array, repeats: Array) -> Array:
    """Of each element where it first stands."""
    before = (weight * repeats).cumsum(0) - weight * repeats
    given = [np.floor(total * part / whole) for part in (before, before + weight)]
    return np.where(whole, given[1] - given[0], 0)


def rounded_alone(total: Array, weight: Array, whole: Array, repeats: Array) -> Array:
    """Wrong shares, which lose the remainder."""
    return np.broadcast_to(np.where(whole, np.floor(total * weight / whole), 0), repeats.shape)


def rest_to(place: int, total: Array, weight: Array, whole: Array, repeats: Array) -> Array:
    """Wrong shares, of which the first (0) or the last (-1) takes the remainder."""
    alone = rounded_alone(total, weight, whole, repeats)
    takes = repeats - (but_last(repeats) if place else but_first(repeats))
    return np.asarray(alone + takes * (total - (alone * repeats).sum(0)))


WRONG_SHARES = rounded_alone, partial(rest_to, 0), partial(rest_to, -1)
