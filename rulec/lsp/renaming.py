"""Renames a symbol in every file of the project, or refuses. This runs in a worker.

The edits are tried before they are offered. In each file that they bear on, every word must name
what it named before, and the core and the findings must be the same but for the name.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from rulec.check import Reader, read_rule
from rulec.core.codec import to_json
from rulec.core.names import IN_WORD, WORD, is_word
from rulec.front.analysis import Analysis
from rulec.front.driver import analyze
from rulec.front.resolve import Module, Symbol, load
from rulec.front.syntax.lexer import byte_length
from rulec.front.syntax.pins import pin_of
from rulec.lsp import Refused
from rulec.lsp.edits import Edit, edited, replacing
from rulec.lsp.files import Files, Stamp, beside, real_path
from rulec.lsp.index import Identity, Occurrence, identity, occurrence_at, occurrences, written_at
from rulec.lsp.references import Project, of_symbols
from rulec.report.finding import Finding, Prose, Span, say

_PLACEHOLDER = "zq7placeholder7qz"  # a name that no rule has, so it can be found in a core
_ON_SPELLING = ("W121", "W206")  # warnings that a rename may rightly bring or end


def rename(
    files: Files, path: str, cursor: Span, name: str
) -> tuple[dict[str, list[Edit]], dict[str, Stamp]]:
    """The edits by path, and the stamps of the files that they were tried on. Raises Refused."""
    project = Project(files, path)
    renaming = _Renaming(files, project, renamable(project.module(path), cursor).symbol, path)
    return renaming.to(unicodedata.normalize("NFC", name.strip())), files.stamps


def renamable(module: Module, cursor: Span) -> Occurrence:
    """Raises Refused."""
    if (found := occurrence_at(module, cursor)) is None:
        raise Refused(say("There is no name here that can be renamed."))
    if found.symbol.is_standard:
        raise Refused(_standard(found.symbol))
    return found


def _standard(symbol: Symbol) -> Prose:
    return say("`{name}` comes with rulec, and cannot be renamed.", name=symbol.name)


class _Meaning(NamedTuple):
    core: bytes
    findings: list[Finding]
    words: list[int]  # for each occurrence, the position of the first that names the same symbol


class _Renaming:
    def __init__(self, files: Files, project: Project, symbol: Symbol, path: str) -> None:
        self._files, self._symbol = files, symbol
        wanted = {identity(symbol)}
        while True:
            self._modules = project.with_callers([path, *(home for home, _, _ in wanted)])
            if not (tied := _namesakes(self._modules.values(), wanted)):
                break
            wanted |= tied
        self._found = {path: of_symbols(each, wanted) for path, each in self._modules.items()}

    def to(self, name: str) -> dict[str, list[Edit]]:
        if self._symbol.kind == "enum value":
            name = name[1:-1] if re.fullmatch('".*"', name) else name
        if not re.fullmatch(r'[^"\r\n]+' if self._symbol.kind == "enum value" else WORD, name):
            raise Refused(say("`{name}` cannot be a name.", name=name))
        if name == self._symbol.name:
            return {}
        edits, texts = self._applied(name)
        _, marked = self._applied(_PLACEHOLDER)
        for module in self._modules.values():
            self._verify(module, self._reader(texts), self._reader(marked), name)
        return {self._modules[path].path: each for path, each in edits.items()}

    def _applied(self, name: str) -> tuple[dict[str, list[Edit]], dict[str, bytes]]:
        """The edits and the new texts, by real path. A pin that was current stays so."""
        edits: dict[str, list[Edit]] = {}
        texts: dict[str, bytes] = {}
        seen = set()

        def visit(path: str) -> None:
            if path in seen or path not in self._modules:
                return
            seen.add(path)
            module = self._modules[path]
            own = [replacing(each.span, _spelled(module, each, name)) for each in self._found[path]]
            for apply in module.names.file.applies:
                callee = module.named.get(apply.path.unquoted)
                if apply.digest and isinstance(callee, Module):
                    folder = os.path.dirname(module.path)
                    visit(real := real_path(os.path.join(folder, apply.path.unquoted)))
                    if real in texts and apply.digest.text == pin_of(callee.data):
                        own.append(replacing(apply.digest.span, pin_of(texts[real])))
            if own:
                edits[path], texts[path] = own, edited(self._files.as_saved(module.path), own)

        for path in self._modules:
            visit(path)
        return edits, texts

    def _reader(self, texts: Mapping[str, bytes]) -> Reader:
        return lambda path: texts.get(real_path(path)) or self._files.read(path)

    def _verify(self, module: Module, renamed: Reader, marked: Reader, name: str) -> None:
        path, old = module.path, self._symbol.name
        before, after = _meaning(self._files.read, path), _meaning(renamed, path)
        if any(finding.is_error for finding in before.findings):
            _refuse_unread_words(module, (old, name))
        known = list(map(_key, before.findings))
        for finding in (each for each in after.findings if _key(each) not in known):
            raise Refused(_new_finding(finding, path))
        core = _core(analyze(load(marked(path), marked, path)))
        is_same = (
            before.words == after.words
            and known == list(map(_key, after.findings))
            and before.core == _with_name(core, old)
            and after.core == _with_name(core, name)
        )
        if not is_same:
            reason = say(
                "With the name `{name}`, `{path}` would mean something else.",
                name=name,
                path=os.path.basename(path),
            )
            raise Refused(reason)


def _namesakes(modules: Iterable[Module], wanted: set[Identity]) -> set[Identity]:
    """The further symbols that some rule matches with these by their spelling."""
    tied = set()
    for module in modules:
        for pair in set(module.names.namesakes):
            if not wanted.isdisjoint(both := set(map(identity, pair))):
                for symbol in (each for each in pair if each.is_standard):
                    raise Refused(_standard(symbol))
                tied |= both
    return tied - wanted


def _spelled(module: Module, found: Occurrence, name: str) -> str:
    symbol = found.symbol
    if symbol.kind == "enum value":
        needs_quotes = written_at(module, found.span).startswith('"') and is_word(symbol.name)
        return f'"{name}"' if needs_quotes or not is_word(name) else name
    # Generated code needs an ASCII name for these, and the old one serves.
    is_port = found.is_declaration and symbol.kind in ("input", "output")
    needs_alias = is_port and symbol.alias == symbol.name and not name.isascii()
    return f"{name}({symbol.alias})" if needs_alias and symbol.alias.isascii() else name


def _meaning(read: Reader, path: str) -> _Meaning:
    module = load(read(path), read, path)
    declared = read_rule(module.data, beside(read, path))
    analysis = analyze(module)
    findings = (*declared.findings, *analysis.example_findings)
    first: dict[Symbol, int] = {}
    return _Meaning(
        _core(analysis),
        [finding for finding in findings if finding.code not in _ON_SPELLING],
        [first.setdefault(each.symbol, at) for at, each in enumerate(occurrences(module))],
    )


def _core(analysis: Analysis) -> bytes:
    return to_json(analysis.rule and replace(analysis.rule, origin=None))


def _with_name(core: bytes, name: str) -> bytes:
    return core.replace(_PLACEHOLDER.encode(), to_json(name)[1:-1])


def _key(finding: Finding) -> tuple[str, int]:
    return finding.code, finding.spans[0].line if finding.spans else 1


def _new_finding(finding: Finding, path: str) -> Prose:
    code, line = _key(finding)
    return say(
        "This name would cause {code} at `{place}`: {reason}.",
        code=code,
        place=f"{os.path.basename(path)}:{line}",
        reason=next(
            (span.label for span in finding.spans if span.label), f"`rulec explain {code}`"
        ),
    )


def _refuse_unread_words(module: Module, names: Iterable[str]) -> None:
    """In a file with errors, a word that was not resolved may be a use, or may become one."""
    file = module.names.file
    resolved = {(each.span.line, each.span.column) for each in occurrences(module)}
    resolved.add((file.name.span.line, file.name.span.column))
    pattern = re.compile(rf'"?(?<![^\W\d])(?:{"|".join(map(re.escape, names))})(?!{IN_WORD})')
    places = [
        (line.number, byte_length(line.text[: match.start()]) + 1)
        for line in file.lines
        if line.opening()[0] not in ("description", "allow")
        for match in pattern.finditer(line.text)
    ]
    unread = [number for number, column in places if (number, column) not in resolved]
    if unread or not file.lines:  # it has none if it is not text
        place = f"{os.path.basename(module.path)}:{min(unread, default=1)}"
        raise Refused(say("Mend the errors first: `{place}` may hold this name.", place=place))
