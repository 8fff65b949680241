import io

import numpy as np
from PIL import Image

from mindgloss.core.features import feature_table, write_features
from mindgloss.core.ranking import unit

ORIGIN = {"name": "made up", "weights": "0" * 64, "preprocessing": None}
MANNERS = [
    "estimator_cloneable",
    "estimator_repr",
    "estimator_tags_renamed",
    "valid_tag_types",
    "mixin_order",
    "get_params_invariance",
    "set_params",
    "estimators_unfitted",
]


def cosines(a, b):
    return (unit(np.asarray(a, float)) * unit(np.asarray(b, float))).sum(-1)


def photo(seed=0, size=(96, 72)):
    """Smooth, so that lossy formats keep it."""
    coarse = np.random.default_rng(seed).integers(0, 256, (4, 5, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def encoded(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def feature_file(path, ids, values, origin=ORIGIN):
    write_features([feature_table(list(ids), {"feature": np.asarray(values)})], path, origin)
    return path


def details(metrics):
    return {entry["measure"]: entry for entry in metrics["details"]}


def check_estimator_manners(estimator):
    """scikit-learn's checks that apply to an estimator whose targets are texts."""
    from sklearn.utils import estimator_checks

    for check in MANNERS:
        getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)
