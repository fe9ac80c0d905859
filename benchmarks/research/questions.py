"""Model-labelled questions about the Python 3.11 manual, and the test for an answer.

questions.jsonl is the measure. tuning.jsonl is for choosing parameters.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser


class Question(NamedTuple):
    question: str
    answer: str
    page: str
    """One page that holds the answer. Only for checking the label: any page may supply it."""


def load(name: str = "questions") -> list[Question]:
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [Question(**json.loads(line)) for line in lines]


def has_answer(markdown: str, answer: str) -> bool:
    """Whether a reader sees the answer, spacing aside. Link targets do not count; case does."""
    page = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(markdown))
    return re.sub(r"\s", "", answer) in re.sub(r"\s", "", page.text())
