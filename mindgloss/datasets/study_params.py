"""Settings of the readers of brain studies. Files other than `path` are named relative to it."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from mindgloss.brain.timing import Timing
from mindgloss.core.schema import Inside, Schema


class _Study(Schema):
    path: Path
    scale: bool = True  # z-score each voxel's trial responses within each run
    only: re.Pattern[str] | None = None  # keep the trials whose stimulus matches this regular expression
    simulated: bool = False  # marks every result


class FolderStudy(_Study):
    form: Literal["folder"]
    scale: bool = False
    mni: bool = False  # say so if the mask's header does not


class BidsStudy(_Study, Timing):
    form: Literal["bids"]
    subject: str = Field(coerce_numbers_to_str=True)
    task: str
    derivatives: Inside | None = "derivatives/fmriprep"  # null reads the runs beside the events
    entities: dict[str, str] = {}  # to choose among versions of a run, such as {space: T1w}
    stimulus_column: str = "stim_file"
    mask: Inside = "cortex"  # cortex (from aparcaseg), brain, regions, or a file
    regions: Inside | None = None  # a pattern of mask files
    confounds: list[str] | None = None  # columns of fMRIPrep's table; by default motion, CSF and white matter
    tr: PositiveFloat | None = None  # seconds; used only where no sidecar gives it


class Bold5000Rois(_Study):
    form: Literal["bold5000_rois"]
    subject: Literal["CSI1", "CSI2", "CSI3", "CSI4"]
    volumes: Literal["TR1", "TR2", "TR3", "TR4", "TR5", "TR34"] = "TR4"  # TR4 begins 6 s after the onset
    regions: str = "*"  # a pattern of region names


class Bold5000Betas(_Study):
    form: Literal["bold5000_betas"]
    subject: Literal["CSI1", "CSI2", "CSI3", "CSI4"]
    betas: str = "TYPED-FITHRF-GLMDENOISE-RR"
    mask: Inside = "brain"  # brain, regions, or a file
    regions: Inside | None = None  # a pattern of mask files


StudyParams = Annotated[FolderStudy | BidsStudy | Bold5000Rois | Bold5000Betas, Field(discriminator="form")]
