"""The prose of a Wikipedia dump, streamed."""

import html
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import iterparse

_HIDDEN = re.compile(
    r"<!--.*?-->|<ref\b[^<>]*/>|<(ref|math|gallery|timeline|code|source|syntaxhighlight)\b[^<>]*>.*?</\1\s*>", re.DOTALL
)
_BRACES = re.compile(r"(\{\{|\}\}|\n\{\||\n\|\}(?!\}))")
_LINK = re.compile(r"\[\[(?!(?:File|Image|Category):)(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_REST = re.compile(r"\[\[[^\[\]]*\]\]|\[?https?://[^\s\]]*|</?[a-zA-Z][^<>]*>|'{2,}")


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
    kept, depth = [], 0
    for piece in _BRACES.split(_HIDDEN.sub("", markup)):  # templates nest, which no pattern can follow
        if piece in ("{{", "\n{|"):
            depth += 1
        elif piece in ("}}", "\n|}"):
            depth = max(depth - 1, 0)
        elif not depth:
            kept.append(piece)
    return html.unescape(_REST.sub("", _LINK.sub(r"\1", "".join(kept))))
