"""A known signal, simulated into files with BOLD5000's names and layout."""

import h5py
import nibabel as nib
import numpy as np
from scipy.io import savemat

from mindgloss.brain.timing import volume_at
from mindgloss.datasets.bids import read_events
from mindgloss.datasets.demo.simulator import as_image, planted_responses, time_series

CONFOUNDS = "CSF\tWhiteMatter\tFramewiseDisplacement\tX\tY\tZ\tRotX\tRotY\tRotZ"


def plant(root, content_of, regions, noise=1.0, forms=("bids", "rois", "betas"), subject="CSI1"):
    """`root` holds the subject's events, and `regions` a mask image for each name.

    `content_of(names)` gives (trials, aspects).
    """
    rng, affine = np.random.default_rng(0), next(iter(regions.values())).affine
    masks = {name: np.asarray(image.dataobj) > 0 for name, image in regions.items()}
    inside = np.any(list(masks.values()), 0)
    files = sorted(root.glob(f"sub-{subject}/ses-*/func/*5000scenes*events.tsv"))
    runs = [read_events(file, "stim_file") for file in files]
    names = [name for events in runs for name in events["stimulus"]]
    planted = planted_responses(content_of(names), inside.sum(), rng).reshape(len(runs), 37, -1)
    derived, by_volume, sessions = root / "derivatives", [], {}
    (derived / f"spm/sub-{subject}").mkdir(parents=True)
    for name, image in regions.items():
        image.to_filename(derived / f"spm/sub-{subject}/sub-{subject}_mask-{name}.nii.gz")
    for file, events, responses in zip(files, runs, planted, strict=True):
        onsets = events["onset"].to_numpy()
        series = time_series(responses, onsets, 2.0 * np.arange(194), noise, rng)
        by_volume.append([(series - series.mean(0))[volume_at(onsets, 2.0 * np.arange(194), 2) + n] for n in range(5)])
        sessions.setdefault(file.parts[-3], []).append(responses + noise * rng.standard_normal(responses.shape))
        if "bids" in forms:
            stem = derived / "fmriprep" / str(file.relative_to(root)).replace("events.tsv", "bold")
            stem.parent.mkdir(parents=True, exist_ok=True)
            as_image(series, inside, affine).to_filename(f"{stem}_space-T1w_preproc.nii.gz")
            labels = np.where(inside, 1011, 2).astype(np.int16)  # cortex, and white matter
            nib.Nifti1Image(labels, affine).to_filename(f"{stem}_space-T1w_label-aparcaseg_roi.nii.gz")
            np.savetxt(
                f"{stem}_confounds.tsv",
                rng.random((194, 9)),
                delimiter="\t",
                header=CONFOUNDS,
                comments="",
            )
    if "rois" in forms:
        for folder in (f"{subject}/h5", f"{subject}/mat", "stim_lists"):
            (root / "ROIs" / folder).mkdir(parents=True)
        for n, rows in enumerate(np.concatenate(by_volume, 1), 1):
            arrays = {name: rows[:, mask[inside]] for name, mask in masks.items()}
            savemat(root / f"ROIs/{subject}/mat/{subject}_ROIs_TR{n}.mat", arrays)
            with h5py.File(root / f"ROIs/{subject}/h5/{subject}_ROIs_TR{n}.h5", "w") as file:
                file.update(arrays)
        marked = [f"rep_{name}" if name in names[:n] else name for n, name in enumerate(names)]
        (root / f"ROIs/stim_lists/CSI0{subject[-1]}_stim_lists.txt").write_text("\n".join(marked) + "\n")
    if "betas" in forms:
        (root / "release2").mkdir()
        for session, parts in sessions.items():
            path = root / f"release2/{subject}_GLMbetas-TYPED-FITHRF-GLMDENOISE-RR_{session}.nii.gz"
            as_image(np.concatenate(parts), inside, np.eye(4)).to_filename(path)
        nib.Nifti1Image(inside.astype(np.uint8), affine).to_filename(root / f"release2/{subject}_brainmask.nii.gz")
        (root / f"release2/{subject}_imgnames.txt").write_text("\n".join(names) + "\n")
