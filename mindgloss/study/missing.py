"""Raw data that the params name but this machine lacks."""

from pathlib import Path

from mindgloss.datasets.downloads import DOWNLOADS, LAYOUT_FILES, Download, files_behind
from mindgloss.study.layout import RAW
from mindgloss.study.settings import Settings
from mindgloss.study.watching import WITHOUT_RAW_DATA
from mindgloss.vision.params import WeightsFile


def data_paths(s: Settings) -> list[Path]:
    """Every path that the params name."""
    sections = (
        s.pictures,
        s.own_features,
        s.words.corpora,
        s.words.pretrained,
        s.caption.datasets,
        s.brain_caption.references,
    )
    paths = [entry.path for section in sections for entry in section.values()]
    paths += [study.read.path for study in s.brain.studies.values()]
    return list(dict.fromkeys([*paths, *weights_files(s)]))


def raw_paths(s: Settings) -> list[Path]:
    """Those that no stage generates."""
    return [path for path in data_paths(s) if not any(path.is_relative_to(f"data/{name}") for name in s.generate)]


def weights_files(s: Settings) -> list[Path]:
    """The backbones' own weights. The params hold their hashes, so they are no dependency of a stage."""
    return [b.weights.path for b in s.backbones.values() if isinstance(b.weights, WeightsFile)]


def missing_downloads(settings: Settings, root: Path) -> list[Download]:
    """The known files that the params call for."""
    named = raw_paths(settings)
    for pictures in settings.pictures.values():
        named += [pictures.path / file for file in LAYOUT_FILES.get(pictures.layout, ())]
    for captions in settings.caption.datasets.values():
        files = filter(None, (captions.train, captions.val, captions.test, captions.karpathy))
        named += [captions.path / file for name in files for file in files_behind(name)]
    wanted = [download for download in DOWNLOADS if RAW / download.path in named]
    return [download for download in wanted if not (root / RAW / download.path).exists()]


def missing_data(settings: Settings, root: Path) -> list[str]:
    """Lines that say what is missing and how to go on; none if all is there."""
    downloads = missing_downloads(settings, root)
    absent = [path for path in raw_paths(settings) if not (root / path).exists()]
    if not (absent or downloads):
        return []
    lines = [f"{RAW / d.path} is missing ({d.size}; {d.terms}). Source: {d.source}" for d in downloads]
    lines += [
        f"{path} is missing" for path in absent if not any((RAW / d.path).is_relative_to(path) for d in downloads)
    ]
    if any(download.direct for download in downloads):
        lines.append("`mindgloss fetch` downloads those that are open to anyone.")
    return [*lines, WITHOUT_RAW_DATA]


def all_read_before(settings: Settings, root: Path, lock: dict) -> bool:
    """Whether the stages in `lock` have already read everything that is missing here."""
    read = {Path(dep["path"]) for stage in lock.values() for dep in stage.get("deps", [])}
    if any(name.startswith("features@") for name in lock):
        read.update(weights_files(settings))
    absent = [path for path in raw_paths(settings) if not (root / path).exists()]
    downloads = [RAW / download.path for download in missing_downloads(settings, root)]
    return read.issuperset(absent) and all(read & {path, *path.parents} for path in downloads)
