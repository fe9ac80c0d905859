"""Things that a developer may lack, and CI may not."""

import os
import shutil

import pytest


def need(present, what):
    if not present:
        if os.environ.get("CI") == "true":
            pytest.fail(f"{what} is missing, and CI must have it")
        pytest.skip(f"needs {what}")
    return present


def need_program(name, package=None):
    return need(shutil.which(name), f"{name} (Debian: {package or name})")
