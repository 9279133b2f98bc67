"""`rulec run` on one call with its working, and on a long CSV file."""

import random
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Result, repeated, rulec, run_once, scaled
from tools.corpus import FOLDER

_CASES = 100_000


def run(folder: Path) -> Iterator[Result]:
    rule = FOLDER / "tax/uk_stamp_duty.rule"
    call = "price=1_000_000GBP", "bought=2025-04-01", "owns_another_home=true"
    command = rulec("run", rule, *call, "--explain")
    done = repeated(lambda: run_once(command, expect=lambda out: "duty = 93750GBP" in out))
    yield Result("`rulec run --explain`, a tax in brackets", done.seconds, goal=scaled(0.3))

    prices = random.Random(0).sample(range(50_000, 2_000_000), _CASES)
    rows = (f"{price},2025-04-01,{price % 3 == 0}\n" for price in prices)
    (cases := folder / "cases.csv").write_text(
        "price (GBP),bought,owns_another_home\n" + "".join(rows)
    )

    def has_every_answer(output: str) -> bool:
        return output.count(",\n") == _CASES

    done = repeated(
        lambda: run_once(rulec("run", rule, "--csv", cases), expect=has_every_answer), 3
    )
    yield Result(f"… `--csv`, {_CASES:,} cases", done.seconds, goal=scaled(5))
