#!/usr/bin/env python3
"""Run plait from a checkout, setting up `.venv` first if need be.

python3 run.py search "trio nursery"    any plait command
python3 run.py test [pytest options]    the tests
"""

from __future__ import annotations  # So that an old Python gets as far as being told so.

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    stamp = VENV / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing plait into {VENV} ...", file=sys.stderr)
    if not (VENV / "ready").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        (VENV / "ready").touch()
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = f".[{extra}]" if extra else "."
    if subprocess.call([*pip, "--editable", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's reasons are above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("plait needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("test")
        os.chdir(ROOT)
        command = [str(PYTHON), "-P", "-m", "pytest", *arguments[1:]]
    else:
        install("all" if arguments[:1] in (["serve"], ["mcp"]) else "")
        command = [str(PYTHON), "-P", "-m", "plait", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
