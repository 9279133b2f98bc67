"""Finds the directions in which a polytope is thin, for branch and bound to branch on.

Branching on single variables never ends on `6x − 6y + z = 3` with z = 0 and wide ranges, and
roundings make such slabs all the time. Reducing the integer lattice against the polytope's widths
(Lenstra's idea) gives integer forms, here `x − y`, that take few values on it.
"""

import math
from fractions import Fraction
from typing import Any

from rulec.solve.budget import Budget
from rulec.solve.linear import Terms
from rulec.solve.simplex import Simplex


def thin_directions(simplex: Simplex[Any], budget: Budget, roughly: bool) -> list[Terms]:
    """Forms that are all whole only at integer points, thinnest first. Moves the simplex."""
    widths = simplex.widths(roughly)
    largest = max(abs(weight) for form in simplex.forms for _, weight in form)
    unit = 16 * (math.ceil(max(widths)) + 1)
    flat = unit * largest << 2 * len(simplex.names)  # outweighs any sum of the other rows
    weights = [math.ceil(Fraction(unit) / width) if width else flat for width in widths]
    rows = [dict(form) for form in simplex.forms]
    columns = [
        [weight * row.get(name, 0) for weight, row in zip(weights, rows, strict=True)]
        for name in simplex.names
    ]
    return [
        tuple(sorted((name, w) for name, w in zip(simplex.names, form, strict=True) if w))
        for form in reversed(_reduced_coordinates(columns, budget))
    ]


def _reduced_coordinates(basis: list[list[int]], budget: Budget) -> list[list[int]]:
    """LLL in whole numbers. Returns each reduced vector's coordinate as a form in the old ones."""
    count = len(basis)
    coordinates = [[int(i == j) for j in range(count)] for i in range(count)]
    # volume[i] is the Gram determinant of the first i vectors; lean[k][j] / volume[j + 1] is the
    # Gram-Schmidt coefficient of vector k on vector j.
    volume = [1] * (count + 1)
    lean = [[0] * count for _ in range(count)]
    for k in range(count):
        budget.spend(k * (len(basis[k]) / 50 + k * _weight(volume[k])))
        for j in range(k + 1):
            product = sum(a * b for a, b in zip(basis[k], basis[j], strict=True))
            for i in range(j):
                product = (volume[i + 1] * product - lean[k][i] * lean[j][i]) // volume[i]
            lean[k][j] = product
        volume[k + 1] = lean[k][k]

    def shorten(k: int, j: int) -> None:
        if times := (2 * lean[k][j] + volume[j + 1]) // (2 * volume[j + 1]):
            pairs = zip(coordinates[j], coordinates[k], strict=True)
            coordinates[j] = [a + times * b for a, b in pairs]
            lean[k][j] -= times * volume[j + 1]
            for i in range(j):
                lean[k][i] -= times * lean[j][i]

    k = 1
    while k < count:
        budget.spend(1 + 2 * count * _weight(volume[k]))
        shorten(k, k - 1)
        mixed = lean[k][k - 1]
        swapped = (volume[k - 1] * volume[k + 1] + mixed * mixed) // volume[k]
        if 4 * swapped >= 3 * volume[k]:
            for j in reversed(range(k - 1)):
                shorten(k, j)
            k += 1
            continue
        coordinates[k], coordinates[k - 1] = coordinates[k - 1], coordinates[k]
        lean[k][: k - 1], lean[k - 1][: k - 1] = lean[k - 1][: k - 1], lean[k][: k - 1]
        for later in lean[k + 1 :]:
            old = later[k]
            later[k] = (volume[k + 1] * later[k - 1] - mixed * old) // volume[k]
            later[k - 1] = (swapped * old + mixed * later[k]) // volume[k + 1]
        volume[k] = swapped
        k = max(k - 1, 1)
    return coordinates


def _weight(number: int) -> float:
    """The steps that it takes to multiply and divide numbers of this size."""
    return 0.03 + (number.bit_length() / 1500) ** 2
