"""The numbers in a cell of a document, as people write them."""

import re
import unicodedata
from fractions import Fraction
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
_MULTIPLIERS = {"千": 10**3, "万": 10**4, "億": 10**8, "兆": 10**12}
_MOST_DIGITS = 60

# NFKC would make digits of these, and join a footnote's mark to the number before it.
_MARKS = re.compile(r"(?<![a-z])[²³]|[¹¼-¾⁰-⁹①-⑳]")
_JAPANESE_UNITS = sorted((word for word in _SPELLED if not word.isascii()), key=len, reverse=True)
_UNIT = "|".join(["[A-Za-z][A-Za-z0-9]*", "°[CF]", "[円銭坪%]", *_JAPANESE_UNITS])
_DECIMAL = r"\d[\d_]*+(?:,\d\d(?=,\d)|,\d{3,}+)*+(?:\.\d++)?"
_FIGURE = re.compile(
    rf"""\d{{4}}-\d\d-\d\d
    | (?P<minus>(?<![\d%円])(?<![\d][a-z])(?<![\d][a-z]{{2}})[-−])?
      (?:(?P<sign>[{"".join(SIGNS)}])\ ?(?P<late_minus>[-−])?)?
      (?: (?<![\d.,])(?P<under>1(?:,?0){{2,12}})分の(?P<parts>{_DECIMAL})
        | (?P<over>{_DECIMAL})/(?P<whole>1(?:,?0){{2,12}})(?!,?\d|\.\d)
        | (?P<spaced>\d{{1,3}}(?:\ \d{{3}}){{1,5}}(?:,\d\d?)?)(?=\ ?€|$)
        | (?P<continental>\d{{1,3}}(?:\.?\d{{3}}){{0,5}},\d\d?)(?!,?\d)
        | (?P<plain>(?:{_DECIMAL}(?:千?[万億兆]|千))++(?:{_DECIMAL}(?=円))?|{_DECIMAL}|(?<!\w)\.\d+)
      )
      (?:(?P<gap>\ ?)(?P<unit>{_UNIT}))?""",
    re.VERBOSE | re.ASCII,
)
_TERM = re.compile(r"([\d.]+)(千?)([万億兆]?)")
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


def in_base_unit(number: Fraction, unit: Unit) -> Fraction:
    return number if unit.size == 1 else (number - unit.zero) * unit.size


def unit_named(word: str) -> Unit | None:
    return UNITS.get(word) or _SPELLED.get(word.lower())


def scaled_unit(text: str) -> Unit | None:
    """A heading's unit, which may count in thousands or more, as in `万円`."""
    scale = _MULTIPLIERS.get(text[:1], 1)
    unit = unit_named(text[1:] if scale > 1 else text) if text else None
    return unit and unit._replace(size=unit.size * scale)


def figures_in(text: str) -> list[Figure]:
    """`text` is normalised. Dates, and the digits of a code such as `S60`, are not figures."""
    figures = []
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
        number = -number if found["minus"] or found["late_minus"] else number
        figures.append(Figure(number, unit or NO_UNIT, sign, found.start(), position))
    return figures


def _is_in_a_word(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 4, 0) : found.start()]
    touches = before[-1:].isascii() and before[-1:].isalpha() and found[0][0].isdigit()
    return touches and not _CURRENCY_CODE.search(before)


def _magnitude(found: re.Match[str]) -> Fraction | None:
    if len(found[0]) > _MOST_DIGITS:
        return None
    if found["plain"]:
        return _number(found["plain"])
    if digits := found["spaced"] or found["continental"]:
        return Fraction(re.sub("[ .]", "", digits).replace(",", "."))
    if parts := found["parts"] or found["over"]:
        return 100 * _number(parts) / _number(found["under"] or found["whole"])
    return None


def _number(text: str) -> Fraction:
    digits = text.replace(",", "").replace("_", "")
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
