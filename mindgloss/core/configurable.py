"""A scikit-learn estimator whose settings are the keys of its entry in params.yaml."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from mindgloss.core.schema import Schema


class Configurable(BaseEstimator):
    """Takes settings as keywords, so that their names and defaults stand in a schema alone.

    Which settings there are depends on `kind`. As scikit-learn asks, they are checked in `fit`.
    """

    def __init__(self, kind: str, **settings: Any) -> None:
        self.kind = kind
        self.set_params(**settings)

    def _defaults(self) -> dict[str, Any]:
        """The settings of this `kind`, with their defaults."""
        raise NotImplementedError

    def _given(self) -> dict[str, Any]:
        """The settings that the user made. Whatever is fitted or private has an underscore."""
        return {name: value for name, value in vars(self).items() if name == name.strip("_")}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every setting of this `kind`, given or default."""
        return self._defaults() | self._given()

    def set_params(self, **settings: Any) -> Self:
        """Change settings for the next `fit`."""
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def __sklearn_clone__(self) -> Self:
        # Without the defaults, so that a search may go on to change the clone's `kind`.
        return type(self)(**self._given())

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r:.200}" for name, value in self._given().items())
        return f"{type(self).__name__}({given})"


def defaults_of(schema: type[Schema]) -> dict[str, Any]:
    """The keys of a schema that have a default, with that default."""
    fields = schema.model_fields.items()
    return {name: field.default for name, field in fields if not field.is_required()}
