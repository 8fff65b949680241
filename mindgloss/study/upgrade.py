"""`mindgloss upgrade`: move a study to the running mindgloss.

Every new file is first written to one folder. Only then is the study touched, in steps that can be
repeated, so a second call finishes an upgrade that was interrupted.
"""

import shutil
from collections import defaultdict
from pathlib import Path

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import atomic, read_json, remove, write_json
from mindgloss.study.first_release import (
    KEPT_DESPITE_FAULTS,
    MADE_BY_FIRST_RELEASE,
    RERUN_BECAUSE,
    released_files,
    with_stamps,
)
from mindgloss.study.layout import PIN, RECORD, UNFINISHED_UPGRADE, is_checkout
from mindgloss.study.lock import read_lock, write_lock
from mindgloss.study.optional import lacks_a_section, with_empty_lists
from mindgloss.study.pin import version
from mindgloss.study.settings import load_settings
from mindgloss.study.staleness import stale_stages
from mindgloss.study.stamps import Stamps
from mindgloss.study.template import content_hash, write_template

EDITED_CODE = """\
these files hold edits of yours that an upgrade would lose, so nothing was changed:
{files}
Put each encoder, captioner, decoder or reader of your own into one file, plugins/NAME.py, and name
it in params.yaml (docs/plugins.md shows how). Then move the files above out of the study, run
`mindgloss upgrade` again, and repeat any edit of dvc.yaml or stages/ in the new files."""


def _all_files(folder: Path) -> list[str]:
    files = [file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file()]
    return [file.as_posix() for file in files if "__pycache__" not in file.parts and file.name != ".DS_Store"]


def _edited(root: Path, record: dict[str, str], new: dict[str, str]) -> list[str]:
    """The user's edited or added files that the upgrade would replace or remove."""
    library = [f"mindgloss/{name}" for name in _all_files(root / "mindgloss")]
    changing = [name for name in record | new if record.get(name) != new.get(name)]
    present = sorted(name for name in {*changing, *library} if (root / name).is_file())
    return [name for name in present if content_hash(root / name) not in (record.get(name), new.get(name))]


def _prepare(root: Path, plan: Path) -> None:
    """Write the new files to `plan`/files, and the names of the others concerned to `plan`/plan.json."""
    from_first_release = not (root / RECORD).exists()
    record = released_files() if from_first_release else read_json(root / RECORD)
    files = plan / "files"
    write_template(files)
    new = read_json(files / RECORD)
    edited = _edited(root, record, new)
    # A study cannot run on old code or an old pin, but it can with its own README or Makefile.
    if code := [name for name in edited if name.startswith(("mindgloss/", "stages/", "dvc.yaml", PIN.name))]:
        raise InputError(EDITED_CODE.format(files="\n".join(f"  {name}" for name in code)))
    load_settings(root / "params.yaml")
    if from_first_release:
        write_lock(with_stamps(read_lock(root), Stamps(root, files / "stages")), files)
    params = (root / "params.yaml").read_text("utf-8")
    if lacks_a_section(params):
        (files / "params.yaml").write_text(with_empty_lists(params), "utf-8", newline="\n")
    for name in new:
        if name in edited or (record.get(name) == new[name] and (root / name).exists()):
            (files / name).unlink()
    obsolete = [name for name in record if name not in new and name not in edited]
    write_json({"obsolete": obsolete, "kept": edited}, plan / "plan.json")


def _apply(root: Path, plan: Path) -> list[str]:
    """Carry out `plan`. Gives the edited files that stay as they are."""
    names = read_json(plan / "plan.json")
    for name in _all_files(plan / "files"):
        with atomic(root / name) as draft:
            shutil.copyfile(plan / "files" / name, draft)
    for name in names["obsolete"]:
        (root / name).unlink(missing_ok=True)
    for folder in {name.partition("/")[0] for name in names["obsolete"] if "/" in name}:
        if not _all_files(root / folder):
            remove(root / folder)
    Stamps(root).write(root)
    finished = plan.replace(plan.with_name(f".partial-{plan.name}"))
    remove(finished)
    return names["kept"]


def _reruns(root: Path) -> list[str]:
    stages = defaultdict(list)
    for name, reason in stale_stages(root, [Path()]).items():
        group = name.partition("@")[0]
        if reason == MADE_BY_FIRST_RELEASE:
            reason = RERUN_BECAUSE.get(group, "its code changed")
        stages[reason].append(group)
    if not stages:
        return ["No result is stale."]
    lines = [f"  {listed(dict.fromkeys(groups), 30)}: {reason}" for reason, groups in stages.items()]
    return ["`dvc repro` will run these stages, and then any whose inputs come out different:", *lines]


def upgrade(root: Path) -> list[str]:
    """Move the study in `root` to the running mindgloss. Gives the lines to tell its user."""
    plan = root / UNFINISHED_UPGRADE
    if not plan.exists():
        if is_checkout(root) or (root / "tests/pipeline").is_dir():
            raise InputError(f"{root}: a checkout of mindgloss runs its own code; update it with Git")
        with atomic(plan) as draft:
            _prepare(root, draft)
    was_first_release = (plan / "files/dvc.lock").exists()
    kept = _apply(root, plan)
    lines = [f"The study now runs on mindgloss {version()}. Commit the change with Git."]
    if kept:
        lines.append(f"Left as you edited them: {listed(kept, len(kept))}")
    lines += _reruns(root)
    if was_first_release:
        lines.append(KEPT_DESPITE_FAULTS)
    return lines
