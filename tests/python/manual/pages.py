"""The manual's pages, split into prose and fenced blocks."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

UPDATE = bool(os.environ.get("MIRRORLAB_UPDATE"))
HOW_TO_UPDATE = "run MIRRORLAB_UPDATE=1 build/venv/bin/pytest tests/python/manual, and see that the prose still holds"

FENCED = re.compile(r"^(?P<mark><!-- not run: .+ -->\n)?```(?P<language>\w*)\n(?P<text>(?s:.*?))^```$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    is_run: bool
    line: int


def rewritten(page, rewrite):
    """The page, with each block's text replaced by what `rewrite` returns for it."""

    def replace(found):
        line = found.string.count("\n", 0, found.start("text"))
        text = rewrite(Block(found["language"], found["text"], not found["mark"], line))
        return found.string[found.start() : found.start("text")] + text + "```"

    return FENCED.sub(replace, page.read_text())


def prose_of(page):
    return FENCED.sub("", page.read_text())
