"""Recover a code listing and its language from a highlighter's markup."""

import re
from collections.abc import Iterator
from typing import Final

from selectolax.lexbor import LexborNode

from plait.organize.reader.visibility import Sight, Visibility

# Line numbers and copy buttons.
CHROME_CLASSES: Final = frozenset({
    "lineno", "linenos", "linenodiv", "lnt", "linenumber", "line-number", "line-numbers-rows",
    "rouge-gutter", "hljs-ln-numbers", "blob-num", "copybtn", "copy-btn", "copy-button",
    "copy-code-button",
})  # fmt: skip
# These names mean the same only inside a listing.
_CHROME_WITHIN: Final = CHROME_CLASSES | {"gutter", "copy", "ln"}
_LINE_CLASSES: Final = frozenset({"line", "code-line", "token-line"})
_LANGUAGE: Final = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)"
)
_NO_LANGUAGE: Final = frozenset({"default", "none", "plain", "plaintext", "auto", "undefined"})
_NAME: Final = re.compile(r"[\w+#.-]{1,30}")
_SKIPPED: Final = frozenset({"button", "script", "style", "svg", "template", "textarea"})
_LINE_TAGS: Final = frozenset({"div", "p", "li", "tr"})


def is_numbering(text: str) -> bool:
    """Whether a listing only counts the lines of another."""
    lines = text.split()
    return len(lines) > 1 and all(line == str(number) for number, line in enumerate(lines, 1))


def listing(root: LexborNode, visibility: Visibility) -> str:
    """The text of a listing, with every space and line that a browser would show."""
    parts: list[str] = []
    # A line's element has ended. Its line feed is owed, unless the source supplies it next.
    owed = False
    stack: list[tuple[Iterator[LexborNode], bool]] = [(root.iter(include_text=True), False)]
    while stack:
        children, is_line = stack[-1]
        for node in children:
            tag = node.tag
            if tag == "-text" or tag == "br":
                text = "\n" if tag == "br" else node.text_content or ""
                if owed and not text.startswith("\n"):
                    parts.append("\n")
                owed = False
                parts.append(text)
                continue
            if tag in _SKIPPED or not node.is_element_node:
                continue
            attributes = node.attributes
            names = (attributes.get("class") or "").split()
            if not _CHROME_WITHIN.isdisjoint(names):
                continue
            if (
                "style" in attributes
                or "hidden" in attributes
                or not visibility.classes.isdisjoint(names)
            ) and visibility.of(node, attributes) is Sight.HIDDEN:
                continue
            starts_line = tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(names)
            if starts_line and (owed or (tag != "span" and parts and parts[-1][-1:] != "\n")):
                parts.append("\n")
                owed = False
            owed = owed or (starts_line and node.first_child is None)
            stack.append((node.iter(include_text=True), starts_line))
            break
        else:
            stack.pop()
            if is_line and parts and not parts[-1].endswith("\n"):
                owed = True
    text = "".join(parts).replace("\xa0", " ").replace("\r", "\n")
    return text.lstrip("\n").rstrip()


def language(root: LexborNode) -> str:
    """The language named on a listing, on its `code` child or on a close wrapper."""
    parent = root.parent
    code = next((child for child in root.iter() if child.tag == "code"), None)
    for node in (code, root, parent, parent.parent if parent else None):
        if node is None or node.tag in ("body", "html") or not node.is_element_node:
            continue
        attrs = node.attrs
        named = _LANGUAGE.search(attrs.sget("class")[:300])
        name = attrs.get("data-language") or attrs.get("data-lang") or (named[1] if named else "")
        if not name and node is root and len(attrs.sget("lang")) > 2:
            name = attrs.sget("lang").partition("-")[0]
        if _NAME.fullmatch(name) and name.lower() not in _NO_LANGUAGE:
            return name.lower()
    return ""


def is_listing(node: LexborNode) -> bool:
    """Whether a bare `code` element is a block of several lines."""
    after = node.next
    if after is not None and (after.text_content or "").strip():
        return False
    return "\n" in node.text(deep=False).strip() or any(c.tag == "br" for c in node.iter())
