"""`plait browser`, and the promises of the registry and the facade."""

import inspect
import json
import os
import re
import subprocess
from importlib.resources import files
from pathlib import Path

import msgspec
import pytest

from plait.browser.tools import TOOLS
from plait.browsing import BrowserSession
from plait.cli import main
from tests.browser.driver import settings
from tests.support.needs import need_program
from tests.support.site import html


@pytest.fixture
def browser(tmp_path, capsys):
    settings(tmp_path)
    (config := tmp_path / "plait.toml").write_text('[network]\nallow = ["127.0.0.1/32"]\n')

    def run(*words):
        code = main(["browser", *map(str, words), "--config", str(config)])
        return code, *capsys.readouterr()

    return run


def test_run_plays_a_file_and_stops_at_an_error(browser, site, tmp_path):
    site.routes["/"] = html("<title>Home</title><button>Go</button>")
    calls = [
        {"tool": "browser_navigate_to_url", "arguments": {"url": site.url}},
        {"tool": "browser_get_visual_selector_map"},
        {"tool": "browser_click_element", "index": 1},
        {"tool": "browser_click_element", "index": 9},
        {"tool": "browser_done", "text": "The end"},
    ]
    script = tmp_path / "calls.jsonl"
    script.write_bytes(("\ufeff# Steps\r\n\r\n" + "\r\n".join(map(json.dumps, calls))).encode())
    code, out, err = browser("run", script)
    assert (code, err) == (1, "plait: line 6: There is no element [9]. Get a selector map first.\n")
    *_, picture, last = out.splitlines()
    assert (Path(picture).read_bytes()[:4], last) == (b"\x89PNG", 'Clicked button "Go".')
    code, out, _ = browser("run", script, "--keep-going", "--json")
    assert (code, json.loads(out.splitlines()[-1])["output"]) == (1, "The end")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{tool: 1}", "not one JSON object"),
        ('{"tool": "browser_clik"}', "no tool"),
        ('{"url": 1}', "A line is like"),
    ],
)
def test_a_bad_line_is_named_before_anything_runs(browser, tmp_path, line, reason):
    (script := tmp_path / "calls.jsonl").write_text(
        f'{{"tool": "browser_done", "text": "x"}}\n{line}'
    )
    code, out, err = browser("run", script)
    assert (code, out) == (2, "")
    assert "line 2" in err
    assert reason in err


def test_logins_are_imported_listed_and_forgotten(browser, tmp_path):
    cookies = [{"name": "id", "value": "hush", "domain": d} for d in (".shop.test", "myshop.test")]
    (file := tmp_path / "cookies.json").write_text(json.dumps(cookies))
    said = browser("import", "www.shop.test", file, "--account", "ida")[1]
    assert said == 'Saved 1 cookies of shop.test as "ida". 1 of other sites were left out.\n'
    assert browser("import", "other.test", file)[0] == 2
    assert browser("logins")[1].startswith("shop.test  ida  1 cookies")
    assert browser("forget", "shop.test", "--account", "ida")[0] == 0
    assert browser("logins", "--json")[1] == "[]\n"


def test_login_opens_a_window_and_saves_when_done_is_pressed(browser, site, monkeypatch):
    need_program("xdotool")
    command = [need_program("Xvfb", "xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24"]

    def press_done(request):
        # The page reports where the note is, and a real pointer presses the button at its end.
        x, y = request.target.partition("?")[2].split(",")
        subprocess.run(["xdotool", "mousemove", x, y, "click", "1"], check=True, env=os.environ)
        return html("")

    site.routes["/at"] = press_done
    site.routes["/"] = html(
        """<body></body><script>setInterval(() => {
          const box = document.querySelector('[popover]')?.getBoundingClientRect();
          if (box) fetch('/at?' + [screenX + box.right - 40,
          screenY + outerHeight - innerHeight + box.bottom - 26].map(Math.round));
        }, 500)</script>""",
        Set_Cookie="id=1",
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(screen.stdout.readline())}")
            code, out, err = browser("login", site.url, "--account", "ida", "--timeout", "40")
        finally:
            screen.terminate()
    assert (code, out) == (0, 'Saved 1 cookies of 127.0.0.1 as "ida".\n'), err


def test_every_tool_has_a_typed_method_with_the_same_defaults():
    for name, (_, shape) in TOOLS.items():
        _, *parameters = inspect.signature(getattr(BrowserSession, name[8:])).parameters.values()
        defaults = {
            f.name: inspect.Parameter.empty if f.required else f.default
            for f in msgspec.structs.fields(shape)
        }
        assert {parameter.name: parameter.default for parameter in parameters} == defaults


def test_the_guide_and_the_manual_name_every_tool_and_no_other(browser):
    manual = (Path(__file__).parents[2] / "docs" / "browser.md").read_text("utf-8")
    guide = (files("plait.browser") / "SKILL.md").read_text("utf-8")
    assert browser("skill")[1] == guide
    assert set(re.findall(r"\bbrowser_[a-z_]+", guide)) == set(TOOLS)
    assert all(f"`{name}(" in manual for name in TOOLS)
    assert [json.loads(line)["name"] for line in browser("tools", "--json")[1].splitlines()] == [
        *TOOLS
    ]
