"""Writes what `doit publish` would, without the pipeline and its tests."""

from rulec.build.publishing import layout
from rulec.build.settings import Destination
from tests.targets.harness import generate, write_files


def published(folder, target, results, *, name="", version="", package=""):
    """`results` are checked rules. Gives the files, by their paths below the folder."""
    where = Destination(target, str(folder), package, name, version)
    files, codes = {}, {}
    for result in results:
        alias, generated = result.rule.origin.alias, generate(result.rule, result.verdicts, target)
        files |= layout.files_for(where, alias, generated)
        codes[alias] = generated[layout.generated_names(target, alias)[0]]
    files |= layout.common_files(where, codes)
    write_files(folder, files)
    return files
