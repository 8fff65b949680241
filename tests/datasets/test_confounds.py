import json

import numpy as np
import pytest
from nilearn.interfaces.fmriprep import load_confounds_strategy

from mindgloss.core.errors import InputError
from mindgloss.datasets.confounds import USUAL, read_confounds
from tests.datasets.scans import VOLUMES, confounds_table, table

CHOICES = [None, "simple", "scrubbing", ["csf", "trans_x_derivative1"], []]


@pytest.fixture
def frame(rng):
    frame = confounds_table(rng)
    frame["non_steady_state_outlier00"] = np.eye(VOLUMES)[0]
    frame.loc[30, "framewise_displacement"] = 0.9
    return frame


@pytest.fixture
def path(frame, tmp_path):
    table(path := tmp_path / "sub-1_task-t_desc-confounds_timeseries.tsv", frame)
    return path


@pytest.mark.parametrize("strategy", ["simple", "scrubbing", "compcor"])
def test_strategies_are_nilearns(frame, path, rng, strategy):
    table(path, frame.assign(a_comp_cor_00=rng.normal(size=VOLUMES)))
    component = {"Mask": "combined", "Method": "aCompCor", "Retained": True}
    path.with_suffix(".json").write_text(json.dumps({"a_comp_cor_00": component}))
    scan = path.with_name("sub-1_task-t_desc-preproc_bold.nii.gz")
    expected, kept = load_confounds_strategy(str(scan), strategy)
    values, usable = read_confounds(path, strategy, VOLUMES)
    np.testing.assert_allclose(values, expected)
    assert np.flatnonzero(usable).tolist() == kept.tolist()
    assert np.flatnonzero(~usable).tolist() == ([0, 30] if strategy == "scrubbing" else [0])


def test_the_default_is_motion_csf_and_white_matter(frame, path):
    values, _ = read_confounds(path, None, VOLUMES)
    expected = frame[sorted(USUAL)].to_numpy()
    np.testing.assert_allclose(values - values.mean(0), expected - expected.mean(0), atol=1e-12)


def test_a_named_difference_starts_at_zero(frame, path):
    values, _ = read_confounds(path, ["trans_x_derivative1"], VOLUMES)
    np.testing.assert_allclose(values[:, 0], frame["trans_x_derivative1"].fillna(0))


@pytest.mark.parametrize("choice", CHOICES)
def test_a_spreadsheets_copy_gives_the_same(frame, path, choice):
    values, usable = read_confounds(path, choice, VOLUMES)
    text = frame.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    path.write_text(text + ";;\n\n", "utf-8-sig", newline="\r\n")
    again, usable_again = read_confounds(path, choice, VOLUMES)
    np.testing.assert_allclose(again, values)
    assert not usable[0] and usable_again.tolist() == usable.tolist()


@pytest.mark.parametrize("choice", CHOICES[:4])
@pytest.mark.parametrize(("row", "cell"), [(0, "n/a"), (7, "n/a"), (7, "#REF!"), (7, "high")])
def test_a_cell_that_is_no_number_is_refused_by_its_line(frame, path, choice, row, cell):
    frame["csf"] = frame["csf"].astype(object).mask(frame.index == row, cell)
    table(path, frame)
    with pytest.raises(InputError, match=f"line {row + 2}: csf is"):
        read_confounds(path, choice, VOLUMES)


def test_other_faults_are_named(frame, path):
    with pytest.raises(InputError, match="60 rows, but the run has 61 volumes"):
        read_confounds(path, None, VOLUMES + 1)
    table(path, frame.drop(columns="csf"))
    with pytest.raises(InputError, match="confounds: simple.*csf"):
        read_confounds(path, "simple", VOLUMES)
