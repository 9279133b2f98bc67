"""Documents as people save them, and files made to exhaust a reader."""

import io
import re
import struct
import tracemalloc
import zipfile
import zlib
from datetime import date, datetime
from pathlib import Path

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.styles import Font
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

from rulec.documents.errors import Refused
from rulec.documents.formats import extract
from tests.sources.support import (
    COPY,
    GRID,
    codes,
    edit,
    encoded,
    parcel,
    saved,
    tsv,
    word_document,
    workbook,
    write,
)

CSV = COPY.replace("\t", ",")
MARKDOWN = """\
| Size | Near | Far |
|:--|--:|--:|
| up to 60 cm | £7.50 | £9.90 |
| over 60 cm | £11 | £14.20 |
"""
SHEET, BODY = "xl/worksheets/sheet1.xml", "word/document.xml"


def copy(name, data, number=1):
    return extract(name, encoded(data), {number}, []).copies[number].decode()


def refusal(name, data, number=1):
    with pytest.raises(Refused) as raised:
        copy(name, data, number)
    return str(raised.value)


def with_part(document, name, change, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(document))) as old, zipfile.ZipFile(file, "w") as new:
        for each in sorted(old.namelist(), key=lambda each: each == name):
            content = change(old.read(each)) if each == name else old.read(each)
            new.writestr(each, content, method, compresslevel=1)
    return file.getvalue()


def with_shared_strings(data):
    """Spreadsheet programs keep text in a part of its own, where openpyxl writes it inline."""
    strings = []

    def shared(found):
        strings.append(f"<si>{found[1]}</si>")
        return f't="s"><v>{len(strings) - 1}</v>'

    with zipfile.ZipFile(io.BytesIO(data)) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    parts[SHEET] = re.sub(r'(?s)t="inlineStr"><is>(.*?)</is>', shared, parts[SHEET])
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{"".join(strings)}</sst>'
    declared = (
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    )
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", declared)
    assert strings
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, text in parts.items():
            new.writestr(name, text)
    return file.getvalue()


def untidy_workbook():
    book = workbook([["Parcel prices"], [], [None, "Size", "Price"], [None, None, "Near", "Far"]])
    sheet = book.active
    sheet.append([None, "up to 60 cm", 7.5, 9.9])
    sheet.append([])
    sheet.append([None, "over 60 cm", 11, "=C7+3.2"])
    for cells in ("A1:D1", "B3:B4", "C3:D3"):
        sheet.merge_cells(cells)
    for cell in ("C5", "D5", "C7", "D7", "F40"):
        sheet[cell].number_format = '"£"#,##0.00'
    value = b"</f><v>14.2</v></c>"
    return with_part(book, SHEET, lambda xml: _after_formula(xml, value))


def _after_formula(xml, text):
    before, _, after = xml.partition(b"</f>")
    return before + text + after.partition(b"</c>")[2]


def untidy_word_document():
    document = word_document([["Parcel prices", "", ""], ["", "", ""], *GRID])
    document.tables[0].cell(0, 0).merge(document.tables[0].cell(0, 2))
    return saved(document)


AS_SAVED = {
    "title.csv": lambda: f"farm shop, parcel prices\n\n{CSV}\nfar means over the river, always\n",
    "blank rows.csv": lambda: CSV.replace("\n", "\n,,\n\n"),
    "FULL WIDTH.CSV": lambda: CSV.translate(
        str.maketrans("0123456789.£", "０１２３４５６７８９．￡")
    ),
    "continental.csv": lambda: COPY.replace("\t", ";").replace(".", ",").replace("£", ""),
    "prices.md": lambda: f"# Prices\nFrom April:\n{MARKDOWN}\nAsk for more.\n",
    "prices.xlsx": untidy_workbook,
    "prices.docx": untidy_word_document,
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_saved_document_passes_the_right_rule_and_fails_wrong_ones(rulec, name):
    write(name, AS_SAVED[name]())
    write("a.rule", parcel(name))
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    assert codes("a.rule") == []
    edit("a.rule", "14.20GBP", "11GBP")
    edit("a.rule", "| near | <=60cm", "| near | <60cm")
    assert codes("a.rule") == ["E119", "E116"]


@pytest.mark.parametrize(
    "data",
    [
        *(COPY.replace("\t", delimiter) for delimiter in (",", ";", "\t", "|", " , ")),
        *(CSV.replace("\n", ending) for ending in ("\r\n", "\r")),
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        f"\ufeff{CSV}".encode("utf-16-be"),
        "sep=;\r\n" + COPY.replace("\t", ";"),
        CSV.rstrip(),
        CSV + ",,\n\n \n",
        CSV.replace("up to 60 cm", '"up to\n60\tcm"'),
    ],
)
def test_forms_of_a_csv_give_one_copy(data):
    assert copy("a.csv", data) == COPY


def test_thousands_separators_in_a_csv():
    assert copy("a.csv", '地域,料金\n関東,"1,210円"\n') == tsv("地域|料金 / 関東|1,210円")
    assert copy("a.csv", "関東;1,210円\n近畿;1,330円\n") == tsv("関東|1,210円 / 近畿|1,330円")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "地域,料金\n".encode("cp932"), "line 1 is not UTF-8; save the file as UTF-8"),
        ("a.csv", CSV.encode("cp1252"), "line 2 is not UTF-8; save the file as UTF-8"),
        ("a.md", MARKDOWN.encode("cp1252"), "line 3 is not UTF-8"),
        ("a.csv", "a,b\n".encode("utf-16-le"), "save it as UTF-8"),
        ("a.csv", 'a,b\n"1,2\n3,4', "row 2 has a quote"),
        ("a.csv", 'a,b\n"1,2\n"3",4\n', "row 2 has a quote"),
        ("a.csv", "\n,\n", "table 1 is empty"),
        ("a.md", "No table.", "table 1 is cited, and the document has 0"),
        ("a.xlsx", CSV, "damaged, has a password, or is in another format"),
        ("a.docx", saved(workbook()), "cannot be read as docx"),
        ("a.xlsx", saved(workbook())[:-200], "cannot be read as xlsx"),
        ("a.xlsx", saved(workbook([[1, "=A1*2"]])), "Sheet!B1 was saved without its value"),
        ("a.pdf", "%PDF", "give `--via COMMAND`"),
        ("a.csv", "1\n" * 100_001, "at most 100,000 rows"),
        ("a.csv", "," * 1_000_000, "1,000,000 cells"),
        ("a.md", "|a|\n|-|\n" + "|1|\n" * 100_001, "at most 100,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_refusal_names_the_cause(name, data, cause):
    assert cause in refusal(name, data)


def test_markdown_is_read_as_rendered():
    marked = MARKDOWN.replace("£7.50", "~~£7~~ **£7.50**").replace("Far", "[Far](far.md)")
    marked = marked.replace("up to ", "up to<br>").replace("£11", "&pound;`11`")
    assert copy("a.md", f"```\n|x|\n|-|\n```\n\na | b\n-|-\n\n{marked}", 2) == COPY


def test_shared_strings_read_like_inline_ones():
    assert copy("a.xlsx", with_shared_strings(saved(workbook()))) == COPY


def test_sheets_are_tables_even_when_hidden():
    book = workbook()
    sheet = book.create_sheet()
    sheet.sheet_state = "hidden"
    sheet.append([0.025, datetime(2030, 4, 1), True, 7, "a\nb"])
    sheet["A1"].number_format = "0%"
    sheet["D1"].font = Font(strike=True)
    assert copy("a.xlsx", saved(book)) == COPY
    assert copy("a.xlsx", saved(book), 2) == tsv("2.5%|2030-04-01|TRUE||a b")
    assert "the document has 2" in refusal("a.xlsx", saved(book), 3)


def test_a_footnote_mark_in_a_cell_joins_no_number():
    runs = b'<r><t>11</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>'
    data = with_part(workbook([["PRICE"]]), SHEET, replacing(b"<t>PRICE</t>", runs))
    assert copy("a.xlsx", with_shared_strings(data)) == "11²\n"


def test_a_line_break_pasted_on_windows_is_a_space():
    assert copy("a.xlsx", with_shared_strings(saved(workbook([["a_x000D_\nb"]])))) == "a b\n"


def test_a_strict_workbook_is_named():
    strict = replacing(SHEET_MAIN_NS.encode(), b"http://purl.oclc.org/ooxml/spreadsheetml/main")
    related = replacing(REL_NS.encode(), b"http://purl.oclc.org/ooxml/officeDocument/relationships")
    data = with_part(workbook(), "xl/workbook.xml", lambda xml: related(strict(xml)))
    assert "Strict Open XML" in refusal("a.xlsx", data)


@pytest.mark.parametrize("built_in", [14, 31, 57])
def test_a_date_in_a_format_that_the_file_does_not_spell_out_is_a_date(built_in):
    book = workbook([[date(2030, 4, 1)]])
    book.active["A1"].number_format = "mm-dd-yy"  # the built-in format 14
    renumbered = replacing(b'numFmtId="14"', b'numFmtId="%d"' % built_in)
    assert copy("a.xlsx", with_part(book, "xl/styles.xml", renumbered)) == "2030-04-01\n"


OLD_THEN_NEW = "<r><rPr><strike/></rPr><t>£9 </t></r><r><t>£11</t></r>"
# As a spreadsheet saves it when the first run is struck: that run takes the cell's font.
NEW_IN_A_STRUCK_CELL = '<r><t>£9 </t></r><r><rPr><strike val="false"/></rPr><t>£11</t></r>'


@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.parametrize("runs", [OLD_THEN_NEW, NEW_IN_A_STRUCK_CELL])
def test_a_price_struck_out_beside_its_successor_is_left_out(runs, is_shared):
    book = workbook([["PRICE"]])
    book.active["A1"].font = Font(strike=runs == NEW_IN_A_STRUCK_CELL)
    data = with_part(book, SHEET, replacing(b"<t>PRICE</t>", runs.encode()))
    assert copy("a.xlsx", with_shared_strings(data) if is_shared else data) == "£11\n"


@pytest.mark.parametrize("cells", [b"A1:B2", b"A1:XFD1048576"])
def test_cells_that_a_merge_covers_are_empty_even_with_a_value(cells):
    merge = b'</sheetData><mergeCells><mergeCell ref="%s"/></mergeCells>' % cells
    book = workbook([[1, 2], [3, 4]])
    assert copy("a.xlsx", with_part(book, SHEET, replacing(b"</sheetData>", merge))) == "1\t\n"


def replacing(old, new):
    def change(xml):
        assert old in xml
        return xml.replace(old, new, 1)

    return change


def test_merged_cells_of_a_word_table():
    document = word_document(GRID, [["a", "b", ""], ["", "c", "d"]])
    table = document.tables[1]
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    assert copy("a.docx", saved(document)) == COPY
    assert copy("a.docx", saved(document), 2) == tsv("a|b| / |c|d")


def test_a_word_table_is_read_with_changes_accepted():
    def run(text, style=""):
        return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"

    def row(*cells, properties=""):
        cells = "".join(f"<w:tc><w:p>{cell}</w:p></w:tc>" for cell in cells)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>"

    deleted = row(run("1"), properties="<w:del/>")
    kept = row(
        f"<w:del>{run('7')}</w:del><w:ins>{run('8')}</w:ins>",
        run("5", "<w:strike/>") + run("4", "<w:vanish/>") + run("6", '<w:strike w:val="0"/>'),
        run("50") + run("0") + run("1", '<w:vertAlign w:val="superscript"/>'),
    )
    document = word_document()
    for rows in (deleted + kept, deleted):
        document.element.body.insert(0, parse_xml(f"<w:tbl {nsdecls('w')}>{rows}</w:tbl>"))
    assert copy("a.docx", saved(document)) == tsv("8|6|500¹")


def laughs(xml):
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE r [<!ENTITY a0 "ha">{entities}]><r>&a10;</r>'.encode()


OFFICE = [("a.xlsx", workbook(), SHEET), ("a.docx", word_document(GRID), BODY)]


@pytest.mark.parametrize(("name", "document", "part"), OFFICE, ids=["xlsx", "docx"])
@pytest.mark.parametrize(
    ("change", "method", "cause"),
    [
        (lambda xml: xml + b" " * (65 << 20), zipfile.ZIP_DEFLATED, "zip bomb"),
        (lambda xml: xml + b" " * (20 << 20), zipfile.ZIP_DEFLATED, "zip bomb"),
        (lambda xml: b"<r>" + b"<" * 5_000_001, zipfile.ZIP_STORED, "tags, like an XML bomb"),
        (lambda xml: xml, zipfile.ZIP_BZIP2, "a method that Office files do not use"),
        (laughs, zipfile.ZIP_DEFLATED, "DOCTYPE"),
        (lambda xml: laughs(xml).decode().encode("utf-16"), zipfile.ZIP_DEFLATED, "DOCTYPE"),
    ],
    ids=["size", "ratio", "tags", "method", "entities", "utf-16"],
)
def test_bombs(name, document, part, change, method, cause):
    assert cause in refusal(name, with_part(document, part, change, method))


def test_a_part_is_not_inflated_past_the_size_that_it_declares():
    document = word_document(GRID)
    real = zipfile.ZipFile(io.BytesIO(saved(document))).read(BODY)
    data = bytearray(with_part(document, BODY, lambda xml: xml + b" " * (60 << 20)))
    entry = data.rindex(b"PK\1\2")
    struct.pack_into("<I", data, entry + 16, zlib.crc32(real))
    struct.pack_into("<I", data, entry + 24, len(real))
    tracemalloc.start()
    try:
        assert copy("a.docx", bytes(data)) == COPY
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_a_small_file_that_declares_a_vast_table():
    corner = workbook()
    corner.active["XFD90000"] = 1
    far_row = replacing(b"</sheetData>", b'<row r="4000000000"/></sheetData>')
    wide_cell = replacing(b"</w:tcPr>", b'<w:gridSpan w:val="2000000000"/></w:tcPr>')
    assert "at most" in refusal("a.xlsx", saved(corner))
    assert "at most" in refusal("a.xlsx", with_part(workbook(), SHEET, far_row))
    assert "at most" in refusal("a.docx", with_part(word_document(GRID), BODY, wide_cell))


def test_a_document_over_the_limit(rulec):
    write("a.rule", parcel())
    write("tariff.csv", b"1" * ((16 << 20) + 1))
    for command in ("fetch", "pin"):
        status, _, error = rulec("source", command, ".")
        assert status == 2 and "over 16 MiB" in error
    assert not Path("tariff.csv.fragments").exists()
