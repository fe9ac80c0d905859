"""The fetch cases, at the level of content. Redirects are the HTTP side's."""

import json
from pathlib import Path
from typing import Any

import pytest

from plait.organize.reader import read
from plait.protocol.document import Document

FOLDER = Path(__file__).parent / "cases"
ORIGIN = "https://cases.example"
CASES = {ORIGIN + c["path"]: c for c in json.loads((FOLDER / "cases.json").read_bytes())}


def visit(url: str) -> Document:
    case = CASES[url]
    if location := case["headers"].get("Location"):
        return visit(ORIGIN + location)
    document = read((FOLDER / case["file"]).read_bytes(), url, case["headers"]["Content-Type"])
    return visit(document.refresh_url) if document.refresh_url else document


@pytest.mark.parametrize("case", CASES.values(), ids=lambda case: case["file"])
def test_case(case: dict[str, Any]) -> None:
    document = visit(ORIGIN + case["path"])
    assert document.verdict == "content"
    assert "Example site" not in document.markdown
    for wanted in case["must_contain"]:
        assert wanted.replace("{origin}", ORIGIN) in document.markdown
    for unwanted in case["must_not_contain"]:
        assert unwanted.replace("{origin}", ORIGIN) not in document.markdown
