"""The divisors of a whole number, found exactly and charged to a budget."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from math import gcd

from rulec.solve import Budget, OverBudget

# With these bases, the Miller-Rabin test is never wrong below the limit.
_SMALL_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37
_LIMIT = 2**64


def divisors(number: int, budget: Budget) -> list[int]:
    """Those of a positive number, in order. Raises OverBudget if it is too hard to factor."""
    found = [1]
    for prime, times in Counter(_primes(number, budget)).items():
        budget.spend(len(found) * times / 20)
        found = [each * prime**power for each in found for power in range(times + 1)]
    return sorted(found)


def _primes(number: int, budget: Budget) -> Iterator[int]:
    for prime in _SMALL_PRIMES:
        while number % prime == 0:
            number //= prime
            yield prime
    if number >= _LIMIT:
        raise OverBudget
    waiting = [number] if number > 1 else []
    while waiting:
        budget.spend(10)
        if _is_prime(number := waiting.pop()):
            yield number
        else:
            waiting += (factor := _factor(number, budget)), number // factor


def _is_prime(number: int) -> bool:
    """The number is more than 1, and has no small prime as a factor."""
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return all(
        pow(base, odd, number) == 1
        or any(pow(base, odd << n, number) == number - 1 for n in range(twos))
        for base in _SMALL_PRIMES
    )


def _factor(composite: int, budget: Budget) -> int:
    """A proper factor, by Pollard's rho method."""
    shifts, factor = count(1), composite
    while factor == composite:
        shift, slow, fast, factor = next(shifts), 2, 2, 1
        while factor == 1:
            budget.spend(0.2)
            slow = (slow * slow + shift) % composite
            fast = ((fast * fast + shift) ** 2 + shift) % composite
            factor = gcd(slow - fast, composite)
    return factor
