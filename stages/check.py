"""Refuse bad params and missing data before any long work."""

from pathlib import Path

import psutil

from mindgloss.core.errors import InputError
from mindgloss.core.files import FORMAT, write_json
from mindgloss.study.missing import missing_data
from mindgloss.study.settings import load_settings
from stages.common import PARAMS, run


def _allowed_missing() -> bool:
    """Whether DVC was told to skip the stages that would read missing files."""
    commands = (parent.as_dict(["cmdline"])["cmdline"] or [] for parent in psutil.Process().parents())
    return any("--allow-missing" in command for command in commands)


def main(stamp: Path) -> None:
    missing = missing_data(load_settings(PARAMS), Path())
    if missing and not _allowed_missing():
        raise InputError("\n".join(missing))
    write_json({"format": FORMAT}, stamp)  # always the same bytes, so that no later stage goes stale


if __name__ == "__main__":
    run(main)
