"""Install one package of conda-forge, with all that it needs: install.py SPEC FOLDER."""

import asyncio
import sys

import rattler


async def install(spec: str, folder: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, folder, show_progress=False)


asyncio.run(install(*sys.argv[1:]))
