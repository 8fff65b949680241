"""`mindgloss init`: a Git and DVC folder with params, the pipeline and a pin of mindgloss."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.study.layout import RAW, TEMPLATE
from mindgloss.study.optional import with_empty_lists
from mindgloss.study.template import write_template


def profile_text(profile: str) -> str:
    """The params.yaml of one of the profiles that come with mindgloss."""
    profiles = {"demo": TEMPLATE / "params.yaml"}
    profiles |= {file.stem: file for file in sorted((TEMPLATE / "profiles").glob("*.yaml"))}
    if profile not in profiles:
        raise InputError(f"there is no profile {profile}; there are {listed(profiles)}")
    return profiles[profile].read_text("utf-8")


def create_study(
    folder: Path,
    profile: str = "demo",
    data: Path | None = None,
    *,
    params: str | None = None,
    links: Mapping[str, Path] | None = None,
) -> None:
    """Make a study in the new or empty `folder`, and commit it.

    `params` is the text of its params.yaml, in place of the profile's. Each entry of the folder
    `data` is linked into data/raw under its own name, and each path in `links` under its key.
    """
    text = with_empty_lists(profile_text(profile) if params is None else params)
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty")
    targets = {name: downloaded(path).resolve() for name, path in (links or {}).items()}
    if data:
        entries = sorted(downloaded(data).resolve().iterdir())
        targets |= {entry.name: entry for entry in entries if entry.name != "README.md"}
    write_template(folder)
    (folder / "params.yaml").write_text(text, "utf-8", newline="\n")
    for name, target in targets.items():
        (folder / RAW / name).symlink_to(target)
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
