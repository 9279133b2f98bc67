"""Proto contracts: defaults, presence, imports, findings with their requests, and their fixes."""

import pytest

from rulec.check import check
from rulec.evaluate.projections import project
from rulec.report.wording import word
from tests.contracts.support import ALWAYS, PROTO_HEAD, checked, codes_of, reader, said

pytestmark = pytest.mark.process

SIZE = "enum Size { SIZE_UNSPECIFIED = 0; SIZE_SMALL = 1; SIZE_LARGE = 2; }\n"
POSITIVE = "[(buf.validate.field).int32 = {gte: 1, lte: 9}]"
N = "n : number range >=1 <=9 from c.n"


def against(body, inputs, rest="", head=PROTO_HEAD):
    return checked({"c.proto": f"{head}{SIZE}message M {{ {body} }}"}, inputs, rest)


@pytest.mark.parametrize(
    ("body", "declared", "expected"),
    [
        (f"int32 n = 1 {POSITIVE};", N, []),
        (f"optional int32 n = 1 {POSITIVE};", N, ["E122"]),  # unset, it escapes its rule
        (f"optional int32 n = 1 {POSITIVE};", N.replace("number", "number?"), []),
        (f"message I {{ int32 n = 1 {POSITIVE}; }} I i = 1;", N.replace("c.n", "c.i.n"), ["E122"]),
        ("double n = 1;", N, ["E120"]),
        ("map<string, int32> n = 1;", N, ["E121"]),
        ("string ships_on = 1;", "d : date from c.shipsOn", ["E122"]),
        (
            'string d = 1 [(buf.validate.field).string.pattern = "^[0-9-]+$"];',
            "d : date from c.d",
            [],
        ),
        ("Size s = 1 [(buf.validate.field).required = true];", "s : size from c.s", ["E122"]),
        (
            "message L { bytes b = 1; } repeated L ls = 1;",
            'b : bool from any c.ls where b = "x"',
            ["E120"],
        ),
        (
            "message L { Size s = 1; } repeated L ls = 1;",
            "b : bool from any c.ls where s = small",
            ["E120"],
        ),
        (
            f'int32 m = 2 [json_name = "n"]; int32 n = 1 [json_name = "k", {POSITIVE[1:]};',
            N,
            ["E013"],
        ),
        ("int32 n = 1 oops;", N, ["E013"]),
    ],
)
def test_verdicts(body, declared, expected):
    assert codes_of(against(body, [declared])) == expected


@pytest.mark.parametrize(
    ("field", "declared"),
    [
        ("uint64 n", "number range >=-3 <=5 from c.n"),
        ("string n", "size from c.n"),
        ("Size n", "size from c.n"),
        ("string n", "date from c.n"),
        ("repeated bool n", "number range >=1 <=5 from count c.n"),
    ],
)
def test_pasting_the_fix_makes_the_contract_fit(field, declared):
    (finding,) = against(f"{field} = 1;", [f"n : {declared}"]).findings
    assert finding.witness.request is not None
    assert against(f"{field} = 1 {finding.fix.text};", [f"n : {declared}"]).ok


@pytest.mark.parametrize("type_", ["number range >=1 <=9", "date"])
def test_pasting_the_cel_rule_keeps_the_constraint(type_):
    field = (
        f"int32 {{}} {POSITIVE};"
        if type_ != "date"
        else "string {} [(buf.validate.field).required = true];"
    )
    body = "".join(field.replace("{}", name, 1) for name in ("n = 1", "m = 2"))
    inputs, rest = [f"{n} : {type_} from c.{n}" for n in "nm"], f"constraint n < m\n{ALWAYS}"
    (finding,) = against(body, inputs, rest).findings
    assert finding.code == "E123"
    assert finding.witness.request["n"] >= finding.witness.request["m"]
    assert against(finding.fix.text + body, inputs, rest).ok


def test_a_row_that_cel_rules_out():
    rule = 'option (buf.validate.message).cel = {id: "a", expression: "!this.fast || this.n < 5"};'
    rows = (
        "| fast | n | -> ok |\n| true | >=5 | false |\n| true | <5 | true |\n| false | - | true |"
    )
    inputs = [N, "fast : bool from c.fast"]
    (finding,) = against(
        f"{rule} int32 n = 1 {POSITIVE}; bool fast = 2;", inputs, f"table t\n{rows}"
    ).findings
    assert (finding.code, finding.row) == ("W124", 1)


def test_a_message_is_read_in_any_spelling_of_protojson():
    body = """
    message Line { Size size = 1; int64 unit_price = 2; }
    repeated Line order_lines = 1 [(buf.validate.field).repeated.max_items = 9];
    int64 total_grams = 2 [(buf.validate.field).int64 = {gte: 0, lte: 9}];
    Size box = 3 [(buf.validate.field).enum = {in: [1, 2]}];
    google.protobuf.BoolValue gift = 4;"""
    inputs = [
        "large : number range >=0 <=9 from count c.order_lines where size = SIZE_LARGE",
        "cheap : bool from all c.order_lines where unit_price <5",
        "grams : number range >=0 <=9 from c.total_grams",
        "box : size from c.box",
        "gift : bool? from c.gift",
    ]
    result = against(body, inputs, head=PROTO_HEAD + 'import "google/protobuf/wrappers.proto";')
    assert result.ok, result.findings

    def received(message):
        return [project(given, message) for given in result.rule.inputs]

    assert received({"box": "SIZE_SMALL"}) == [0, True, 0, "small", None]
    lines = [{"size": 2, "unitPrice": "7"}, {"size": "SIZE_LARGE"}, {}]
    sent = {"orderLines": lines, "total_grams": "8", "box": 2, "gift": False}
    assert received(sent) == [2, False, 8, "large", False]


def test_imports_are_found_above_the_file_and_are_digested():
    files = {
        "api/shop/order.proto": PROTO_HEAD
        + '// import "gone.proto";\nimport "common/n.proto";\n'
        + "message M { N n = 1 [(buf.validate.field).required = true]; }",
        "api/common/n.proto": f"\ufeff{PROTO_HEAD}message N {{ int32 n = 1 {POSITIVE}; }}".replace(
            "\n", "\r\n"
        ),
    }
    arguments = [N + ".n"], "", 'proto "api/shop/order.proto" shop.M'
    (contract,) = checked(files, *arguments).evidence.contracts
    assert list(contract["imports"]) == ["api/common/n.proto"]
    del files["api/common/n.proto"]
    (finding,) = checked(files, *arguments).findings
    assert word(finding.spans[0].label) == "its import of common/n.proto is not found"


def test_an_import_cannot_climb_out_of_the_scratch_folder():
    files = {"c.proto": PROTO_HEAD + 'import "../x.proto";', "../x.proto": PROTO_HEAD}
    assert codes_of(checked(files, [N])) == ["E013"]


@pytest.mark.parametrize(
    ("declared", "values", "expected"),
    [
        ("DNSRecord { DNS_RECORD_UNSPECIFIED = 0; DNS_RECORD_MX = 1; }", "mx default", []),
        (
            "DNSRecord { DNS_RECORD_60 = 0; OTHER = 1; }",
            "六十(dns_record_60) default | other default",
            [],
        ),
        ("DNSRecord { DNS_RECORD_MX = 0; }", "mx", ["E033"]),
        ("DNSRecord { DNS_RECORD_MX = 0; }", "mx | txt", ["E032"]),
        ("Other { A = 0; }", "a", ["E013"]),
    ],
)
def test_a_tied_enum(declared, values, expected):
    tie = 'import proto "c.proto" DNSRecord -> e'
    text = f"rule demo\n{tie}\nenum e = {values}\noutputs\n  ok : bool\n{ALWAYS}"
    result = check(text.encode(), reader({"c.proto": f"{PROTO_HEAD}enum {declared}"}))
    assert codes_of(result) == expected


def cel(expression):
    return f'option (buf.validate.message).cel = {{id: "a", expression: "{expression}"}};'


@pytest.mark.parametrize(
    ("syntax", "label", "option"),
    [
        ('syntax = "proto2"', "required", ""),
        ('edition = "2023"', "", "features.field_presence = LEGACY_REQUIRED,"),
    ],
)
def test_protovalidate_overlooks_a_required_label(syntax, label, option):
    head = PROTO_HEAD.replace('syntax = "proto3"', syntax)
    body = f"{label} int32 n = 1 [{option} {POSITIVE[1:-1]} FIX];"
    (finding,) = against(body.replace("FIX", ""), [N], head=head).findings
    assert (finding.code, finding.witness.request) == ("E122", {})
    assert against(body.replace("FIX", f", {finding.fix.text[1:-1]}"), [N], head=head).ok


def test_dates_that_cel_bounds_are_held_to_the_range():
    inputs = ["d : date range >=2030-01-01 <=2030-12-31 from c.d"]
    (finding,) = against(cel("'2030-01-01' <= this.d") + "string d = 1;", inputs).findings
    assert finding.witness.request == {"d": "2031-01-01"}
    assert against(f"string d = 1 {finding.fix.text};", inputs).ok


def test_another_fields_words_are_no_reason_to_doubt_a_date():
    body = """string d = 1 [(buf.validate.field).required = true];
    string s = 2 [(buf.validate.field).string.const = "small"];"""
    assert against(body, ["d : date from c.d", "s : size from c.s"]).ok


def test_the_rules_of_a_field_that_cel_names_count():
    body = f"message I {{ int32 most = 1 {POSITIVE}; }} I i = 2; int32 n = 1; M next = 3;"
    rules = cel("this.n > 0 && this.n <= this.i.most && this.next.n >= 0")
    assert against(rules + body, [N]).ok


@pytest.mark.parametrize(
    "expression",
    ["(" * 30 + "this.n > 0" + " ? false : true)" * 30, "this.n < " + "9" * 5000, "(" * 5000],
    ids=["nested", "long number", "unclosed"],
)
def test_outlandish_cel_is_no_obstacle(expression):
    assert against(f"{cel(expression)} int32 n = 1 {POSITIVE};", [N]).ok


def test_rules_for_another_validator_are_named():
    other = """syntax = "proto2"; package validate; import "google/protobuf/descriptor.proto";
    message Rules { optional int32 most = 1; }
    extend google.protobuf.FieldOptions { optional Rules rules = 1071; }"""
    own = f'{PROTO_HEAD}import "v.proto"; message M {{ int32 n = 1 [(validate.rules).most = 9]; }}'
    (finding,) = checked({"c.proto": own, "v.proto": other}, [N]).findings
    assert "protoc-gen-validate's rules at $/n" in said(finding)


def test_an_import_that_could_be_two_files_is_refused():
    files = {
        "shop/c.proto": f'{PROTO_HEAD}import "n.proto"; message M {{ N n = 1; }}',
        "shop/n.proto": f"{PROTO_HEAD}message N {{ int32 n = 1 {POSITIVE}; }}",
        "n.proto": f"{PROTO_HEAD}message N {{ int32 n = 1; }}",
    }
    (finding,) = checked(files, [N + ".n"], shape='proto "shop/c.proto" M').findings
    assert said(finding) == "its import of n.proto may be any of shop/n.proto, n.proto"


def test_a_message_that_must_hold_itself_has_no_request():
    needed = "[(buf.validate.field).required = true]"
    (finding,) = against(f"int32 n = 1; M a = 2 {needed}; M b = 3 {needed};", [N]).findings
    assert (finding.code, finding.witness.request) == ("E122", None)
