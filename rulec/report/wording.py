"""Turns Prose into a sentence in the reader's language.

`japanese/` has a file for each package, keyed by the English template. For a new or reworded
`say`, tests/report/test_japanese.py prints the lines to add and to remove.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rulec.report.finding import Prose

CATALOGUE = Path(__file__).with_name("japanese")


@cache
def japanese() -> dict[str, str]:
    parts = (tomllib.loads(path.read_text("utf-8")) for path in CATALOGUE.glob("*.toml"))
    return {english: translated for part in parts for english, translated in part.items()}


def template_in(prose: Prose, lang: str) -> str:
    return japanese().get(prose.template, prose.template) if lang == "ja" else prose.template


def filled(template: str, values: Mapping[str, str | Prose], lang: str) -> str:
    worded = {k: word(v, lang) if isinstance(v, Prose) else v for k, v in values.items()}
    return template.format_map(worded)


def word(prose: Prose, lang: str = "en") -> str:
    return filled(template_in(prose, lang), prose.values, lang)
