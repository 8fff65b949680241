"""Settings of the voxels' models."""

from pydantic import Field, PositiveInt

from mindgloss.core.schema import Schema


class EncodingParams(Schema):
    penalties: PositiveInt = 15
    neighbours: float = Field(0.0, ge=0, lt=1)  # how much of each voxel's training data comes from those around it
    permutations: PositiveInt = 10  # refits on shuffled stimuli; their scores are pooled over voxels
    fdr: float = Field(0.05, gt=0, lt=1)
