"""Keeps each stage's list of code in dvc.yaml equal to what its script imports. Run by `make deps`."""

import re
from pathlib import Path

from mindgloss.core.imports import code_of

# From a stage's command to the end of the block under its "# code" line
_STAGE = re.compile(r"(python -m stages\.(\w+).*?\n( +)# code\n)(?: +- \S+\.py\n)*", re.DOTALL)


def with_dependencies(root: Path) -> str:
    def rewrite(stage: re.Match[str]) -> str:
        files = code_of(root / "stages" / f"{stage[2]}.py", root)
        return stage[1] + "".join(f"{stage[3]}- {file.relative_to(root).as_posix()}\n" for file in files)

    return _STAGE.sub(rewrite, (root / "dvc.yaml").read_text())


if __name__ == "__main__":
    Path("dvc.yaml").write_text(with_dependencies(Path()), newline="\n")
