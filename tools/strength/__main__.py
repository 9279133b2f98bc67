"""List the mutants of these rules that their vectors miss, and count all of them."""

import argparse
from collections import Counter
from pathlib import Path

from tools.strength.judging import Judged, judge_file


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.strength", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    judged: list[Judged] = []
    for path in parser.parse_args().files:
        try:
            judged += (of_file := judge_file(path))
        except (OSError, ValueError) as error:
            parser.error(str(error))
        for _, what, fate, witness in of_file:
            if fate == "missed":
                print(f"{path}: {what}: {f'differs at {witness}' if witness else 'may differ'}")
    fates = Counter(mutant.fate for mutant in judged)
    print(", ".join(f"{fates[fate]} {fate}" for fate in ("caught", "missed", "equivalent")))


if __name__ == "__main__":
    main()
