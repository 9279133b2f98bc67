"""Units, and exact conversion between those of one dimension."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from rulec.core.types import Kind


class Unit(NamedTuple):
    name: str  # as the core spells it
    kind: Kind
    base: str  # units convert into each other when they have the same base
    size: Fraction
    zero: Fraction = Fraction(0)  # the reading at the base unit's zero

    def convert(self, amount: Fraction, into: "Unit") -> Fraction:
        return (amount - self.zero) * self.size / into.size + into.zero


# The first unit of each dimension is its base.
_MEASURES: dict[Kind, str] = {
    "mass": "g=1 mg=0.001 kg=1000 t=1e6 oz=28.349523125 lb=453.59237",
    "length": "cm=1 mm=0.1 m=100 km=1e5 in=2.54 ft=30.48 yd=91.44 mi=160934.4",
    "area": "m2=1 mm2=1e-6 cm2=1e-4 a=100 ha=1e4 km2=1e6 坪=400/121 in2=0.00064516"
    " ft2=0.09290304 yd2=0.83612736 mi2=2589988.110336 ac=4046.8564224",
    "volume": "L=1 mm3=1e-6 cm3=0.001 mL=0.001 m3=1000 kL=1000",
    "duration": "s=1 ms=0.001 min=60 h=3600 d=86400 w=604800",
    "temperature": "℃=1",
    "sound": "dB=1",
    "money": "円=1 銭=0.01",
}

# ISO 4217, less the yen.
_CURRENCIES = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN
    BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS
    GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD KES KGS KHR KMF KPW KRW KWD
    KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN
    NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP
    SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND
    VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""


def _units() -> dict[str, Unit]:
    one, hundredth = Fraction(1), Fraction(1, 100)
    units = [
        Unit("", "number", "", one),
        Unit("%", "rate", "%", hundredth),
        Unit("℉", "temperature", "℃", Fraction(5, 9), Fraction(32)),
    ]
    for kind, table in _MEASURES.items():
        sizes = [entry.split("=") for entry in table.split()]
        units += [Unit(name, kind, sizes[0][0], Fraction(size)) for name, size in sizes]
    for code in _CURRENCIES.split():
        units += [Unit(code, "money", code, one), Unit(f"{code}c", "money", code, hundredth)]
    by_name = {unit.name: unit for unit in units}
    return by_name | {"JPY": by_name["円"]}


UNITS = _units()
KINDS_WITH_UNITS = frozenset((*_MEASURES, "quantity"))

# The bases that are powers of a length, and how many such powers of a centimetre each is.
_POWERS_OF_LENGTH = {"m2": (2, 10_000), "L": (3, 1000)}


def factors_of(name: str) -> Counter[str]:
    """The power of each simple unit in a name such as `EUR*cm/kg`."""
    above, *below = name.split("/")
    powers = Counter(part for part in above.split("*") if part not in ("", "1"))
    powers.subtract(below)
    return powers


def product_name(powers: Mapping[str, int]) -> str:
    """The reverse of `factors_of`."""
    above = "*".join(name for name, power in powers.items() for _ in range(power))
    below = "".join(f"/{name}" * -power for name, power in powers.items())
    return (above or "1" * bool(below)) + below


def find_unit(name: str, declared: Mapping[str, Unit]) -> Unit | None:
    """A unit of rulec's or of the rule's own, or a product or ratio of such units.

    Here the base names the dimension, so that of an area or a volume is a power of `cm`.
    """
    powers, size, simple = Counter[str](), Fraction(1), []
    factors = factors_of(name) if name else Counter([name])
    for part, power in factors.items():
        if (unit := UNITS.get(part) or declared.get(part)) is None:
            return None
        if unit.kind in ("temperature", "sound", "rate", "number"):  # they form no product
            return unit if part == name else None
        exponent, cubes = _POWERS_OF_LENGTH.get(unit.base, (0, 1))
        powers["cm" if exponent else unit.base] += power * (exponent or 1)
        size *= (unit.size * cubes) ** power
        simple.append((unit, power))
    base = product_name(dict(sorted(powers.items())))
    kinds = [unit.kind for unit, power in simple if power > 0]
    kind: Kind = "money" if "money" in kinds else "quantity"
    if len(kinds) == 1 and "*" not in name:
        kind = kinds[0]
    spelled = Counter[str]()
    for unit, power in simple:
        spelled[unit.name] += power
    return Unit(product_name(spelled), kind, base, size)
