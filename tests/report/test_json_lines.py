from rulec.core.tables import RowId
from rulec.report import json_lines
from rulec.report.finding import Finding, Fix, Span, TracedCall, Witness, say


def test_a_bare_finding_has_every_key_but_key():
    assert json_lines.render([Finding("W111")], "a.rule") == (
        '{"v":2,"severity":"warning","code":"W111","file":"a.rule","line":1,"column":1,'
        '"title":"A declaration is never used","notes":[],'
        '"where":{"file":"a.rule","line":1,"column":1},"spans":[],"witness":{},"rows":[],'
        '"fix":{"kind":"none"}}\n'
    )


def test_a_full_finding_keeps_the_order_of_its_keys():
    rows = (RowId("表", 2),)
    call = {"n": 2**63 - 1, "m": None}
    witness = Witness(call, {}, {"ok": False}, {"ok": True}, (TracedCall({}, {"ok": False}, rows),))
    spans = (Span(3, 7, 6, label=say("here")), Span(4, 1, 2))
    fix = Fix("add_row", "| 1 |")
    finding = Finding("E012", spans, (say("{a}", a="{b}"),), "表", 2, witness, rows, fix, "k")
    assert json_lines.render([finding], "料金.rule") == (
        '{"v":2,"severity":"error","code":"E012","file":"料金.rule","line":3,"column":7,'
        '"title":"Unknown name","notes":["{b}"],'
        '"where":{"file":"料金.rule","line":3,"column":7,"table":"表","row":2},'
        '"spans":[{"line":3,"column":7,"length":6,"label":"here"},'
        '{"line":4,"column":1,"length":2,"label":""}],'
        '"witness":{"inputs":{"n":9223372036854775807,"m":null},"outputs":{"ok":false},'
        '"expected":{"ok":true},'
        '"trace":[{"inputs":{},"outputs":{"ok":false},"rows":[{"table":"表","row":2}]}]},'
        '"rows":[{"table":"表","row":2}],"fix":{"kind":"add_row","text":"| 1 |"},"key":"k"}\n'
    )
