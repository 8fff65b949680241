"""The prose of a Wikipedia dump, streamed."""

import html
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import iterparse

_HIDDEN = re.compile(
    r"""<!--.*?--> | <ref\b[^<>]*/>
      | <(ref|math|gallery|timeline|code|source|syntaxhighlight)\b[^<>]*>
        [^<]*(?:<(?!/?\1\b)[^<]*)*  # never past the next such tag, in case this one is not closed
        </\1\s*>""",
    re.DOTALL | re.VERBOSE,
)
_TEMPLATE_EDGE = re.compile(r"(\{\{|\}\})")
_TABLE_EDGE = re.compile(r"\n[ \t:]*(\{\||\|\})")
_TABLE_LINE = re.compile(r"\n[ \t]*[|!].*")  # left over from a table or template that is not closed
_LINE_BREAK = re.compile(r"<br\b[^<>\n]*>", re.IGNORECASE)
_LINK = re.compile(r"\[\[(?!(?:File|Image|Category):)(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_REST = re.compile(r"\[\[[^\[\]]*\]\]|\[?https?://[^\s\]]*|</?[a-zA-Z][^<>\n]*>|'{2,}")


def articles(dump: IO[bytes]) -> Iterator[str]:
    """The markup of each page in the main namespace that is not a redirect."""
    events = iterparse(dump, events=("start", "end"))
    _, root = next(events)
    for event, page in events:
        if event == "end" and page.tag.rpartition("}")[2] == "page":
            if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None:
                yield page.findtext("{*}revision/{*}text") or ""
            root.clear()


def plain_text(markup: str) -> str:
    """Without references, templates, tables, pictures, categories and addresses; links keep their words."""
    text = _HIDDEN.sub("", f"\n{markup}")
    text = _without_nested(_TEMPLATE_EDGE.split(text), "{{", "}}", unclosed=" ")
    text = _without_nested(_TABLE_EDGE.split(text), "{|", "|}", unclosed="\n|")
    text = _LINE_BREAK.sub(" ", _TABLE_LINE.sub("", text))
    return html.unescape(_REST.sub("", _LINK.sub(r"\1", text)))


def _without_nested(pieces: list[str], opening: str, closing: str, unclosed: str) -> str:
    """Join the pieces that lie outside every pair of marks. Pairs nest, which no pattern follows.

    An opening mark that is never closed becomes `unclosed`, and the text after it is kept.
    """
    kept: list[str] = []
    opened_at: list[int] = []
    for piece in pieces:
        if piece == opening:
            opened_at.append(len(kept))
            kept.append(unclosed)
        elif piece != closing:
            kept.append(piece)
        elif opened_at:
            del kept[opened_at.pop() :]
    return "".join(kept)
