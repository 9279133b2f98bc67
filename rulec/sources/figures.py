"""The numbers in a cell of a document, as people write them."""

import re
import unicodedata
from fractions import Fraction
from math import prod
from typing import NamedTuple

from rulec.analyze.units import UNITS, Unit

NO_UNIT = UNITS[""]
SIGNS = {
    "$": ("USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD"),
    "£": ("GBP",),
    "€": ("EUR",),
    "¥": ("円", "CNY"),
}
"""The currencies that each sign may stand for."""

_SPELLINGS = {
    "%": "percent パーセント",
    "mg": "ミリグラム",
    "g": "gram grams グラム",
    "kg": "kg kgs kilogram kilograms キログラム",
    "t": "tonne tonnes トン",
    "oz": "ounce ounces",
    "lb": "lbs",
    "mm": "mm millimeter millimeters millimetre millimetres ミリメートル",
    "cm": "cm centimeter centimeters centimetre centimetres センチ センチメートル",
    "m": "meter meters metre metres メートル",
    "km": "km kilometer kilometers kilometre kilometres キロメートル",
    "in": "inch inches",
    "ft": "foot feet",
    "mi": "mile miles",
    "m2": "平方メートル",
    "m3": "立方メートル",
    "mL": "ml cc ミリリットル",
    "L": "l liter liters litre litres リットル",
    "s": "second seconds 秒",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours 時間",
    "d": "day days 日",
    "w": "week weeks 週間",
    "℃": "°c",
    "℉": "°f",
    "GBPc": "p pence",
}
_SPELLED = {word: UNITS[name] for name, words in _SPELLINGS.items() for word in words.split()}
_MULTIPLIERS = {"百": 100, "千": 10**3, "万": 10**4, "億": 10**8, "兆": 10**12}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_SEPARATORS = str.maketrans("", "", ",_'’")
_MOST_DIGITS = 60

# NFKC would make digits of these, and join a footnote's mark to the number before it.
_MARKS = re.compile(r"(?<![a-z])[²³]|[¹¼-¾⁰-⁹①-⑳]")
_JAPANESE_UNITS = sorted((word for word in _SPELLED if not word.isascii()), key=len, reverse=True)
_UNIT = "|".join(["[A-Za-z][A-Za-z0-9]*", "°[CF]", "[円銭坪%]", *_JAPANESE_UNITS])
_CURRENCIES = "|".join(name for name in UNITS if re.fullmatch("[A-Z]{3}", name))
_DECIMAL = r"\d[\d_]*+(?:,\d\d(?=,\d)|[,'’]\d{3,}+)*+(?:\.\d++)?"
_FIGURE = re.compile(
    rf"""\d{{4}}-\d\d-\d\d
    | (?P<minus>[-−])?
      (?:(?:(?P<sign>[{"".join(SIGNS)}])|(?<!\w)(?P<code>{_CURRENCIES}))\ ?(?P<late_minus>[-−])?)?
      (?: (?<![\d.,])(?P<under>1(?:,?0){{2,12}})分の(?P<parts>{_DECIMAL})
        | (?P<over>{_DECIMAL})/(?P<whole>1(?:,?0){{2,12}})(?!,?\d|\.\d)
        | (?P<spaced>\d{{1,3}}(?:\ \d{{3}}){{1,5}}(?:[,.]\d\d?)?)(?=\ ?(?:€|{_CURRENCIES})|$)
        | (?P<continental>0,\d++|\d{{1,3}}(?:\.?\d{{3}}){{0,5}},\d\d?)(?!,?\d)
        | (?P<plain>(?:{_DECIMAL}(?:[百千]?[万億兆]|[百千](?![分貨])))++(?:{_DECIMAL}(?=円))?
            | {_DECIMAL}(?:[Ee][-+]\d\d(?!\d))? | (?<!\w)\.\d+)
      )
      (?:\ (?P<scale>{"|".join(_SCALES)})\b)?
      (?:(?P<gap>\ ?)(?P<unit>{_UNIT}))?""",
    re.VERBOSE | re.ASCII,
)
_TERM = re.compile(r"([\d.]+)([百千]?)([万億兆]?)")
_CURRENCY_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{2,3}$")
_AFTER_INCHES = re.compile(r"\W*$|\W* (?:or|and|to|x) |[^\x00-\x7f]")
_SIGN_AFTER = re.compile(f" ?([{''.join(SIGNS)}])(?! ?[0-9])")


class Figure(NamedTuple):
    number: Fraction  # as written, before its unit
    unit: Unit
    sign: str  # one of SIGNS, or empty
    start: int
    end: int


def normalised(text: str) -> str:
    """With ASCII digits, commas, signs and units in place of their full-width forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _MARKS.sub(" ", text))


def in_base_unit(number: Fraction, unit: Unit) -> Fraction | int:
    """An int where it is whole, which is many times quicker to hash."""
    magnitude = number if unit.size == 1 else (number - unit.zero) * unit.size
    return magnitude.numerator if magnitude.denominator == 1 else magnitude


def unit_named(word: str) -> Unit | None:
    return UNITS.get(word) or _SPELLED.get(word.lower())


def scaled_unit(text: str) -> Unit | None:
    """A heading's unit, which may count in thousands or more, as in `万円`."""
    name = text.lstrip("".join(_MULTIPLIERS))
    scale = prod(_MULTIPLIERS[each] for each in text.removesuffix(name)) if name else 1
    unit = unit_named(name) if name else None
    return unit and unit._replace(size=unit.size * scale)


def figures_in(text: str) -> list[Figure]:
    """`text` is normalised. Dates, and the digits of a code such as `S60`, are not figures."""
    figures: list[Figure] = []
    position = 0
    while found := _FIGURE.search(text, position):
        unit = _unit(found)
        position = found.end() if unit or not found["gap"] else found.start("gap")
        if (number := _magnitude(found)) is None or _is_in_a_word(found):
            continue
        sign = found["sign"] or ""
        if not (sign or unit) and (after := _SIGN_AFTER.match(text, position)):
            sign, position = after[1], after.end()
        if found["parts"] or found["over"]:
            unit = UNITS["%"]
        elif found["code"]:
            unit = UNITS[found["code"]]
        if found["scale"]:
            number *= _SCALES[found["scale"]]
        is_dash = bool(found["minus"]) and _joins(text, found.start(), figures)
        if (found["minus"] and not is_dash) or found["late_minus"]:
            number = -number
        figures.append(Figure(number, unit or NO_UNIT, sign, found.start() + is_dash, position))
    return figures


def _joins(text: str, dash: int, earlier: list[Figure]) -> bool:
    """As in `60 cm-80 cm`, `5歳-9歳` and `Under-18`, where it is no minus sign."""
    before = text[dash - 1 : dash] if dash else ""
    if earlier:
        return before.isalnum() or earlier[-1].end == dash
    return before.isascii() and before.isalnum()


def _is_in_a_word(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 4, 0) : found.start()]
    touches = before[-1:].isascii() and before[-1:].isalpha() and found[0][0].isdigit()
    return touches and not _CURRENCY_CODE.search(before)


def _magnitude(found: re.Match[str]) -> Fraction | None:
    if len(found[0]) > _MOST_DIGITS:
        return None
    if found["plain"]:
        return _number(found["plain"])
    if found["spaced"]:
        return Fraction(found["spaced"].replace(" ", "").replace(",", "."))
    if found["continental"]:
        return Fraction(found["continental"].replace(".", "").replace(",", "."))
    if parts := found["parts"] or found["over"]:
        return 100 * _number(parts) / _number(found["under"] or found["whole"])
    return None


def _number(text: str) -> Fraction:
    digits = text.translate(_SEPARATORS)
    if digits.isascii():
        return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)
    total = group = Fraction(0)
    for term, thousands, myriads in _TERM.findall(digits):
        group += Fraction(term) * _MULTIPLIERS.get(thousands, 1)
        if myriads:
            total, group = total + group * _MULTIPLIERS[myriads], Fraction(0)
    return total + group


def _unit(found: re.Match[str]) -> Unit | None:
    """After a space, `a` and `in` are most often English, and so is anything after `£5`."""
    word = found["unit"]
    if not word or (unit := unit_named(word)) is None:
        return None
    if found["sign"] and unit.kind != "money":
        return None
    if found["gap"] and word in ("a", "in"):
        return unit if word == "in" and _AFTER_INCHES.match(found.string, found.end()) else None
    return unit
