"""Where the library's and a study's files lie."""

from pathlib import Path

from mindgloss.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the pipeline inside the package; in a checkout it lies beside it.
TEMPLATE = PACKAGE / "_template" if (PACKAGE / "_template").exists() else PACKAGE.parent

RAW = Path("data/raw")
STAMPS = Path("data/stamps")
PIN = Path("requirements.txt")
RECORD = Path(".mindgloss.json")  # the study's files as mindgloss wrote them
UNFINISHED_UPGRADE = Path(".upgrade")


def study_root(start: Path) -> Path:
    """The study that `start` lies in."""
    for folder in (start.resolve(), *start.resolve().parents):
        if (folder / "params.yaml").exists() and any((folder / n).exists() for n in ("dvc.yaml", ".dvc")):
            return folder
    raise InputError(f"{start.resolve()}: not inside a study; make one with `mindgloss init`")


def is_first_release(root: Path) -> bool:
    """Whether mindgloss 0.1 made this study, which then holds a copy of that library."""
    pipeline = root / "dvc.yaml"
    has_stamps = pipeline.exists() and STAMPS.as_posix().encode() in pipeline.read_bytes()
    return (root / "mindgloss").is_dir() and not has_stamps


def is_checkout(root: Path) -> bool:
    """Whether this study is a checkout of mindgloss, which runs its own code and needs no pin."""
    return (root / "mindgloss").is_dir() and not (root / PIN).exists() and not is_first_release(root)


def files_in(folder: Path) -> list[Path]:
    """Every file below `folder`, but for hidden ones and those that Python compiles."""

    def counts(file: Path) -> bool:
        parts = file.relative_to(folder).parts
        return file.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts)

    return sorted(filter(counts, folder.rglob("*")))
