"""The packages that only some commands need, and how to get one that is missing."""

import subprocess
import sys

REQUIREMENTS = {"browser": "playwright>=1.66,<2", "mcp": "mcp>=2.3,<3"}  # the extras of pyproject.toml


def install_command(extra: str) -> str:
    """It works in any folder and with no environment active, however xxcrawl was installed."""
    return f'{subprocess.list2cmdline([sys.executable])} -m pip install "{REQUIREMENTS[extra]}"'
