"""Builds the Lean project in `proofs/` with the `lean` toolchain.

A build takes minutes, so the last one on the host and the last in an image are kept in the user's
cache, under the toolchain's identity, which includes the digest of the project's files.
"""

import shutil
from pathlib import Path

from rulec.shipped import PROOFS
from rulec.toolchains.contents import contents_of, digest_of
from rulec.toolchains.environment import Environment
from rulec.toolchains.errors import ToolchainError
from rulec.toolchains.lifetime import locked
from rulec.user_cache import cache_folder
from rulec.writing import write_in_place

PROGRAM = "bin/rulec-recheck"
LIBRARY = "lib/lean"
_BUILD_TIMEOUT = 3600


def built_proofs(environment: Environment) -> Path:
    """A folder with PROGRAM and LIBRARY that all of this run's environments for Lean can see."""
    kind = f"proofs-{environment.toolchain.image or 'host'}"

    def obtain() -> str:
        try:
            with locked(cache_folder() / f"{kind}.lock"):
                kept = _kept_build(environment, cache_folder() / kind)
                return str(shutil.copytree(kept, environment.session_folder / kind))
        except OSError as error:
            raise ToolchainError(f"could not keep the built proofs: {error}") from None

    return Path(environment.once(kind, obtain))


def _kept_build(environment: Environment, kept: Path) -> Path:
    # The program loads libraries from beside the Lean that built it, so that path counts too.
    wanted = f"{environment.toolchain.identity}\n{environment.toolchain.programs}\n"
    stamp = kept / "built-from"
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        built = _build(environment)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(built, kept, ignore=shutil.ignore_patterns("ir"))
        stamp.write_text(wanted, "utf-8")
    return kept


def _build(environment: Environment) -> Path:
    files = contents_of(PROOFS)
    if digest_of(files) not in environment.toolchain.identity:
        raise ToolchainError("the proofs were edited during this run; run again")
    project = environment.folder / "proofs"
    # Without this pin, a host's elan uses the Lean that was identified and fetches no other.
    files.pop("lean-toolchain", None)
    write_in_place(project, files)
    done = environment.run(["lake", "build"], cwd=project, timeout=_BUILD_TIMEOUT)
    if not done.ok:
        raise ToolchainError(f"could not build the proofs: {done.describe()}")
    return project / ".lake" / "build"
