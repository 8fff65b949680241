"""The project's own files that a script imports, directly or not."""

import ast
from pathlib import Path


def _imported(path: Path, root: Path) -> set[Path]:
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
    files = set()
    for parts in (module.split(".") for module in modules):
        for place in (root.joinpath(*parts[: n + 1]) for n in range(len(parts))):
            files |= {place.with_suffix(".py"), place / "__init__.py"}
    return {file for file in files if file.is_file()}


def code_of(script: Path, root: Path) -> list[Path]:
    """Imports inside functions count. An `__init__.py` that holds only its docstring does not."""
    found, waiting = set(), {script}
    while waiting:
        found |= waiting
        waiting = {file for path in waiting for file in _imported(path, root)} - found
    return sorted(path for path in found if path.name != "__init__.py" or len(ast.parse(path.read_bytes()).body) > 1)
