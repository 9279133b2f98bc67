"""Reads the host's Debian mirror, proxies and certificates, for building an image.

Nothing secret may end up in an image. Proxy addresses, which can hold a password, travel only as
the build arguments that Docker leaves out of an image. Files do stay in it, so they hold only
public certificates and mirror addresses with no credentials.
"""

import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

from rulec.toolchains.errors import ToolchainError

SUITE = "trixie"

_CERTIFICATES = "usr/local/share/builder-certificates.pem"
_CERTIFICATE = rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----"
_PUBLIC_MIRROR = r"https?://[^\s@?#]+"


def _apt(program: str, *arguments: str) -> str:
    if shutil.which(program) is None:
        return ""
    return subprocess.run([program, *arguments], capture_output=True, text=True).stdout


def apt_sources() -> list[str]:
    """Lines of sources.list for the mirror that the user names or this host uses, if any."""
    if named := os.environ.get("RULEC_DEBIAN_MIRROR"):
        if not re.fullmatch(_PUBLIC_MIRROR, named):
            raise ToolchainError(
                "RULEC_DEBIAN_MIRROR must be an http or https address with no credentials,"
                " as it stays in the image; give a password through http_proxy instead"
            )
        return [f"deb {named} {SUITE} main"]
    listing = _apt("apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)")
    main = re.search(rf"(?m)^Debian ({_PUBLIC_MIRROR})$", listing)
    if main is None:
        return []
    sources = [f"deb {main[1]} {SUITE} main"]
    if security := re.search(rf"(?m)^Debian-Security ({_PUBLIC_MIRROR})$", listing):
        sources.append(f"deb {security[1]} {SUITE}-security main")
    return sources


def proxies() -> dict[str, str]:
    """The proxy variables, from the environment or else from apt's settings."""
    settings = _apt("apt-config", "dump")
    found = {
        f"{scheme.lower()}_proxy": address
        for scheme, address in re.findall(r'(?im)^Acquire::(https?)::Proxy "(\w+://.+)";', settings)
    }
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        if value := os.environ.get(name) or os.environ.get(name.upper()):
            found[name] = value
    return found


def files() -> dict[str, bytes]:
    """The files to lay over the base, by their path from its root."""
    laid = {_CERTIFICATES: b""}
    if bundle := ssl.get_default_verify_paths().cafile:
        laid[_CERTIFICATES] = b"\n".join(re.findall(_CERTIFICATE, Path(bundle).read_bytes()))
    if laid[_CERTIFICATES]:
        setting = f'Acquire::https::CAInfo "/{_CERTIFICATES}";\n'
        laid["etc/apt/apt.conf.d/builder-certificates"] = setting.encode()
    if sources := apt_sources():
        laid["etc/apt/sources.list"] = "".join(f"{line}\n" for line in sources).encode()
        # Where a pulled Debian lists its own mirror.
        laid["etc/apt/sources.list.d/debian.sources"] = b""
    return laid
