"""A simulated signal on BOLD5000's real events and masks, read through all three forms and captioned.

python -m benchmarks.planted STUDY BOLD5000, where STUDY has run the sample profile and BOLD5000 holds
bids_metadata.tar.gz, roi_masks/, stimuli_coco.zip and captions_coco.json.
"""

import sys
import tarfile
import tempfile
from pathlib import Path

import nibabel as nib
import pyarrow as pa
from sklearn.decomposition import PCA

from mindgloss.brain.decoded import Predictions
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design import Design
from mindgloss.brain.evaluation import evaluate
from mindgloss.brain.splits import SplitParams, make_folds
from mindgloss.captioning.models import Captioner
from mindgloss.core.features import matrix
from mindgloss.core.schema import validated
from mindgloss.datasets.coco import CaptionFile, stimulus_captions
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import StudyParams
from mindgloss.joint import brain_caption
from mindgloss.vision.backbones import backbone_of
from mindgloss.vision.extraction import extract, locally
from mindgloss.vision.index import build_index
from mindgloss.vision.sources import Source
from tests.datasets.planted import plant

study, real = map(Path, sys.argv[1:])
captioner, pictures = Captioner.load(study / "data/models/caption/ours"), real / "stimuli_coco.zip"
backbone = backbone_of(captioner.origin_)
table = pa.concat_tables(extract(build_index(Source(pictures))[0], lambda shards: locally(backbone, pictures, shards)))
row_of = {Path(id).name: row for row, id in enumerate(table["id"].to_pylist())}
features = matrix(table["feature"])
content = PCA(64, random_state=0).fit_transform(features)
human = stimulus_captions(CaptionFile(path=real / "captions_coco.json"), row_of)
BIDS, NETWORK = {"form": "bids", "task": "5000scenes"}, {"hidden": 256, "epochs": 20}


def content_of(names):
    """A stimulus whose picture we lack borrows another's content; its trials are left out of the scores."""
    return content[[row_of.get(name, n % len(content)) for n, name in enumerate(names)]]


def decode(root, read, decoders=({"kind": "ridge"},), caption=False):
    recording = read_study(
        validated(StudyParams, {"path": root, "subject": "CSI1", "only": "|".join(row_of), **read}, "")
    )
    method, folds = make_folds(recording.trials, SplitParams(folds=4, cross_validate=False))
    design, shown = (
        Design(recording.responses, recording.trials, folds, method),
        features[recording.trials["stimulus"].map(row_of)],
    )
    for settings in decoders:
        found = evaluate(design, shown, validated(DecoderParams, {"refits": 3, **settings}, ""), {})
        print(
            f"simulated, {read}, {settings['kind']}:",
            *(f"{k} {found.metrics[k]:.3f}" for k in ("pairwise", "pairwise_shuffled")),
        )
        if caption and settings["kind"] == "whitened":
            decoded = Predictions(found.folds, found.shuffled, captioner.origin_)
            scores, trials = brain_caption.evaluate(captioner, decoded, design.trials, shown, human)
            print(
                f"  {len(trials)} trials",
                *("\n  {measure} {value:.3f} ({low:.3f} to {high:.3f})".format(**d) for d in scores["details"]),
            )


with tempfile.TemporaryDirectory() as scratch, tarfile.open(real / "bids_metadata.tar.gz") as archive:
    archive.extractall(scratch, filter="data")
    root, masks = Path(scratch, "ds001499"), sorted(real.glob("roi_masks/sub-CSI1_*"))
    # Every second voxel of the masks, to keep 142 runs small.
    plant(
        root,
        content_of,
        {m.name.split("-")[-1].split(".")[0]: nib.load(m).slicer[::2, :50:2, ::2] for m in masks},
        noise=2.0,
    )
    for delay in (4, 8):
        decode(root, BIDS | {"delay": delay})
    networks = [{"kind": kind, **NETWORK} for kind in ("mlp", "autoencoder")]
    decode(root, BIDS | {"delay": 6}, [{"kind": "ridge"}, {"kind": "whitened"}, *networks], caption=True)
    for volumes in ("TR3", "TR4", "TR5"):
        decode(root, {"form": "bold5000_rois", "volumes": volumes})
    decode(root, {"form": "bold5000_betas"})
