"""Settings of the readers of recordings. Files other than `path` are named relative to it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, Field, PositiveFloat, Tag, field_validator

from mindgloss.brain.timing import Timing
from mindgloss.core.schema import Inside, Schema

Label = Annotated[str, Field(coerce_numbers_to_str=True)]
Strategy = Literal["simple", "scrubbing", "compcor"]  # nilearn's


class _Study(Schema):
    path: Path
    scale: bool = True  # z-score each voxel's trial responses within each run
    only: re.Pattern[str] | None = None  # keep the trials whose stimulus matches this
    simulated: bool = False  # marks every result


class ImageStudy(_Study):
    """The settings of every form whose responses come as volumes or surfaces."""

    regions: Inside | None = None  # a pattern of mask files, one for each region
    atlas: Inside | None = None  # a file that holds a number for each region
    mask_space: str | None = None  # of the mask, regions and atlas, if their names do not say it
    meshes: Inside | None = None  # a pattern of two .surf.gii files to draw surface maps on


class FolderStudy(_Study):
    """responses.npy with its tables."""

    form: Literal["folder"]
    scale: bool = False
    mni: bool = False  # say so if the mask's header does not


class BidsStudy(ImageStudy, Timing):
    """One person's runs of one task."""

    form: Literal["bids"]
    subject: Label
    task: Label
    raw: Inside = "."  # the data set with the events, where the derivatives lie beside it
    derivatives: Inside | None = "derivatives/fmriprep"  # null reads the runs beside the events
    entities: dict[str, Label | list[Label]] = {}  # chooses among versions, as {space: T1w} does
    skip_runs: list[str] = []  # by their names, such as ses-1_run-2
    stimulus_column: str | None = None  # by default stim_file, or without that the text
    text_column: str = "text"
    mask: Inside = "cortex"  # cortex, brain, common_brain, all, regions, or a file
    # Columns of fMRIPrep's table, or a strategy. By default motion, CSF and white matter.
    confounds: list[str] | Strategy | None = None
    tr: PositiveFloat | None = None  # seconds; used only where no sidecar gives it

    @field_validator("derivatives", mode="before")
    @classmethod
    def _watched(cls, folder: Any) -> Any:
        if isinstance(folder, str) and (Path(folder).is_absolute() or ".." in Path(folder).parts):
            raise ValueError(
                "must lie inside `path`, which is what DVC watches. For derivatives beside the "
                "data set, let `path` be the folder that holds both, and name the data set in `raw`"
            )
        return folder


class BetasStudy(ImageStudy):
    """Single-trial betas, from GLMsingle or as images, with a table of trials."""

    form: Literal["betas", "glmsingle"]
    betas: Inside | None = None  # a pattern of files; by default GLMsingle's type D, or *betas*
    trials: Inside | None = None  # by default trials.tsv or trials.csv
    mask: Inside | None = None  # regions, or a file; by default mask.nii.gz if it is there
    space: str = ""  # such as MNI152NLin2009cAsym or fsaverage5, if no file's name says it


class Bold5000Rois(_Study):
    """BOLD5000's release 1.0."""

    form: Literal["bold5000_rois"]
    subject: Literal["CSI1", "CSI2", "CSI3", "CSI4"]
    volumes: Literal["TR1", "TR2", "TR3", "TR4", "TR5", "TR34"] = "TR4"  # TR4 begins after 6 s
    regions: str = "*"  # a pattern of region names


class Bold5000Betas(ImageStudy):
    """BOLD5000's release 2.0."""

    form: Literal["bold5000_betas"]
    subject: Literal["CSI1", "CSI2", "CSI3", "CSI4"]
    betas: str = "TYPED-FITHRF-GLMDENOISE-RR"
    mask: Inside = "brain"  # brain, regions, or a file


class PluginStudy(_Study):
    """A form that `plugins/<form>.py` reads. Further keys are passed on to it."""

    model_config = ConfigDict(extra="allow")

    form: str
    scale: bool = False


BUILT_IN = ("folder", "bids", "betas", "bold5000_rois", "bold5000_betas")


def _form(settings: Any) -> str:
    form = settings.get("form") if isinstance(settings, dict) else getattr(settings, "form", None)
    if form == "glmsingle":
        return "betas"
    return form if form in BUILT_IN else "plugin"


StudyParams = Annotated[
    Annotated[FolderStudy, Tag("folder")]
    | Annotated[BidsStudy, Tag("bids")]
    | Annotated[BetasStudy, Tag("betas")]
    | Annotated[Bold5000Rois, Tag("bold5000_rois")]
    | Annotated[Bold5000Betas, Tag("bold5000_betas")]
    | Annotated[PluginStudy, Tag("plugin")],
    Discriminator(_form),
]
