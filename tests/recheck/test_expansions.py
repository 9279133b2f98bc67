"""The re-checker reads each corner of the language as rulec does."""

import pytest

from tests.recheck.support import certified, verdict_on

HEAD = """rule corners
unit 個
unit 箱 = 12個
enum time = early | "very late" | "none"
inputs
  n      : number range >=1 <=9
  if     : number range >=-3 <=3
  QTY    : quantity[個] range >=1個 <=3箱
  price  : money[JPY/個] range >=0円/個 <=9JPY/個
  spare  : number? range >=0 <=9
  other  : number? range >=0 <=9
  slot   : time
  heat   : temperature[℉] range >=0℉ <=99℉
  chill  : temperature[℃] range >=0℃ <=9℃
outputs
  out : number? round half_up(1)
"""
FORMULAS = [
    "if - 1",
    "if if > 1 then if else if * 2",
    "if n!=3 and not (n ≠ 4 or if = 0) then 1 else 2",
    "100円/n / 1円 + 100円/min(n, 2) / 1円 + 12個/QTY",
    "QTY * (price + 120円/箱) / 1円",
    'if slot = "very late" or "none" != slot then 1 else 2',
    "if (if n > 1 then early else early) = early then 1 else 2",
    "if max(heat, chill) > 50℉ then 1 else 2",
    "1 / (n + if + 3) + 2 / (if + n + 3)",
    "min(1 / n, 2 / n, 1)",
    "if if != 0 then n / if else 1 / (2 * n)",
    "n / day(2030-06-02) + n / -2",
    "isqrt(9 / n)",
    "if n > 4 then allocate(QTY, n - 4, n) / 1個 else 0",
]
TABLES = [
    "policy first\n| spare | other | -> out |\n| >other | not: none | spare - other |\n"
    "| - | - | spare |",
    "| if | -> out |\n| 0 | none |\n| <0 | n |\n| >0 | n / if |",
    "policy min\n| if | -> out |\n| >0 | n / if |\n| >1 | 10 / 4 |\n| >2 | 2 |",
    "policy sum\n| ratio | -> out |\n| >1 | 1 |\n| <=0.5 | n |",
    "policy graduated ratio\n| ratio | -> total : number |\n| <=1 | 2 |\n| >1 | n |\n\n"
    "define out : number = total",
    "policy collect\n| if | -> items : number[] |\n| >0 | n / if |\n| - | 1 |\n\n"
    "define out : number = size(items)",
]
BODIES = [
    *(f"define out : number = {formula}" for formula in FORMULAS),
    *(f"define ratio : number = 3 / n\ntable t\n{table}" for table in TABLES),
]


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_a_true_certificate_passes(body):
    verdict = verdict_on(certified(HEAD + body), HEAD + body, "--strict")
    assert verdict.is_plain_success, verdict
