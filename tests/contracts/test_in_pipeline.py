"""A file that is read through a contract makes the rules that use it stale, and no others."""

import json

import pytest

from tests.build.projects import Project, ids
from tests.contracts.support import DIGIT, PROTO_HEAD, holding, rule_text

N = ["n : number range >=0 <=9 from c.part.n"]
PART = "message Part { int32 n = 1 [(buf.validate.field).int32 = {gte: 0, lte: 9}]; }"
CHECKED = "recheck:by_schema:python", "recheck:by_proto:python"


@pytest.mark.process
def test_a_file_that_a_contract_refers_to(tmp_path):
    project = Project(tmp_path).set_up(
        by_schema=rule_text('jsonschema "../api/order.json" "#/Order"', N),
        by_proto=rule_text('proto "../api/shop/order.proto" M', N),
    )
    schemas = {"Order": holding(part={"$ref": "part.json"}), "Unused": {"$ref": "unused.json"}}
    for path, text in {
        "order.json": json.dumps(schemas),
        "unused.json": "{}",
        "shop/order.proto": PROTO_HEAD + 'import "part.proto"; message M { Part part = 1; }',
        "part.proto": PROTO_HEAD + PART,
    }.items():
        project.write(f"api/{path}", text)
    assert ids(project.run("--continue", *CHECKED, status=1)["failed"]) == {"by_schema"}

    project.write("api/part.json", json.dumps(holding(n=DIGIT)))
    assert ids(project.run(*CHECKED)["ran"]) == {"by_schema"}

    project.write("api/unused.json", "true")
    project.append("api/part.proto", "// a remark")
    assert ids(project.run(*CHECKED)["ran"]) == {"by_proto"}

    project.edit("api/part.json", '"maximum": 9', '"maximum": 10')
    report = project.run("--continue", *CHECKED, status=1)
    assert (ids(report["failed"]), report["ran"]) == ({"by_schema"}, [])
    assert "E122" in report["output"]
