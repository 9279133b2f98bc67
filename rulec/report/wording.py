"""Prose in the reader's language.

`japanese/` has a file for each package, keyed by the English template. For a new or reworded
`say`, tests/report/test_japanese.py prints the lines to add and to remove.
"""

import tomllib
from functools import cache
from pathlib import Path

from rulec.report.finding import Prose

CATALOGUE = Path(__file__).with_name("japanese")


@cache
def japanese() -> dict[str, str]:
    parts = (tomllib.loads(path.read_text("utf-8")) for path in CATALOGUE.glob("*.toml"))
    return {english: translated for part in parts for english, translated in part.items()}


def word(prose: Prose, lang: str = "en") -> str:
    template = japanese().get(prose.template, prose.template) if lang == "ja" else prose.template
    values = {k: word(v, lang) if isinstance(v, Prose) else v for k, v in prose.values.items()}
    return template.format_map(values)
