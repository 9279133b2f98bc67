"""Seeded edits to a rule's tokens. When the edited rule is another valid rule, its own certificate
passes and the old one does not."""

import random
import re

import pytest

from rulec.check import check, files_beside
from tests.recheck.support import RULES, certified, text_of, verdict_on

TOKEN = re.compile(r'"[^"\n]*"|[<>]=?|[\w%]+|[-+*/]')
SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+", "up": "down"}
EVIDENCE = {"sha256", "tree", "reach", "proofs", "classes", "undecided"}


def mutant(text, chance):
    token = chance.choice(list(TOKEN.finditer(text)))
    nudged = re.sub("[0-9]+", lambda digits: str(int(digits[0]) + 1), token[0], count=1)
    new = SWAPS.get(token[0], nudged)
    if new == token[0]:
        new = chance.choice(TOKEN.findall(text))
    return text[: token.start()] + new + text[token.end() :]


def meaning(item):
    if isinstance(item, dict):
        return {key: meaning(value) for key, value in item.items() if key not in EVIDENCE}
    return [meaning(value) for value in item] if isinstance(item, list) else item


@pytest.mark.process
@pytest.mark.parametrize("name", sorted(path.stem for path in RULES.glob("*.rule")))
def test_no_token_that_matters_goes_unread(rechecker, name):
    chance, text, told = random.Random(name), text_of(name), 0
    while told < 5:
        edited = mutant(text, chance)
        if check(edited.encode(), files_beside(RULES / "any.rule")).ok:
            old, new = certified(text), certified(edited)
            assert rechecker.on(new, edited).status == 0, edited
            if meaning(old) != meaning(new):
                assert verdict_on(old, edited).check == "text", edited
                told += 1
