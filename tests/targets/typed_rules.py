"""Rules that strain a target with static types and a memory layout: Rust and Wasm."""

from functools import cache

from rulec.vectors import build_suite
from tests.targets.harness import checked, prepare

BOX_FEE = """rule box_fee
enum box_size = small | big
inputs
  size   : box_size
  weight : mass[g] range >=1g <=30kg
outputs
  fee : money[円] round down(1円)
table base
      | size  | -> fee |
      | small | 300円  |
heavy | big   | 500円  |
"""

BASKET = """rule basket
enum tier = basic | gold
inputs
  least : number range >=0 <=9
  rush  : bool
  most  : number range >=0 <=9
  level : tier?
  day   : date range >=2024-01-01 <=2024-12-31
constraint least <= most
elements lines
  fragile : bool
  code    : string
  note    : string?
  units   : number range >=1 <=5
  price   : money[円]? range >=0円 <=9円
  grade   : tier
outputs
  total : number round down(1)
table marks
policy first
| code            | price | -> marked : bool |
| starts_with "é" | -     | true             |
| -               | >=5円 | true             |
| -               | -     | false            |
count marked_lines over lines where marked range >=0 <=5
sum all_units over lines of units range >=0 <=20
result total = all_units + 100 * marked_lines
"""

_CROWDED_NAMES = """rule Self
enum Option = Some | None_ | Ok | Err
enum Vec = as_str | parse | a_1 | a1 | A_1
enum rule_error = list | record | x_y | xy
enum traced_output = USD | EUR
enum self_traced = only
enum std = i64 | u8
enum From = Self | clone
enum to_string = fmt | eq
enum copy = new | old
enum input = date | percent
enum iterator = map | any
inputs
  json_in     : Option
  check_range : Vec
  fired       : rule_error
  world       : traced_output
  i64         : number range >=0 <=3
  foo         : self_traced
  match       : std
  a_1         : bool
  a1          : bool
outputs
  type   : number round half_up(2)
  is_set : bool
table fired_rows
policy first
| json_in | check_range | fired   | a_1  | a1   | -> type | is_set |
| Some    | a_1, parse  | -       | -    | -    | i64     | true   |
| -       | a1          | not: xy | true | -    | 4       | a1     |
| -       | A_1         | -       | -    | true | 2       | false  |
| -       | -           | -       | -    | -    | 6       | a_1    |
"""

_NO_FIELDS = """rule no_fields
elements things
outputs
  n : number round down(1)
result n = 1
"""

_STOPS_AT_ONCE = """rule stops_at_once
enum action = halt
elements offers
  wish  : action
  price : number range >=0 <=9
outputs
  chosen : number round down(1)
table judge
| wish | -> verdict : action |
| halt | halt                |
fold verdict over offers
  halt      -> stop with price
  empty     -> 0
  exhausted -> 1
"""


def _wide_enum(size):
    """Past 256 values an enum takes two bytes. Its table is long and hands on strings."""
    rows = (f'| v{n} | "t{n}" | v{size - 1 - n} |' for n in range(1, size))
    return f"""rule wide_enum
enum code = {" | ".join(f"v{n}" for n in range(size))}
inputs
  given : code
  note  : string
outputs
  text     : string
  opposite : code?
table codes
| given | -> text | opposite |
| v0    | note    | none     |
""" + "\n".join(rows)


TYPED_RULES = {
    "basket": BASKET,
    "crowded_names": _CROWDED_NAMES,
    "no_fields": _NO_FIELDS,
    "stops_at_once": _STOPS_AT_ONCE,
    "wide_enum": _wide_enum(300),
}


@cache
def prepared_text(text):
    result = checked(text)
    return prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))
