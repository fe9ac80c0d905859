"""A script for each MiniWoB++ task. They see the selector map and the tools' replies, no more."""

import json
import re
from datetime import datetime
from typing import NamedTuple

from tests.browser.driver import controls

POLICIES = {}


class Control(NamedTuple):
    index: int
    role: str
    name: str
    state: str


class Player:
    def __init__(self, agent):
        self.do = agent.do
        self.look()
        self.task = self.text.splitlines()[0]
        self.quoted = re.findall(r'"([^"]*)"', self.task)

    def look(self):
        self.text = re.sub(r"\A(?:(?:Page|Scroll): .*\n)+", "", self.do("get_selector_map").output)
        return self

    def every(self, role=None, name=None, state="", after=""):
        below = self.text.partition("\n")[2]
        rows = map(Control._make, controls(below[below.index(after) :]))
        return [
            c
            for c in rows
            if role in (None, c.role) and name in (None, c.name) and state in c.state
        ]

    def click(self, role=None, name=None, **where):
        self.do("click_element", index=self.every(role, name, **where)[0].index)

    def type(self, *texts, **where):
        for field, text in zip(self.every("textbox", **where), texts, strict=False):
            self.do("input_text", index=field.index, text=text)

    def submit(self):
        self.click(name="Submit")

    def asked(self, pattern):
        return re.search(pattern, self.task).groups()


def solves(*tasks):
    return lambda policy: POLICIES.update(dict.fromkeys(tasks, policy))


@solves("click-button", "click-link")
def _(p):
    p.click(name=p.quoted[0])


@solves("click-button-sequence")
def _(p):
    p.click(name="ONE")
    p.click(name="TWO")


@solves("click-checkboxes", "click-checkboxes-large", "click-option")
def _(p):
    [names] = p.asked("Select (.*) and click Submit")
    for name in [] if names == "nothing" else names.split(", "):
        p.click(name=name)
    p.submit()


@solves("click-dialog", "click-dialog-2")
def _(p):
    p.click("button", "Close" if p.quoted[0] == "x" else p.quoted[0])


@solves("click-tab-2", "click-collapsible-2")
def _(p):
    for tab in p.every("tab"):
        p.do("click_element", index=tab.index)
        p.do("wait", seconds=0.5)  # A script slides the section open.
        if p.look().every("clickable", p.quoted[0]):
            return p.click("clickable", p.quoted[0])
    return None


@solves("click-widget")
def _(p):
    role = "textbox" if p.quoted[0].startswith("text") else p.quoted[0]
    [first, *_] = [
        c for c in p.every(role) if ("multiline" in c.state) == (p.quoted[0] == "textarea")
    ]
    p.do("click_element", index=first.index)


@solves("choose-list", "click-scroll-list")
def _(p):
    [names] = p.asked("Select (.*) from the")
    for name in names.split(", "):
        p.do("select_dropdown_option", index=p.every()[0].index, text=name)
    p.submit()


@solves("enter-text", "enter-text-dynamic", "enter-password")
def _(p):
    p.type(p.quoted[0], p.quoted[0])
    p.submit()


@solves("enter-date")
def _(p):
    p.type(f"{datetime.strptime(*p.asked('Enter (.*) as'), '%m/%d/%Y'):%Y-%m-%d}")
    p.submit()


@solves("enter-time")
def _(p):
    p.type(f"{datetime.strptime(' '.join(p.asked(r'Enter (.*).([AP]M)')), '%I:%M %p'):%H:%M}")
    p.submit()


@solves("login-user")
def _(p):
    p.type(*p.quoted)
    p.click(name="Login")


@solves("focus-text-2")
def _(p):
    p.do("click_element", index=p.every("textbox")[int(*p.asked(r"(\d)")) - 1].index)


@solves("read-table")
def _(p):
    p.type(dict(re.findall(r"(.*) \| (.*)", p.text))[p.asked("value of (.*) into")[0]])
    p.submit()


@solves("read-table-2")
def _(p):
    table = dict(re.findall(r"(.*) \| (.*)", p.text))
    p.type(*(table[label] for label in re.findall(r"(.*):\n\[", p.text)))
    p.submit()


@solves("simple-arithmetic")
def _(p):
    a, sign, b = re.search(r"(\d+) (.) (\d+) =", p.text).groups()
    p.type(str({"+": int.__add__, "-": int.__sub__, "x": int.__mul__}[sign](int(a), int(b))))
    p.submit()


@solves("copy-paste")
def _(p):
    field, source = sorted(p.every("textbox"), key=lambda box: "value=" in box.state)
    text = json.loads(re.search(r'value=(".*?")', source.state)[1])
    p.do("input_text", index=field.index, text=text)
    p.submit()


@solves("use-autocomplete")
def _(p):
    start, end = [*p.quoted, ""][:2]
    p.type(start)
    while not (
        items := [
            c
            for c in p.look().every()
            if c.name.startswith(start) and c.name.endswith(end) and c.role != "textbox"
        ]
    ):
        p.do("wait", seconds=0.1)
    p.do("click_element", index=items[0].index)
    p.submit()


@solves("use-slider")
def _(p):
    [wanted] = p.asked(r"Select (-?\d+)")
    p.click(state="slider-handle")
    steps = int(wanted) - int(re.search(r"(?m)^-?\d+$", p.look().text)[0])
    if steps:
        p.do("send_keys", keys=" ".join(["ArrowRight" if steps > 0 else "ArrowLeft"] * abs(steps)))
    p.submit()


@solves("scroll-text-2")
def _(p):
    [box] = p.every("textbox")
    down = "bottom" in p.task
    if f"{'below' if down else 'above'}=0px" not in box.state:
        p.do("scroll_page", index=box.index, down=down, pages=10)
    p.submit()


@solves("navigate-tree")
def _(p):
    while not p.every(name=p.quoted[0]):
        p.click(state="expandable-hitarea")
        p.look()
    p.click(name=p.quoted[0])


@solves("search-engine")
def _(p):
    page, place = divmod(int(*p.asked(r"the (\d+)")) - 1, 3)
    p.type(p.quoted[0])
    p.click(name="Search")
    if page:
        p.look().click("link", str(page + 1))
    p.do("click_element", index=p.look().every("link")[place].index)


@solves("email-inbox-delete")
def _(p):
    p.click(state="trash", after=f'"{p.asked("by (.*?) and")[0]}"')


@solves("choose-date")
def _(p):
    wanted = datetime.strptime(*p.asked("Select (.*) as"), "%m/%d/%Y")
    p.click("textbox")
    while f"{wanted:%B %Y}" not in p.look().text:
        p.click(name="Prev")
    p.click("link", str(wanted.day))
    p.submit()


@solves("drag-box")
def _(p):
    p.do("drag", index=p.every(name="s")[0].index, to_index=p.every(name="L")[0].index)
    p.submit()


@solves("guess-number")
def _(p):
    low, high = 0, 9
    while low <= high:
        p.type(str(guess := (low + high) // 2))
        p.submit()
        if f"higher than {guess}" in p.look().text:
            low = guess + 1
        elif f"lower than {guess}" in p.text:
            high = guess - 1
        else:
            return
