"""The tools of `rulec mcp`. Each answers with what the command of its name would print."""

import json
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from rulec import DEFAULT_BUDGET, RulecError, __version__, shipped
from rulec.answering.entries import Entry
from rulec.answering.reply import Answerer, can_answer
from rulec.check import Checked, Reader, check
from rulec.cli.common import describe_os_error
from rulec.cli.confinement import files_below, files_below_at
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.report import explanations, json_lines, ledger
from rulec.report import text as findings_text
from rulec.report.finding import Finding, say
from rulec.report.summary import FileResult, summarise
from rulec.report.wording import word
from rulec.report.writers.text import write_text
from rulec.versions.version import Version

_INSTRUCTIONS = """\
rulec proves business rules, written in .rule files, complete and consistent. Read `language` \
before you write a rule. Then `check` it until it passes, and try cases with `run`. Before you \
change a rule, `diff` shows whose answers would change. No tool writes a file."""

_Path: TypeAlias = Annotated[str | None, Field(description="A .rule file, from the served folder.")]
_Text: TypeAlias = Annotated[
    str | None,
    Field(description="The rule's text. With a path too, it is read as if it were saved there."),
]
_Revision: TypeAlias = Annotated[
    str | None, Field(description="Read the files at this git revision, such as HEAD.")
]
_Format: TypeAlias = Literal["text", "json"]
_Value: TypeAlias = str | bool | int | float | None
_Inputs: TypeAlias = Annotated[
    dict[str, _Value | list[dict[str, _Value]]] | None,
    Field(
        description='By name or alias, as a rule writes them: {"weight": "2.5kg", "to": "far"}. '
        "A list is an array of such objects."
    ),
]


class _Source(NamedTuple):
    path: str  # empty for a text alone
    data: bytes
    read: Reader

    @property
    def label(self) -> str:
        return self.path or "<text>"


class _Tools:
    def __init__(self, root: Path, lang: str, budget: int) -> None:
        self._root, self._lang, self._budget = root, lang, budget

    def check(self, path: _Path = None, text: _Text = None, format: _Format = "text") -> str:
        """Prove a rule complete and consistent, and run its examples.

        Each finding has a code, and most have an input that shows it and a fix.
        """
        source = self._source(path, text)
        checked = check(source.data, source.read, self._budget)
        shadows, unplaced = checked.harmless_shadows, checked.cited.unplaced
        result = FileResult(
            source.label, checked.findings, (), shadows, unplaced, is_shared=bool(checked.shared)
        )
        remarks = (say("{path}: {remark}", path=source.label, remark=it) for it in checked.remarks)
        summary = [word(sentence, self._lang) for sentence in (*remarks, *summarise([result]))]
        if format == "text":
            return self._findings(checked.findings, source) + "\n".join(summary)
        lines = json_lines.render(checked.findings, source.label, self._lang).split("\n")[:-1]
        return _json({"ok": checked.ok, "findings": [*map(json.loads, lines)], "summary": summary})

    def run(
        self,
        path: _Path = None,
        text: _Text = None,
        inputs: _Inputs = None,
        why_not: Annotated[
            list[str] | None,
            Field(
                description="Rows, each TABLE:NUMBER or TABLE:LABEL: says why they did not fire."
            ),
        ] = None,
        format: _Format = "text",
    ) -> str:
        """Answer one call, with its working: the rows that fired, the formulas and the roundings.

        Without inputs, it lists what the rule takes.
        """
        source = self._source(path, text)
        checked = check(source.data, source.read, self._budget)
        if not can_answer(checked):
            raise self._unusable(checked, source)
        entries = [(name, _entry(value)) for name, value in (inputs or {}).items()]
        reply = Answerer(checked, *source).reply(entries, explain=True, rows=why_not or ())
        shown = (
            _json(reply.as_json(self._lang))
            if format == "json"
            else write_text(reply.blocks(), self._lang)
        )
        if reply.problems or not checked.ok:
            raise ToolError(shown + "\n" + self._findings(_errors(checked), source))
        return shown

    def diff(
        self,
        old_path: _Path = None,
        old_text: _Text = None,
        old_revision: _Revision = None,
        new_path: _Path = None,
        new_text: _Text = None,
        new_revision: _Revision = None,
        format: _Format = "text",
    ) -> str:
        """Say which calls change their answer between two versions, or prove that none does.

        One path serves for both, so `old_path` with `new_text` previews an edit, and `new_path`
        with `old_revision` shows what was edited since a commit.
        """
        from rulec.diff import diff
        from rulec.diff.json_form import diff_object
        from rulec.diff.wording import describe

        if not ((old_path and new_path) or old_revision or new_revision or old_text or new_text):
            raise ToolError("give two versions: two paths, or a path and a text or a revision")
        old = self._version(
            self._source(old_path or new_path, old_text, old_revision), old_revision
        )
        new = self._version(
            self._source(new_path or old_path, new_text, new_revision), new_revision
        )
        found = diff(old, new, self._budget)
        if format == "json":
            return _json(diff_object(found, self._lang))
        return write_text([describe(found, False)], self._lang)

    def fmt(self, path: _Path = None, text: _Text = None) -> str:
        """Give a rule's text in canonical form. The file is not changed."""
        source = self._source(path, text)
        try:
            return format_rule(source.data).decode()
        except Unformattable as refusal:
            raise ToolError(self._findings(refusal.findings, source)) from None

    def explain(self, code: Annotated[str, Field(description="Such as E101 or W105.")]) -> str:
        """Say what a finding's code means and what to do about it, with a rule that draws it."""
        if (entry := ledger.entries().get(code := code.strip().upper())) is None:
            raise ToolError(f"there is no code {code!r}")
        return explanations.as_text(code, entry, self._lang)

    def language(self) -> str:
        """The reference of the rule language, with examples. Read it before you write a rule."""
        return shipped.LANGUAGE_PAGE.read_text("utf-8")

    def _source(self, path: str | None, text: str | None, revision: str | None = None) -> _Source:
        read = files_below_at(self._root, revision) if revision else files_below(self._root)
        if text is not None:
            data = text.encode(errors="surrogatepass")
        elif path:
            data = read(path)
        else:
            raise ToolError("give the rule's path or its text")
        folder = PurePath(path or "").parent
        return _Source(path or "", data, lambda name: read(str(folder / name)))

    def _version(self, source: _Source, revision: str | None) -> Version:
        source = source._replace(path=source.label + (f"@{revision}" if revision else ""))
        checked = check(source.data, source.read, max(self._budget, DEFAULT_BUDGET))
        if not (checked.ok and checked.rule and (evidence := checked.evidence)):
            raise self._unusable(checked, source)
        return Version(checked.rule, checked.verdicts, source.path, evidence.sha256, evidence.files)

    def _unusable(self, checked: Checked, source: _Source) -> ToolError:
        if checked.shared:
            return ToolError(f"{source.label} holds shared enums, and is not a rule")
        return ToolError(self._findings(_errors(checked), source))

    def _findings(self, findings: Iterable[Finding], source: _Source) -> str:
        return findings_text.render([*findings], source.label, source.data, self._lang)


def _errors(checked: Checked) -> list[Finding]:
    return [finding for finding in checked.findings if finding.is_error]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _entry(value: _Value | list[dict[str, _Value]]) -> Entry:
    if isinstance(value, list):
        return [[(name, str(_entry(it))) for name, it in element.items()] for element in value]
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def _reporting(tool: Callable[..., str]) -> Callable[..., str]:
    """The client is told of any other exception only that there was one."""

    @wraps(tool)
    def run(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except RulecError as error:
            raise ToolError(str(error)) from None
        except OSError as error:
            raise ToolError(describe_os_error(error)) from None

    return run


def server(root: Path, lang: str, budget: int) -> MCPServer[Any]:
    tools = _Tools(root, lang, budget)
    made = MCPServer[Any](
        "rulec", instructions=_INSTRUCTIONS, version=__version__, log_level="ERROR"
    )
    hints = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for name in "check", "run", "diff", "fmt", "explain", "language":
        made.add_tool(_reporting(getattr(tools, name)), annotations=hints, structured_output=False)
    made.resource("rulec://language", mime_type="text/markdown")(tools.language)
    return made
