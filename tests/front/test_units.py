"""Each unit is held to its definition in terms of another, not to its factor in the table."""

from fractions import Fraction

import pytest

from rulec.core.units import UNITS
from rulec.front.context.literals import amount, type_of_unit
from rulec.front.syntax.lexer import tokenize

EQUAL = """
    1g=1000mg 1kg=1000g 1t=1000kg 1lb=16oz 100000000lb=45359237kg
    1cm=10mm 1m=100cm 1km=1000m 10in=254mm 1ft=12in 1yd=3ft 1mi=1760yd
    1cm2=100mm2 1m2=10000cm2 1a=100m2 1ha=100a 1km2=100ha 121坪=400m2 100in2=64516mm2
    1ft2=144in2 1yd2=9ft2 1ac=4840yd2 1mi2=640ac
    1cm3=1000mm3 1mL=1cm3 1L=1000mL 1kL=1000L 1m3=1kL
    1s=1000ms 1min=60s 1h=60min 1d=24h 1w=7d
    0℃=32℉ 100℃=212℉ -40℃=-40℉
    1円=100銭 1JPY=1円 1.5万円=15000円 1億円=10000万円 1兆円=10000億円 1KWD=100KWDc
"""


@pytest.mark.parametrize("pair", EQUAL.split())
def test_converts_exactly_both_ways(pair):
    left, _, right = tokenize(pair)
    for written, wanted in ((left, right), (right, left)):
        value = amount(written, type_of_unit(UNITS[wanted.unit]))
        assert isinstance(value, Fraction) and value == wanted.number
