"""Captions split as COCO's evaluation splits them (Stanford's Penn Treebank rules), without Java."""

import re
from functools import lru_cache

import regex

from mindgloss.core.errors import InputError

MAX_CHARACTERS = 5000
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|st|mt|ft|ave|blvd|rd|jr|sr|inc|co|corp|ltd|bros|vs|etc|dept|sq|gen|lt|col|sgt|capt|rev|"
    "jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|mon|tue|tues|wed|thu|thurs|fri|calif|fla"
)
_ALNUM = r"[\p{L}\p{M}\p{Nd}]"
_CLITIC = r"'(?:s|re|ve|ll|d|m)(?![^\W\d_])"
# Unlike `re`, `regex` counts combining marks, such as Hindi's vowel signs, as parts of a word.
_TOKEN = regex.compile(
    rf"""
      https?://[^\s"<>()]*[^\s"<>().,!?] | \w[\w.]*@\w+(?:\.\w+)+ | </?[a-z][\w-]*/?> | [#@][a-z]\w*
    | [a-z]+(?=n't) | n't | {_CLITIC} | '(?:n'|n\b|em\b|til\b|[2-9]0s|\d\d$)
    | (?:[a-z]\.){{2,}}(?![a-z]) | (?:[a-z]|{_ABBREVIATIONS})\.(?![a-z])
    | {_ALNUM}[a-z0-9.,]*(?:-[a-z0-9]+)+(?![\w/'])
    | [-+]?\d*(?:[.,:]\d+)+ | [-+]\d+
    | [a-z][a-z0-9]*(?:[.!?][a-z][a-z0-9]*)+
    | [a-z]+[aeiouy](?!{_CLITIC})'[aeiou][a-z]*
    | (?:[dol]'(?={_ALNUM}{{2}}))?{_ALNUM}+(?:[-_/](?:[dol]'(?={_ALNUM}{{2}}))?{_ALNUM}+)*
    | [?!]+ | \.+ | -{{5,}} | \*+ | \#+ | _+ | \S
    """,
    regex.VERBOSE,
)
_CAPITALS_JOINED = re.compile(r"[A-Z]+(?:[&+][A-Z]+)+(?=[.,!?]*$)")  # AT&T
_TYPOGRAPHY = str.maketrans("‘’“”«»–—…£€", '\'\'"""";;;#$')
# A soft hyphen is dropped. Joiners, direction marks and emoji selectors count as spaces.
_INVISIBLE = str.maketrans("\u200b\u200c\u200d\u200e\u200f\ufe0f\ufeff", " " * 7, "\xad")
_BRACKETS = dict(zip("()[]{}", ["-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"], strict=True))
_TWO_WORDS = {word: (word[:3], word[3:]) for word in ("cannot", "gonna", "wanna", "gotta", "lemme", "gimme")}
_PUNCTUATION = re.compile(r"""\.+|['"`?!,:;-]""")


@lru_cache(maxsize=2**17)
def _split(chunk: str) -> tuple[str, ...]:
    if joined := _CAPITALS_JOINED.match(chunk):
        return (joined[0].lower(),)
    tokens = _TOKEN.findall(chunk.lower().replace("&amp;", "&").translate(_TYPOGRAPHY | _INVISIBLE))
    kept = (_BRACKETS.get(token, token) for token in tokens if not _PUNCTUATION.fullmatch(token))
    return tuple(word for token in kept for word in _TWO_WORDS.get(token, (token,)))


def ptb_tokens(caption: str) -> list[str]:
    """Lower-case tokens without punctuation. Any kind of line break counts as a space."""
    if len(caption) > MAX_CHARACTERS:
        raise InputError(f"a caption is past the limit of {MAX_CHARACTERS} characters: {caption[:40]!r}...")
    return [token for chunk in caption.split() for token in _split(chunk)]
