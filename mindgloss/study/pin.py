"""A study's pin: a requirements.txt that installs the very mindgloss that the study runs on."""

import hashlib
import json
import re
import shutil
import tomllib
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from mindgloss.core.errors import InputError
from mindgloss.study.layout import (
    PACKAGE,
    PIN,
    TEMPLATE,
    UNFINISHED_UPGRADE,
    files_in,
    is_checkout,
    is_first_release,
)

PIN_TEXT = """\
# The mindgloss that this study runs on. `mindgloss upgrade` rewrites this file.
# version {version}, code {code}
--constraint constraints.txt
{requirement}
"""


def _project() -> dict:
    return tomllib.loads((TEMPLATE / "pyproject.toml").read_text("utf-8"))


def version() -> str:
    """The version of the running mindgloss."""
    return _project()["project"]["version"]


def library_digest(package: Path = PACKAGE) -> str:
    """A hash of a library's files. Two builds of one version number may differ."""
    total = hashlib.sha256()
    for file in files_in(package):
        name = file.relative_to(package)
        if name.parts[0] != "_template":
            total.update(name.as_posix().encode() + b"\0" + file.read_bytes() + b"\0")
    return total.hexdigest()[:16]


def _git_requirement() -> str | None:
    """The URL and commit that the running mindgloss was installed from, if it came from Git."""
    for distribution in metadata.distributions(name="mindgloss", path=[str(PACKAGE.parent)]):
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if "vcs_info" in origin:
            vcs = origin["vcs_info"]
            inside = f"&subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
            # Not `mindgloss @ URL`, in which older versions of pip refuse a file: URL.
            return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}#egg=mindgloss{inside}"
    return None


def _build_wheel(folder: Path) -> Path:
    """Pack the running mindgloss, whether it is an installed wheel or a checkout with edits."""
    from hatchling.builders.wheel import WheelBuilder

    beside = _project()["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    with TemporaryDirectory() as sources:
        for source in [PACKAGE, *(TEMPLATE / name for name in beside)]:
            copy = Path(sources, "mindgloss" if source == PACKAGE else source.relative_to(TEMPLATE))
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__", "_template"))
            else:
                shutil.copyfile(source, copy)
        folder.mkdir(parents=True, exist_ok=True)
        [wheel] = WheelBuilder(sources).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def write_pin(root: Path) -> None:
    """Pin the running mindgloss: by its Git commit, or else as a wheel that travels with the study."""
    requirement = _git_requirement() or f"./wheels/{_build_wheel(root / 'wheels').name}"
    text = PIN_TEXT.format(version=version(), code=library_digest(), requirement=requirement)
    (root / PIN).write_text(text, "utf-8", newline="\n")


def pinned(root: Path) -> tuple[str, str] | None:
    """The version and the hash of the code that a study pins."""
    text = (root / PIN).read_text("utf-8") if (root / PIN).exists() else ""
    found = re.search(r"^# version (\S+), code (\w+)", text, re.MULTILINE)
    return (found[1], found[2]) if found else None


def pin_fault(root: Path) -> str | None:
    """If the running mindgloss is not the study's, a line that says so and gives the step to take."""
    if (root / UNFINISHED_UPGRADE).exists():
        return "an upgrade of this study was interrupted; `mindgloss upgrade` finishes it"
    if is_first_release(root):
        return "this study was made by mindgloss 0.1; `mindgloss upgrade` brings it up to date"
    running = library_digest()
    if is_checkout(root):
        if library_digest(root / "mindgloss") == running:
            return None
        return f"the mindgloss in {PACKAGE} is not this checkout's; use `python -m mindgloss` in the checkout"
    pin = pinned(root)
    if pin is None:
        return f"{PIN} pins no mindgloss; `mindgloss upgrade` pins the installed one"
    if pin[1] == running:
        return None
    return (
        f"{PIN} pins mindgloss {pin[0]} (code {pin[1]}), but this is {version()} (code {running}). "
        "`make install` puts the pinned one into .venv; `mindgloss upgrade` moves the study to this one"
    )


def require_pin(root: Path) -> None:
    """Refuse to go on with another mindgloss than the study's."""
    if fault := pin_fault(root):
        raise InputError(fault)
