"""A simulated signal on BOLD5000's real events and masks, read through all three forms and captioned.

python -m benchmarks.planted STUDY DATA, where STUDY has run the sample profile's `caption_fit@ours`
and DATA holds bold5000/. Flickr8k's 500 test pictures stand in for COCO stimuli.
"""

import sys
import tarfile
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from mindgloss import Captioner
from mindgloss.brain.arguments import ONLY_SPACE
from mindgloss.brain.decoded import Predictions
from mindgloss.brain.decoder_scores import score_decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design import Design
from mindgloss.brain.splits import SplitParams
from mindgloss.core.features import read_features
from mindgloss.core.schema import validated
from mindgloss.core.stimuli import unmarked
from mindgloss.core.tables import read_table
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import StudyParams
from mindgloss.joint import brain_caption
from tests.datasets.planted import plant

BIDS, NETWORK = {"form": "bids", "task": "5000scenes"}, {"hidden": 256, "epochs": 20}

study, real = Path(sys.argv[1]), Path(sys.argv[2], "bold5000")
captioner = Captioner.load(study / "data/models/caption/ours")
captions = read_table(study / "data/captions/flickr8k.parquet").query("split == 'test'")
references = captions.groupby("id")["caption"].agg(list)
features = read_features(study / "data/features/flickr8k/resnet50.parquet", references.index)
content = PCA(64, random_state=0).fit_transform(features)


def rows_of_pictures(root):
    """The first COCO stimuli that CSI1 saw, each with the row of the picture that stands for it."""
    events = [pd.read_csv(path, sep="\t") for path in sorted(root.glob("sub-CSI1/*/func/*5000scenes*_events.tsv"))]
    names = pd.concat(events)["ImgName"].map(unmarked)
    return {name: row for row, name in enumerate(names[names.str.startswith("COCO")].unique()[: len(features)])}


def content_of(names):
    """A stimulus without a picture borrows another's content; its trials are left out of the scores."""
    return content[[row_of.get(unmarked(name), n % len(content)) for n, name in enumerate(names)]]


def decode(root, read, decoders=({"kind": "ridge"},)):
    recording = read_study(
        validated(StudyParams, {"path": root, "subject": "CSI1", "only": "|".join(row_of), **read}, "")
    )
    trials = recording.trials.assign(stimulus=recording.trials["stimulus"].map(unmarked))
    design = Design.of(recording.responses, trials, SplitParams(folds=3, cross_validate=False))
    shown, regions = features[trials["stimulus"].map(row_of)], np.full(len(recording.voxels), "", object)
    for settings in decoders:
        found = score_decoder(design, {ONLY_SPACE: shown}, validated(DecoderParams, settings, ""), regions)
        scores = (f"{key} {found.metrics[key]:.3f}" for key in ("pairwise", "pairwise_shuffled"))
        print(f"simulated, {read}, {settings['kind']}, {len(found.items)} trials:", *scores, flush=True)
        if settings["kind"] == "encoder":
            decoded = Predictions(found.folds, found.shuffled, captioner.origin_)
            human = {name: references.iloc[row] for name, row in row_of.items()}
            for entry in brain_caption.evaluate(captioner, decoded, design, shown, human)[0]["details"]:
                print("  {measure} {value:.3f} ({low:.3f} to {high:.3f})".format(**entry))


with tempfile.TemporaryDirectory() as scratch, tarfile.open(real / "bids_metadata.tar.gz") as archive:
    archive.extractall(scratch, filter="data")
    root, masks = Path(scratch, "ds001499"), sorted(real.glob("roi_masks/sub-CSI1_*"))
    row_of = rows_of_pictures(root)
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
    decode(root, BIDS | {"delay": 6}, [{"kind": "ridge"}, {"kind": "encoder"}, *networks])
    for volumes in ("TR3", "TR4", "TR5"):
        decode(root, {"form": "bold5000_rois", "volumes": volumes})
    decode(root, {"form": "bold5000_betas"})
