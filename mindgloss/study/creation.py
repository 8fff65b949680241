"""`mindgloss init`: a study that holds its own copy of the code."""

import shutil
import subprocess
from pathlib import Path

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the pipeline inside the package; in a checkout it lies beside it.
TEMPLATE = PACKAGE / "_template" if (PACKAGE / "_template").exists() else PACKAGE.parent
COPIED = [
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
    "LICENSE",
    "Makefile",
    "constraints.txt",
    "data/raw/README.md",
    "dvc.yaml",
    "profiles",
    "pyproject.toml",
    "stages",
]
README = """\
# A mindgloss study

`params.yaml` holds every setting. `mindgloss check` looks for faults in it and in the data, and
`dvc repro` runs what is stale. On a machine without mindgloss, `make run` installs it first.

The pipeline runs this folder's copy of the code, in `stages/` and `mindgloss/`, which you may edit.
"""


def create_study(folder: Path, profile: str, data: Path | None = None) -> None:
    profiles = {"demo": TEMPLATE / "params.yaml"} | {p.stem: p for p in sorted((TEMPLATE / "profiles").glob("*.yaml"))}
    if profile not in profiles:
        raise InputError(f"there is no profile {profile}; there are {listed(profiles)}")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty")
    linked = (
        [entry for entry in sorted(downloaded(data).resolve().iterdir()) if entry.name != "README.md"] if data else []
    )
    skipped = shutil.ignore_patterns("__pycache__", "_template")
    for source, name in [
        (PACKAGE, "mindgloss"),
        (profiles[profile], "params.yaml"),
        *((TEMPLATE / n, n) for n in COPIED),
    ]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, folder / name, ignore=skipped, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source, folder / name)
    (folder / "README.md").write_text(README)
    for entry in linked:
        (folder / "data/raw" / entry.name).symlink_to(entry)
    if linked:  # DVC does not look behind these links; this file tells the `check` stage that they are here
        (folder / "data/raw/linked.txt").write_text("".join(f"{entry.name}\n" for entry in linked))
    _start_repository(folder)


def _start_repository(folder: Path) -> None:
    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)

    git("init").check_returncode()
    # All that `dvc init` writes, but with analytics off from the start.
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text("[core]\n    analytics = false\n    check_update = false\n")
    (folder / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n")
    git("add", ".").check_returncode()
    # `dvc exp` and `dvc metrics diff` need a commit, also where Git knows no author yet.
    known = git("var", "GIT_AUTHOR_IDENT").returncode == 0
    author = [] if known else ["-c", "user.name=mindgloss", "-c", "user.email=mindgloss@localhost"]
    if (commit := git(*author, "commit", "-m", "Start a mindgloss study")).returncode:
        raise InputError(f"{folder}: made, but Git could not commit it: {commit.stderr.strip()}")
