"""A tree of rules, each of which applies up to two others and has two tables and a guard."""

from pathlib import Path

_HEAD = """\
rule part{at} v1

inputs
  weight : mass[g]      range >=1g <=30kg
  value  : money[EURc]  range >=0EUR <=1000EUR
  fast   : bool

outputs
  fee : money[EURc]  round up(10EURc)
"""
_APPLY = """
define value{at} : money[EURc] = min(down(value * {percent}%, 1EURc), 1000EUR)

apply part{at} = "part{at}.rule" latest
  weight = weight
  value = value{at}
  fast = fast
  fee -> fee{at}
"""
_PRICES = """
table tariff
| weight | fast | -> base : money[EURc] |
{rows}

define charges : money[EURc] = {charges}  range <=100_000EUR

table rebates
| charges | -> off : rate |
| <={low}EUR | 0% |
| >{low}EUR <={high}EUR | 2% |
| >{high}EUR | 5% |

result fee = charges - charges * off
"""


def write_tree(folder: Path, count: int) -> Path:
    """Returns the root."""
    sizes: dict[int, int] = {}
    for at in reversed(range(count)):
        below = [each for each in (2 * at + 1, 2 * at + 2) if each < count]
        sizes[at] = size = 1 + sum(sizes[each] for each in below)
        rows = (
            f"| >{6 * band}kg <={6 * band + 6}kg | {word} | {band + at % 3 + extra}EUR |"
            for band in range(5)
            for extra, word in enumerate(("false", "true"))
        )
        charges = " + ".join(["base", "value * 1%", *(f"fee{each}" for each in below)])
        applies = (_APPLY.format(at=each, percent=105 - each % 2 * 15) for each in below)
        prices = _PRICES.format(rows="\n".join(rows), charges=charges, low=3 * size, high=6 * size)
        (folder / f"part{at}.rule").write_text("".join([_HEAD.format(at=at), *applies, prices]))
    return folder / "part0.rule"
