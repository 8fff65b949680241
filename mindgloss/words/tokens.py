"""The one tokenizer, for the corpus and for classes alike."""

import re
import unicodedata

import regex

# Marks (the vowel signs of Hindi, Arabic or Thai) and Persian's joiners belong to their word.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[\u200c\u200d][\p{L}\p{N}\p{M}]+)*")
_ASCII_WORD = re.compile(r"[a-z0-9]+")  # the same on ASCII text, and faster
SOFT_HYPHEN = "\xad"


def normalised(text: str) -> str:
    """Text in which each letter has one spelling, whatever keyboard or typesetter wrote it."""
    return unicodedata.normalize("NFKC", text.replace(SOFT_HYPHEN, ""))


def tokenize(text: str) -> list[str]:
    """Lower-case runs of letters and digits: `jack-o'-lantern` is jack, o, lantern."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(normalised(text).lower())
