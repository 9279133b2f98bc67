"""Writes JUnit XML: a suite for each stage, and a case for each task that the report names."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulec.build.ci.document import Document
from rulec.report.display import harmless

_NONCHARACTERS = dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd")  # XML cannot hold them


def render(report: Document) -> str:
    results = dict.fromkeys([*report.ran, *report.restored], ("", ""))
    if report.up_to_date:
        results["up to date"] = ("system-out", f"{report.up_to_date} tasks had nothing to do")
    results |= dict.fromkeys(report.blocked, ("skipped", "a task that it needs has failed"))
    results |= {each.task: ("skipped", each.reason) for each in (*report.skipped, *report.declined)}
    failures = report.causes() | report.general_failure()
    results |= {task: ("failure", cause) for task, cause in failures.items()}

    root = Element("testsuites", name="rulec")
    suites: dict[str, Element] = {}
    for task, (tag, text) in sorted(results.items()):
        stage = _legal(task.partition(":")[0])
        if stage not in suites:
            suites[stage] = SubElement(root, "testsuite", name=stage)
        case = SubElement(suites[stage], "testcase", classname=stage, name=_legal(task))
        if tag:
            message = {} if tag == "system-out" else {"message": _legal(text).partition("\n")[0]}
            SubElement(case, tag, message).text = _legal(text)
    for group in (root, *suites.values()):
        tags = Counter(each.tag for each in group.iter())
        counted = {"tests": "testcase", "failures": "failure", "skipped": "skipped"}
        group.attrib |= {name: str(tags[tag]) for name, tag in counted.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _legal(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n"))).translate(_NONCHARACTERS)
