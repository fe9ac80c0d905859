"""Markdown as a tree of blocks that point into the source, so that text can be quoted verbatim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from markdown_it import MarkdownIt
from markdown_it.token import Token

CONTAINERS: Final = frozenset({"blockquote", "bullet_list", "ordered_list", "list_item"})

# Only the block rules are ever run: they are a third of a full parse. Raw HTML counts as text.
_PARSER: Final = MarkdownIt("commonmark", {"html": False, "maxNesting": 40}).enable("table")
_LINE_END: Final = re.compile(r"\r\n?|\n")
_CONTAINER_MARKS: Final = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+")
_NOT_QUOTE_OR_TAB: Final = re.compile(r"[^>\t]")


@dataclass(slots=True)
class Node:
    """One block. It spans whole lines, the marks of the lists and quotes around it included."""

    kind: str
    """markdown-it's name for it: "paragraph", "heading", "fence", "table", "list_item", ..."""
    start: int
    end: int
    marker: str = ""
    """A fence's run of backticks or tildes, or a list item's bullet or number."""
    level: int = 0
    """A heading's level."""
    content: str = ""
    """The text of a paragraph, heading or code block, without any block marks."""
    children: list["Node"] = field(default_factory=list)


def outline(markdown: str) -> list[Node]:
    """The top-level blocks. Blank lines and link definitions fall between them."""
    starts = [0, *(match.end() for match in _LINE_END.finditer(markdown)), len(markdown)]
    source = _LINE_END.sub("\n", markdown) if "\r" in markdown else markdown
    tokens: list[Token] = []
    _PARSER.block.parse(source if source.endswith("\n") else source + "\n", _PARSER, {}, tokens)

    stack = [Node("root", 0, len(markdown))]
    in_table = False
    for token in tokens:
        if in_table and token.type != "table_close":
            continue
        in_table = token.type == "table_open"
        if token.nesting < 0:
            stack.pop()
        elif token.type == "inline":
            stack[-1].content = token.content
        elif token.map:
            kind = token.type.removesuffix("_open")
            node = Node(kind, starts[token.map[0]], starts[token.map[1]], content=token.content)
            if kind == "heading":
                node.level = int(token.tag[1])
            elif kind == "fence":
                node.marker = token.markup
            elif kind == "list_item":
                node.marker = token.info + token.markup
            stack[-1].children.append(node)
            if token.nesting:
                stack.append(node)
    return stack[0].children


def leaves(
    nodes: Sequence[Node], parents: tuple[Node, ...] = ()
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each block that holds text, in order, with the lists and quotes around it."""
    for node in nodes:
        if node.kind in CONTAINERS:
            yield from leaves(node.children, (*parents, node))
        else:
            yield node, parents


def container_marks(markdown: str, line_start: int) -> str:
    """The indentation, quote marks and list markers with which a line begins."""
    match = _CONTAINER_MARKS.match(markdown, line_start)
    return match[0] if match else ""


def continuation(marks: str) -> str:
    """What later lines begin with to stay inside the containers that `marks` opens."""
    return _NOT_QUOTE_OR_TAB.sub(" ", marks)


def reopening(markdown: str, leaf: Node, parents: Sequence[Node]) -> str:
    """The marks that put `leaf` at its own depth when nothing comes before it.

    Without the markers of the list items around it, an indented block would read as code.
    """
    marks = container_marks(markdown, leaf.start)
    if leaf.kind in ("hr", "code_block"):
        # Their own text may look like list markers.
        own = leaf.content.partition("\n")[0] if leaf.content else marks.lstrip(" \t>")
        marks = marks.removesuffix(container_marks(own, 0))
    column = 0
    for item in parents:
        if item.kind == "list_item" and item.start < leaf.start:
            column = container_marks(markdown, item.start).find(item.marker, column)
            after = column + len(item.marker)
            if column < 0 or marks[column : after + 1] != " " * (len(item.marker) + 1):
                break
            marks = marks[:column] + item.marker + marks[after:]
            column = after
    return marks


def line_end(text: str, position: int) -> int:
    """The index just after the end of the line that `position` is in."""
    match = _LINE_END.search(text, position)
    return match.end() if match else len(text)
