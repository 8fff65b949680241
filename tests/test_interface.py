"""The names that `import mindgloss` offers."""

import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import mindgloss
from mindgloss.captioning.params import CaptionerParams
from mindgloss.core.schema import read_params, validated
from mindgloss.zeroshot.params import ZeroShotParams

ROOT = Path(__file__).parents[1]


def test_importing_loads_no_library():
    script = "import sys, mindgloss; dir(mindgloss); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "mindgloss" in loaded and not {"numpy", "pydantic", "mindgloss.core"} & set(loaded)


def test_names_are_listed_and_no_module_hides_one():
    assert dir(mindgloss) == sorted([*mindgloss.__all__, "__version__"])
    assert not {module.name for module in pkgutil.iter_modules(mindgloss.__path__)} & set(dir(mindgloss))
    assert mindgloss.__version__[0].isdigit()
    assert not hasattr(mindgloss, "ZeroShots")


@pytest.mark.parametrize(
    ("estimator", "schema", "section", "name"),
    [
        ("ZeroShot", ZeroShotParams, "zeroshot", "ours"),
        ("ZeroShot", ZeroShotParams, "zeroshot", "simple_average"),
        ("Captioner", CaptionerParams, "caption", "ours"),
        ("Captioner", CaptionerParams, "caption", "nic"),
    ],
)
def test_defaults_are_the_sample_profiles_settings(estimator, schema, section, name):
    entry = read_params(ROOT / "profiles/sample.yaml")[section]["models"][name]
    names = {key: entry[key] for key in ("backbone", "vectors", "dataset") if key in entry}
    defaults = getattr(mindgloss, estimator)(entry["kind"]).get_params()
    assert validated(schema, defaults | names, "") == validated(schema, entry, "")
