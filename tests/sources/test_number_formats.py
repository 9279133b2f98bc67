"""A spreadsheet's numbers, as their formats show them."""

import pytest

from rulec.documents.formats.number_formats import formatted


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1e21, "General", "1" + "0" * 21),
        (0.025, "0%", "2.5%"),
        (0.07, "0.00%", "7%"),
        (5, '0"%"', "5%"),
        (1234.5, '"£"#,##0.00', "£1234.5"),
        (-7.5, '"£"#,##0.00;[Red]("£"#,##0.00)', "-£7.5"),
        (1210, "[$¥-411]#,##0", "¥1210"),
        (1210, '#,##0"円"', "1210円"),
        (500000, '#,##0,"千円"', "500千円"),
        (3.99, '_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-;_-* "-"??\\ "€"_-;_-@_-', "3.99 €"),
        (2, "0\\ \\k\\g", "2 kg"),
        (60, '0"cm以下"', "60cm以下"),
        (1500, "0.00E+00", "1500"),
        (1500, '[>=1000]0,"k";0', "1.5k"),
        (12, "@", "12"),
    ],
)
def test_number_formats(value, number_format, text):
    assert formatted(value, number_format) == text
