"""Refuse bad params and missing data before any long work."""

from pathlib import Path

import psutil

from mindgloss.core.errors import InputError
from mindgloss.core.files import FORMAT, write_json
from mindgloss.study.missing import missing_data
from mindgloss.study.settings import load_settings
from stages.common import PARAMS, run


def main(stamp: Path) -> None:
    missing = missing_data(load_settings(PARAMS), Path())
    # With this flag DVC skips the stages that would read the missing files.
    if missing and not any("--allow-missing" in process.cmdline() for process in psutil.Process().parents()):
        raise InputError("\n".join(missing))
    write_json({"format": FORMAT}, stamp)  # always the same bytes, so that no later stage goes stale


if __name__ == "__main__":
    run(main)
