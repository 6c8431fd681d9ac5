"""A `console` block: each command after `$ `, then its output, in which `...` stands for whole paragraphs."""

import re
from difflib import SequenceMatcher

GAP = "..."
COMMAND = r"(?:.*\\\n)*.+"  # A backslash continues it.


def paragraphs_of(text):
    return [
        part.strip("\n") for part in re.split(rf"\n\n|^({re.escape(GAP)})$", text, flags=re.M) if part and part.strip()
    ]


def excerpt(output, like):
    """The paragraphs of `output` that are nearest to those of `like`, or all of it if that leaves nothing out."""
    shown, real = paragraphs_of(like), paragraphs_of(output)
    if GAP not in shown:
        return output.lstrip("\n")

    def nearest(paragraph):
        return max(real, key=lambda other: SequenceMatcher(None, paragraph.split(), other.split()).ratio())

    kept = {nearest(paragraph) for paragraph in shown if paragraph != GAP}
    text = "\n\n".join(paragraph if paragraph in kept else GAP for paragraph in real) + "\n"
    return re.sub(rf"(\n*^{re.escape(GAP)}$\n*)+", f"\n{GAP}\n", text, flags=re.M).lstrip("\n")


def replayed(text, enter):
    """The block as it would be today."""

    def replay(found):
        output = enter(found["command"])
        return f"$ {found['command']}\n{found['shown'] if output is None else excerpt(output, found['shown'])}"

    assert text.startswith("$ ")
    return re.sub(rf"^\$ (?P<command>{COMMAND})\n(?P<shown>(?:(?!\$ ).*\n)*)", replay, text, flags=re.M)
