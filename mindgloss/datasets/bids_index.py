"""One person's files in one BIDS data set, as PyBIDS finds and parses them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mindgloss.core.errors import InputError, listed

# Names that fMRIPrep wrote before 2019, as in BOLD5000, and what it writes for them today.
RENAMED = {
    r"_bold_(?=.)": "_",
    r"_T1w_preproc\.": "_desc-preproc_T1w.",
    r"_T1w_(?=.)": "_",
    r"_preproc\.": "_desc-preproc_bold.",
    r"_(brainmask|label-brain_mask)\.": "_desc-brain_mask.",
    r"_label-(aparcaseg|aseg)_roi\.": r"_desc-\1_dseg.",
    r"_class-GM_probtissue\.": "_label-GM_probseg.",
    r"_(confounds|desc-confounds_regressors)\.tsv": "_desc-confounds_timeseries.tsv",
    r"\.([LR])\.func\.gii": r"_hemi-\1_bold.func.gii",
    r"_([a-z]+)\.([LR])\.surf\.gii": r"_hemi-\2_\1.surf.gii",
}
# PyBIDS spells out the entities that file names, and our settings, shorten.
SHORT = {
    "subject": "sub",
    "session": "ses",
    "acquisition": "acq",
    "ceagent": "ce",
    "reconstruction": "rec",
    "direction": "dir",
}


def plain(label: object) -> str:
    """01 and 1 are one label."""
    return str(int(str(label))) if str(label).isdigit() else str(label)


@cache
def _patterns() -> list[Any]:
    from bids.layout.models import Config

    known = [Config.load(name).entities.values() for name in ("bids", "derivatives")]
    return [entity for group in known for entity in group if entity.name != "scans"]


@dataclass(frozen=True)
class BidsFile:
    """A file with the parts of its name."""

    path: Path
    name: str  # as it would be written today
    entities: dict[str, str]  # such as {"sub": "1", "task": "faces"}
    suffix: str
    extension: str

    @classmethod
    def at(cls, path: Path) -> BidsFile:
        """Only the name is parsed, since a folder above may be called anything."""
        from bids.layout import parse_file_entities

        name = path.name
        for old, new in RENAMED.items():
            name = re.sub(old, new, name)
        parts = parse_file_entities(f"/{name}", _patterns())
        suffix, extension = parts.pop("suffix", ""), parts.pop("extension", "")
        entities = {SHORT.get(key, key): plain(label) for key, label in parts.items()}
        # PyBIDS passes over the entities that it does not know, such as fMRIPrep's `cohort`.
        for key, label in re.findall(r"_([a-z]+)-([a-zA-Z0-9]+)(?=_)", name):
            entities.setdefault(key, plain(label))
        return cls(path, name, entities, suffix, extension)

    def get(self, entity: str) -> str:
        """An entity's label, or nothing."""
        return self.extension if entity == "extension" else self.entities.get(entity, "")

    def has(self, **entities: str) -> bool:
        """Whether it has these labels; an empty one asks that it lack the entity."""
        return all(self.get(entity) == label for entity, label in entities.items())

    def applies_to(self, scan: BidsFile, *but: str) -> bool:
        """BIDS's rule of inheritance: the scan has each of this file's entities."""
        return scan.has(**{key: label for key, label in self.entities.items() if key not in but})


def subject_folders(root: Path) -> list[Path]:
    """Every sub-* folder of a data set."""
    return sorted(path for path in root.glob("sub-*") if path.is_dir())


class PersonIndex:
    """The files of one person, and those at the data set's root that they may inherit."""

    def __init__(self, root: Path, subject: str) -> None:
        from bids import BIDSLayout, BIDSLayoutIndexer

        self.root, folders = root, subject_folders(root)
        wanted = plain(subject.removeprefix("sub-"))
        own = [folder for folder in folders if plain(folder.name.removeprefix("sub-")) == wanted]
        if not own:
            names = listed(folder.name for folder in folders) or "no sub-* folder"
            advice = "" if folders else f". In a DataLad clone, run `datalad get -n {root}`"
            raise InputError(f"{root}: no subject {subject} among {names}{advice}")
        self.folder = own[0]
        # Other people's folders are not entered, which is what keeps a large data set quick.
        others = [path.name for path in root.iterdir() if path.is_dir() and path != self.folder]
        ignored = re.compile(rf"/\.|^/({'|'.join(map(re.escape, others))})$")
        indexer = BIDSLayoutIndexer(ignore=[ignored], index_metadata=False)
        layout = BIDSLayout(root, validate=False, config=["bids", "derivatives"], indexer=indexer)
        paths = sorted(layout.get(return_type="filename"))
        self._files = [BidsFile.at(root / Path(path).relative_to(layout.root)) for path in paths]
        self._by_folder = defaultdict(list)
        for file in self._files:
            self._by_folder[file.path.parent].append(file)
        self._func = {file.get("ses"): file.path.parent for file in self.find("func")}

    def find(self, datatype: str | None, *suffixes: str, **entities: str) -> list[BidsFile]:
        """The files in folders called `datatype` that have one of the suffixes and all entities."""
        return [
            file
            for file in self._files
            if datatype in (None, file.path.parent.name)
            and (not suffixes or file.suffix in suffixes)
            and file.has(**entities)
        ]

    def inherited(self, scan: BidsFile, suffix: str, extension: str) -> list[BidsFile]:
        """The files here that apply to a scan of this or a derived data set, the nearest last."""
        folder = self._func.get(scan.get("ses"), self.folder)
        # PyBIDS's own search reads its whole index for each scan, which is slow with hundreds of runs.
        files = [
            file
            for place in (folder, *folder.parents)
            for file in self._by_folder[place]
            if (file.suffix, file.extension) == (suffix, extension) and file.applies_to(scan)
        ]
        return sorted(files, key=lambda file: (len(file.path.parts), len(file.entities)))
