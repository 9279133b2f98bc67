"""A changed document or copy makes exactly the rules that use it stale."""

from pathlib import Path

import pytest

from tests.build.projects import Project, ids, rule, stages
from tests.sources.support import TARIFF, citing, edit, parcel, read, write

LAW = "rules/sources/law/X@2030-04-01/MainProvision-Article_1.xml"
COPY = "rules/tariff.csv.fragments/table1.tsv"


@pytest.mark.process
def test_each_change_reaches_its_rules_and_no_others(rulec, tmp_path, server):
    project = Project(tmp_path).set_up(
        door=rule("door"),
        table=parcel(),
        whole=citing('file "tariff.csv"', "").replace("rule cited", "rule whole"),
        law=citing('law "X" asof 2030-04-01', "第1条"),
    )
    project.configure(targets=["python"])
    write("rules/tariff.csv", TARIFF)
    write(LAW, "<Article>1</Article>")

    def refresh():
        assert rulec("source", "fetch", "rules/table.rule").status == 0
        assert rulec("source", "pin", "rules").status == 0

    def assert_fails_alone(code, *rules):
        report = project.run(status=1)
        assert (ids(report["failed"]), report["ran"]) == (set(rules), [])
        assert code in report["output"]
        assert not any(Path("build", each, "certificate.json").exists() for each in rules)

    refresh()
    assert ids(project.run()["ran"]) == {"door", "table", "whole", "law"}
    write("rules/tariff.csv.fragments/table2.tsv", "not cited\n")
    Path(COPY).touch()
    assert project.run()["ran"] == []

    edit("rules/tariff.csv", "Parcel prices", "Prices")
    assert_fails_alone("E038", "table", "whole")
    refresh()
    assert ids(project.run()["ran"]) == {"table", "whole"}

    copy = read(COPY)
    edit(COPY, "7.50", "7.80")
    assert_fails_alone("E038", "table")
    Path(COPY).unlink()
    assert_fails_alone("E039", "table")
    write(COPY, copy)
    assert ids(project.run()["ran"]) == {"table"}

    edit(LAW, "1", "2")
    refresh()
    ran = project.run()["ran"]
    assert ids(ran) == {"law"}
    assert stages(ran) == {"parse", "prove", "certificate", "recheck", "doc"}
    assert server.asked == []
