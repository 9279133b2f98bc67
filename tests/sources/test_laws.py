"""e-Gov and eCFR, as a loopback server gives their documented replies."""

from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import pytest

from rulec.sources.web import SERVICES
from tests.sources.server import ERROR_PAGE, ecfr_too_late, egov_refusal, in_turn, reply, silence
from tests.sources.support import citing, codes, edit, read, snapshot, write

ID, DAY = "340AC0000000033", "2030-04-01"
EGOV, ECFR = f'law "{ID}" asof {DAY}', f'law ecfr "29 CFR 1910" asof {DAY}'
FOLDER = f"sources/law/{ID}@{DAY}"
ARTICLE = "<Article><Sentence>百分の五とする。</Sentence></Article>"
SECTION = '<?xml version="1.0"?>\n<DIV8 N="1910.95"><P>85 decibels</P></DIV8>'
REVISIONS = f"/egov/law_revisions/{ID}"
VERSIONS = "/ecfr/versions/title-29.json?part=1910&section=1910.95"
BOMB = '<!DOCTYPE a [<!ENTITY a "a"><!ENTITY b "&a;&a;">]><a>&b;</a>'


def law_data(element="MainProvision-Article_5", day=DAY):
    return f"/egov/law_data/{ID}?asof={day}{element and '&elm='}{element}&law_full_text_format=xml"


def full(day=DAY):
    return f"/ecfr/full/{day}/title-29.xml?part=1910&section=1910.95"


def provision(xml=ARTICLE):
    revision = {"law_revision_id": f"{ID}_20300101_X"}
    return reply({"law_full_text": b64encode(xml.encode()).decode(), "revision_info": revision})


def revisions(*days):
    return reply({"revisions": [{"amendment_enforcement_date": day} for day in days]})


@pytest.fixture
def pinned(rulec, server):
    server.replies |= {law_data(): provision(), full(): reply(SECTION)}
    write("egov.rule", citing(EGOV, "第5条"))
    write("ecfr.rule", citing(ECFR, '"§1910.95"'))
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    assert codes("egov.rule") == codes("ecfr.rule") == []


@pytest.mark.parametrize(
    ("fragment", "element"),
    [
        ("第5条", "MainProvision-Article_5"),
        ("第5条の2第3項第4号", "MainProvision-Article_5_2-Paragraph_3-Item_4"),
        ("第九十九条の十第二十項第十一号", "MainProvision-Article_99_10-Paragraph_20-Item_11"),
        ("第５条", "MainProvision-Article_5"),
        ("第百条", "MainProvision-Article_100"),
        ("第千五十条の二百三", "MainProvision-Article_1050_203"),
        ("第一〇五条", "MainProvision-Article_105"),
        ("第3条第2号", "MainProvision-Article_3-Paragraph_1-Item_2"),
        ("第3条第2項第2号の2ハ", "MainProvision-Article_3-Paragraph_2-Item_2_2-Subitem1_3"),
        ("第2号の2", "MainProvision-Paragraph_1-Item_2_2"),
        ("附則第2項", "SupplProvision-Paragraph_2"),
        ("附則", "SupplProvision"),
        ("附則第3条", "SupplProvision-Article_3"),
    ],
)
def test_an_egov_fragment(rulec, server, fragment, element):
    server.replies[law_data(element)] = provision()
    write("a.rule", citing(EGOV.replace("law", "law egov"), fragment))
    copy = f"{FOLDER}/{element}.xml"
    assert rulec("source", "fetch", ".") == (0, f"{copy}\n{FOLDER}/revision.txt\n", "")
    assert (read(copy), read(f"{FOLDER}/revision.txt")) == (ARTICLE, f"{ID}_20300101_X\n")
    assert codes("a.rule") == ["E037"]
    rulec("source", "pin", ".")
    assert codes("a.rule") == []
    edit(copy, "五", "六")
    assert codes("a.rule") == ["E038"]


def appended(title):
    return f"<AppdxTable><AppdxTableTitle>{title}</AppdxTableTitle><Table>表</Table></AppdxTable>"


def serve_tables(server, titles, day=DAY):
    quoting = (
        f"<SupplProvision><NewProvision>{appended('別表第三')}</NewProvision></SupplProvision>"
    )
    whole = f"<Law><LawBody>{quoting}{''.join(map(appended, titles))}</LawBody></Law>"
    server.replies[law_data("", day)] = provision(whole)
    for position, title in enumerate(titles, 1):
        server.replies[law_data(f"AppdxTable%5B{position}%5D", day)] = provision(appended(title))


TITLES = [
    "別表第一　一般の税率",
    "別表第二の二（第五条関係）",
    "別表第二",
    "別表第三",
    "別表第三十",
]


@pytest.mark.parametrize(
    ("fragment", "titles", "position", "name"),
    [
        ("別表第一", TITLES, 0, "AppdxTable_1"),
        ("別表第二の二", TITLES, 1, "AppdxTable_2_2"),
        ("別表第2", TITLES, 2, "AppdxTable_2"),
        ("別表第三", TITLES, 3, "AppdxTable_3"),
        ("別表", ["別表　一般の税率（第二条関係）"], 0, "AppdxTable"),
        ("別表二", ["別表一", "別表二（第二条関係）"], 1, "AppdxTable_2"),
    ],
)
def test_an_appended_table_is_found_by_its_title(rulec, server, fragment, titles, position, name):
    serve_tables(server, titles)
    write("a.rule", citing(EGOV, fragment))
    assert rulec("source", "fetch", ".").status == rulec("source", "pin", ".").status == 0
    assert (read(f"{FOLDER}/{name}.xml"), codes("a.rule")) == (appended(titles[position]), [])
    serve_tables(server, ["付録", *titles], "2031-01-01")
    server.replies[REVISIONS] = revisions("2031-01-01")
    assert rulec("source", "outdated", ".") == (0, "a.rule: act: unchanged\n", "")


def test_no_other_table_is_taken_for_the_cited_one(rulec, server):
    serve_tables(server, [*TITLES, "別表第五（一）", "別表第五（二）"])
    server.replies[law_data("AppdxTable%5B4%5D")] = provision(appended("別表第二"))
    causes = {
        "別表": "the law has 別表第一、",
        "別表第四": "no table has",
        "別表第五": "several tables",
    }
    for fragment, cause in {**causes, "別表第三": "is another table: 別表第二"}.items():
        write("a.rule", citing(EGOV, fragment))
        status, _, error = rulec("source", "fetch", ".")
        assert status == 2 and cause in error and not Path("sources").exists()


def test_a_stored_copy_of_the_wrong_table_is_outdated(rulec, server):
    serve_tables(server, TITLES)
    server.replies[REVISIONS] = revisions()
    write("a.rule", citing(EGOV, "別表第三"))
    write(f"{FOLDER}/AppdxTable_3.xml", appended("別表第二"))
    status, out, _ = rulec("source", "outdated", ".")
    assert status == 1 and "is another table, 別表第二" in out
    rulec("source", "fetch", ".")
    assert rulec("source", "outdated", ".").status == 0


@pytest.mark.parametrize(
    "section",
    ["301-11.101", "60-1.4", "240.10b5-1", "1.1400Z2(a)-1", "240.11a1-1(T)", "240.10b5–1"],
)
def test_the_forms_of_an_ecfr_section(rulec, server, section):
    part, plain = section.partition(".")[0], section.replace("–", "-")
    query = f"?part={part}&section={quote(plain)}"
    server.replies[f"/ecfr/full/{DAY}/title-41.xml{query}"] = reply(SECTION)
    server.replies[f"/ecfr/versions/title-41.json{query}"] = reply({"content_versions": []})
    write("a.rule", citing(f'law ecfr "41 CFR {part}" asof {DAY}', f'"§ {section}"'))
    assert rulec("source", "fetch", ".").out == f"sources/law/41-CFR-{part}@{DAY}/{plain}.xml\n"
    assert rulec("source", "pin", ".").status == rulec("source", "outdated", ".").status == 0
    assert codes("a.rule") == []


@pytest.mark.parametrize(
    ("day", "said"), [(DAY, "存在しません。 (code 400021)"), ("2016-01-01", "2017-04-01以降")]
)
def test_egovs_own_message_is_shown(rulec, day, said):
    write("a.rule", citing(EGOV.replace(DAY, day), "第5条"))
    status, _, error = rulec("source", "fetch", ".")
    assert status == 2 and "HTTP status 400" in error and said in error


def test_a_day_that_is_refused_hides_no_change(rulec, server, pinned):
    server.replies[REVISIONS] = revisions("2031-01-01", "2032-01-01", "2033-01-01")
    server.replies[law_data(day="2031-01-01")] = provision(ARTICLE.replace("五", "六"))
    server.replies[law_data(day="2032-01-01")] = egov_refusal("500001", "サーバ内処理で異常")
    status, out, error = rulec("source", "outdated", "egov.rule")
    assert status == 2 and "サーバ内処理で異常" in error
    assert "changes on 2031-01-01" in out and "is not found on 2033-01-01" in out


def test_a_day_past_the_last_issue_is_not_a_repeal(rulec, server, pinned):
    version = {"amendment_date": "2031-01-01", "substantive": True}
    server.replies[VERSIONS] = reply({"content_versions": [version]})
    assert "is not found on 2031-01-01" in rulec("source", "outdated", "ecfr.rule").out
    server.replies[full("2031-01-01")] = ecfr_too_late("2031-01-01", "2030-12-24")
    server.replies[full()] = ecfr_too_late(DAY, "2030-12-24")
    for command in ("outdated", "fetch"):
        status, out, error = rulec("source", command, "ecfr.rule")
        assert (status, out) == (2, "") and "issue date of 2030-12-24" in error


def test_an_amending_laws_supplement_is_found_by_its_position_on_each_day(rulec, server):
    number, later = "令和五年三月三一日法律第三号", "2031-01-01"
    for day, position in ((DAY, 2), (later, 3)):
        whole = "<SupplProvision/>" * (position - 1) + f'<SupplProvision AmendLawNum="{number}"/>'
        server.replies[law_data("", day)] = provision(f"<Law>{whole}</Law>")
        server.replies[law_data(f"SupplProvision%5B{position}%5D-Article_3", day)] = provision()
    server.replies[REVISIONS] = revisions(later)
    write("a.rule", citing(EGOV, f"附則（{number}）第3条"))
    assert rulec("source", "fetch", ".").status == 0
    assert read(f"{FOLDER}/SupplProvision_{number}-Article_3.xml") == ARTICLE
    assert rulec("source", "outdated", ".") == (0, "a.rule: act: unchanged\n", "")
    edit("a.rule", "第三号", "第四号")
    assert "no 附則 has" in rulec("source", "fetch", ".").err


def test_an_ecfr_section_with_or_without_its_sign(rulec, pinned):
    assert read(f"sources/law/29-CFR-1910@{DAY}/1910.95.xml") == SECTION
    edit("ecfr.rule", '@act "§', '@act "')
    assert codes("ecfr.rule") == []
    edit("ecfr.rule", "29 CFR 1910", "OSHA")
    assert "a title and a part" in rulec("source", "fetch", "ecfr.rule").err


def test_a_copy_is_kept_if_only_its_markup_differs(rulec, server, pinned):
    server.replies[law_data()] = provision(ARTICLE.replace("<Sentence>", '\n <Sentence Num="1">'))
    assert rulec("source", "fetch", ".") == (0, "", "")
    server.replies[law_data()] = provision(ARTICLE.replace("五", "六"))
    assert rulec("source", "fetch", ".").out == f"{FOLDER}/MainProvision-Article_5.xml\n"
    assert codes("egov.rule") == ["E038"]


def test_a_damaged_copy_is_replaced(rulec, pinned):
    write(f"{FOLDER}/MainProvision-Article_5.xml", "<Art")
    rulec("source", "fetch", ".")
    assert codes("egov.rule") == []


def test_a_page_in_place_of_json_is_asked_for_again(rulec, server, pinned, waits):
    busy = reply(ERROR_PAGE, 503), reply(ERROR_PAGE)
    server.replies[law_data()] = in_turn(*busy, provision())
    assert (rulec("source", "fetch", ".").status, waits) == (0, [2, 4])


@pytest.mark.parametrize(
    ("address", "failure", "cause"),
    [
        (law_data(), reply(ERROR_PAGE), "no JSON in 3 tries"),
        (law_data(), reply({"code": "404004"}, 404), "HTTP status 404"),
        (law_data(), reply({"code": "500001"}, 500), "HTTP status 500"),
        (law_data(), reply({"law_full_text": {"tag": "Article"}}), "unexpected reply"),
        (law_data(), reply({"law_full_text": "<Article/>"}), "unexpected reply"),
        (law_data(), provision("<Article>"), "not XML"),
        (law_data(), provision("<Article/>"), "has no text"),
        (law_data(), provision(BOMB), "DOCTYPE"),
        (law_data(), silence, "no whole reply"),
        (full(), reply(ERROR_PAGE), "a web page"),
        (full(), reply("<html><p>Request access</p></html>"), "a web page"),
        (full(), reply("<h1>Busy</h1>", Content_Type="text/html"), "a web page"),
        (full(), reply({"error": "busy"}), "not XML"),
        (full(), reply("", 429), "HTTP status 429"),
        (full(), reply(BOMB), "DOCTYPE"),
        (full(), silence, "no whole reply"),
    ],
)
def test_a_failed_fetch_changes_nothing(
    rulec, server, pinned, waits, monkeypatch, address, failure, cause
):
    server.replies[law_data()] = provision(ARTICLE.replace("五", "六"))
    server.replies[full()] = reply(SECTION.replace("85", "80"))
    server.replies[address] = failure
    monkeypatch.setenv("RULEC_HTTP_TIMEOUT", "0.3" if failure is silence else "")
    before = snapshot()
    status, _, error = rulec("source", "fetch", ".")
    assert status == 2 and cause in error and snapshot() == before


def test_an_id_stays_inside_the_folder_of_laws(rulec, server):
    server.replies[law_data().replace(ID, "a%2F..%2F..%2Fb")] = provision()
    write("a.rule", citing(EGOV.replace(ID, "a/../../b"), "第5条"))
    assert rulec("source", "fetch", ".").out.startswith(f"sources/law/a-..-..-b@{DAY}/Main")


def test_a_law_is_not_written_through_a_link(rulec, server):
    server.replies[law_data()] = provision()
    write("rules/a.rule", citing(EGOV, "第5条"))
    Path("elsewhere").mkdir()
    Path("rules/sources").symlink_to("../elsewhere")
    assert "symbolic link" in rulec("source", "fetch", "rules/a.rule").err
    assert snapshot("elsewhere") == {}


def test_outdated_names_each_day_on_which_the_text_changes(rulec, server, pinned):
    amended = provision(ARTICLE.replace("五", "六"))
    texts = {"2031": provision(f"<A>{ARTICLE}</A>"), "2032": amended, "2033": amended}
    server.replies |= {law_data(day=f"{year}-01-01"): text for year, text in texts.items()}
    days = (f"{year}-01-01" for year in (2034, 2033, 2032, 2031, 2020))
    server.replies[REVISIONS] = revisions(None, DAY, *days)
    before = snapshot()
    status, out, _ = rulec("source", "outdated", "egov.rule")
    assert (status, snapshot()) == (1, before)
    assert out.replace("egov.rule: act: ", "").splitlines() == [
        "第5条 changes on 2032-01-01",
        "第5条 is not found on 2034-01-01",
    ]


def test_only_days_after_the_rules_latest_asof_count(rulec, server, pinned):
    later = "2032-01-01"
    server.replies[REVISIONS] = revisions(later)
    server.replies[law_data(day=later)] = provision(ARTICLE.replace("五", "六"))
    assert rulec("source", "outdated", "egov.rule").status == 1
    edit("egov.rule", "inputs", f"source newer = {EGOV.replace(DAY, later)}\ninputs")
    status, out, _ = rulec("source", "outdated", "egov.rule")
    assert status == 0 and "newer: not checked: nothing cites it" in out


def test_a_fragment_that_never_existed_is_not_called_unchanged(rulec, server):
    server.replies[REVISIONS] = revisions("2031-01-01")
    write("a.rule", citing(EGOV, "第5条"))
    status, out, error = rulec("source", "outdated", ".")
    assert (status, out) == (2, "") and f"is not found on {DAY}" in error


@pytest.mark.parametrize(("substantive", "status"), [(True, 1), (False, 0)])
def test_only_substantive_versions_of_a_section_count(rulec, server, pinned, substantive, status):
    version = {"amendment_date": "2031-01-01", "substantive": substantive}
    server.replies[VERSIONS] = reply({"content_versions": [version]})
    server.replies[full("2031-01-01")] = reply(SECTION.replace("85", "80"))
    assert rulec("source", "outdated", "ecfr.rule").status == status


@pytest.mark.parametrize("address", [REVISIONS, law_data(day="2031-01-01")])
@pytest.mark.parametrize("failure", [reply(ERROR_PAGE, 404), reply({}, 500), reply({}), silence])
def test_a_service_that_fails_is_never_called_unchanged(
    rulec, server, pinned, waits, monkeypatch, address, failure
):
    server.replies[REVISIONS] = revisions("2031-01-01")
    server.replies[address] = failure
    monkeypatch.setenv("RULEC_HTTP_TIMEOUT", "0.3" if failure is silence else "")
    assert rulec("source", "outdated", "egov.rule")[:2] == (2, "")


@pytest.mark.parametrize("name", ["RULEC_EGOV_URL", "RULEC_ECFR_URL", "RULEC_GITHUB_API_URL"])
def test_the_manual_gives_the_default_addresses(name):
    manual = read(Path(__file__).parents[2] / "docs/sources.md")
    assert f"| `{name}` | `{SERVICES[name]}` |" in manual
