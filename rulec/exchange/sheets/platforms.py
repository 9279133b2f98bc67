"""The rate and tax files of Magento and WooCommerce, whose columns have set meanings."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rulec.documents.errors import Refused
from rulec.exchange.draft import Row
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.options import column_options
from rulec.exchange.sheets.policies import overlaps

_PLACE = "input,empty-any"
# For each file: the headings that it always has, what each column is, and what any other is.
_FILES = [
    (
        "country|regionstate|zippostalcode|shippingprice",
        {
            "country|regionstate|zippostalcode": _PLACE,
            ".*andabove": "input,at-least,unsorted",
            "shippingprice": "output",
        },
        "",
    ),
    (
        "country|state|zippostcode|rate|zippostisrange",
        {"country|state|zippostcode": _PLACE, "rate": "output,%"},
        "skip",
    ),
    (
        "countrycode|statecode|rate|priority|compound",
        {
            "countrycode|statecode|city|cities|.*(?:zip|postcode).*": _PLACE,
            "rate": "output,%",
            "taxclass": "input,label,empty-label",
            "taxname|priority|compound|shipping": "skip",
        },
        "",
    ),
]


def read_as_platform(columns: Sequence[Column]) -> str:
    """Settles the columns of a known file, and gives its policy. Nothing for any other table."""
    headed = {re.sub("[^a-z]", "", column.top.text.casefold()): column for column in columns}
    for needed, meanings, otherwise in _FILES:
        if not all(heading in headed for heading in needed.split("|")):
            continue
        _join_ranges(headed)
        for heading, column in headed.items():
            words = next(
                (w for each, w in meanings.items() if re.fullmatch(each, heading)), otherwise
            )
            texts = {cell.text for cell in column.cells}
            if words == _PLACE and not texts.isdisjoint(("", "*")):
                words += ",code"  # so that any other place can be sent as it is
            if words:
                column.said = column.said.over(column_options(f"{heading or '?'}={words}"))
                column.settle()
        return "sum" if _has_several_taxes(headed) else "specific"
    return ""


def _join_ranges(headed: dict[str, Column]) -> None:
    """Magento keeps a range of postcodes in two further columns."""
    names = ("zippostcode", "zippostisrange", "rangefrom", "rangeto")
    if all(name in headed for name in names):
        rows = zip(*(headed[name].cells for name in names), strict=True)
        headed[names[0]].cells = [
            code._replace(text=f"{low.text}...{high.text}") if is_range.text == "1" else code
            for code, is_range, low, high in rows
        ]


def _has_several_taxes(headed: dict[str, Column]) -> bool:
    """WooCommerce charges one rate of each priority, and adds them up."""
    if "priority" not in headed or len({cell.text for cell in headed["priority"].cells}) == 1:
        return False
    for cell in (cell for cell in headed["compound"].cells if cell.text == "1"):
        raise Refused(
            f"{cell} makes a compound rate, which is charged on the other taxes too. Import each "
            "priority from a file of its own, and combine them with `define`"
        )
    return True


def refuse_overlaps_in_a_priority(
    rows: Sequence[Row], columns: Sequence[Column], has_nested_codes: bool
) -> None:
    """Under `policy sum` both rows would be charged."""
    column = next(column for column in columns if column.top.text.casefold() == "priority")
    by_priority: dict[str, list[Row]] = defaultdict(list)
    by_line = {cell.row: cell.text for cell in column.cells}
    for row in rows:
        by_priority[by_line[row.line]].append(row)
    if has_nested_codes or any(next(overlaps(each), None) for each in by_priority.values()):
        raise Refused(
            "its rates of different priorities add up, and of one priority only the most specific "
            "counts. Import each priority from a file of its own, and add them with `define`"
        )
