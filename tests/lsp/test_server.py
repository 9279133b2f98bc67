"""`rulec lsp` as a process, driven by pytest-lsp."""

import asyncio
import sys
from contextlib import asynccontextmanager, suppress

import psutil
import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, client_capabilities

from rulec.lsp.highlighting import TOKEN_TYPES
from tests.lsp.support import GAP, PARCEL, RETURNS, ZONES, applied, checked, position, write
from tools.bench.tables import rule_text, split_space

pytestmark = [pytest.mark.process, pytest.mark.asyncio]

EVERYWHERE = lsp.Range(lsp.Position(0, 0), lsp.Position(9999, 0))


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.versions = client, folder, {}
        self.published = []
        # pytest-lsp keeps only the last list for each file, and drops its version.
        features = client.protocol.fm.features
        features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        for refresh in lsp.WORKSPACE_INLAY_HINT_REFRESH, lsp.WORKSPACE_SEMANTIC_TOKENS_REFRESH:
            features[refresh] = lambda params: None

    def id(self, name):
        return lsp.TextDocumentIdentifier((self.folder / name).as_uri())

    def type(self, name, text):
        uri, version = self.id(name).uri, self.versions.get(name, 0) + 1
        self.versions[name] = version
        if version == 1:
            item = lsp.TextDocumentItem(uri, "rule", version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
            return
        document = lsp.VersionedTextDocumentIdentifier(version, uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.versions[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.id(name)))

    async def findings(self, name):
        """The next that are published for the file. They must be those of its last edit."""
        uri = self.id(name).uri
        found = await until(lambda: [each for each in self.published if each.uri == uri])
        self.published.remove(found[0])
        assert found[0].version == self.versions.get(name)
        return found[0].diagnostics

    async def codes(self, name):
        return [each.code for each in await self.findings(name)]

    async def ask(self, method, name, **more):
        params = lsp.METHOD_TO_TYPES[method][2](text_document=self.id(name), **more)
        return await self.client.protocol.send_request_async(method, params)

    async def busy_worker(self):
        def find():
            server = psutil.Process(self.client._server.pid)
            with suppress(psutil.NoSuchProcess):
                workers = [each for child in server.children() for each in child.children()]
                return [each for each in workers if each.cpu_times().user > 0.3]

        return (await until(find))[0]


async def until(condition):
    async with asyncio.timeout(60):
        while not (found := condition()):
            await asyncio.sleep(0.01)
    return found


@asynccontextmanager
async def editing(folder, *flags, encoding="utf-16"):
    client = await ClientServerConfig([sys.executable, "-m", "rulec", "lsp", *flags]).start()
    capabilities = client_capabilities("visual-studio-code")
    capabilities.general.position_encodings = [encoding]
    editor = Editor(client, folder)
    try:
        await client.initialize_session(
            lsp.InitializeParams(capabilities, None, root_uri=folder.as_uri())
        )
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
    assert [each.message for each in client.messages] == []


async def test_a_gap_is_shown_and_closed_and_the_file_is_formatted(project):
    async with editing(project) as editor:
        editor.type("parcel.rule", GAP)
        (gap,) = await editor.findings("parcel.rule")
        assert (gap.code, gap.range.start) == ("E101", position(GAP, "table ¦tariff"))
        assert "to = home, weight = 2001g" in gap.message
        context = lsp.CodeActionContext([gap])
        (fix,) = await editor.ask(
            lsp.TEXT_DOCUMENT_CODE_ACTION, "parcel.rule", range=gap.range, context=context
        )
        text = applied(GAP, *fix.edit.changes.values())
        editor.type("parcel.rule", text)
        assert await editor.codes("parcel.rule") == []

        options = lsp.FormattingOptions(2, True)
        text = applied(
            text, await editor.ask(lsp.TEXT_DOCUMENT_FORMATTING, "parcel.rule", options=options)
        )
        assert "      | home   | >2000g | 4.50EUR               |  # put the right answer" in text

        editor.type("parcel.rule", PARCEL.replace("110%", "200%"))
        hints = await editor.ask(lsp.TEXT_DOCUMENT_INLAY_HINT, "parcel.rule", range=EVERYWHERE)
        assert [each.label for each in hints] == ["fee = 9.00EUR", "fee = 18.10EUR"]
        assert hints[0].position == position(PARCEL, "| 5EUR    |¦")
        assert await editor.codes("parcel.rule") == ["E107", "E107"]

        editor.type("parcel.rule", broken := PARCEL.replace("result fee =", "result fee = = "))
        assert len(await editor.codes("parcel.rule")) == 1
        assert not await editor.ask(lsp.TEXT_DOCUMENT_FORMATTING, "parcel.rule", options=options)
        place = position(broken, "| we¦ight | ->")
        hover = await editor.ask(lsp.TEXT_DOCUMENT_HOVER, "parcel.rule", position=place)
        assert "weight : mass[g]" in hover.contents.value
        offered = await editor.ask(lsp.TEXT_DOCUMENT_COMPLETION, "parcel.rule", position=place)
        assert "weight" in [each.label for each in offered.items]
        outline = await editor.ask(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, "parcel.rule")
        assert [each.name for each in outline] == [
            "parcel",
            "to",
            "weight",
            "fee",
            "tariff",
            "examples",
        ]
        editor.close("parcel.rule")
        assert await editor.codes("parcel.rule") == []


async def test_callers_follow_shared_files_in_the_editor_and_on_disk(project):
    wider = ZONES.replace("| near", "| island | near")
    async with editing(project) as editor:
        editor.type("back/returns.rule", RETURNS)
        assert await editor.codes("back/returns.rule") == []
        editor.type("zones.rule", wider)
        assert await editor.codes("back/returns.rule") == ["E044"]
        editor.close("zones.rule")
        assert await editor.codes("back/returns.rule") == []
        (project / "zones.rule").unlink()
        assert "E013" in await editor.codes("back/returns.rule")
        write(project, {"new": ZONES})
        (project / "new").rename(project / "zones.rule")
        assert await editor.codes("back/returns.rule") == []

        write(project, {"new": "[tool.rulec]\nbudget = 1\n"})
        (project / "new").rename(project / "pyproject.toml")
        assert await editor.codes("back/returns.rule") == ["E044"]
        write(project, {"new": "[tool.rulec]\nbudget = 'much'\n"})
        (project / "new").rename(project / "pyproject.toml")
        (trouble,) = await editor.findings("back/returns.rule")
        assert "'budget' must be a whole number" in trouble.message


async def test_names_are_followed_into_files_that_are_not_open(project):
    async with editing(project) as editor:
        editor.type("back/returns.rule", RETURNS)
        place = position(RETURNS, "¦weight = load")
        (found,) = await editor.ask(
            lsp.TEXT_DOCUMENT_DEFINITION, "back/returns.rule", position=place
        )
        assert found.uri == editor.id("parcel.rule").uri
        assert found.range.start == position(PARCEL, "¦weight : mass")
        editor.close("back/returns.rule")

        editor.type("parcel.rule", PARCEL)
        at = {"name": "parcel.rule", "position": found.range.start}
        uses = await editor.ask(
            lsp.TEXT_DOCUMENT_REFERENCES, context=lsp.ReferenceContext(False), **at
        )
        assert [each.uri.rpartition("/")[2] for each in uses] == [
            *["parcel.rule"] * 2,
            "returns.rule",
        ]
        assert (await editor.ask(lsp.TEXT_DOCUMENT_PREPARE_RENAME, **at)).placeholder == "weight"
        with pytest.raises(JsonRpcException, match="would cause E034"):
            await editor.ask(lsp.TEXT_DOCUMENT_RENAME, new_name="to", **at)
        changes = (await editor.ask(lsp.TEXT_DOCUMENT_RENAME, new_name="grams", **at)).changes
        for name, text in ("parcel.rule", PARCEL), ("back/returns.rule", RETURNS):
            write(project, {name: applied(text, changes[editor.id(name).uri])})
        assert "grams = load" in (project / "back/returns.rule").read_text()
        assert checked(project / "back/returns.rule").findings == ()


JAPANESE = """\ufeffrule 𠮷野家(yoshinoya) v1\r
# \u2028 \x0c\r
enum 盛り(size) = 𠮷盛(big) | 並(plain)\r
inputs\r
  量(amount) : 盛り\r
outputs\r
  料金(fee) : money[円] round down(1円)\r
table 値段\r
| 量 | -> 料金 |\r
| 𠮷盛, 並 | 1,500円 |\r
"""


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-32-le"])
async def test_columns_in_japanese_text(tmp_path, codec):
    async with editing(tmp_path, "--lang", "ja", encoding=codec.removesuffix("-le")) as editor:
        editor.type("a.rule", JAPANESE)
        (found,) = await editor.findings("a.rule")
        assert found.range.start == position(JAPANESE, "¦1,500円", codec)
        assert found.range.end == position(JAPANESE, "1,500円¦", codec)
        assert "ます" in found.message or "ください" in found.message

        place = position(JAPANESE, "𠮷盛, ¦並", codec)
        renamed = await editor.ask(
            lsp.TEXT_DOCUMENT_RENAME, "a.rule", position=place, new_name="𩸽"
        )
        assert applied(JAPANESE, *renamed.changes.values(), codec) == JAPANESE.replace("並", "𩸽")

        data = (await editor.ask(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, "a.rule")).data
        start = position(JAPANESE, "¦rule", codec).character
        assert list(data[:4]) == [0, start, 4, TOKEN_TYPES.index("keyword")]


async def test_a_long_check_delays_nothing_and_is_stopped_or_shown_as_failed(tmp_path):
    write(tmp_path, {"long.rule": rule_text("long", split_space(20_000))})
    slow = 'rule slow\noutputs\n  fee : number round up(1)\napply it = "long.rule" latest\n'
    async with editing(tmp_path) as editor:
        write(tmp_path, {"zones.rule": ZONES})
        editor.type("parcel.rule", PARCEL)
        assert await editor.codes("parcel.rule") == []
        editor.type("slow.rule", slow)
        worker = await editor.busy_worker()
        worker.suspend()  # so the proof cannot end, however slow this machine is
        place = position(PARCEL, "fee = ¦base")
        hover = await editor.ask(lsp.TEXT_DOCUMENT_HOVER, "parcel.rule", position=place)
        assert ">=4.50EUR <=9.04EUR" in hover.contents.value

        editor.type("slow.rule", GAP)
        assert await editor.codes("slow.rule") == ["E101"]
        await until(lambda: not worker.is_running())

        editor.type("slow.rule", slow)
        (await editor.busy_worker()).kill()
        (failure,) = await editor.findings("slow.rule")
        assert failure.severity == lsp.DiagnosticSeverity.Error
        assert "nothing is proved" in failure.message

        for text in (GAP, slow, GAP, slow, PARCEL):
            editor.type("slow.rule", text)
        await until(
            lambda: (
                editor.published and editor.published[-1].version == editor.versions["slow.rule"]
            )
        )
        assert editor.published[-1].diagnostics == ()
