"""Checks the sources that a rule declares, and the citations that name them."""

from rulec.front.syntax import tree
from rulec.front.types.scope import Scope
from rulec.origin.written import Citation, Source


def cited(written: tree.Citation | None) -> Citation | None:
    if written is None:
        return None
    return Citation(written.source.text, tuple(word.unquoted for word in written.fragments))


def declare_sources(scope: Scope) -> tuple[Source, ...]:
    """Also reports each name that is cited and is not a source, once."""
    sources = []
    for source in scope.file.sources:
        with scope.findings.caught():
            scope.names.symbol(source.name)
            asof, url = (part.unquoted if part else "" for part in (source.asof, source.url))
            sources.append(
                Source(source.name.text, source.kind, source.locator.unquoted, asof, url)
            )
    words = [citer.citation.source for citer in scope.file.citers()]
    for word in {word.text: word for word in reversed(words)}.values():
        scope.attempt((), scope.names.symbol, word)
    return tuple(sources)
