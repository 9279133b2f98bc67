"""Rules to edit, and ways to point into them."""

from lsprotocol import types as lsp

from rulec.check import check
from rulec.front.syntax.pins import pin_of
from rulec.lsp.document import Document
from rulec.lsp.files import Buffer, Files
from rulec.lsp.positions import Positions
from rulec.report.finding import Span

ZONES = """\
enums zones v1

unit pallet
enum zone = home | near | far "Overseas"
group abroad = near, far
"""

PARCEL = """\
rule parcel v1

import enum zone from "zones.rule"

inputs
  to     : zone
  # As weighed at the counter.
  weight : mass[g]  range >0g <=20kg  # with *packing*

outputs
  fee : money[EURc]  round half_up(10EURc)

table tariff
      | to     | weight | -> base : money[EURc] |
light | home   | <=2kg  | 4.50EUR               |
      | home   | >2kg   | 7EUR                  |
      | abroad | -      | 9.04EUR               |

result fee = base * 110%

examples
| to   | weight | -> fee  |
| home | 2kg    | 5EUR    |
| far  | 1kg    | 9.90EUR |
"""

RETURNS = f"""\
rule returns v1

import enum zone from "../zones.rule"

inputs
  sender : zone
  load   : mass[g]  range >0g <=5kg

outputs
  charge : money[EURc]  round down(10EURc)

apply sent = "../parcel.rule" {pin_of(PARCEL.encode())}
  to = sender
  weight = load
  fee -> postage

result charge = postage * 50% + sent:base * 0%
"""

PROJECT = {"zones.rule": ZONES, "parcel.rule": PARCEL, "back/returns.rule": RETURNS}
GAP = PARCEL.replace("      | home   | >2kg   | 7EUR                  |\n", "")


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def _before(text, marked):
    """`marked` is a part of the text, with `¦` at the cursor."""
    return text[: text.index(marked.replace("¦", "")) + marked.index("¦")].split("\n")


def cursor(text, marked):
    lines = _before(text, marked)
    return Span(len(lines), len(lines[-1].encode()) + 1, 0)


def position(text, marked, codec="utf-16-le"):
    lines = _before(text, marked)
    return lsp.Position(len(lines) - 1, len(lines[-1].encode(codec)) // len(" ".encode(codec)))


def applied(text, edits, codec="utf-16-le"):
    """As an editor applies them. It shares nothing with the server's own arithmetic."""
    lines, unit = [f"{line}\n".encode(codec) for line in text.split("\n")], len(" ".encode(codec))

    def offset(place):
        return sum(map(len, lines[: place.line])) + place.character * unit

    data = text.encode(codec)
    for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
        start, end = offset(edit.range.start), offset(edit.range.end)
        data = data[:start] + edit.new_text.encode(codec) + data[end:]
    return data.decode(codec)


def opened(path, text):
    """The document of an unsaved buffer, and its positions."""
    files = Files({str(path): Buffer(path.as_uri(), str(path), 1, text.encode())})
    return Document(files, str(path)), Positions(text.encode(), "utf-16")


def checked(path, read=None):
    read = read or (lambda each: each.read_bytes())
    return check(read(path), lambda named: read((path.parent / named).resolve()))
