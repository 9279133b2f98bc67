"""Where each symbol is declared and used, in whole files and in files with errors."""

import unicodedata
from random import Random

import pytest

from rulec.front.resolve import load
from tests.front.syntax.mutations import mistyped
from tools.corpus import CORPUS

CALLEE = """\
rule sizing
enum kind = box | tube
inputs
  form : kind
outputs
  big : bool
table size
      | form | -> big |
cubes | box  | true   |
rolls | tube | false  |
"""

CALLER = """\
rule parcel
import proto "p.proto" p.Kind -> kind
source tariff = file "t.md"
shape order = proto "p.proto" p.Order
enum kind = box | bag
enum state = open | shut
group soft = bag
inputs
  kind : kind  from order.kind  @tariff
  now : state
elements parts
  grams : mass[g]
outputs
  next_state : state
  fee : number round up(1)
sum total over parts of grams range <=9g
apply sized = "lib/sizing.rule"
  form = kind with bag -> tube
  except size:rolls
  big -> large
clause tubes -> sized:big
  when kind soft
  then large
  overrides sized:size:cubes
table moves
| now  | kind     | -> next_state | fee   |
| open | box,bag  | shut          | total |  @tariff
| shut | box, bag | now           | total |
machine life over moves
  carry now -> next_state
  held kind
  initial open
sequence one
| grams |
| 1g    |
examples
| kind | now  | parts | -> next_state | fee |
| box  | open | one   | shut          | 1   |
"""


def loaded(text=CALLER):
    return load(text.encode(), {"lib/sizing.rule": CALLEE.encode()}.__getitem__)


def written_at(module, span):
    line = module.names.file.lines[span.line - 1].written.encode()
    return line[span.column - 1 :][: span.length].decode()


def lines_that_use(module, owner, kind, name):
    (symbol,) = (each for each in owner.names.symbols if (each.kind, each.name) == (kind, name))
    spans = list(module.names.references(symbol))
    assert {written_at(module, span) for span in spans} <= {name}
    assert (written_at(owner, symbol.span), symbol.span.file) == (name, owner.path)
    return sorted(span.line for span in spans)


@pytest.mark.parametrize(
    ("kind", "name", "lines"),
    [
        ("source", "tariff", [9, 27]),
        ("shape", "order", [9]),
        ("enum", "kind", [2, 9]),
        ("input", "kind", [18, 22, 26, 31, 37]),
        ("input", "now", [26, 28, 30, 37]),
        ("enum value", "box", [27, 28, 38]),
        ("enum value", "bag", [7, 18, 27, 28]),
        ("enum value", "open", [27, 32, 38]),
        ("group", "soft", [22]),
        ("list", "parts", [16, 37]),
        ("field", "grams", [16, 34]),
        ("output", "next_state", [26, 30, 37]),
        ("sum", "total", [27, 28]),
        ("apply", "sized", [21, 24]),
        ("define", "large", [23]),
        ("table", "moves", [29]),
        ("machine", "life", []),
        ("sequence", "one", [38]),
    ],
)
def test_the_uses_of_a_symbol(kind, name, lines):
    module = loaded()
    assert lines_that_use(module, module, kind, name) == lines


@pytest.mark.parametrize(
    ("kind", "name", "lines"),
    [
        ("input", "form", [18]),
        ("enum value", "tube", [18]),
        ("enum value", "box", []),
        ("output", "big", [20, 21]),
        ("table", "size", [19, 24]),
        ("label", "rolls", [19]),
        ("label", "cubes", [24]),
    ],
)
def test_the_uses_of_an_applied_files_symbol(kind, name, lines):
    module = loaded()
    assert lines_that_use(module, module.named["lib/sizing.rule"], kind, name) == lines


def test_values_that_a_binding_matches_by_spelling_are_namesakes():
    pairs = [[(each.name, each.span.file) for each in pair] for pair in loaded().names.namesakes]
    assert pairs == [[("box", ""), ("box", "lib/sizing.rule")]]


def test_the_rest_of_a_file_with_errors_is_resolved():
    text = CALLER.replace("table moves", "table").replace("| open | box,bag ", "| open | box,, ")
    module = loaded(text.replace("  grams : mass[g]", "  grams :"))
    assert module.parsed.tree is None
    assert lines_that_use(module, module, "enum value", "open") == [27, 32, 38]
    assert lines_that_use(module, module, "enum value", "box") == [28, 38]


def test_part_of_a_qualified_name_is_found_in_decomposed_text():
    name = unicodedata.normalize("NFD", "ガス")
    module = loaded(CALLER.replace("sized", name))
    label = module.named["lib/sizing.rule"].names.namespaces["table"]["size:cubes"]
    assert [written_at(module, span) for span in module.names.references(label)] == ["cubes"]


def test_a_long_column_is_one_use_for_each_word():
    module = loaded(
        CALLER.replace("machine life", "| shut | - | now | 1 |\n" * 500 + "machine life")
    )
    shut = module.names.namespaces["enum"]["state"].members["shut"]
    assert len(module.names.uses[shut]) == 3
    assert len(list(module.names.references(shut))) == 503


def test_every_reference_in_a_mistyped_rule_spells_its_symbol():
    random = Random(2)
    texts = [path.read_text("utf-8") for path in CORPUS if path.stat().st_size < 3000]
    for text in texts + [CALLER] * 100:
        files = {"lib/sizing.rule": mistyped(CALLEE, random).encode()}
        module = load(
            mistyped(text, random).encode(), lambda path, files=files: files.get(path, b"")
        )
        for symbol in module.names.uses:
            spans = module.names.references(symbol)
            spellings = {written_at(module, span).strip('"') for span in spans}
            assert symbol.is_standard or spellings <= {symbol.name.rpartition(":")[2]}


def test_a_byte_order_mark_and_crlf_move_no_reference():
    def references(module):
        return [list(module.names.references(symbol)) for symbol in module.names.symbols]

    assert references(loaded("\ufeff" + CALLER.replace("\n", "\r\n"))) == references(loaded())
