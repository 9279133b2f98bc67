"""Pasting a fix where docs/json.md says that it goes, from the JSON form alone."""

import re
from itertools import count

_ROW = re.compile(r"[^#|]*\|")


def apply_fix(source, finding):
    lines = source.split("\n")
    _EDITS[finding["fix"]["kind"]](lines, finding["line"] - 1, finding)
    return "\n".join(lines)


def _split(line, finding):
    span, data = finding["spans"][0], line.encode()
    start = span["column"] - 1
    end = start + span["length"]
    return data[:start].decode(), data[start:end].decode(), data[end:].decode()


def _replace_span(lines, at, finding):
    before, _, after = _split(lines[at], finding)
    lines[at] = before + finding["fix"]["text"] + after


def _replace_line(lines, at, finding):
    lines[at] = finding["fix"]["text"]


def _extend_line(lines, at, finding):
    code, mark, comment = lines[at].partition("#")
    lines[at] = f"{code} {finding['fix']['text']} {mark}{comment}"


def _set_range(lines, at, finding):
    _, marked, _ = _split(lines[at], finding)
    (_replace_span if marked.startswith("range ") else _extend_line)(lines, at, finding)


def _replace_rows(lines, at, finding):
    rows = finding["fix"]["text"].split("\n")
    lines[at : at + len(rows)] = rows


def _add_rows(lines, at, finding):
    header = next(n for n in count(at) if _ROW.match(lines[n]))
    end = next(n for n in count(header) if n == len(lines) or not _ROW.match(lines[n]))
    lines.insert(end, finding["fix"]["text"])


def _set_pin(lines, at, finding):
    if finding["fix"]["text"].startswith(" "):
        lines.insert(at + 1, finding["fix"]["text"])
    else:
        _replace_span(lines, at, finding)


def _round_part(lines, at, finding):
    """Only where the part is on the finding's own line."""
    before, marked, after = _split(lines[at], finding)
    text = finding["fix"]["text"]
    lines[at] = before + marked.replace(text[text.index("(") + 1 : text.rindex(",")], text) + after


def _remove_row(lines, at, _):
    del lines[at]


_EDITS = {
    "add_alias": _replace_span,
    "add_expected": _replace_rows,
    "add_range": _set_range,
    "add_rounding": _extend_line,
    "add_row": _add_rows,
    "change_policy": _replace_line,
    "copy_amount": _replace_span,
    "flip_bound": _replace_span,
    "mark_contract_only": _extend_line,
    "mark_default": _replace_span,
    "pin_source": _set_pin,
    "remove_row": _remove_row,
    "rewrite_literal": _replace_span,
    "round_earlier": _round_part,
    "widen_range": _set_range,
}
