"""`rulec import dmn`, `rulec export dmn`, and the tool that runs a folder of cases."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from tests.exchange.models import NAMESPACE, decision, formula, gives, model, reads
from tests.exchange.support import answerer, codes, draft_text, imported, refusal, rows
from tests.sources.support import write
from tools import dmn_cases

AGES = [("<18", "5"), (">=18", "9")]


def by_age(rules=AGES, policy="UNIQUE", output=None, expression="Age", type_="number"):
    return model(decision([reads(expression, type_)], [output or gives("fee")], rules, policy))


def drafted(rulec, text, *flags, step="1"):
    write("model.dmn", text)
    return imported(rulec, "model.dmn", *flags, *["--step", step] * bool(step))


def test_a_gap_is_found_unless_an_option_gives_it_no_answer(rulec):
    text = by_age([(">18", '"Cars"'), (">0", '"Toys"')], "FIRST")
    assert codes(drafted(rulec, text)) == ["E101"]
    checked = drafted(rulec, text, "--no-answer")
    assert (rows(checked), codes(checked)) == ([">18 | Cars", ">0 | Toys", "- | none"], [])


CAMUNDA = "http://camunda.org/schema/1.0/dmn"
TOWNS = '"New York", "new york", "a\\"b, c"'
UNDEFINED = "&lt;Undefined&gt;"


def test_a_type_that_kie_left_undefined_is_taken_from_the_entries(rulec):
    given = f'<inputData name="Guest"><variable typeRef="{UNDEFINED}"/></inputData>'
    output = f'<output name="fee" typeRef="{UNDEFINED}"/>'
    checked = drafted(
        rulec, model(given, decision([reads("Guest.Age", UNDEFINED)], [output], AGES))
    )
    assert (rows(checked), codes(checked)) == (["<18 | 5", ">=18 | 9"], [])


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("<inputExpression><text/></inputExpression>", "years"),
        ("", "years"),
        ("<inputExpression><text>age</text></inputExpression>", "age"),
    ],
)
def test_camundas_input_variable_names_a_column_with_no_expression(rulec, expression, name):
    column = f'<input xmlns:c="{CAMUNDA}" c:inputVariable="years">{expression}</input>'
    checked = drafted(rulec, model(decision([column], [gives("fee")], AGES)))
    assert answerer(checked)({name: 18}) == {"fee": 9}


def test_each_exported_decision_says_how_long_camunda_keeps_its_history(rulec):
    write("fee.rule", RULE)
    decisions = ElementTree.fromstring(rulec("export", "dmn", "fee.rule").out).findall(
        "{*}decision"
    )
    assert {each.get(f"{{{CAMUNDA}}}historyTimeToLive") for each in decisions} == {"180"}


def test_a_default_that_is_never_needed_leaves_the_table_unique(rulec):
    checked = drafted(rulec, by_age(output=gives("fee", default="0")), "--no-answer")
    assert (rows(checked), codes(checked)) == (["<18 | 5", ">=18 | 9"], [])
    assert "policy" not in draft_text()


def test_decimals_dates_and_texts_are_kept_as_written(rulec):
    inputs = [reads("Net weight"), reads("day", "date"), reads("to", "string", TOWNS)]
    rules = [
        ("]0..2.5]", '< date("2031-04-01")', '"New York", "a\\"b, c"', "0.75"),
        ("-", '>= @"2031-04-01"', 'not("New York")', "2"),
    ]
    checked = drafted(rulec, model(decision(inputs, [gives("fee")], rules)), step="")
    assert rows(checked) == [
        '>0 <=2.5 | <2031-04-01 | "New York", a_b_c | 0.75',
        '- | >=2031-04-01 | not: "New York" | 2',
    ]
    for part in ("Net_weight : number[step 0.01]", "fee : number[step 0.01]", 'c" = a_b_c'):
        assert part in draft_text()


def test_types_and_fields_come_from_item_definitions(rulec):
    types = """<itemDefinition name="tAge"><typeRef>feel:number</typeRef>
      <allowedValues><text>[0..120]</text></allowedValues></itemDefinition>
      <itemDefinition name="tGuest"><itemComponent name="Age"><typeRef>m:tAge</typeRef>
      </itemComponent></itemDefinition>
      <inputData name="Guest"><variable typeRef="tGuest"/></inputData>"""
    text = model(types, decision([reads("Guest.Age", "")], [gives("fee")], AGES))
    old = text.replace(NAMESPACE, "http://www.omg.org/spec/DMN/20151101/dmn.xsd")
    for saved in (text, old, old.encode("utf-16")):
        assert codes(drafted(rulec, saved)) == []
        assert "Guest_Age : number range >=0 <=120" in draft_text()


@pytest.mark.parametrize("name", ["Group", "id_Group", "band"])
def test_a_decision_reads_another(rulec, name):
    fee = decision([reads(name, "")], [gives("fee")], [("1", "5"), ("2", "9")], requires=["Group"])
    group = decision([reads("Age")], [gives("band")], [("<18", "1"), (">=18", "2")], name="Group")
    checked = drafted(rulec, model(fee, group), "--no-answer")
    assert codes(checked) == []
    assert [answerer(checked)({"Age": age}) for age in (17, 18)] == [{"fee": 5}, {"fee": 9}]
    checked = drafted(rulec, model(fee, group), "--decision", "Group")
    assert answerer(checked)({"Age": 18}) == {"band": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (by_age(policy="LAST"), "hit policy `LAST`"),
        (by_age([("-", '"a"')], "COLLECT:SUM"), "used as a number and as a string"),
        (by_age(AGES[:1], "COLLECT", gives("fee", default="0")), "a default for a list"),
        (by_age(policy="PRIORITY"), "PRIORITY needs an output that lists its values"),
        (by_age([("<=18", "5"), (">=18", "9")], "ANY"), "rules 1 and 2 can match together and"),
        (by_age([("<=5", "5"), ("5", "5")], output=gives("f", default="0")), "rules 1 and 2 can"),
        (by_age([("< f(1)", "5")]), "decision `Fee`: rule 1: `f()` is not supported"),
        (by_age([("1,", "5")]), "`1,` is not supported"),
        (by_age([("[5..1]", "5")]), "none of its rules can match"),
        (by_age([("-", "Age ** Age")]), "a power must be a whole literal"),
        (by_age([("-", "for n in [1] return n")]), "at `for n in [1] return n`"),
        (by_age([("-", '"a" + "b"')]), "`+` of a string and a string"),
        (by_age([("-", "1 / 0")]), "it divides by zero"),
        (by_age([("-", "(" * 999 + "1" + ")" * 999)]), "nested too deeply"),
        (by_age([("-", "floor(" * 20 + "Age" + ")" * 20)]), "too long"),
        (by_age([("-", 'date("2031-02-30")')]), "`2031-02-30` is not a date"),
        (by_age([("-", '@"2031-02-03T10:00:00"')]), "only in a comparison"),
        (by_age([('[@"10:00:00Z"..@"11:00:00+01:00"]', "1")], type_="time"), "two zones"),
        (by_age([("-",)]), "rule 1: it does not have one entry for each column"),
        (by_age([('"old"', "5")]), "used as a number and as a string"),
        (by_age(output=gives("fee", "5, 7")), "`9`, which is not an allowed value"),
        (by_age(expression="a and b"), "used as a boolean and as a number"),
        (by_age(expression="a.size()"), "`a.size()` is not supported"),
        (by_age(type_="tLost"), "the type `tLost`"),
        (model(formula("Fee", "1", requires=["Fee"])), "`Fee` depends on itself"),
        (by_age().replace("<inputEntry", '<inputEntry expressionLanguage="groovy"'), "`groovy`"),
        (by_age([]), "no rules"),
        (model('<decision name="Sum"><invocation/></decision>'), "`invocation`"),
        (model(), "it has no decision"),
        ("<!DOCTYPE a []>" + by_age(), "DOCTYPE"),
        ("<html/>", "not a DMN model"),
        ("Age,Fee", "is not XML"),
    ],
    ids=lambda part: part if len(part) < 60 else "",
)
def test_anything_else_is_refused_by_name(rulec, text, message):
    write("model.dmn", text)
    assert message in refusal(rulec, "model.dmn")


def test_an_overlap_that_no_order_hides_is_left_to_the_check(rulec):
    assert codes(drafted(rulec, by_age([("<=18", "5"), (">=18", "9")]))) == ["E105"]


RULE = """\
rule fee v1
enum zone = near | far | isles
group away = far, isles
inputs
  to     : zone?
  weight : mass[g]  range >0g <=2kg
outputs
  fee  : money[EURc]  round up(1EURc)
table sizes
| weight      | -> heavy : bool | vat : rate[step 0.5%] |
| <=1kg       | false           | 7.5%                  |
| >1kg <=2kg  | true            | 0%                    |
table base
| to        | vat | -> fee  |
| not: away | -   | 4.90EUR |
| away      | >0% | 7EUR    |
| away      | 0%  | 8EUR    |
clause bulky -> fee
  when to isles and heavy true
  then 20EUR
  overrides base
"""


def test_an_exported_model_keeps_precedence_and_the_order_of_tables(rulec):
    write("fee.rule", RULE)
    assert rulec("export", "dmn", "fee.rule", "--out", "fee.dmn").status == 0
    assert rulec("export", "dmn", "fee.rule").out == Path("fee.dmn").read_text("utf-8")
    again = imported(rulec, "fee.dmn", "--step", "1")
    assert again.ok
    assert "range >=1 <=2000" in draft_text()
    calls = [{"to": to, "weight": w} for to in ("near", "far", "isles", None) for w in (1000, 1001)]
    fees = [answerer(again)(call)["fee"] for call in calls]
    assert fees == [490, 490, 700, 800, 700, 2000, 490, 490]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("table sizes", "define big : number = isqrt(weight / 1g)\ntable sizes", "`define big`"),
        ("heavy", "if", "the name `if`"),
    ],
)
def test_a_rule_that_does_not_fit_is_not_exported(rulec, old, new, message):
    write("fee.rule", RULE.replace(old, new))
    ran = rulec("export", "dmn", "fee.rule")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def cases(fee):
    return f"""<testCases xmlns="urn:cases" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
      <modelName>ages.dmn</modelName><testCase id="1">
      <inputNode name="Age"><value xsi:type="xsd:decimal">18</value></inputNode>
      <resultNode name="Fee"><expected><value {fee}</value></expected></resultNode>
      </testCase></testCases>"""


@pytest.mark.parametrize(
    ("rules", "expected", "status", "printed"),
    [
        (AGES, 'xsi:type="xsd:decimal">9.0', 0, "ages.dmn: 1 of 1\n"),
        (AGES[:1], 'xsi:nil="true">', 0, "ages.dmn: 1 of 1; `Fee` has a gap\n"),
        (AGES, 'xsi:type="xsd:decimal">5', 1, "expected {'fee': 5}, got {'fee': 9}"),
        (AGES, 'xsi:nil="true">', 1, "0 of 1 results"),
        ([("-", '"a"')], 'xsi:type="xsd:string">b', 1, "0 of 1 results"),
        (AGES * 2, 'xsi:type="xsd:decimal">9', 1, "fails `rulec check` with E105"),
    ],
)
def test_the_tool_compares_results(tmp_path, rules, expected, status, printed):
    write(tmp_path / "ages/ages.dmn", by_age(rules))
    write(tmp_path / "ages/ages-test-01.xml", cases(expected))
    ran = CliRunner().invoke(dmn_cases.main, [str(tmp_path)])
    assert ran.exit_code == status
    assert printed in ran.output


def test_the_tool_fails_with_nothing_to_compare(tmp_path):
    assert CliRunner().invoke(dmn_cases.main, [str(tmp_path)]).exit_code == 1
