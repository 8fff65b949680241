"""Whether a result still matches today's params, inputs and code, with every stage before it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.progress import console
from mindgloss.study.first_release import KEPT, MADE_BY_FIRST_RELEASE
from mindgloss.study.layout import STAMPS
from mindgloss.study.pin import pin_fault
from mindgloss.study.stamps import Stamps, stamp_hash

MOST_FILES = 100_000  # DVC needs about 4 s to look over so many; a larger folder is left to `dvc status`


@contextmanager
def _pipeline(root: Path) -> Iterator[Any]:
    """DVC's graph of stages. Each has an edge to every stage whose output it reads."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    with blaming(root, DvcException), Repo(str(root), config={"core": {"no_scm": True}}) as repo:
        yield repo.index.graph


def _differs_here(file: Any) -> bool:
    """Whether a dependency or an output differs from dvc.lock. One that this machine lacks does not."""
    if not file.exists or (file.meta and (file.meta.nfiles or 0) > MOST_FILES):
        return False
    try:
        return file.changed_checksum()
    except FileNotFoundError:  # a link to a file that was not fetched
        return False


def _changed_params(dep: Any) -> dict[str, str]:
    """Each key that differs from dvc.lock, and how: "new", "modified" or "deleted"."""
    changed = dep.workspace_status().get(str(dep), {})
    return changed if isinstance(changed, dict) else {"params.yaml": changed}


def _own_change(stage: Any, before: Iterable[Any], stamps: Stamps) -> str | None:
    """Why this stage itself must run again, given the stages `before` it."""
    from dvc.dependency import ParamsDependency

    if stage.frozen:
        return None
    if not any(out.hash_info for out in stage.outs):
        return "it has not run"
    is_stamp = {dep: Path(dep.def_path).is_relative_to(STAMPS) for dep in stage.deps}
    is_ours = any(is_stamp.values()) or any(dep.def_path == "stages/common.py" for dep in stage.deps)
    # mindgloss 0.1 recorded no stamp, and not every key and file that is tracked today.
    is_old = is_ours and not any(dep.hash_info for dep in stage.deps if is_stamp[dep])
    made = {out.fs_path: out.hash_info for earlier in before if not earlier.is_data_source for out in earlier.outs}
    for dep in stage.deps:
        if isinstance(dep, ParamsDependency):
            changed = _changed_params(dep)
            if keys := [key for key in changed if not (is_old and changed[key] == "new")]:
                return f"{listed(keys)} changed"
        elif is_old and not dep.hash_info:
            continue
        elif is_stamp[dep]:
            name = Path(dep.def_path).relative_to(STAMPS).as_posix()
            if dep.hash_info.value != stamp_hash(stamps.text(name)):
                return "its code or settings changed"
        elif not dep.hash_info or made.get(dep.fs_path, dep.hash_info) != dep.hash_info or _differs_here(dep):
            return f"{dep.def_path} changed"
    for out in stage.outs:
        if out.hash_info and _differs_here(out):
            return f"{out.def_path} is not what it wrote"
    if is_old:
        is_kept = stage.name.partition("@")[0] in KEPT and not any(is_stamp.values())
        return None if is_kept else MADE_BY_FIRST_RELEASE
    return "its command changed" if stage.changed_stage() else None


def _writes(stage: Any, paths: list[Path]) -> bool:
    outputs = [Path(out.fs_path) for out in stage.outs]
    return any(out.is_relative_to(path) or path.is_relative_to(out) for out in outputs for path in paths)


def stale_stages(root: Path, results: Iterable[Path]) -> dict[str, str]:
    """The stages that must run again before `results`, files or folders in `root`, are current.

    Each comes with the reason. Stages after these may then have to run too.
    """
    import networkx as nx

    stamps, paths = Stamps(root), [root / result for result in results]
    stale = {}
    with _pipeline(root) as graph:
        wanted = {stage for stage in graph if _writes(stage, paths)}
        needed = wanted.union(*(nx.descendants(graph, stage) for stage in wanted))
        for stage in nx.dfs_postorder_nodes(graph):
            # `check` runs after every edit, and what it passes on is in the stamps.
            if stage not in needed or stage.is_data_source or stage.name == "check":
                continue
            if reason := _own_change(stage, graph.successors(stage), stamps):
                stale[stage.name] = reason
    return stale


def require_current(root: Path, results: Iterable[Path], old_models: bool = False) -> None:
    """Refuse `results` unless they match today's params, inputs and code.

    With `old_models`, what mindgloss 0.1 made from today's params and inputs passes with a warning.
    """
    stale = stale_stages(root, results)
    if not stale:
        return
    step = f"Run `dvc repro`, but first: {fault}" if (fault := pin_fault(root)) else "Run `dvc repro`"
    if old_models and set(stale.values()) == {MADE_BY_FIRST_RELEASE}:
        console.print(f"mindgloss 0.1 made {listed(stale, 4)}, which may differ today. {step}")
        return
    reasons = listed([f"{name} ({reason})" for name, reason in stale.items()], 4)
    raise InputError(f"these stages' results are stale or missing: {reasons}. {step}")
