"""A lesson's Markdown and LaTeX, as HTML that needs no network and can run no script."""

import re
from collections.abc import Collection
from itertools import accumulate

import nh3
from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from markdown_it import MarkdownIt

LONGEST_EQUATION = 1000
TAGS = (
    "math mrow mi mn mo mtext mspace mstyle mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd"
)
ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "width", "linethickness", "columnalign"}
PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3, "munder": 2, "mover": 2, "munderover": 3}
VALUE = re.compile(r"\\value\{(\w+)\}")

_markdown = MarkdownIt("commonmark", {"html": False}).disable("image")


def prose(text: str) -> str:
    """Markdown as HTML. Raw HTML and images are not rendered."""
    return _markdown.render(text)


def equation(latex: str, readings: Collection[str], proofread: bool = True) -> str:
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
    if proofread and (fault := _fault(latex, mathml)):
        raise ValueError(f"The equation {latex:.80} {fault}.")
    safe = nh3.clean(mathml, tags=set(TAGS.split()), attributes={"*": ATTRIBUTES})
    return re.sub(r"<mtext>@(\w+)@</mtext>", r'<mn data-reading="\1">…</mn>', safe)


def _fault(latex: str, mathml: str) -> str:
    """What the converter lets through, and would show as nonsense."""
    bare = re.sub(r"\\.", "", latex)  # without escapes such as \\{
    depths = list(accumulate({"{": 1, "}": -1}.get(character, 0) for character in bare))
    if depths and (min(depths) < 0 or depths[-1]):
        return "has a brace without its partner"
    if "$" in bare:
        return "needs no dollar signs around it"
    for element in BeautifulSoup(mathml, "html.parser").find_all(list(PARTS)):
        if len(element.find_all(recursive=False)) < PARTS[element.name]:
            return "has a command that lacks an argument"
    return ""
