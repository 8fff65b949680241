"""The one tokenizer, for the corpus and for classes alike."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")


def tokenize(text: str) -> list[str]:
    """Lower-case runs of letters and digits: `jack-o'-lantern` is jack, o, lantern."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())
