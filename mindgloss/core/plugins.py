"""A user's own encoders, captioners, decoders and readers: one file each in `plugins/`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from mindgloss.core.errors import InputError


def load_plugin(name: str, attribute: str) -> Any:
    """The class or function `attribute` of the file `plugins/<name>.py`."""
    file = f"plugins/{name}.py"
    if not name.isidentifier():
        raise InputError(f"`{name}` is not built in, and a plugin's name must be a Python name")
    try:
        module = import_module(f"plugins.{name}")
    except ModuleNotFoundError as fault:
        if fault.name in ("plugins", f"plugins.{name}"):
            raise InputError(f"`{name}` is not built in, and there is no {file}") from None
        raise InputError(f"{file}: needs {fault.name}, which is not installed") from None
    except SyntaxError as fault:
        raise InputError(f"{fault.filename}, line {fault.lineno}: {fault.msg}") from None
    if not hasattr(module, attribute):
        raise InputError(f"{file}: defines no `{attribute}`")
    return getattr(module, attribute)


def _forget_plugins() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "plugins"]
    return {name: sys.modules.pop(name) for name in names}


@contextmanager
def plugins_of(study: Path) -> Iterator[None]:
    """Inside this block, `plugins` means the folder of that name in `study`, as it is now."""
    earlier = _forget_plugins()
    package = sys.modules["plugins"] = ModuleType("plugins")
    package.__path__ = [str(study.resolve() / "plugins")]
    invalidate_caches()
    try:
        yield
    finally:
        _forget_plugins()
        sys.modules.update(earlier)
