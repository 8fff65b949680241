"""What lets params.yaml leave sections out, for DVC too.

dvc.yaml gives an empty default to each map that drives stages. DVC cannot do so for a list: it
refuses a variable that params.yaml defines too. So one line of params.yaml holds the empty lists,
under YAML's merge key `<<`, which a section of the same name overrides.
"""

from typing import Any

from ruamel.yaml import YAML, YAMLError

from mindgloss.core.errors import InputError, blaming

LISTS = {
    "zeroshot": ["backbones"],
    "brain": ["backbones"],
    "encode": ["backbones"],
    "brain_caption": ["decoders"],
    "naming": ["studies", "decoders"],
}


def _read(text: str) -> dict[str, Any]:
    with blaming("params.yaml", YAMLError):
        return YAML(typ="safe").load(text) or {}


def with_empty_lists(text: str) -> str:
    """The text of a params.yaml, with the line that switches off the sections it leaves out."""
    if any(line.startswith("<<:") for line in text.splitlines()):
        return text
    return f"{text.rstrip()}\n\n# For DVC: what this file leaves out is switched off.\n{_line()}\n"


def _line() -> str:
    sections = []
    for section, keys in LISTS.items():
        lists = ", ".join(f"{key}: []" for key in keys)
        sections.append(f"{section}: {{{lists}}}")
    return f"<<: {{{', '.join(sections)}}}"


def lacks_a_section(text: str) -> bool:
    """Whether DVC would need the line of `with_empty_lists` to read this params.yaml."""
    return not _read(text).keys() >= LISTS.keys()


def check_lists(text: str) -> None:
    """Refuse a params.yaml in which DVC would not find one of the lists that drive the stages."""
    params = _read(text)
    for section, keys in LISTS.items():
        if section not in params:
            raise InputError(f"params.yaml: without `{section}`, DVC needs this line: {_line()}")
        for key in keys:
            if key not in (params[section] or {}):
                raise InputError(f"params.yaml: {section}.{key}: DVC needs this list, if only []")
