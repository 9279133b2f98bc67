"""The cases that every language's exact helpers must pass. The answers are model-labelled.

Each names an input of RULE, and so a scale. None stands for the input error.
"""

RULE = """rule amounts v3
unit kWh
inputs
  price    : money[EURc]                range >=-100EUR <=100EUR
  fare     : money[円]                  range >=0円 <=1000円
  per_kg   : money[EUR/kg, step 0.001]  range >=0EUR/kg <=2EUR/kg
  weight   : mass[g]                    range >=0g <=20kg
  load     : mass[kg, step 500]         range >=0kg <=5000kg
  factor   : number[step 0.25]          range >=-1 <=1
  used     : quantity[kWh]              range >=0kWh <=9kWh
  discount : rate[step 0.25%]           range >=0% <=50%
outputs
  share : rate[step 0.1%]  round down(0.1%)
  any   : bool
define share : rate = discount
define paid : bool = price > 0EUR or fare > 0円 or per_kg > 0EUR/kg
define any : bool = paid or weight > 0g or load > 0kg or factor > 0 or used > 0kWh
"""

_MOST, _LEAST = 2**63 - 1, -(2**63)
_NOT_EUROS = (
    *("", "4.90", "490", "EUR", " EUR", "4.90 USD", "4.90 eur", "EUR 4.90", "4.90  EUR"),
    *(" 4.90 EUR", "4.90 EUR ", "4.90 EUR\n", "4,90 EUR", "1_000 EUR", "4. EUR", ".90 EUR"),
    *("1e2 EUR", "--4 EUR", "- 4 EUR", "４ EUR", "4.9.0 EUR", "NaN EUR", "4.901 EUR", "4.5 EURc"),
    *("92233720368547758.08 EUR", "-92233720368547758.09 EUR", "1" + "0" * 40 + " EUR"),
)

PARSED = [
    ("price", "4.90 EUR", 490),
    ("price", "4.9EUR", 490),
    ("price", "+004.900000000000000000000000 EUR", 490),
    ("price", "490 EURc", 490),
    ("price", "-0.05 EUR", -5),
    ("price", "-0 EUR", 0),
    ("price", "92233720368547758.07 EUR", _MOST),
    ("price", "-92233720368547758.08 EUR", _LEAST),
    *(("price", text, None) for text in _NOT_EUROS),
    ("fare", "500円", 500),
    ("fare", "500 JPY", 500),
    ("fare", "300 銭", 3),
    ("fare", "0.5円", None),
    ("per_kg", "1.234 EUR/kg", 1234),
    ("per_kg", "0.1 EURc/kg", 1),
    ("per_kg", "1 EUR", None),
    ("weight", "2.5 kg", 2500),
    ("weight", "2000 mg", 2),
    ("weight", "0 mg", 0),
    ("weight", "2500 mg", None),
    ("weight", "20 mg", None),
    ("load", "1500 kg", 3),
    ("load", "1.5 t", 3),
    ("load", "1200 kg", None),
    ("load", f"{_MOST * 500} kg", _MOST),
    ("load", f"{_MOST * 500 + 500} kg", None),
    ("factor", "-0.75", -3),
    ("factor", "0.8", None),
    ("factor", "1 ", None),
    ("used", "7 kWh", 7),
    ("discount", "5%", 20),
    ("discount", "5 %", 20),
    ("discount", "0.25%", 1),
    ("discount", "0.05 fraction", 20),
    ("discount", "5.1%", None),
    ("discount", "5", None),
    ("discount", "0.05", None),
]

FORMATTED = [
    ("price", 490, "4.90 EUR"),
    ("price", -5, "-0.05 EUR"),
    ("price", 0, "0.00 EUR"),
    ("price", _LEAST, "-92233720368547758.08 EUR"),
    ("fare", 500, "500 円"),
    ("per_kg", 1234, "1.234 EUR/kg"),
    ("weight", 2500, "2500 g"),
    ("load", 0, "0 kg"),
    ("load", 3, "1500 kg"),
    ("load", _MOST, f"{_MOST * 500} kg"),
    ("factor", -3, "-0.75"),
    ("discount", 20, "5.00%"),
]

DECIMALS = [
    ("price", "4.90", "EUR", 490),
    ("price", "490", "EURc", 490),
    ("price", "1E+2", "EUR", 10_000),
    ("price", "4.905", "EUR", None),
    ("price", "4.90", "", None),
    ("price", "4.90", "USD", None),
    ("price", "1E+30", "EUR", None),
    ("price", "1E-30", "EUR", None),
    ("weight", "2.5", "kg", 2500),
    ("factor", "0.5", "", 2),
    ("discount", "5", "%", 20),
    ("discount", "0.05", "fraction", 20),
]
"""A decimal, its unit and the integer. The way back gives an equal decimal."""

PERCENTS = [
    ("5%", "5%"),
    ("+05.250 %", "5.25%"),
    ("100%", "100%"),
    ("-0.0%", "0%"),
    ("0.005 fraction", "0.5%"),
    ("5", None),
    ("5 EUR", None),
    ("%", None),
]
"""Text, and how the `Percent` that it gives is printed."""
