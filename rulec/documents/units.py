"""Units, currencies and scales, as documents write them."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

from rulec.core.units import UNITS, Unit

Units: TypeAlias = tuple[str, ...]
"""The units that a word or a sign may stand for, the likeliest first: `$` is not only USD."""


class Measure(NamedTuple):
    """What a bare number counts. `£000` counts thousands of pounds."""

    units: Units = ()
    scale: Fraction | int = 1

    def __bool__(self) -> bool:
        return bool(self.units) or self.scale != 1


class Extras(NamedTuple):
    """What is read only for a rule that has a use for it."""

    units: Units = ()  # those that it declares
    times: bool = False
    divisors: bool = False

    def unit_named(self, word: str) -> Units:
        """Case tells `Gb` from `GB`, so only a unit that is a plain word may change its form."""
        if word in self.units:
            return (word,)
        stem = word.lower().removesuffix("s")
        words = (name for name in self.units if name.islower() and len(name) > 2)
        return tuple(name for name in words if name.removesuffix("s") == stem)[:1]


NO_EXTRAS = Extras()
CLOCK: Units = ("o'clock",)
"""The units of a time of day, which counts minutes."""

MYRIADS = {"百": 100, "千": 10**3, "万": 10**4, "億": 10**8, "兆": 10**12}
SCALES = {
    word: scale
    for scale, words in {
        12: "dozen dozens",
        100: "hundred hundreds",
        10**3: "k thousand thousands tsd tausend milliers",
        10**5: "lakh lakhs",
        10**6: "million millions millionen mn mln mio",
        10**7: "crore crores",
        10**9: "billion billions bn mrd",
        10**12: "trillion trillions",
    }.items()
    for word in words.split()
}
SCALES_OF_MONEY = {**SCALES, "m": 10**6, "mm": 10**6, "b": 10**9}
"""Without a currency, `2m` is a length."""

_CURRENCIES = [name for name, unit in UNITS.items() if unit.kind == "money" and unit.base == name]
_LIKELIEST = ("USD", "EUR", "GBP", "円", "CHF", "INR", "SEK", "DKK", "NOK", "PLN", "CAD", "AUD")
_CENTS = [f"{code}c" for code in (*_LIKELIEST, *_CURRENCIES) if code not in ("GBP", "円")]
_SPELLINGS = {
    "%": "percent pct パーセント",
    "mg": "ミリグラム",
    "g": "gram grams グラム",
    "kg": "kg kgs kilo kilos kilogram kilograms キログラム",
    "t": "tonne tonnes トン",
    "oz": "oz ounce ounces",
    "lb": "lb lbs",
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
    "GBP": "sterling",
    "GBP lb": "pound pounds",
    "GBPc": "p pence penny pennies",
    "EUR": "euro",
    "EURc": "eurocent eurocents",
    "MYRc 銭": "sen",
    "INRc": "paisa paise",
    "DKKc NOKc SEKc": "øre öre",
    "CHFc": "rappen",
    "PLNc": "grosz groszy",
    " ".join(dict.fromkeys(_CENTS)): "¢ c ct cts cent cents centime centimes centavos céntimos",
    # Signs that are used at home. CLDR's English data has those that are used abroad.
    "円 CNY": "¥",
    "CNY TWD": "元",
    "CNY": "rmb",
    "USD": "us$ ドル",
    "CAD": "c$",
    "AUD": "au$",
    "SGD": "s$",
    "SEK DKK NOK ISK": "kr",
    "PLN": "zł",
    "CZK": "kč",
    "CHF": "fr sfr",
    "MYR": "rm",
    "IDR": "rp",
    "INR LKR NPR PKR": "rs",
    "RUB": "₽",
    "TRY": "₺",
    "UAH": "₴",
    "THB": "฿",
    "NGN": "₦",
    "KZT": "₸",
}
_SPELLED = {
    **{code.lower(): Measure((code,)) for code in _LIKELIEST},
    **{
        word: Measure(tuple(units.split()))
        for units, words in _SPELLINGS.items()
        for word in words.split()
    },
    **dict.fromkeys(
        ["bp", "bps", "basis point", "basis points"], Measure(("%",), Fraction(1, 100))
    ),
    **dict.fromkeys(["‰", "per mille", "permille"], Measure(("%",), Fraction(1, 10))),
    "per cent": Measure(("%",)),
    "minor units": Measure(tuple(dict.fromkeys([*_CENTS, "GBPc"]))),
    "jpy": Measure(("円",)),
    "teur": Measure(("EUR",), 1000),
    "keur": Measure(("EUR",), 1000),
}
JAPANESE_UNITS = [word for word in (*_SPELLED, "円", "銭", "坪") if word[0] >= "\u3040"]


@cache
def _currency_words() -> dict[str, Measure]:
    """CLDR's signs and English names, such as `CA$`, `Swiss francs` and `francs`."""
    from babel import Locale
    from babel.numbers import get_currency_name, get_currency_symbol

    english = Locale("en")
    named: dict[str, dict[str, None]] = defaultdict(dict)
    for name in (*_LIKELIEST, *_CURRENCIES):
        code = "JPY" if name == "円" else name
        one, many = (get_currency_name(code, count, english).lower() for count in (1, 2))
        words = [many, many.split()[-1], *[one] * (" " in one)]
        if (sign := get_currency_symbol(code, english)) != code:
            words.append(sign.lower())
        if one.endswith(("dollar", "peso", "real")):
            words.append("$")
        for word in words:
            named[word][name] = None
    # These are seldom money in a table.
    return {w: Measure(tuple(each)) for w, each in named.items() if w not in ("gold", "marks")}


@cache
def measure_named(word: str) -> Measure:
    """False unless all of `word` is a unit."""
    if word in UNITS:
        return Measure((UNITS[word].name,) if word else ())
    if word[:1] in MYRIADS:
        units, scale = measure_named(word[1:])
        return Measure(units, scale * MYRIADS[word[0]])
    return _SPELLED.get(word.lower()) or _currency_words().get(word.lower(), Measure())


def _unit(name: str) -> Unit:
    """Only a rule can tell its own units' dimensions apart."""
    return UNITS.get(name) or Unit(name, "quantity", "?", Fraction(1))


def is_money(units: Units) -> bool:
    return bool(units) and _unit(units[0]).kind == "money"


def narrowed(units: Units, other: Units) -> Units:
    """Those of `units` that measure what one of `other` does: `$` beside `CAD` is CAD."""
    bases = {_unit(name).base for name in other}
    return tuple(name for name in units if _unit(name).base in bases)


def together(one: Units, other: Units) -> Units:
    """Two words for one currency, as in `$5 CAD` and `euro cents`. Nothing if they disagree."""
    if not (one and other):
        return one or other
    finer, coarser = sorted((one, other), key=lambda units: _unit(units[0]).size)
    return narrowed(finer, coarser) if is_money(finer) else ()
