"""A lesson's Markdown and LaTeX, as HTML that needs no network and can run no script."""

import re
from collections.abc import Collection

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt

LONGEST_EQUATION = 1000
TAGS = (
    "math mrow mi mn mo mtext mspace mstyle mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd"
)
ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "width", "linethickness", "columnalign"}
VALUE = re.compile(r"\\value\{(\w+)\}")

_markdown = MarkdownIt("commonmark", {"html": False}).disable("image")


def prose(text: str) -> str:
    return _markdown.render(text)


def equation(latex: str, readings: Collection[str]) -> str:
    """MathML, in which each \\value{name} is a place for that reading."""
    if not latex.isprintable():
        raise ValueError("An equation is one line, in single quotes: double ones swallow its backslashes.")
    if len(latex) > LONGEST_EQUATION:
        raise ValueError(f"An equation can have {LONGEST_EQUATION:,} characters, not {len(latex):,}.")
    if unknown := set(VALUE.findall(latex)) - set(readings):
        raise ValueError(f"This lab has no value {min(unknown)!r}. It has {', '.join(readings)}.")
    try:
        mathml = convert(VALUE.sub(r"\\text{@\1@}", latex), display="block")
    except Exception as error:  # its errors share no class
        raise ValueError(f"The equation {latex:.80} cannot be read ({type(error).__name__}).") from None
    if command := re.search(r">(\\[a-zA-Z]+)<", mathml):
        raise ValueError(f"The equation {latex:.80} has an unknown command, {command[1]}.")
    safe = nh3.clean(mathml, tags=set(TAGS.split()), attributes={"*": ATTRIBUTES})
    return re.sub(r"<mtext>@(\w+)@</mtext>", r'<mn data-reading="\1">…</mn>', safe)
