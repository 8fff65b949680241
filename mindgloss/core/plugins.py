"""A user's own encoders, captioners, decoders and readers: one file each in `plugins/`."""

from importlib import import_module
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
