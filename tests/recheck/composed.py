"""Rules that read the files in tests/composition/lib, and their certificates."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

from tests.recheck.support import certificate_bytes, run

FOLDER = Path(__file__).parents[1] / "composition"


def text_of(name):
    return (FOLDER / f"{name}.rule").read_text(encoding="utf-8")


def certified(text):
    return json.loads(certificate_bytes(text.encode(), FOLDER))


def edited(text, old, new):
    assert text.count(old) == 1, old
    return text.replace(old, new)


def verdict_on(certificate, text=None, *options, files=None, forges_digests=True):
    """`files` gives other texts to some in lib, or None to one that is to be missing."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if text is not None:
            shutil.copytree(FOLDER / "lib", folder / "lib")
            for name, content in (files or {}).items():
                (folder / name).unlink()
                if content is not None:
                    (folder / name).write_bytes(content.encode())
                    if forges_digests:
                        certificate["files"][name] = hashlib.sha256(content.encode()).hexdigest()
            (folder / "a.rule").write_bytes(text.encode())
            certificate["rule"]["sha256"] = hashlib.sha256(text.encode()).hexdigest()
            options = ("--rule", folder / "a.rule", *options)
        (folder / "a.json").write_text(json.dumps(certificate), encoding="utf-8")
        return run(*options, folder / "a.json")
