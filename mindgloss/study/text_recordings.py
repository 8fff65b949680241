"""Recordings of texts, which params.yaml lists apart from those of pictures.

DVC pairs every recording of a section with every feature space of that section, and a text cannot
go through an image network. Past that pairing the two are alike, so code sees one list.
"""

from typing import Any


def with_text_recordings(params: dict[str, Any]) -> dict[str, Any]:
    """`params` with each of `texts.recordings` also among `brain.studies`.

    Its texts are indexed under the recording's own name, which therefore stands for `pictures`.
    """
    recordings = (params.get("texts") or {}).get("recordings") or {}
    if not recordings:
        return params
    brain = params.get("brain") or {}
    joined = {name: entry | {"pictures": name} for name, entry in recordings.items()}
    return params | {"brain": brain | {"studies": (brain.get("studies") or {}) | joined}}
