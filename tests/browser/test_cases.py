"""The pages in cases/, played as cases/README.md says."""

import json
import mimetypes
from pathlib import Path

import pytest

from tests.browser.driver import index_in
from tests.support.site import Reply

CASES = Path(__file__).parent / "cases"
PLAN = json.loads((CASES / "cases.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def options():
    return {"upload_dirs": [str(CASES)], "action_timeout": 2, "script_timeout": 3}


def case_file(request):
    name = request.path[1:]
    route = PLAN["routes"].get(name, {"file": name})
    if not (path := CASES / route["file"]).is_file():
        return Reply(status=404)
    headers = route.get("headers") or {"Content-Type": mimetypes.guess_type(path)[0]}
    return Reply(path.read_bytes(), headers=headers)


def play(agent, case):
    agent.site.routes["*"] = case_file
    agent.go(f"/{case['page']}")
    seen = remembered = None
    for step in case["steps"]:
        action, label = step["action"], step.get("label")
        if action == "navigate":
            agent.go(f"/{step['value']}")
        elif action == "switch_tab":
            agent.do("switch_tab", tab_id=agent.tabs()[label])
        elif action == "click_remembered":
            if agent.call("click_element", index=remembered).error:
                agent.do("click_element", index=agent.index(label, step["after"]))
        else:
            seen = agent.look() if step.get("observe", True) else seen
            if action == "remember":
                remembered = index_in(seen, label, step["after"])
            elif action != "observe":
                act(agent, case, step, index_in(seen, label))
    assert agent.until(case["check"])


def act(agent, case, step, index):
    tool, argument = {
        "type": ("input_text", "text"),
        "select": ("select_dropdown_option", "text"),
        "upload": ("upload_file", "path"),
    }.get(step["action"], ("click_element", None))
    reply = agent.call(tool, index=index, **({argument: step["value"]} if argument else {}))
    if step.get("expect") != "any":
        assert bool(reply.error) == (step.get("expect") == "refused"), reply
    if "dialog" in step:
        assert reply.metadata["dialog"]["message"] in reply.output
        agent.do("handle_dialog", **step["dialog"])
    if step["action"] == "download":
        [path] = map(Path, reply.metadata["downloads"])
        assert {"name": path.name, "text": path.read_text()} == case["download"]


@pytest.mark.parametrize("case", PLAN["cases"], ids=lambda case: case["id"])
def test_case(agent, case):
    play(agent, case)
