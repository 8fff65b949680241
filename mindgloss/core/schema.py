"""The base of every section of params.yaml."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from mindgloss.core.errors import InputError, blaming


def _inside(name: str) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError("must lie inside `path`, which is what DVC watches")
    return name


Inside = Annotated[str, AfterValidator(_inside)]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def read_params(path: Path) -> dict[str, Any]:
    # YAML 1.2, as DVC reads it: 1e-5 is a number.
    with blaming(path, YAMLError):
        params = YAML(typ="safe").load(path)
    if not isinstance(params, dict):
        raise InputError(f"{path}: expected sections such as `pictures:` and `brain:`")
    return params


def validated(schema: Any, value: object, where: str, source: str = "params.yaml") -> Any:
    try:
        return TypeAdapter(schema).validate_python(value)
    except ValidationError as fault:
        problems = [
            f"{'.'.join(str(part) for part in (where, *error['loc']) if part != '')}: "
            + ("unknown key" if error["type"] == "extra_forbidden" else error["msg"])
            for error in fault.errors()
        ]
        raise InputError(f"{source}: " + "; ".join(problems)) from None
