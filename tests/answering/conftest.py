from pathlib import Path

import pytest

from tests.cli.conftest import rulec

__all__ = ["rulec"]

PARCEL = """rule 小包(parcel) v2
enum zone = home | 遠方(far) | "B+"(b_plus)
inputs
  to           : zone
  重さ(weight) : mass[g]          range >0g <=20kg
  fuel         : rate[step 0.5%]  range >=0% <=20%
  note         : string?
constraint 重さ <= 10kg or to != 遠方
outputs
  fee  : money[EURc]  round half_up(10EURc)
  memo : string?
table tariff
policy first
     | to   | 重さ  | -> base : money[EURc]    |
     | home | <=2kg | 4.50EUR                  |
     | "B+" | -     | -1EUR                    |
rest | -    | -     | 9EUR + 重さ * 0.70EUR/kg |
table memos
| note      | -> memo |
| none      | none    |
| not: none | note    |
result fee = base * (1 + fuel)
"""
WITH_A_GAP = PARCEL.replace("rest | -   ", "rest | 遠方")


@pytest.fixture
def run(rulec):
    Path("parcel.rule").write_text(PARCEL, "utf-8")
    return lambda *arguments: rulec("run", "parcel.rule", *arguments)
