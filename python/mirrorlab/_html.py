"""HTML for Jupyter, in which all of a user's text stays text."""

from collections.abc import Iterable, Sequence
from html import escape


def block(*parts: str) -> str:
    """The classes keep MathJax off dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def element(tag: str, text: str, style: str = "") -> str:
    return f'<{tag} style="{style}">{escape(text)}</{tag}>'


def preformatted(text: str) -> str:
    return block(element("pre", text))


def folded(title: str, *parts: str) -> str:
    return f"<details>{element('summary', title, 'cursor: pointer')}{''.join(parts)}</details>"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(element(tag, cell, 'text-align: left') for cell in cells)}</tr>"

    return (
        f"<table><thead>{line('th', heading)}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )
