"""List the mutants of these rules that their vectors miss, and count all of them."""

import argparse
from collections import Counter

from tools.strength.judging import Judged, judge_checked
from tools.strength.subjects import checked


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.strength", description=__doc__)
    parser.add_argument("rules", nargs="+", metavar="RULE", help="a file, or KIND:SEED")
    parser.add_argument("--most", type=int, help="draw this many mutants of each of the two sorts")
    parser.add_argument("--seed", type=int, default=0, help="of that draw")
    arguments = parser.parse_args()
    judged: list[Judged] = []
    for rule in arguments.rules:
        try:
            judged += (of_rule := judge_checked(checked(rule), arguments.most, arguments.seed))
        except (OSError, ValueError) as error:
            parser.error(f"{rule}: {error}")
        for _, what, fate, witness in of_rule:
            if fate == "missed":
                print(f"{rule}: {what}: {f'differs at {witness}' if witness else 'may differ'}")
    fates = Counter(mutant.fate for mutant in judged)
    print(", ".join(f"{fates[fate]} {fate}" for fate in ("caught", "missed", "equivalent")))


if __name__ == "__main__":
    main()
