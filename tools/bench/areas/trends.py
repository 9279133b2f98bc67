"""`rulec check` on a claim that an answer never falls, where that is true and where it is false."""

from collections.abc import Callable, Iterator
from itertools import accumulate, product
from operator import methodcaller
from pathlib import Path

from tools.bench.measure import Result, rulec, run_once, scaled

_BRACKETS, _ZONES, _BANDS = 30, 15, 100
_WIDTH = 7_331  # of a bracket, in euros
_TAX = """rule tax v1
inputs
  income    : money[EURc]  range >=0EUR <=10_000_000EUR
  allowance : money[EURc]  range >=0EUR <=20_000EUR
outputs
  tax : money[EURc]  round half_up(1EUR)
define taxable : money[EURc] = max(income - allowance, 0EUR)
{body}
claim tax never falls as income rises
"""
_TARIFF = """rule tariff v1
inputs
  zone   : number   range >=1 <={zones}
  weight : mass[g]  range >=1g <={bands}kg
outputs
  fee : money[EURc]  round up(1EURc)
table prices
| zone | weight | -> fee |
{rows}
claim fee never falls as weight rises
"""


def run(folder: Path) -> Iterator[Result]:
    for work, text in RULES.items():
        for is_true in True, False:
            (rule := folder / "claim.rule").write_text(text(is_true))
            verdict = methodcaller("count", "claim holds" if is_true else "error[E210]")
            measured = run_once(rulec("check", rule), status=int(not is_true), expect=verdict)
            title = f"`rulec check`, a trend of {work}" if is_true else "… when it is false"
            yield Result(title, measured.seconds, goal=scaled(3))


def _band(at: int, count: int, width: int, unit: str) -> str:
    above, below = f">{at * width}{unit}" * (at > 0), f"<={(at + 1) * width}{unit}"
    return f"{above} {below * (at < count - 1)}"


def _graduated(is_true: bool) -> str:
    rates = [-1 if at == _BRACKETS - 2 and not is_true else at + 3 for at in range(_BRACKETS)]
    rows = (f"| {_band(at, _BRACKETS, _WIDTH, 'EUR')} | {it}.5% |" for at, it in enumerate(rates))
    heading = "table scale", "policy graduated taxable", "| taxable | -> tax |"
    return _TAX.format(body="\n".join([*heading, *rows]))


def _base_and_rate(is_true: bool) -> str:
    """In the false one, a base is a euro short."""
    rates = range(3, 3 + _BRACKETS)
    bases = [0, *accumulate(rate * _WIDTH for rate in rates)]
    bases[_BRACKETS - 2] -= 100 * (not is_true)
    rows = (
        f"| {_band(at, _BRACKETS, _WIDTH, 'EUR')} | {bases[at]}EURc | {rate}% | {at * _WIDTH}EUR |"
        for at, rate in enumerate(rates)
    )
    heading = "| taxable | -> base : money[EURc] | marginal : rate | start : money[EURc] |"
    result = "result tax = base + down(marginal * (taxable - start), 1EURc)"
    return _TAX.format(body="\n".join(["table scale", heading, *rows, result]))


def _tariff(cell: str) -> Callable[[bool], str]:
    """In the false one, one price near the end is too low."""

    def text(is_true: bool) -> str:
        rows = []
        for zone, at in product(range(1, _ZONES + 1), range(_BANDS)):
            is_cheap = (zone, at) == (_ZONES, _BANDS - 2) and not is_true
            price = cell.format(400 + 37 * zone + (20 + zone) * (at - 2 * is_cheap), zone)
            rows.append(f"| {zone} | {_band(at, _BANDS, 1, 'kg')} | {price} |")
        return _TARIFF.format(zones=_ZONES, bands=_BANDS, rows="\n".join(rows))

    return text


RULES: dict[str, Callable[[bool], str]] = {
    "30 graduated brackets": _graduated,
    "30 brackets of a base and a rate": _base_and_rate,
    "a tariff of 1,500 prices": _tariff("{}EURc"),
    "a tariff of 1,500 formulas": _tariff("{}EURc + weight * {}EURc/kg"),
}
