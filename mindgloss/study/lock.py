"""dvc.lock: what each stage last read and wrote."""

import io
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import atomic

Lock = dict[str, dict[str, Any]]  # each stage's entry, by its name


def _stages(text: str) -> Lock:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from voluptuous import Invalid

    with blaming("dvc.lock: cannot be read (`mindgloss recover` mends one that was cut short)", YAMLError, Invalid):
        return COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(text)).get("stages", {})


def read_lock(root: Path) -> Lock:
    """The stages that have run in the study `root`."""
    file = root / "dvc.lock"
    return _stages(file.read_text("utf-8")) if file.exists() else {}


def write_lock(stages: Lock, root: Path) -> None:
    """Write `root`/dvc.lock."""
    text = io.StringIO()
    YAML().dump({"schema": "2.0", "stages": stages}, text)
    with atomic(root / "dvc.lock") as draft:
        draft.write_text(text.getvalue(), "utf-8", newline="\n")


def _whole_stages(text: str) -> Lock:
    """Those before the last one that `text` begins, which may be cut short."""
    starts = [found.start() for found in re.finditer(r"^  \S", text, re.MULTILINE)]
    return _stages(text[: starts[-1]]) if len(starts) > 1 else {}


def recover(root: Path) -> list[str]:
    """Mend the two files that DVC writes in place, if a kill cut them short. Says what was done."""
    done = []
    rwlock = root / ".dvc/tmp/rwlock"
    if rwlock.exists():
        try:
            json.loads(rwlock.read_bytes())
        except ValueError:
            rwlock.unlink()
            done.append("Removed .dvc/tmp/rwlock, which was cut short.")
    try:
        read_lock(root)
    except InputError:
        text = (root / "dvc.lock").read_text("utf-8")
        if re.search(r"^(<{7}|>{7})", text, re.MULTILINE):
            raise InputError("dvc.lock: holds a merge conflict; resolve it, or take either side") from None
        shown = subprocess.run(["git", "show", "HEAD:./dvc.lock"], cwd=root, capture_output=True, encoding="utf-8")
        committed = {} if shown.returncode else _stages(shown.stdout)
        write_lock(committed | _whole_stages(text), root)
        done.append("Mended dvc.lock, which was cut short, from its whole entries and the last commit.")
    return done
