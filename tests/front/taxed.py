"""Rules in which an amount with tax meets `other`, whose flag is written as FLAG."""

import hashlib

CALLEES = {
    "bare.rule": b"""rule bare
inputs
  given : money[EUR] range >=0EUR <=900EUR
outputs
  back : money[EUR] round down(1EUR)
result back = given
"""
}

# Expressions that have the flag of `gross`.
KEEPING = [
    "min(500EUR, gross)",
    "max(plain, gross)",
    "min(gross, plain)",
    "plain + gross",
    "900EUR - gross",
    "2 * max(1EUR, gross) / 2",
    "half_up(min(plain, gross) * 10%, 1EUR)",
    "max(0EUR, min(5EUR, allocate(gross, part, whole)))",
]

_LIST = """elements lines
  wanted : bool
enum verdict = yes | no
table judge
| wanted | -> said : verdict |
| true   | yes |
| false  | no |
fold said over lines
"""

MEETINGS = {
    "sum": "result total = AMOUNT + other",
    "difference": "result total = other - (AMOUNT)",
    "maximum": "result total = max(AMOUNT, other)",
    "declaration": "define total : money[EUR, FLAG] = AMOUNT",
    "keys": _LIST + "  yes -> keep_max plain by AMOUNT\n  no -> keep_max plain by other\n"
    "  empty -> 0EUR\n  exhausted -> held",
    "held": _LIST + "  yes -> take_first AMOUNT\n  no -> next\n"
    "  empty -> 0EUR\n  exhausted -> held + other",
}


def rule_with(body, flag="incl_tax"):
    """`PIN` stands for the digest of the applied file."""
    text = f"""rule taxed
inputs
  gross : money[EUR, incl_tax] range >=0EUR <=900EUR
  net   : money[EUR, excl_tax] range >=0EUR <=900EUR
  other : money[EUR, FLAG] range >=1EUR <=900EUR
  plain : money[EUR] range >=0EUR <=900EUR
  part  : number range >=0 <=5
  whole : number range >=1 <=5
constraint part <= whole
outputs
  total : money[EUR] round down(1EUR)
{body}
"""
    digest = hashlib.sha256(CALLEES["bare.rule"]).hexdigest()[:16]
    return text.replace("FLAG", flag).replace("PIN", f"sha256:{digest}")
