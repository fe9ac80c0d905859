"""The manual's links lead somewhere, its TOML loads, and it names every setting."""

import re
import tomllib
from pathlib import Path

import msgspec
import pytest

import plait

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_examples(page, tmp_path):
    text = page.read_text("utf-8")
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        if tomllib.loads(example).keys() <= set(plait.Config.__struct_fields__):
            (tmp_path / "example.toml").write_text(example, "utf-8")
            plait.load_config(tmp_path / "example.toml")


def test_every_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    tables = [plait.EngineConfig(), *msgspec.structs.astuple(plait.Config())]
    keys = {key for table in tables for key in getattr(table, "__struct_fields__", ())}
    assert [key for key in sorted(keys) if not re.search(rf"\b{key}\b", manual)] == []


def test_the_version_is_the_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert plait.__version__ == project["version"]
