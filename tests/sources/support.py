"""Rules that cite documents, and the documents."""

import hashlib
import io
import re
from pathlib import Path

import docx
import openpyxl

from rulec.check import check, check_file
from tests.test_manual import block

TARIFF = block("docs/sources.md", "csv")
PARCEL = block("docs/sources.md", "rule")
GRID = [["Size", "Near", "Far"], ["up to 60 cm", "£7.50", "£9.90"], ["over 60 cm", "£11", "£14.20"]]
COPY = "Size\tNear\tFar\nup to 60 cm\t£7.50\t£9.90\nover 60 cm\t£11\t£14.20\n"


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def pin(content):
    return f"sha256:{hashlib.sha256(encoded(content)).hexdigest()[:16]}"


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(encoded(content))


def read(path):
    return Path(path).read_bytes().decode()


def edit(path, old, new):
    assert old in read(path)
    write(path, read(path).replace(old, new))


def snapshot(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def parcel(document="tariff.csv", url="", fragments="table1"):
    declaration = f'"{document}" url "{url}"' if url else f'"{document}"'
    return PARCEL.replace('"tariff.csv"', declaration).replace("table1", fragments)


def citing(declaration, fragments):
    return f"""\
rule cited
source act = {declaration}
inputs
  n : number  range >=0 <=9
outputs
  big : bool
define big : bool = n > 4  @act {fragments}
"""


def findings(rule, copy):
    """Of a rule that cites `tariff.csv`, pinned to this copy of its first table."""
    files = {"tariff.csv": b"", "tariff.csv.fragments/table1.tsv": copy.encode()}
    pinned = rule.replace('"tariff.csv"', f'"tariff.csv" {pin("")}\n  table1 {pin(copy)}')
    return check(pinned.encode(), files.__getitem__).findings


def codes(found):
    found = check_file(Path(found)).findings if isinstance(found, str | Path) else found
    return [finding.code for finding in found]


def tsv(text):
    """From rows that end in `/` or a line end, with cells between bars."""
    return "".join(row.strip(" ").replace("|", "\t") + "\n" for row in re.split(r" / |\n", text))


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def workbook(grid=GRID):
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    return book


def word_document(*grids):
    document = docx.Document()
    for grid in grids:
        document.add_paragraph("Prices")
        table = document.add_table(len(grid), len(grid[0]))
        for row, texts in zip(table.rows, grid, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    return document


def table_rule(columns, rows, more="", policy="", above=""):
    """From `NAME : TYPE; … -> NAME : TYPE; …`, with `a/b` for an enum, and the rows."""
    lines, names = ['rule demo\nsource tariff = file "tariff.csv"'], []
    for keyword, declared in zip(("inputs", "outputs"), columns.split(" -> "), strict=True):
        pairs = [each.split(" : ") for each in declared.split("; ")]
        names.append(" | ".join(name.split("(")[0] for name, _ in pairs))
        lines.append(keyword)
        for name, type_ in pairs:
            if "/" in type_ and "[" not in type_:
                kind = f"kind_{len(lines)}"
                lines.insert(1, f"enum {kind} = {type_.replace('/', ' | ')}")
                type_ = kind
            elif keyword == "outputs" and type_ not in ("bool", "date", "time"):
                unit = re.search(r"\[([\w/]+)", type_)
                grid = "0.01%" if type_ == "rate" else "1" + (unit[1] if unit else "")
                type_ += f" round up({grid})"
            lines.append(f"  {name} : {type_}")
    lines += [above, "table prices  @tariff table1", *[f"policy {policy}"] * bool(policy)]
    lines.append(f"| {names[0]} | -> {names[1]} |")
    lines += (f"| {row}" if "@" in row else f"| {row} |" for row in rows)
    return "\n".join([*lines, more])
