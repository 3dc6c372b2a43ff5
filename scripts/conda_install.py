"""usage: conda_install.py PREFIX PACKAGE...

Installs conda-forge packages with py-rattler, for machines that have no micromamba.
"""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str, packages: list[str]) -> None:
    print("Reading conda-forge's index", flush=True)
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    print(f"Downloading {len(records)} packages", flush=True)
    await install(records, prefix, show_progress=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2:]))
