"""Stamps: small files that change when a stage's result may change, and only then.

The first stage writes them, and every other stage depends on its own. A stamp holds
- a fingerprint of the code that the stage's script reaches, or for a long stage its version number;
- a fingerprint of the plugins that its model uses;
- the params that it reads but that params.yaml may leave out, which DVC could not track.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mindgloss.core.files import atomic, file_digest
from mindgloss.core.imports import Code
from mindgloss.core.schema import read_params
from mindgloss.study.layout import PACKAGE, STAMPS, TEMPLATE, files_in
from mindgloss.study.text_recordings import with_text_recordings
from mindgloss.vision import versions as vision
from mindgloss.words import versions as words

VERSIONS = {"index": vision.INDEX, "features": vision.FEATURES, "corpus": words.CORPUS, "word2vec": words.WORD2VEC}
# These stages have a stamp for each entry of a section, as each entry may name its own plugin.
ENTRIES = {
    "zeroshot_fit": "zeroshot.models",
    "zeroshot_score": "zeroshot.models",
    "caption_fit": "caption.models",
    "caption_score": "caption.models",
    "responses": "brain.studies",
    "decode": "brain.decoders",
    "naming": "brain.decoders",
    "text_naming": "brain.decoders",
}
# The section of the one model that a stage applies, and the key that names it.
APPLIED = {
    "naming": ("zeroshot.models", "naming.model"),
    "brain_caption": ("caption.models", "brain_caption.captioner"),
}
# The key by which a section's entries name a plugin.
PLUGIN_KEYS = {
    "zeroshot.models": "encoder",
    "caption.models": "kind",
    "brain.studies": "read.form",
    "brain.decoders": "kind",
}
# What a stage reads of the keys that params.yaml may leave out.
OPTIONAL_PARAMS = {
    "encode": ["encode.settings"],
    "maps": ["encode.pictures"],
    "group": ["encode", "naming", "brain_caption", "brain.backbones", "brain.decoders", "texts"],
}
WITHOUT_STAMP = {"__init__", "common", "check", "current"}
# Code that starts a stage or shows its progress, and has no part in its result.
PLUMBING = [
    "stages.common.run",
    "stages.common.setting",
    "stages.common.resumable",
    "stages.common.whole_settings",
    "mindgloss.core.errors.listed",
]


def value_at(params: Any, dotted: str) -> Any:
    """What `params` holds under a dotted key, or None."""
    for key in dotted.split("."):
        params = params.get(key) if isinstance(params, dict) else None
    return params


def stamp_hash(text: str) -> str:
    """The hash under which dvc.lock records a stamp."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def uses_wordnet(params: dict[str, Any]) -> bool:
    """Whether any stage of a study with these params looks up a noun."""
    return any(value_at(params, key) for key in ("generate", "zeroshot.models", "texts.naming"))


class Stamps:
    """Today's stamps of the study in `root`, with the stage scripts in `scripts` if that is given."""

    def __init__(self, root: Path, scripts: Path | None = None) -> None:
        self.params = with_text_recordings(read_params(root / "params.yaml"))
        self.scripts = scripts or root / "stages"
        self.code = Code({"mindgloss": PACKAGE, "stages": self.scripts, "plugins": root / "plugins"})

    def names(self) -> Iterator[str]:
        """Each stamp's path under data/stamps: `<script>`, or `<script>/<entry>`."""
        for script in sorted({file.stem for file in self.scripts.glob("*.py")} - WITHOUT_STAMP):
            if script in ENTRIES:
                yield from (f"{script}/{entry}" for entry in value_at(self.params, ENTRIES[script]) or {})
            else:
                yield script

    def text(self, name: str) -> str:
        """The content of the stamp `name`."""
        script, _, entry = name.partition("/")
        stamp = self._version(script) if script in VERSIONS else {"code": self._fingerprint(f"stages.{script}")}
        for plugin in self._plugins(script, entry):
            stamp[plugin] = self._fingerprint(plugin)
        for key in OPTIONAL_PARAMS.get(script, []):
            stamp[key] = value_at(self.params, key)
        if ("stages.common", "write_metrics") in self.code.reached([f"stages.{script}"], PLUMBING):
            stamp["generated_data"] = self.params.get("generated_data", False)
        if script == "wordnet":
            stamp["used"] = uses_wordnet(self.params)
        if script == "captions":
            recordings = value_at(self.params, "brain.studies") or {}
            stamp["stimuli"] = sorted({each.get("pictures") or "" for each in recordings.values()})
        return json.dumps(stamp, indent=1, sort_keys=True) + "\n"

    def write(self, root: Path) -> None:
        """Write every stamp into `root`/data/stamps."""
        with atomic(root / STAMPS) as draft:
            for name in self.names():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(self.text(name), "utf-8", newline="\n")

    def _version(self, script: str) -> dict[str, Any]:
        """The version number speaks for our own script, so only a user's edit of it counts."""
        own, ours = (
            code.fingerprint(code.reached([f"stages.{script}"], PLUMBING))
            for code in (Code({"stages": self.scripts}), Code({"stages": TEMPLATE / "stages"}))
        )
        return {"version": VERSIONS[script]} | ({} if own == ours else {"script": own})

    def _plugins(self, script: str, entry: str) -> Iterator[str]:
        models = [(ENTRIES[script], entry)] if script in ENTRIES else []
        if script in APPLIED:
            section, key = APPLIED[script]
            models.append((section, value_at(self.params, key)))
        for section, model in models:
            name = value_at(self.params, f"{section}.{model}.{PLUGIN_KEYS[section]}")
            if name and self.code.file(f"plugins.{name}"):
                yield f"plugins.{name}"

    def _fingerprint(self, module: str) -> Any:
        """Of the code that `module` reaches, and of the files beside that code, such as templates."""
        reached = self.code.reached([module], PLUMBING)
        files = filter(None, (self.code.file(each) for each, _ in reached))
        folders = {file.parent for file in files} - {PACKAGE, PACKAGE / "study", self.scripts}
        beside = {file for folder in folders for file in files_in(folder) if file.suffix not in (".py", ".md")}
        return " ".join([self.code.fingerprint(reached), *sorted(file_digest(file)[:24] for file in beside)])
