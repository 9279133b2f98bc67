"""For Rust and Swift: a rule with every kind of port that the named form converts."""

import json

from tests.targets.harness import checked

DELIVERY = """rule delivery v2
inputs
  ordered  : date               range >=2026-01-01 <=2030-12-31
  at       : time
  holiday  : date?              range >=2026-01-01 <=2030-12-31
  discount : rate[step 0.25%]   range >=0% <=50%
  extra    : rate[step 1%]?     range >=0% <=50%
  delivery : string
elements lines
  packed : date             range >=2026-01-01 <=2030-12-31
  vat    : rate[step 0.1%]  range >=0% <=30%
  sku    : string
  price  : money[EURc]      range >=0EUR <=100EUR
outputs
  due    : date
  closes : time
  share  : rate[step 0.1%]    round down(0.1%)
  total  : money[EURc]        round down(1EURc)
  days   : date[]
  rates  : rate[step 0.1%][]  round down(0.1%)
  memo   : string
table closing
| at      | -> closes |
| <12:00  | 12:00     |
| >=12:00 | 24:00     |
sum goods over lines of price  range >=0EUR <=1000EUR
define due : date = ordered + 2d
define share : rate = discount
define total : money[EURc] = goods
define memo : string = delivery
define days : date = packed
define rates : rate[step 0.1%] = vat
"""

ANSWER = "2028-03-01 24:00 5.2% 4.90 EUR 2026-01-31 19%"
"""To an order of 2028-02-28 at 13:05 with 5.25% off, and one line: 2026-01-31, 19%, 4.90 EUR."""

OFF_THE_STEP = "discount must be a Percent from 0% to 50%, in steps of 0.25%"

RISING_PERCENTS = [f"-1{'0' * 37}%", "-10%", "-9.5%", "-0.01%", "0%", "0.001%", "9.99%", "10%"]
RISING_PERCENTS += ["10.5%", f"1{'0' * 37}%"]


def assert_is_the_record(line, digest):
    record = json.loads(line)
    assert record["rule"] == {"name": "delivery", "version": "2", "digest": digest}
    assert (record["tag"], record["in"]["discount"], record["in"]["extra"]) == ("o:7", 21, 5)
    assert record["in"]["lines"] == [{"packed": "2026-01-31", "vat": 190, "sku": "a", "price": 490}]
    assert (record["observed"]["share"], record["observed"]["closes"]) == (52, "24:00")
    assert len(digest) == 64


def on_weight(alias):
    """A rule that shares its units with others."""
    return checked(
        f"rule r({alias})\ninputs\n  weight : mass[g]  range >=0g <=9kg\n"
        "outputs\n  fee : money[EURc]  round down(1EURc)\nresult fee = 4.90EUR\n"
    )
