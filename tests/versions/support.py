"""A small rule, and records of it."""

import json
from pathlib import Path

FEE = """\
rule fee v1
enum zone = near | far
inputs
  to     : zone
  weight : mass[g]  range >=1g <=20000g
  value  : money[EURc]  range >=0EUR <=1000EUR
outputs
  fee : money[EURc]  round up(10EURc)
table base
| to   | weight  | -> base : money[EURc] |
| near | -       | 4EUR |
| far  | <2000g  | 7EUR |
| far  | >=2000g | 9EUR |
result fee = base + value * 1%
"""


def write(name, text):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def record(to, weight, value, fee, **others):
    return {"in": {"to": to, "weight": weight, "value": value}, "observed": {"fee": fee}, **others}


def lines(*records):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records)


def as_json(rulec, *arguments, status):
    at = arguments.index("--adapter") if "--adapter" in arguments else len(arguments)
    ran = rulec(*arguments[:at], "--format", "json", *arguments[at:])
    assert (ran.status, ran.err) == (status, "")
    return json.loads(ran.out)
