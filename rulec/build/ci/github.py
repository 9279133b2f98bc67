"""Writes GitHub Actions' workflow commands, errors first, as it shows only the first few."""

from rulec.build.ci.document import Document

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Document) -> str:
    commands = [
        _command(
            each.severity,
            each.text,
            file=each.file,
            line=each.line,
            col=each.column,
            endColumn=each.end_column,
            title=each.code,
        )
        for each in report.findings
    ]
    commands += [_command("error", text, title=task) for task, text in report.unexplained().items()]
    if report.skipped:
        reasons = "\n".join(sorted({each.reason for each in report.skipped}))
        commands.append(_command("warning", reasons, title=f"{len(report.skipped)} skipped"))
    return "".join(sorted(commands, key=lambda command: not command.startswith("::error")))


def _command(level: str, message: str, **properties: object) -> str:
    listed = (f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {','.join(listed)}::{message.translate(_IN_MESSAGE)}\n"
